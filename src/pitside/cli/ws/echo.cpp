#include <fmt/core.h>

#include <csignal>
#include <cstdio>

#include "pitside/base/log.hpp"
#include "pitside/base/metrics.hpp"
#include "pitside/cli/ws/ws.hpp"

namespace pitside::cli {

using namespace transport;

namespace {

constexpr std::size_t pause_above = 1 << 20;

void reload_on_hangup(Loop& loop, TlsServerContext context) {
    loop.on_signal(SIGHUP, [context = std::move(context)]() mutable {
        const Status reloaded = context.reload();
        reloaded ? log::info("reloaded the certificate")
                 : log::error("kept the old certificate: " + reloaded.error().message);
    });
}

}  // namespace

WebSocketOptions Echo::fit(WebSocketOptions options) noexcept {
    options.max_queued_bytes = options.max_message_size + pause_above;
    return options;
}

void Echo::on_message(ConnectionId connection, const Message& message) {
    if (endpoint_.send(connection, message.type, message.payload) == SendResult::back_pressure) {
        endpoint_.close(connection, CloseCode::policy_violation, "too many pongs are unread");
    }
    if (endpoint_.queued_bytes(connection) > pause_above) endpoint_.pause(connection);
}

Exit serve_echo(Loop& loop, Wait wait, ServerOptions options, const AcceptOptions& accept) {
    const char* const scheme = options.tls ? "https" : "http";
    if (options.tls) reload_on_hangup(loop, *options.tls);
    const std::unique_ptr<Server> server = Server::listen(loop, std::move(options)).or_throw();
    Echo echo{*server};
    server->route("GET", "/*", [&](const ServerRequest& request) { server->accept(request.id, echo, accept); });
    server->route("GET", "/metrics", [&](const ServerRequest& request) {
        MetricsPage page;
        loop.report(page);
        server->report(page);
        server->respond(request.id, HttpResponse::text(200, page.text()));
    });
    for (const int signal : {SIGINT, SIGTERM}) loop.on_signal(signal, [&] { loop.stop(); });

    fmt::print("ready {}://{}\n", scheme, to_string(server->address()));
    std::fflush(stdout);
    loop.run(wait);
    server->shut_down();
    loop.run_until([&] { return server->connection_count() == 0; }, std::chrono::milliseconds{500});
    return Exit::success;
}

}  // namespace pitside::cli
