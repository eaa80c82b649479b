#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "pitside/base/bytes.hpp"
#include "pitside/base/function_ref.hpp"
#include "pitside/transport/io/address.hpp"

struct pbuf;     // NOLINT(readability-identifier-naming): lwIP's own
struct tcp_pcb;  // NOLINT(readability-identifier-naming)

namespace pitside::transport::dpdk {

class Stack;

/// One of lwIP's TCP connections. lwIP's callbacks only take notes, and `on_news` comes once lwIP has returned, so the
/// owner may do anything in it but destroy a connection.
class Connection {
public:
    Connection(Stack& stack, std::function<void()> on_news) noexcept : stack_{stack}, on_news_{std::move(on_news)} {}
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() { close(); }

    /// Returns an `errno` value, or 0 if the outcome is to come.
    [[nodiscard]] int open(const Address& to, const std::optional<Address>& from, bool no_delay);

    [[nodiscard]] bool was_established() const noexcept { return was_established_; }
    /// Set once nothing more will arrive: 0 for the peer's close, or an `errno` value.
    [[nodiscard]] std::optional<int> end() const noexcept { return end_; }

    /// Lends what has arrived, where it lies in the packet buffers.
    void read(FunctionRef<void(MutableBytes)> reader);
    /// Lets the peer send as much again as has been read. Without it, the peer soon has to wait.
    void reopen_window() noexcept;

    /// Returns how much there was room for, or nothing if the connection is broken. More room is news.
    [[nodiscard]] std::optional<std::size_t> write(Bytes bytes) noexcept;
    void finish_writing() noexcept;

    /// lwIP goes on to send what was written.
    void close() noexcept;

private:
    friend Stack;
    struct Callbacks;

    [[nodiscard]] int bind(std::uint16_t port) noexcept;

    Stack& stack_;
    std::function<void()> on_news_;
    /// Null once closed, or once lwIP has freed it.
    tcp_pcb* pcb_ = nullptr;
    pbuf* unread_ = nullptr;
    /// Read, but not yet given back to the window.
    std::uint16_t window_owed_ = 0;
    bool was_established_ = false;
    std::optional<int> end_;
};

}  // namespace pitside::transport::dpdk
