find_package(GTest REQUIRED)
set(PITSIDE_PYTHON python3 CACHE STRING "A Python that has tests/requirements.txt installed")

# The simulator runs for minutes, so unlike the tests it is optimised.
pitside_sources(simulator_sources sim/world sim/venue)
add_library(simulator OBJECT ${simulator_sources})
target_include_directories(simulator PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(simulator PUBLIC fmt::fmt pitside::connector pitside::node)
add_executable(pitside_sim sim/main.cpp)
target_link_libraries(pitside_sim PRIVATE simulator)

# Tests take longer to optimise than to run.
add_compile_options(-O0)

pitside_sources(support_sources support)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC pitside::base fmt::fmt GTest::gtest GTest::gmock PRIVATE OpenSSL::Crypto)

add_custom_target(unit_tests)

# So that a limit that does not hold is a failure. A sanitizer reserves terabytes, and so goes free.
if(NOT PITSIDE_FUZZ)
  set(memory_cap prlimit --data=2147483648)
endif()

# A group is what `./run test GROUP` runs: the target test_GROUP, then the tests labelled GROUP.
function(add_to_group group kind)
  if(NOT TARGET test_${group})
    add_custom_target(test_${group})
  endif()
  add_dependencies(test_${group} ${ARGN})
  set_tests_properties(${group}_${kind} PROPERTIES LABELS "${group};${kind}" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                       ENVIRONMENT PITSIDE_BUILD=${PROJECT_BINARY_DIR})
endfunction()

# unit_tests(GROUP FOLDERS ... LIBRARIES ...): one GoogleTest program from every source in FOLDERS.
function(unit_tests group)
  cmake_parse_arguments(arg "" "" "FOLDERS;LIBRARIES" ${ARGN})
  pitside_sources(sources ${arg_FOLDERS})
  add_executable(${group}_unit ${sources})
  target_link_libraries(${group}_unit PRIVATE test_support ${arg_LIBRARIES})
  add_dependencies(unit_tests ${group}_unit)
  add_test(NAME ${group}_unit COMMAND ${memory_cap} $<TARGET_FILE:${group}_unit> --gtest_brief=1)
  add_to_group(${group} unit ${group}_unit)
endfunction()

# python_tests(GROUP FOLDER TARGET...): pytest on FOLDER, once the targets are built.
function(python_tests group folder)
  add_test(NAME ${group}_python COMMAND ${PITSIDE_PYTHON} -m pytest tests/${folder})
  add_to_group(${group} python ${ARGN})
endfunction()

unit_tests(base FOLDERS base host LIBRARIES pitside::host)
unit_tests(ipc FOLDERS ipc LIBRARIES pitside::ipc)
python_tests(ipc ipc pitside_ipc pitside_transport)
unit_tests(script FOLDERS protocol/script protocol/lobster lab LIBRARIES pitside::core pitside::lab)
python_tests(script script pitside)
unit_tests(protocol FOLDERS protocol/native protocol/auth LIBRARIES pitside::native pitside::auth)
unit_tests(tls FOLDERS transport/tls transport/latency LIBRARIES pitside::transport OpenSSL::SSL)
unit_tests(transport FOLDERS transport/io transport/http transport/websocket LIBRARIES pitside::transport)
unit_tests(journal FOLDERS venue/journal LIBRARIES pitside::cluster)
python_tests(e2e e2e pitside)
unit_tests(core FOLDERS venue/core LIBRARIES pitside::core pitside::native)
python_tests(journal storage pitside)
python_tests(transport transport pitside)
unit_tests(feed FOLDERS feed LIBRARIES pitside::feed ZLIB::ZLIB)
python_tests(feed feed pitside)
unit_tests(trader FOLDERS trader LIBRARIES pitside::backtest pitside::node)
python_tests(trader strategies pitside)
unit_tests(history FOLDERS venue/history LIBRARIES pitside::history)
target_sources(history_unit PRIVATE venue/journal/random_script.cpp)
python_tests(history history pitside)
python_tests(cluster cluster pitside)
unit_tests(binance FOLDERS protocol/binance venue/gateway/market_data LIBRARIES pitside::binance pitside::gateway)
python_tests(binance binance_api pitside)
unit_tests(sim FOLDERS sim/trials LIBRARIES simulator)
python_tests(sim sim pitside_sim)
python_tests(practice practice pitside)
python_tests(limits limits pitside)
python_tests(soak soak pitside)
if(PITSIDE_WEB)
  add_test(NAME web_browser COMMAND ${NPM} --prefix web run --silent test)
  add_to_group(web browser pitside)
endif()

if(PITSIDE_FUZZ)
  add_subdirectory(fuzz)
endif()
