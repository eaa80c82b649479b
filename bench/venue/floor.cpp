#include "bench/venue/floor.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <future>
#include <system_error>
#include <thread>

#include "pitside/base/descriptor.hpp"

namespace pitside::bench {
namespace {

constexpr std::size_t message_size = 64;
constexpr std::size_t block_size = 4096;

template <class Returned>
Returned checked(Returned returned, const char* call) {
    if (returned < 0) throw std::system_error{errno, std::generic_category(), std::string{"the floor's "} + call};
    return returned;
}

struct Sockets {
    Descriptor client;
    Descriptor server;
};

Sockets connect_over_loopback() {
    const Descriptor listener{checked(::socket(AF_INET, SOCK_STREAM, 0), "socket")};
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    checked(::bind(listener.get(), generic, size), "bind");
    checked(::listen(listener.get(), 1), "listen");
    checked(::getsockname(listener.get(), generic, &size), "getsockname");

    Sockets sockets{Descriptor{checked(::socket(AF_INET, SOCK_STREAM, 0), "socket")}};
    checked(::connect(sockets.client.get(), generic, size), "connect");
    sockets.server = Descriptor{checked(::accept(listener.get(), nullptr, nullptr), "accept")};
    for (const int socket : {sockets.client.get(), sockets.server.get()}) {
        const int on = 1;
        checked(::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "setsockopt");
    }
    return sockets;
}

/// Its blocks are written ahead, so that a sync has no metadata to write.
Descriptor prepare_file(const std::filesystem::path& path, std::size_t blocks) {
    const Descriptor plain{checked(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600), "open")};
    const std::vector<char> zeros(blocks * block_size);
    checked(::write(plain.get(), zeros.data(), zeros.size()), "write");
    checked(::fsync(plain.get()), "fsync");
    if (Descriptor direct{::open(path.c_str(), O_WRONLY | O_DSYNC | O_DIRECT)}) return direct;
    return Descriptor{checked(::open(path.c_str(), O_WRONLY | O_DSYNC), "open")};
}

/// Whatever came in during one write shares the next, as it does in the venue.
void serve(Descriptor socket, Descriptor file) {
    alignas(block_size) std::array<char, block_size> block{};
    for (off_t offset = 0;; offset += block_size) {
        const ssize_t size = checked(::read(socket.get(), block.data(), block.size()), "read");
        if (size == 0) return;
        checked(::pwrite(file.get(), block.data(), block.size(), offset), "pwrite");
        checked(::send(socket.get(), block.data(), size, MSG_NOSIGNAL), "send");
    }
}

Histogram ask(const Descriptor socket, std::size_t count, double rate) {
    const Instant start = std::chrono::steady_clock::now();
    const auto due = [&](std::size_t index) {
        return start + Duration{static_cast<Duration::rep>(static_cast<double>(index) * 1e9 / rate)};
    };
    Histogram latency;
    std::array<char, block_size> buffer{};
    for (std::size_t sent = 0, received_bytes = 0; latency.count() < count;) {
        if (sent < count && std::chrono::steady_clock::now() >= due(sent)) {
            checked(::send(socket.get(), buffer.data(), message_size, MSG_NOSIGNAL), "send");
            ++sent;
        }
        const ssize_t size = ::recv(socket.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
        if (size < 0 && errno == EAGAIN) {
            std::this_thread::yield();
            continue;
        }
        if (checked(size, "recv") == 0) break;
        received_bytes += size;
        const Instant now = std::chrono::steady_clock::now();
        while (latency.count() < received_bytes / message_size) latency.record(now - due(latency.count()));
    }
    return latency;
}

}  // namespace

Histogram measure_floor(const std::filesystem::path& file, double rate, Duration length) {
    const auto count = static_cast<std::size_t>(rate * std::chrono::duration<double>{length}.count());
    Sockets sockets = connect_over_loopback();
    auto server = std::async(std::launch::async, serve, std::move(sockets.server), prepare_file(file, count));
    Histogram latency = ask(std::move(sockets.client), count, rate);
    server.get();
    return latency;
}

Histogram measure_jitter(Duration interval, Duration length) {
    Histogram lateness;
    const Instant start = std::chrono::steady_clock::now();
    for (Instant due = start; due < start + length;) {
        for (const Instant now = std::chrono::steady_clock::now(); due <= now; due += interval) {
            lateness.record(now - due);
        }
    }
    return lateness;
}

}  // namespace pitside::bench
