# CPack runs this on the installed files, before it packs them.
macro(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endmacro()
set(staged ${CPACK_TEMPORARY_DIRECTORY})

if(CPACK_GENERATOR STREQUAL TGZ)
  # Every system has a C and a C++ library, which must match its loader. Unlike a RUNPATH, an RPATH also finds what
  # the libraries themselves load.
  run(${CMAKE_CURRENT_LIST_DIR}/copy_libraries.sh ${staged}/bin/pitside ${staged}/lib/pitside
      ${staged}/share/doc/pitside/libraries "^lib(c|m|resolv|gcc_s|stdc[+][+])[.]so")
  run(patchelf --force-rpath --set-rpath "$ORIGIN/../lib/pitside" ${staged}/bin/pitside)
elseif(CPACK_GENERATOR STREQUAL DEB)
  file(GLOB_RECURSE archives ${staged}/libraries/*.a)
  run(strip --strip-debug --enable-deterministic-archives ${archives})
  run(gzip -9n ${staged}/program/usr/share/man/man1/pitside.1)
  file(INSTALL ${staged}/program/usr/share/doc/pitside/copyright MESSAGE_NEVER
       DESTINATION ${staged}/libraries/usr/share/doc/libpitside-dev)
endif()
