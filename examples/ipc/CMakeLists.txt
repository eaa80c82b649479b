# A project of its own, built against the installed package: see docs/ipc.md.
cmake_minimum_required(VERSION 3.25)
project(pitside_ipc_example LANGUAGES CXX)

find_package(pitside 0.1 REQUIRED)

add_executable(ring ring.cpp)
target_link_libraries(ring PRIVATE pitside::ipc)
