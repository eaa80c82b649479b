#pragma once

#include <vector>

#include "pitside/trader/feed/events.hpp"
#include "pitside/transport/io/loop.hpp"

namespace pitside::feed {

/// Keeps a slow listener up to date. One that is quick hears of each event at once. Once it has taken more than
/// `budget` in a turn of the loop, events are held until the loop has read all that is waiting. It then hears once of
/// each book that changed, and of as many trades as it has time for, among them each symbol's last.
class Conflator {
public:
    static constexpr Duration budget = std::chrono::milliseconds{5};
    static constexpr std::size_t max_held_trades = 4096;

    class Listener {
    public:
        virtual void on_changed(SymbolId symbol) = 0;

        /// `missed` counts the symbol's trades that were left out since the last call.
        virtual void on_traded(const Trade& trade, std::uint64_t missed) = 0;

        /// After what was held. Work that would have kept the loop from reading belongs here.
        virtual void on_caught_up() {}

    protected:
        ~Listener() = default;
    };

    struct Counters {
        /// Changes of a book that were told of together with a later one.
        std::uint64_t merged = 0;
        std::uint64_t missed_trades = 0;
        std::uint64_t catch_ups = 0;
    };

    /// One that is not `enabled` passes everything on. The listener must outlive it.
    Conflator(transport::Loop& loop, Listener& listener, bool enabled = true);

    void on_changed(SymbolId symbol) {
        behind_ ? hold(symbol) : charge([&] { listener_.on_changed(symbol); });
    }
    void on_traded(const Trade& trade) {
        behind_ ? hold(trade) : charge([&] { listener_.on_traded(trade, 0); });
    }

    /// Does some of the listener's work, and counts its time.
    void charge(const auto& work) {
        const Instant began = loop_.now();
        work();
        add_time(loop_.now() - began);
    }

    /// The listener has kept the loop from turning for so long.
    void add_time(Duration spent);

    /// Tells of what is held, without reading on.
    void flush();

    /// What is held is never told of.
    void cancel() noexcept { turn_end_.cancel(); }

    [[nodiscard]] bool behind() const noexcept { return behind_; }
    [[nodiscard]] const Counters& counters() const noexcept { return counters_; }

private:
    struct Held {
        bool changed = false;
        std::uint64_t missed = 0;
        /// The place of its last trade in `trades_`.
        std::size_t last_trade = 0;
    };

    [[nodiscard]] Held& held(SymbolId symbol);
    void hold(SymbolId symbol);
    void hold(const Trade& trade);
    void keep_only_last_trades(std::size_t from);
    void end_turn();

    transport::Loop& loop_;
    Listener& listener_;
    bool enabled_;
    bool behind_ = false;
    /// This turn has brought events, so the next may too.
    bool fresh_ = false;
    /// A feed that never pauses is read until then.
    Instant reads_until_;
    std::uint64_t turn_ = 0;
    Duration spent_in_turn_{};
    /// By symbol.
    std::vector<Held> held_;
    std::vector<SymbolId> changed_;
    std::vector<Trade> trades_;
    Counters counters_;
    transport::TurnEnd turn_end_;
};

}  // namespace pitside::feed
