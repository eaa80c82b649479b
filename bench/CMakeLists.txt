pitside_sources(support_sources support)
add_library(bench_support STATIC ${support_sources})
target_include_directories(bench_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_support PUBLIC pitside::base fmt::fmt)

# benchmark(NAME LIBRARY...): what `./run bench NAME` runs, from every source in the folder NAME.
function(benchmark name)
  pitside_sources(sources ${name})
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(bench_${name} PRIVATE bench_support ${ARGN})
endfunction()

benchmark(venue pitside::lab pitside::node OpenSSL::Crypto)
target_sources(bench_venue PRIVATE core/baseline.cpp core/flow.cpp core/whole_core.cpp storage/venue.cpp
               ../tests/support/certificates.cpp)
add_dependencies(bench_venue pitside)
benchmark(transport pitside::dpdk Boost::headers OpenSSL::SSL Threads::Threads)
target_sources(bench_transport PRIVATE ../tests/support/certificates.cpp ../tests/support/environment.cpp)
set_source_files_properties(transport/peer_client.cpp PROPERTIES COMPILE_DEFINITIONS
  "PITSIDE_PEERS_MANIFEST=\"${CMAKE_CURRENT_SOURCE_DIR}/peers/Cargo.toml\";PITSIDE_PEERS_BUILD=\"${PROJECT_BINARY_DIR}/peers\"")
benchmark(storage pitside::cluster pitside::lab)
benchmark(core pitside::core pitside::lobster)
target_compile_options(bench_core PRIVATE $<TARGET_PROPERTY:pitside_core,COMPILE_OPTIONS>) # the same for every contestant
target_compile_definitions(bench_core PRIVATE
  PITSIDE_EXCHANGE_CORE_POM="${CMAKE_CURRENT_SOURCE_DIR}/peers/exchange-core/pom.xml"
  PITSIDE_EXCHANGE_CORE_BUILD="${PROJECT_BINARY_DIR}/peers/exchange-core")
benchmark(binance pitside::binance pitside::lab pitside::node OpenSSL::Crypto Threads::Threads)
target_sources(bench_binance PRIVATE venue/served_venue.cpp)
add_dependencies(bench_binance pitside)

benchmark(feed pitside::feed OpenSSL::Crypto simdjson::simdjson Threads::Threads)
target_sources(bench_feed PRIVATE ../tests/support/certificates.cpp ../tests/support/environment.cpp)
benchmark(ipc pitside::ipc Boost::headers)
target_sources(bench_ipc PRIVATE ../tests/support/environment.cpp)
find_package(iceoryx_posh QUIET)
if(iceoryx_posh_FOUND)
  target_link_libraries(bench_ipc PRIVATE iceoryx_posh::iceoryx_posh)
endif()
benchmark(practice pitside::lab pitside::node)
target_sources(bench_practice PRIVATE venue/served_venue.cpp)
add_dependencies(bench_practice pitside)
benchmark(page)
target_sources(bench_page PRIVATE ../tests/support/environment.cpp)
target_compile_definitions(bench_page PRIVATE PITSIDE_WEB_FOLDER="${PROJECT_SOURCE_DIR}/web")
add_dependencies(bench_page pitside)
benchmark(backtest)
add_dependencies(bench_backtest pitside)
benchmark(failover pitside::lab pitside::node)
add_dependencies(bench_failover pitside)
benchmark(trader pitside::strategy OpenSSL::Crypto)
target_sources(bench_trader PRIVATE transport/bare_stream.cpp ../tests/support/allocations.cpp
               ../tests/support/certificates.cpp ../tests/support/environment.cpp)
