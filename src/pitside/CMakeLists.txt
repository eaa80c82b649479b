pitside_library(base FOLDERS base PRIVATE fmt::fmt spdlog::spdlog)
pitside_library(model FOLDERS model PUBLIC pitside::base)
pitside_library(native FOLDERS protocol/native PUBLIC pitside::model)

pitside_sources(cli_sources cli)
add_executable(pitside ${cli_sources})
set_target_properties(pitside PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0
                            COMPILE_DEFINITIONS PITSIDE_VERSION="${PROJECT_VERSION}")
target_link_libraries(pitside PRIVATE
  CLI11::CLI11
  fmt::fmt
  pitside::base
)
