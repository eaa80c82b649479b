add_compile_options(-fsanitize=fuzzer-no-link)
add_custom_target(fuzz_targets)

# fuzz_target(NAME [SOURCE FILE] LIBRARY...): a libFuzzer program, by default from NAME.cpp, with NAME.dict if there is one.
function(fuzz_target name)
  set(arg_SOURCE ${name}.cpp)
  if(ARGV1 STREQUAL SOURCE)
    list(POP_FRONT ARGN keyword arg_SOURCE)
  endif()
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${arg_SOURCE})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzz_targets fuzz_${name})
  add_test(NAME fuzz_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:fuzz_${name}>
                                     ${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
  set_tests_properties(fuzz_${name} PROPERTIES LABELS fuzz WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# fuzz_library(NAME SOURCES ... LIBRARIES ...): what several targets share.
function(fuzz_library name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${arg_LIBRARIES})
endfunction()

fuzz_library(seeded SOURCES target.cpp ../support/environment.cpp LIBRARIES pitside::base fmt::fmt)
fuzz_library(cores SOURCES cores.cpp ../venue/core/inspection.cpp ../venue/core/random_script.cpp
             LIBRARIES seeded pitside::core pitside::native)
fuzz_library(tls_ends SOURCES ../transport/tls/ends.cpp ../support/certificates.cpp ../support/environment.cpp
             LIBRARIES pitside::transport OpenSSL::SSL)
fuzz_library(binance_client SOURCES ../protocol/binance/request.cpp LIBRARIES pitside::binance)

# From the network.
fuzz_target(tls_record pitside::transport)
fuzz_target(tls_session tls_ends)
fuzz_target(http_message pitside::transport)
fuzz_target(websocket_frame pitside::transport)
fuzz_target(native_frame cores)
fuzz_target(binance_request binance_client)
fuzz_target(fix_message seeded pitside::fix)
fuzz_target(venue_request seeded pitside::binance pitside::node)
fuzz_target(peer_link seeded simulator)
fuzz_target(etcd_answer seeded pitside::cluster)
fuzz_target(feed_message pitside::feed)
fuzz_target(binance_report seeded pitside::connector)
fuzz_target(okx_report seeded pitside::connector)
fuzz_target(dpdk_input seeded pitside::dpdk)
if(PITSIDE_KAFKA)
  fuzz_target(kafka_message seeded pitside::history)
endif()

# From a disk.
fuzz_target(journal_records cores pitside::journal)
fuzz_target(snapshot_state cores)
fuzz_target(data_directory seeded pitside::cluster)
fuzz_target(history_row cores pitside::history)
fuzz_target(order_log seeded pitside::orders)

# From a person.
fuzz_target(order_script cores pitside::binance pitside::script)
fuzz_target(settings_file seeded pitside::backtest pitside::sandbox)
fuzz_target(text_value seeded pitside::binance pitside::node)
fuzz_target(lobster_file cores pitside::lobster)
fuzz_target(recording_file seeded pitside::feed ZLIB::ZLIB)
add_library(market_file OBJECT EXCLUDE_FROM_ALL market_file.cpp)
target_include_directories(market_file PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(market_file PUBLIC pitside::backtest PkgConfig::zip seeded)
foreach(format binance collector compact csv dbn freqtrade lobster npz recording tardis)
  fuzz_target(${format}_data SOURCE $<TARGET_OBJECTS:market_file> pitside::backtest PkgConfig::zip seeded)
endforeach()
