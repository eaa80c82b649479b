#pragma once

#include "pitside/backtest/simulation/latency.hpp"
#include "pitside/backtest/simulation/order_limit.hpp"
#include "pitside/backtest/sources/source.hpp"
#include "pitside/protocol/settings/file.hpp"
#include "pitside/trader/paper/queue_model.hpp"

namespace pitside::backtest {

/// Names and values, for people.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// The models of a run: what the data cannot tell.
struct Conditions {
    /// One of them as text, already checked.
    using Change = std::function<void(Conditions&)>;

    OrderLatency order_latency{std::chrono::microseconds{500}};
    /// From when the recorder had an event to when the strategy has it.
    Duration feed_latency = std::chrono::microseconds{500};
    trader::QueueRules queue;
    /// Whether a stream of quotes is used where it is ahead of a book of levels.
    bool quotes = true;
    OrderLimit order_limit;
    trader::PaperAccount account;

    /// How a venue differs in its latencies, its order limit and its account.
    struct Venue {
        std::string name;
        std::vector<Change> changes;
    };
    /// With none, all markets are at one venue.
    std::vector<Venue> venues;

    // Each has one for each venue.
    [[nodiscard]] std::vector<Conditions> by_venue() const;
    [[nodiscard]] std::vector<trader::PaperAccount> accounts() const;

    /// Whether a key names one: as its flag does, or with underscores.
    [[nodiscard]] static bool has(std::string_view key) noexcept;
    [[nodiscard]] static Result<Change> read(const protocol::SettingText& setting);

    [[nodiscard]] EventKinds unused_events(const Source& source) const noexcept;

    /// Those that matter to that source.
    [[nodiscard]] Facts facts(const Source& source) const;
};

}  // namespace pitside::backtest
