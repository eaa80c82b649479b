#pragma once

#include <set>

#include "pitside/trader/connector/connector.hpp"
#include "pitside/trader/connector/hosts.hpp"
#include "pitside/trader/connector/link/connection_set.hpp"
#include "pitside/trader/connector/link/rest_queue.hpp"

namespace pitside::trader {

/// What the connectors of Binance and OKX share: orders over WebSockets and queries over REST, the venue's clock, its
/// holds after a 429, and reports that cannot be resumed.
class JsonConnector : public Connector, protected ConnectionSet::Listener {
public:
    void start(ClientIds ids, ReportSink& reports) final;
    void close() override;
    std::optional<Refusal> refuses(std::size_t orders) override;
    Duration hold() override { return time_left(held_until_); }

    [[nodiscard]] std::span<const ConnectionStatus> connections() const noexcept final {
        return connections_.selector.connections();
    }

protected:
    struct Protocol {
        std::string_view path;
        std::string_view ping;
        /// The least time between two new connections.
        Duration spacing{};
        /// For a 429 that names no time.
        Duration unstated_hold{};
        /// Whether a 429 on REST says that the order connections must rest too.
        bool shares_limits = true;
    };

    JsonConnector(transport::Loop& loop, ConnectorOptions options, const Protocol& protocol);

    virtual void set_ids(ClientIds ids) = 0;

    /// Reports may have been missed: it should ask for the open orders.
    virtual void catch_up() = 0;

    /// Whether orders can be sent, and their reports would come.
    [[nodiscard]] virtual bool can_trade() const { return connections_.selector.any_up(); }

    // One of the connections that `can_trade` depends on has changed.
    void note_up();
    void note_down(const ConnectionSet& set, std::size_t connection, std::string_view cause);
    [[nodiscard]] bool is_trading() const noexcept { return trading_; }

    std::optional<Duration> on_closed(std::size_t connection, const transport::Closure& closure) override;

    [[nodiscard]] Timestamp venue_time() const { return loop_.wall_time() + clock_offset_; }
    /// False if that is no time.
    bool set_clock(Json milliseconds, Duration round_trip);

    virtual void read_clock() = 0;
    /// For a `read_clock` over REST. `time_of` finds the milliseconds in the answer.
    void ask_for_time(std::string_view path, Json (*time_of)(Json body));
    /// Turns the loop until that has been answered. For the constructor: it tries each URL, and keeps the first that
    /// works.
    void learn_clock();

    void take_hold(bool of_orders, Duration delay, std::string_view cause);

    /// Of the fastest connection.
    [[nodiscard]] VenueHosts hosts() const;

    /// Turns the loop until the answer has come, and throws unless it is a 200. For the constructor.
    [[nodiscard]] JsonDocument fetch(const RestQueue::Make& make);

    // A venue that cannot replace an order is sent a cancel, and once that has worked the new order.
    [[nodiscard]] static Request cancel_of(const Request& replacement) noexcept;
    void place_successor(Request replacement, Timestamp canceled_at);
    void doubt_cancel_of(const Request& replacement);

    /// Ends an inquiry with all of the order's fills, oldest first, and its state.
    void report_inquiry(std::span<const OwnFill> fills, const Report& state);

    /// Each message is logged once in a row.
    void warn(std::string_view message);
    void fail(std::string_view cause);

    transport::Loop& loop_;
    ConnectorOptions options_;
    Protocol protocol_;
    ConnectionSet connections_;
    RestQueue rest_;
    /// The orders that are being asked about.
    std::set<OrderId> inquiries_;

private:
    void resume();

    /// It reads no clock for a hold that never was.
    [[nodiscard]] Duration time_left(Instant hold_end) const {
        return hold_end == Instant{} ? Duration{} : std::max(hold_end - loop_.now(), Duration{});
    }

    Duration clock_offset_{};
    Instant held_until_{};
    Instant orders_held_until_{};
    int holds_at_start_ = 0;
    std::string last_warning_;
    /// Why the last `ask_for_time` failed.
    std::string clock_problem_;
    /// Which of the URLs REST goes by while no connection is up.
    std::size_t first_url_ = 0;
    bool reads_clock_ = false;
    bool trading_ = false;
    bool started_ = false;
};

}  // namespace pitside::trader
