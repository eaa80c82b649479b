#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "pitside/transport/io/dpdk/present/port.hpp"
#include "pitside/transport/io/loop.hpp"

struct netif;  // NOLINT(readability-identifier-naming): lwIP's own
struct pbuf;   // NOLINT(readability-identifier-naming)

namespace pitside::transport::dpdk {

class Connection;

/// lwIP on a port, driven from one thread through its raw API. lwIP's state is global, and so there is one at a time,
/// as there is one port. Every connection must be closed before it goes.
class Stack {
public:
    Stack(Loop& loop, Port& port, const Settings& settings);
    Stack(const Stack&) = delete;
    Stack& operator=(const Stack&) = delete;
    /// Gives what was written a moment to be acknowledged, as no kernel will send it afterwards.
    ~Stack();

    /// Takes a burst of frames from the port, and after each tells its connection. Returns how many there were.
    std::size_t receive();
    /// Acknowledges what no answer has, and hands the port all that is queued.
    void flush() noexcept;

    /// While a connection is told of a frame: when that arrived.
    [[nodiscard]] std::optional<Timestamp> arrival_time() const noexcept { return arrival_time_; }
    [[nodiscard]] Counters counters() const noexcept;

    // For connections.
    [[nodiscard]] const Address& address() const noexcept { return address_; }
    [[nodiscard]] std::uint32_t random();
    void note_news(Connection& connection);

private:
    void add_interface(const Settings& settings);
    [[nodiscard]] pbuf* packet_of(const Frame& frame) noexcept;
    void tell_news();
    void tick();

    Loop& loop_;
    Port& port_;
    Address address_;
    std::unique_ptr<netif> interface_;
    Timer ticker_{loop_, [this] { tick(); }};
    std::uint64_t ticks_ = 0;

    std::vector<Connection*> with_news_;
    std::optional<Timestamp> arrival_time_;
    std::size_t frames_since_flush_ = 0;
    std::uint64_t copied_ = 0;
    std::uint64_t not_ours_ = 0;
};

}  // namespace pitside::transport::dpdk
