# A project of its own, built against the installed package: see docs/strategies.md.
cmake_minimum_required(VERSION 3.25)
project(my_trader LANGUAGES CXX)

find_package(pitside 0.1 REQUIRED COMPONENTS trader)

add_executable(my_trader imbalance.cpp)
target_link_libraries(my_trader PRIVATE pitside::trader)
