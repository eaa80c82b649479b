add_custom_target(fuzz_targets)

# fuzz_target(NAME LIBRARY...): a libFuzzer program from NAME.cpp, with NAME.dict if there is one.
function(fuzz_target name)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzz_targets fuzz_${name})
  add_test(NAME fuzz_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:fuzz_${name}>
                                     ${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
endfunction()

add_library(tls_ends STATIC EXCLUDE_FROM_ALL ../transport/tls/ends.cpp ../support/certificates.cpp
                                             ../support/environment.cpp)
target_include_directories(tls_ends PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tls_ends PUBLIC pitside::transport OpenSSL::SSL)

fuzz_target(tls_record pitside::transport)
fuzz_target(tls_session tls_ends)
fuzz_target(http_message pitside::transport)
fuzz_target(websocket_frame pitside::transport)
fuzz_target(binance_request pitside::binance)
fuzz_target(feed_message pitside::feed)
