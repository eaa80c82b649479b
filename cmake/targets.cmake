# Sets OUT to the C++ sources under the given folders, which are relative to the calling file.
function(pitside_sources out)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# pitside_library(NAME FOLDERS ... [PUBLIC ...] [PRIVATE ...]) makes pitside::NAME from every source in FOLDERS.
function(pitside_library name)
  cmake_parse_arguments(arg "" "" "FOLDERS;PUBLIC;PRIVATE" ${ARGN})
  pitside_sources(sources ${arg_FOLDERS})
  add_library(pitside_${name} STATIC ${sources})
  add_library(pitside::${name} ALIAS pitside_${name})
  set_target_properties(pitside_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(pitside_${name} PUBLIC cxx_std_20)
  target_include_directories(pitside_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_link_libraries(pitside_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
