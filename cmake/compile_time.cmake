# Most of a file's compile time goes into the standard headers. A whole build pays for them once a folder, by compiling
# the folder as one unit. A build for editing precompiles them, and compiles each file alone.
option(PITSIDE_BY_FILE "Compile each file alone, over precompiled headers (needs Clang)" OFF)
set(PITSIDE_CACHE ${PROJECT_BINARY_DIR} CACHE PATH "Where precompiled headers are kept")

function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^${PROJECT_SOURCE_DIR}/")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Sets NAME to the flag that loads the given headers. They are kept outside the build, so that the flag, and with it
# ccache's entries, are the same in every checkout.
function(precompile name)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include <\\1>\n")
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS_RELEASE} -std=c++20 -DGTEST_HAS_PTHREAD=1")
  string(SHA1 key "${CMAKE_CXX_COMPILER_VERSION} ${flags} ${ARGN}")
  set(header ${PITSIDE_CACHE}/headers/${key}.hpp)
  file(LOCK ${header}.lock GUARD FUNCTION)
  if(NOT EXISTS ${header}.pch)
    file(WRITE ${header} ${ARGN})
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${flags} -fpch-instantiate-templates ${header} -o ${header}.pch
                    COMMAND_ERROR_IS_FATAL ANY)
  endif()
  set(${name} "SHELL:-Xclang -include-pch -Xclang ${header}.pch" PARENT_SCOPE)
endfunction()

# Sets up every target of DIRECTORY and below.
function(shorten_compiles directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "EXECUTABLE|STATIC|OBJECT" OR target MATCHES "_tsan$")
      continue()
    elseif(NOT PITSIDE_BY_FILE)
      compile_by_folder(${target})
    elseif(target MATCHES "_unit$")
      target_compile_options(${target} PRIVATE ${test_headers})
    else()
      target_compile_options(${target} PRIVATE ${standard_headers})
    endif()
  endforeach()
  get_directory_property(below DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS below)
    shorten_compiles(${subdirectory})
  endforeach()
endfunction()

if(PITSIDE_BY_FILE)
  set(CMAKE_POSITION_INDEPENDENT_CODE OFF) # libraries and programs would get different flags, and could not share
  set(common algorithm array atomic charconv chrono cmath deque filesystem functional map memory mutex optional random
             set span string thread unordered_map variant vector)
  precompile(standard_headers ${common})
  precompile(test_headers ${common} gmock/gmock.h gtest/gtest.h)
endif()
