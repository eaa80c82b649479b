#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pitside/trader/orders/store.hpp"

namespace pitside::trader {

/// How a run comes to know its balances.
struct Funding {
    /// The venue reports them, and markets share the assets that have the same name.
    bool reported = false;
    /// Otherwise each market starts with funds of its own, as a simulated account does. Nothing is no limit.
    std::optional<Decimal> base;
    std::optional<Decimal> quote;
    /// Then a contract's margin is the one that it settles in, and must stay above this share of its value.
    double maintenance_rate = 0;
};

/// One account's balances in the assets of its spot markets. Between the venue's reports they follow from our own
/// orders and fills, so they are never behind the position. Each report is checked against what the fills add up to.
class Balances {
public:
    struct Entry {
        /// Empty if the data does not name it.
        std::string asset;
        /// What the fills alone would have made of the first reported total. Nothing if it is not known.
        std::optional<feed::Quantity> expected;
        /// Until then: the least that the account must have, going by the position.
        feed::Quantity least;
        /// The venue's total less `expected`: a deposit, somebody else's trade, or a fill that was missed.
        feed::Quantity unexplained;
        /// By orders that are not this trader's.
        feed::Quantity locked_by_others;
        /// The markets where it is the base asset, which sell orders lock, or the quote asset, which buy orders lock.
        std::vector<std::pair<InstrumentId, Side>> uses;

        /// A report may overtake a fill or lag behind it, so a new difference counts only once it lasts.
        struct Suspicion {
            feed::Quantity difference;
            int reports = 0;
            bool filled_since = false;
        } suspicion;
    };

    /// Both must outlive it.
    Balances(std::span<const Instrument> instruments, VenueId venue, const OrderStore& orders, const Funding& funding);

    /// Goes on from where an earlier run left the asset.
    void restore(std::string_view asset, feed::Quantity expected);

    /// Where no earlier balance is known, the account must still have the position.
    void expect_at_least(InstrumentId instrument, feed::Quantity held) noexcept;

    void add(const OwnFill& fill) noexcept;

    /// All of the account's balances: an asset that is left out has none. No order may be in doubt.
    void check(std::span<const ReportedBalance> report);

    /// Whether the venue's balances have been checked, with no doubt left. A simulated account's need no check.
    [[nodiscard]] bool settled() const noexcept { return settled_; }
    [[nodiscard]] bool wants_report() const noexcept { return !settled_ || locks_rose_; }
    void unsettle() noexcept { settled_ = !reported_ || entries_.empty(); }

    [[nodiscard]] std::span<const Entry> entries() const noexcept { return entries_; }

    /// The asset that an order on that side spends. Null unless it is one of the account's spot markets.
    [[nodiscard]] const Entry* spent_by(InstrumentId instrument, Side side) const noexcept;
    [[nodiscard]] std::optional<AssetBalance> balance(const Entry* entry) const noexcept;

    /// As much of the order as the free balance pays for, with what `replaced` has locked.
    [[nodiscard]] Lots affordable(const NewOrder& order, const OwnOrder* replaced) const noexcept;

private:
    [[nodiscard]] Entry* find(std::string_view asset) noexcept;
    [[nodiscard]] feed::Quantity locked_by_us(const Entry& entry) const noexcept;
    [[nodiscard]] feed::Quantity cost_of(const NewOrder& order, Lots qty) const noexcept;

    std::span<const Instrument> instruments_;
    const OrderStore& orders_;
    std::vector<Entry> entries_;
    /// By instrument, then side: the place in `entries_` of what an order spends.
    std::vector<std::optional<std::array<std::size_t, 2>>> spent_;
    bool reported_;
    bool settled_ = false;
    /// The last report showed more locked by others, which may have been an order of ours that was closing.
    bool locks_rose_ = false;
};

}  // namespace pitside::trader
