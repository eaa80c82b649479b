# What `cmake --install` gives: the components `transport` and `trader`, for find_package(pitside), and `program`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# An installed header is a promise to users, so each is named here: those of docs/installing.md, and what they include.
set(public_headers
  base/bytes base/function_ref base/histogram base/invariant base/metrics base/result base/time base/utf8
  ipc/broadcast_ring ipc/latest ipc/log ipc/segment ipc/spsc_byte_ring ipc/spsc_ring ipc/words
  transport/http/client transport/http/message transport/http/parser transport/http/url
  transport/io/address transport/io/byte_buffer transport/io/disk transport/io/handle transport/io/io_error
  transport/io/loop transport/io/loop_settings transport/io/socket
  transport/latency/cycle_clock transport/latency/histograms transport/latency/probe transport/latency/sample
  transport/server/proxies transport/server/server
  transport/stream/dial_options transport/stream/send_result transport/stream/stream
  transport/tls/context transport/tls/session
  transport/websocket/backoff transport/websocket/client_pool transport/websocket/deflate transport/websocket/endpoint
  transport/websocket/frame transport/websocket/handshake transport/websocket/message transport/websocket/reader
  transport/websocket/vector
)
set(trader_headers
  base/decimal base/inline_string base/text cli/trader/main model/amounts model/ids model/reason model/terms
  protocol/fix/dictionary protocol/fix/message protocol/fix/message_store protocol/fix/session protocol/fix/tags
  protocol/fix/values protocol/fix/writer
  trader/feed/amounts trader/orders/fees trader/orders/instrument trader/orders/margin trader/orders/order
  trader/orders/position trader/strategy/book_view trader/strategy/quoter trader/strategy/registry trader/strategy/strategy
)

function(install_headers component)
  foreach(header IN LISTS ARGN)
    cmake_path(GET header PARENT_PATH folder)
    install(FILES src/pitside/${header}.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/pitside/${folder}
            COMPONENT ${component})
  endforeach()
endfunction()
install_headers(transport ${public_headers})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pitside)
install(TARGETS pitside_base pitside_ipc pitside_transport EXPORT pitside-targets COMPONENT transport
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT pitside-targets NAMESPACE pitside:: DESTINATION ${package_folder} COMPONENT transport)
write_basic_package_version_file(pitside-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/pitside-config.cmake ${PROJECT_BINARY_DIR}/pitside-config-version.cmake
        DESTINATION ${package_folder} COMPONENT transport)

if(TARGET pitside)
  block()
    set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
    set(share ${CMAKE_INSTALL_DATADIR})
    install(TARGETS pitside)
    install(FILES packaging/completion/pitside.bash DESTINATION ${share}/bash-completion/completions RENAME pitside)
    install(FILES packaging/completion/pitside.zsh DESTINATION ${share}/zsh/vendor-completions RENAME _pitside)
    install(FILES packaging/completion/pitside.fish DESTINATION ${share}/fish/vendor_completions.d)
    install(FILES deploy/systemd/pitside.service DESTINATION lib/systemd/system)
    install(FILES LICENSE TYPE DOC RENAME copyright)
    install(FILES README.md TYPE DOC)
    install(DIRECTORY deploy docs examples TYPE DOC)
    if(NOT CMAKE_CROSSCOMPILING)
      install(FILES ${PROJECT_BINARY_DIR}/pitside.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    endif()
  endblock()

  # A program names only pitside::trader. The libraries are static, so it also needs those behind it.
  set(behind_trader auth backtest binance connector core credentials dpdk feed journal json lobster lobster_file
                    market_files model native orders settings strategy text_file)
  foreach(name IN LISTS behind_trader)
    set_target_properties(pitside_${name} PROPERTIES EXPORT_NAME internal_${name})
  endforeach()
  list(TRANSFORM behind_trader PREPEND pitside_)
  install_headers(trader ${trader_headers})
  install(TARGETS pitside_fix pitside_trader ${behind_trader} EXPORT pitside-trader-targets COMPONENT trader)
  install(EXPORT pitside-trader-targets NAMESPACE pitside:: DESTINATION ${package_folder} COMPONENT trader)
endif()
