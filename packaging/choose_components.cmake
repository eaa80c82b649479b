# CPack reads this for each kind of package. A tarball has only the program, as the static libraries fit no system but
# the one that built them.
if(CPACK_GENERATOR STREQUAL TGZ)
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
  set(CPACK_INSTALL_CMAKE_PROJECTS ${build_folder} pitside program /)
endif()
