#include "bench/transport/bare_stream.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <system_error>

#include "bench/transport/job.hpp"

namespace pitside::bench {
namespace {

template <class Number>
Number checked(Number result, const char* call) {
    if (result < 0) throw std::system_error{errno, std::generic_category(), call};
    return result;
}

sockaddr_in loopback(std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

/// An accepted socket inherits these options.
Descriptor new_socket() {
    Descriptor socket{checked(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")};
    const int on = 1;
    const timeval limit{.tv_sec = patience.count()};
    ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    ::setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    return socket;
}

}  // namespace

BareStream::BareStream(Descriptor socket, std::optional<transport::TlsSession> tls)
    : socket_{std::move(socket)}, tls_{std::move(tls)} {
    if (tls_) tls_->start([this](Bytes bytes) { write(as_text(bytes)); });
}

Descriptor BareStream::listen(const transport::Address& host) {
    Descriptor socket = new_socket();
    const sockaddr_in address{.sin_family = AF_INET, .sin_addr = load<in_addr>(host.ip.data())};
    checked(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind");
    checked(::listen(socket.get(), SOMAXCONN), "listen");
    return socket;
}

std::uint16_t BareStream::port_of(const Descriptor& listener) {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    checked(::getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
    return ntohs(address.sin_port);
}

Descriptor BareStream::accept(const Descriptor& listener) {
    return Descriptor{checked(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept")};
}

Descriptor BareStream::connect(std::uint16_t port) {
    Descriptor socket = new_socket();
    const sockaddr_in address = loopback(port);
    // The kernel's clean-up of this thread's last io_uring may interrupt it. The connection is made all the same.
    int result = 0;
    do {
        result = ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
    } while (result < 0 && errno == EINTR);
    if (result < 0 && errno != EISCONN) checked(result, "connect");
    return socket;
}

void BareStream::seal(std::string_view plaintext, std::string& wire) {
    if (tls_) {
        tls_->send(as_bytes(plaintext), [&](Bytes bytes) { wire += as_text(bytes); });
    } else {
        wire += plaintext;
    }
}

void BareStream::write(std::string_view wire) const {
    while (!wire.empty())
        wire.remove_prefix(checked(::send(descriptor(), wire.data(), wire.size(), MSG_NOSIGNAL), "send"));
}

void BareStream::send(std::string_view plaintext) {
    std::string wire;
    seal(plaintext, wire);
    write(wire);
}

std::string BareStream::receive_head() {
    std::string head;
    std::array<std::byte, 4096> buffer;
    while (!head.ends_with("\r\n\r\n")) receive(buffer, 0, [&](Bytes bytes) { head += as_text(bytes); });
    return head;
}

void BareStream::await_hang_up() const {
    std::array<std::byte, 4096> ignored;
    while (::recv(descriptor(), ignored.data(), ignored.size(), 0) > 0) continue;
}

MutableBytes BareStream::read(MutableBytes buffer, int flags) const {
    // The end of an earlier contestant's ring interrupts this thread.
    const ssize_t size = TEMP_FAILURE_RETRY(::recv(descriptor(), buffer.data(), buffer.size(), flags));
    if (size < 0 && errno == EAGAIN && (flags & MSG_DONTWAIT) != 0) return {};
    if (size == 0) throw std::runtime_error{"the peer hung up"};
    return buffer.first(checked(size, "recv"));
}

MutableBytes BareStream::open(MutableBytes& received) {
    const MutableBytes plaintext = tls_->open(received, [this](Bytes bytes) { write(as_text(bytes)); });
    if (tls_->state() == transport::TlsState::failed) throw std::runtime_error{tls_->error()};
    return plaintext;
}

}  // namespace pitside::bench
