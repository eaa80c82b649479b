#include "pitside/transport/io/dpdk/dpdk.hpp"
#include "pitside/transport/websocket/client_pool.hpp"

#include "bench/transport/clients.hpp"

namespace pitside::bench {
namespace {

using namespace transport;

struct Reader final : WebSocketHandler {
    Reader(const Job& given, const PitsideSettings& chosen, Loop& loop) : job{given}, settings{chosen}, pool{loop} {}

    void on_open(ConnectionId connection) override {
        if (job.subscribe.empty() || pool.send_text(connection, job.subscribe) == SendResult::queued) return;
        failure = "the subscription was not sent";
    }
    void on_message(ConnectionId, const Message& message) override {
        tally.take(message.payload);
        if (message.latency != nullptr && settings.on_sample) settings.on_sample(*message.latency);
    }
    void on_close(ConnectionId, const Closure& closure) override { failure = closure.reason; }

    const Job& job;
    const PitsideSettings& settings;
    Tally tally{job};
    std::optional<std::string> failure;
    ClientPool pool;
};

Outcome run(const Job& job, const PitsideSettings& settings) {
    const auto loop =
        (settings.port ? dpdk::make_loop(*settings.port, settings.loop) : make_loop(settings.loop)).or_throw();
    ConnectOptions options;
    options.websocket.latency = settings.latency;
    if (job.url.tls) {
        options.dial.tls = TlsClientContext::create({.ca_file = job.ca_file, .engine = settings.engine}).or_throw();
    }
    Reader reader{job, settings, *loop};
    for (unsigned made = 0; made < job.connections; ++made) {
        reader.pool.connect_and_wait(job.url, reader, options).or_throw();
    }
    loop->run_until([&] { return reader.tally.done() || reader.failure; },
                    job.messages == 0 ? job.duration : Duration::max(), job.spin ? Wait::spin : Wait::block);
    if (reader.failure) throw std::runtime_error{"the connection ended: " + *reader.failure};
    return reader.tally.finish();
}

}  // namespace

Client pitside_client(const PitsideSettings& settings) {
    return [settings](const Job& job) { return run(job, settings); };
}

}  // namespace pitside::bench
