#include <fmt/core.h>

#include <sstream>

#include "bench/support/process.hpp"
#include "bench/transport/clients.hpp"

namespace pitside::bench {
namespace {

Outcome run(const std::string& name, const Job& job) {
    const auto limit = std::chrono::ceil<std::chrono::seconds>(job.duration + patience);
    std::istringstream output{output_of({
                                            fmt::format("{}/release/{}", PITSIDE_PEERS_BUILD, name),
                                            fmt::format("tls={}", job.url.tls),
                                            fmt::format("host={}", job.url.host),
                                            fmt::format("port={}", job.url.port),
                                            fmt::format("target={}", job.url.target),
                                            fmt::format("ca_file={}", job.ca_file),
                                            fmt::format("subscribe={}", job.subscribe),
                                            fmt::format("connections={}", job.connections),
                                            fmt::format("messages={}", job.messages),
                                            fmt::format("warm_up={}", job.warm_up),
                                            fmt::format("duration_ns={}", job.duration.count()),
                                            fmt::format("patience_s={}", limit.count()),
                                            fmt::format("stamped={}", job.stamped),
                                            fmt::format("spin={}", job.spin),
                                        })
                                  .or_throw()};
    Outcome outcome;
    std::int64_t nanoseconds = 0;
    output >> outcome.messages >> outcome.checksum >> nanoseconds;
    outcome.cpu = Duration{nanoseconds};
    while (output >> nanoseconds) outcome.latencies.emplace_back(nanoseconds);
    return outcome;
}

}  // namespace

Status build_peers() {
    const auto built = output_of({"cargo", "build", "--release", "--locked", "--manifest-path", PITSIDE_PEERS_MANIFEST,
                                  "--target-dir", PITSIDE_PEERS_BUILD});
    return built ? Status{} : built.error();
}

Client peer_client(const std::string& name) {
    return [name](const Job& job) { return run(name, job); };
}

}  // namespace pitside::bench
