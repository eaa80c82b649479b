if(PITSIDE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Apart from the rest of base/, which must build without zstd.
if(PITSIDE_TRANSPORT_ONLY)
  set_property(GLOBAL APPEND PROPERTY PITSIDE_CLAIMED ${CMAKE_CURRENT_SOURCE_DIR}/base/text_file.cpp)
else()
  pitside_library(text_file FILES base/text_file.cpp PUBLIC pitside::base PRIVATE fmt::fmt PkgConfig::isal
                  PkgConfig::zstd)
endif()
pitside_library(base FOLDERS base PRIVATE fmt::fmt spdlog::spdlog Threads::Threads)
# An object of its own, so that the simulator can put another log in its place.
set_source_files_properties(base/log.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
pitside_library(ipc FOLDERS ipc PUBLIC pitside::base PRIVATE fmt::fmt ZLIB::ZLIB)
include(${PROJECT_SOURCE_DIR}/cmake/dpdk.cmake)
pitside_library(transport FOLDERS transport PUBLIC pitside::base
                PRIVATE $<BUILD_INTERFACE:Boost::headers> fmt::fmt OpenSSL::SSL PkgConfig::uring Threads::Threads
                        ZLIB::ZLIB)
if(PITSIDE_IPSEC_MB AND IPSEC_MB_LIBRARY)
  target_link_libraries(pitside_transport PRIVATE IPSec_MB)
  set_source_files_properties(transport/tls/record_cipher.cpp PROPERTIES COMPILE_DEFINITIONS PITSIDE_HAS_IPSEC_MB)
endif()
if(PITSIDE_TRANSPORT_ONLY)
  return()
endif()

pitside_library(host FOLDERS host PUBLIC pitside::base PRIVATE fmt::fmt)
pitside_library(model FOLDERS model PUBLIC pitside::base)
pitside_library(native FOLDERS protocol/native PUBLIC pitside::model)
pitside_library(json FOLDERS protocol/json PUBLIC pitside::base PRIVATE fmt::fmt simdjson::simdjson)
pitside_library(script FOLDERS protocol/script PUBLIC pitside::json pitside::model PRIVATE fmt::fmt)
pitside_library(binance FOLDERS protocol/binance PUBLIC pitside::json pitside::model
                PRIVATE fmt::fmt OpenSSL::Crypto pitside::auth)
pitside_library(fix FOLDERS protocol/fix PUBLIC pitside::model PRIVATE $<BUILD_INTERFACE:Boost::headers> fmt::fmt)
# The published dictionary is the one that is built in.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS protocol/fix/pitside-fix44.xml)
file(READ protocol/fix/pitside-fix44.xml fix_dictionary)
file(CONFIGURE OUTPUT generated/pitside/protocol/fix/pitside-fix44.inc
     CONTENT "R\"xml(@fix_dictionary@)xml\"\n" @ONLY)
target_include_directories(pitside_fix PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
pitside_library(settings FOLDERS protocol/settings PUBLIC pitside::base PRIVATE fmt::fmt tomlplusplus::tomlplusplus)
pitside_library(lobster FOLDERS protocol/lobster PUBLIC pitside::model PRIVATE fmt::fmt)
pitside_library(core FOLDERS venue/core PUBLIC pitside::model PRIVATE fmt::fmt pitside::native)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(pitside_core PRIVATE --param=hot-bb-frequency-fraction=1000000)
endif()
if(PITSIDE_FUZZ)
  target_compile_options(pitside_core PRIVATE -O1) # most fuzzers and tests spend their time here
endif()
# The hot files are compiled apart from their folder, as they inline all that they can see.
set_source_files_properties(venue/core/apply.cpp venue/core/book/sweep.cpp venue/core/orders/trading.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
pitside_library(auth FOLDERS protocol/auth PUBLIC OpenSSL::Crypto pitside::model PRIVATE fmt::fmt pitside::json)
pitside_library(journal FOLDERS venue/journal PUBLIC pitside::core pitside::native pitside::transport
                PRIVATE fmt::fmt PkgConfig::isal PkgConfig::zstd Threads::Threads)
pitside_library(cluster FOLDERS venue/sequencer venue/cluster PUBLIC pitside::journal
                PRIVATE CURL::libcurl fmt::fmt pitside::auth pitside::json)
foreach(part kafka postgres)
  string(TOUPPER ${part} option)
  if(PITSIDE_${option})
    list(APPEND history_clients PkgConfig::${part})
  else()
    pitside_sources(left_out venue/history/${part} venue/history/sink)
    claim_sources(left_out none)
    set_property(SOURCE venue/history/absent.cpp APPEND PROPERTY COMPILE_DEFINITIONS PITSIDE_WITHOUT_${option})
  endif()
endforeach()
pitside_library(history FOLDERS venue/history PUBLIC pitside::cluster pitside::json
                PRIVATE fmt::fmt pitside::auth pitside::text_file SQLite::SQLite3 ${history_clients})
pitside_library(shards FOLDERS venue/shards PUBLIC pitside::cluster PRIVATE fmt::fmt)
pitside_library(market_data FOLDERS venue/market_data PUBLIC pitside::history pitside::shards PRIVATE fmt::fmt)

foreach(gateway admin binance fix native)
  pitside_library(${gateway}_gateway FOLDERS venue/gateway/${gateway} PUBLIC pitside::gateway PRIVATE fmt::fmt)
  list(APPEND gateways pitside::${gateway}_gateway)
endforeach()
target_link_libraries(pitside_fix_gateway PUBLIC pitside::fix)
pitside_library(gateway FOLDERS venue/gateway PUBLIC pitside::auth pitside::binance pitside::market_data pitside::script
                PRIVATE fmt::fmt)
pitside_library(credentials FILES venue/node/credentials.cpp PUBLIC pitside::auth pitside::journal PRIVATE fmt::fmt)
pitside_library(node FOLDERS venue/node PUBLIC pitside::credentials ${gateways} pitside::host
                PRIVATE fmt::fmt pitside::binance pitside::settings pitside::text_file)

pitside_library(feed FOLDERS trader/feed PUBLIC pitside::ipc pitside::json pitside::model pitside::transport
                PRIVATE fmt::fmt pitside::native pitside::text_file PkgConfig::zstd Threads::Threads ZLIB::ZLIB)
pitside_library(orders FOLDERS trader/orders PUBLIC pitside::ipc pitside::native PRIVATE fmt::fmt)
pitside_library(connector FOLDERS trader/connector PUBLIC pitside::auth pitside::binance pitside::orders
                pitside::transport PRIVATE fmt::fmt)

# The order path. Joining two loads of words that were just stored one by one stalls the load until both stores have
# landed, and so does moving a 128-bit amount through a vector register. `rep stos` and `rep movs` are slow to start.
foreach(library core native json binance fix journal connector market_data gateway native_gateway binance_gateway fix_gateway)
  target_compile_options(pitside_${library} PRIVATE -fno-tree-slp-vectorize)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(pitside_${library} PRIVATE --machine-no-stv --machine-stringop-strategy=libcall)
  endif()
endforeach()

pitside_library(strategy FOLDERS trader/live trader/paper trader/strategy PUBLIC pitside::connector pitside::feed
                pitside::settings PRIVATE fmt::fmt)
pitside_library(lobster_file FILES backtest/data/lobster_file.cpp PUBLIC pitside::lobster PRIVATE pitside::text_file)
pitside_library(market_files FOLDERS backtest/data/compact backtest/data/formats
                FILES backtest/data/book_writer.cpp backtest/data/dataset.cpp backtest/data/event_writer.cpp
                PUBLIC pitside::feed pitside::lobster_file pitside::orders
                PRIVATE fmt::fmt pitside::text_file PkgConfig::isal PkgConfig::zip)
pitside_library(backtest FOLDERS backtest PUBLIC pitside::journal pitside::market_files pitside::strategy
                PRIVATE fmt::fmt pitside::text_file)
pitside_library(sandbox FOLDERS sandbox PUBLIC pitside::market_files pitside::node
                PRIVATE fmt::fmt pitside::binance pitside::settings tomlplusplus::tomlplusplus)
pitside_library(load FOLDERS load PUBLIC pitside::connector pitside::lobster pitside::script PRIVATE fmt::fmt)

# What a program with strategies of its own links: `trade` and `backtest`, and the parts of cli/ that they use.
pitside_library(trader FOLDERS cli/trader FILES cli/command_line.cpp cli/io_flags.cpp cli/json_view.cpp
                cli/progress_line.cpp cli/screen.cpp cli/streams.cpp cli/venue_address.cpp
                PUBLIC pitside::backtest pitside::credentials
                PRIVATE $<BUILD_INTERFACE:CLI11::CLI11> fmt::fmt pitside::dpdk pitside::text_file)
set(main ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.cpp)
claim_sources(main main)
# Every subcommand, for the program and for the Python package.
pitside_library(program FOLDERS cli PUBLIC pitside::host pitside::load pitside::sandbox pitside::trader
                PRIVATE fmt::fmt)
add_executable(pitside ${main})
set_target_properties(pitside PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0
                            COMPILE_DEFINITIONS PITSIDE_VERSION="${PROJECT_VERSION}")
target_link_libraries(pitside PRIVATE pitside::program)
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET pitside POST_BUILD COMMAND pitside manual > ${PROJECT_BINARY_DIR}/pitside.1)
endif()
include(${PROJECT_SOURCE_DIR}/cmake/web.cmake)
