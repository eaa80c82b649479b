# Sets OUT to the C++ sources under the given folders, which are relative to the calling file.
function(pitside_sources out)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# Takes out of the list SOURCES those that an earlier target has claimed, and claims the rest, which
# are compiled together as UNIT.
function(claim_sources sources unit)
  get_property(claimed GLOBAL PROPERTY PITSIDE_CLAIMED)
  list(REMOVE_ITEM ${sources} ${claimed} "")
  set_property(GLOBAL APPEND PROPERTY PITSIDE_CLAIMED ${${sources}})
  foreach(source IN LISTS ${sources})
    set_property(GLOBAL PROPERTY PITSIDE_UNIT_OF_${source} ${unit})
  endforeach()
  set(${sources} ${${sources}} PARENT_SCOPE)
endfunction()

# pitside_library(NAME [FOLDERS ...] [FILES ...] [PUBLIC ...] [PRIVATE ...]) makes pitside::NAME from FILES and every
# source in FOLDERS, but for those of an earlier library.
function(pitside_library name)
  cmake_parse_arguments(arg "" "" "FOLDERS;FILES;PUBLIC;PRIVATE" ${ARGN})
  if(arg_FOLDERS)
    pitside_sources(own ${arg_FOLDERS})
  endif()
  list(TRANSFORM arg_FILES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  list(APPEND own ${arg_FILES})
  claim_sources(own ${name})
  add_library(pitside_${name} STATIC ${own})
  add_library(pitside::${name} ALIAS pitside_${name})
  set_target_properties(pitside_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(pitside_${name} PUBLIC cxx_std_20)
  target_include_directories(pitside_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_link_libraries(pitside_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# For a test or a benchmark. QuickFIX's headers have exception specifications, which C++17 removed.
function(use_quickfix target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 14)
  target_link_libraries(${target} PRIVATE quickfix Threads::Threads)
endfunction()
