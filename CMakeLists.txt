cmake_minimum_required(VERSION 3.25)
project(pitside VERSION 0.1.0 DESCRIPTION "An exchange, its transport and its trading client" LANGUAGES CXX)

option(PITSIDE_TRANSPORT_ONLY "Build only pitside::transport, which needs fewer packages" OFF)
option(PITSIDE_TESTS "Build the tests" OFF)
option(PITSIDE_BENCH "Build the benchmarks" OFF)
option(PITSIDE_FUZZ "Build the fuzz targets with the tests (needs Clang)" OFF)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/compile_time.cmake)

add_subdirectory(src/pitside)
include(cmake/install.cmake)

if(PITSIDE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PITSIDE_BENCH)
  add_subdirectory(bench)
endif()
shorten_compiles(${PROJECT_SOURCE_DIR})
