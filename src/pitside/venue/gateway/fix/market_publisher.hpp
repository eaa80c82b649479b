#pragma once

#include <map>
#include <set>

#include "pitside/protocol/fix/writer.hpp"
#include "pitside/venue/gateway/fix/book_changes.hpp"
#include "pitside/venue/sequencer/sequencer.hpp"

namespace pitside::venue {

class FixSession;

/// One client's interest in one market.
struct FixSubscription {
    enum class Kind : std::uint8_t { levels, orders, status };

    FixSession* session = nullptr;
    std::string request_id;
    MarketId market{};
    Kind kind{};
    bool has_bids = false;
    bool has_offers = false;
    bool has_trades = false;
    /// Of each side's levels. Zero is all.
    std::size_t depth = 0;
    bool is_incremental = true;
    bool is_snapshot_only = false;

    /// With a depth: the levels that the client has.
    std::vector<Level> sent;

    [[nodiscard]] bool wants(Side side) const noexcept { return side == Side::buy ? has_bids : has_offers; }
};

/// Writes snapshots and increments for FIX's subscriptions.
class FixMarketPublisher {
public:
    explicit FixMarketPublisher(const Sequencer& sequencer) noexcept : sequencer_{sequencer} {}

    /// Sends the snapshot, and from then on the changes unless it is for a snapshot only. It must outlive its `stop`.
    void start(FixSubscription& subscription);
    void stop(FixSubscription& subscription);

    void on_applied(const Effects& effects) {
        if (!markets_.empty() && !effects.empty()) publish(effects);
    }
    /// Subscriptions with a depth are told once a batch.
    void on_batch_end();

private:
    struct Watched {
        std::vector<FixSubscription*> subscriptions;
        /// The prices that are shown, by which a new level is told from a changed one.
        std::set<std::pair<Side, Ticks>> prices;
        /// Only once someone has asked for every level.
        bool keeps_prices = false;
        /// Of the command that is being published.
        std::vector<BookChange> levels;
        bool has_changed_in_batch = false;
    };

    [[nodiscard]] const Core& core() const noexcept { return sequencer_.core(); }
    [[nodiscard]] std::vector<Level> levels_for(const FixSubscription& subscription) const;
    void send_snapshot(FixSubscription& subscription);
    void publish(const Effects& effects);
    void publish_book(MarketId market, Watched& watched, const Effects& effects);
    void publish_notice(const Notice& notice);
    void send_increment(const FixSubscription& subscription, std::span<const BookChange> changes,
                        std::span<const Execution> trades);
    void send_status(const FixSubscription& subscription, bool is_unsolicited);

    const Sequencer& sequencer_;
    std::map<MarketId, Watched> markets_;
    std::vector<MarketId> changed_;
    OrderChanges order_changes_;
    fix::TimeText time_;
};

}  // namespace pitside::venue
