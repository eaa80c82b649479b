# A project of its own, built against the installed package: see docs/transport.md.
cmake_minimum_required(VERSION 3.25)
project(pitside_transport_examples LANGUAGES CXX)

find_package(pitside 0.1 REQUIRED)

foreach(example codec feeds relay)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE pitside::transport)
endforeach()
