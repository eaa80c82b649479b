#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "pitside/trader/orders/messages.hpp"

namespace pitside::trader {

inline constexpr std::size_t max_order_connections = 8;

struct ConnectionStatus {
    /// Its URL, and the IP address if it was chosen among several.
    std::string address;
    bool up = false;
    /// Of its recent pings, and raised by answers that were late. Zero until one is measured.
    Duration round_trip{};
    std::uint64_t requests = 0;
};

/// Chooses which of several connections to one venue a request takes. They are compared by pings, as those cost each
/// the same, whereas only the one in use has orders to time.
class ConnectionSelector {
public:
    static constexpr Duration ping_interval = std::chrono::milliseconds{500};

    explicit ConnectionSelector(std::size_t count) : connections_(count), times_(count) {}

    /// If not, no time that is passed matters.
    [[nodiscard]] bool has_choice() const noexcept { return connections_.size() > 1; }
    [[nodiscard]] std::span<const ConnectionStatus> connections() const noexcept { return connections_; }
    [[nodiscard]] bool any_up() const noexcept;

    void set_up(std::size_t connection, std::string address, Instant now);
    /// Returns whether it was up.
    bool set_down(std::size_t connection) noexcept;

    /// Whether one that is up has been so since this one was last heard, so that no report can have missed both.
    [[nodiscard]] bool is_covered(std::size_t connection) const noexcept;

    /// Of those that are up, or the first if none is.
    [[nodiscard]] std::size_t fastest(Instant now) const noexcept;

    /// The fastest; but until the venue has confirmed an order, its cancel follows it, so as not to overtake it.
    [[nodiscard]] std::size_t choose(const Request& request, Instant now) const noexcept {
        return has_choice() ? choose_among_several(request, now) : 0;
    }

    void note_sent(std::size_t connection, const Request& request, Instant now) noexcept {
        ++connections_[connection].requests;
        if (!has_choice()) return;
        if (request.places()) placed_by_[slot_of(request.order)] = static_cast<std::uint8_t>(connection);
        begin_wait(connection, now);
    }

    void note_answer(std::size_t connection, Instant sent, Instant now) noexcept;

    /// False while the last has no pong, and then none should be sent.
    [[nodiscard]] bool note_ping(std::size_t connection, Instant now) noexcept;
    void note_pong(std::size_t connection, Instant now) noexcept;

private:
    static constexpr std::size_t slots = 4096;

    struct Times {
        Instant opened;
        Instant heard;
        /// Of the first request or ping since anything was last answered. `Instant::max()` stands for none.
        Instant waiting_since = Instant::max();
        Instant pinged = Instant::max();
    };

    [[nodiscard]] static std::size_t slot_of(OrderId order) noexcept { return static_cast<std::size_t>(order) % slots; }
    [[nodiscard]] std::size_t choose_among_several(const Request& request, Instant now) const noexcept;
    [[nodiscard]] Duration lateness(std::size_t connection, Duration waited) const noexcept;

    void begin_wait(std::size_t connection, Instant now) noexcept {
        times_[connection].waiting_since = std::min(times_[connection].waiting_since, now);
    }

    std::vector<ConnectionStatus> connections_;
    std::vector<Times> times_;
    /// Over all connections.
    Duration usual_answer_{};
    std::array<std::uint8_t, slots> placed_by_{};
};

}  // namespace pitside::trader
