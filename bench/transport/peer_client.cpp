#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <sstream>
#include <system_error>

#include "pitside/base/descriptor.hpp"

#include "bench/transport/clients.hpp"

namespace pitside::bench {
namespace {

/// Runs a program, with no shell, and returns its standard output.
Result<std::string> output_of(std::vector<std::string> command) {
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);

    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return Error{"no pipe can be made"};
    const Descriptor from_child{ends[0]};
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    const int error = ::posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);
    if (error != 0) return Error{fmt::format("{}: {}", command[0], std::generic_category().message(error))};

    std::string output;
    std::array<char, 65536> buffer;
    for (ssize_t size = 0; (size = ::read(from_child.get(), buffer.data(), buffer.size())) > 0;) {
        output.append(buffer.data(), size);
    }
    int status = 0;
    ::waitpid(child, &status, 0);
    if (status != 0) return Error{command[0] + " failed"};
    return output;
}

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
