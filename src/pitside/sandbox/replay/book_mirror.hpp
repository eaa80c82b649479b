#pragma once

#include <vector>

#include "pitside/model/valuation.hpp"
#include "pitside/sandbox/desk.hpp"

namespace pitside::sandbox {

inline constexpr Name replay_maker{"replay-maker"};
inline constexpr Name replay_taker{"replay-taker"};

/// Makes one market show given levels, with one order for each, and makes given trades anew in it. Its orders are
/// ordinary ones, so they meet any client's that are in their way.
class BookMirror {
public:
    /// Deposits that fund its accounts for the asset, once only.
    static void fund(Desk& desk, const Asset& asset);

    /// `deep` is the value of a quote, in units of the quote asset. The accounts must have been funded.
    BookMirror(Desk& desk, const Market& market, double deep);

    /// Orders of the side `first` are placed before the others.
    void show(std::vector<Level> levels, Side first = Side::buy);

    /// A trade in a book that `show` gave. The levels that it proves gone are canceled.
    void trade_in_book(Timestamp time, Side taker, Ticks price, Lots qty);

    /// For data with no book: deep quotes, a tick apart, of which `taker` would meet the one at `price`.
    void quote(Side taker, Ticks price);
    void trade_at_quote(Timestamp time, Side taker, Ticks price, Lots qty);

    /// Trades at each price on the way from the last trade to `price` at which a client's stop would trigger. The desk
    /// must be settled.
    void pass_stops(Timestamp time, Ticks price);

private:
    [[nodiscard]] Lots within_limits(Lots qty, Ticks price) const noexcept;
    [[nodiscard]] Lots size_for(Timestamp time, Ticks price, Lots qty) noexcept;
    [[nodiscard]] ClientId id_of(const Level& level) const;
    void place(AccountId account, const ClientId& id, const Level& level, TimeInForce tif = TimeInForce::gtc);

    Desk& desk_;
    const Market& market_;
    Valuation valuation_;
    double deep_;
    AccountId maker_;
    AccountId taker_;

    /// As they were last sent, by side and price. One that has traded since has no quantity.
    std::vector<Level> shown_;
    /// While it quotes: its bid, and how much may yet trade before the quotes are renewed.
    std::optional<Ticks> quoted_bid_;
    Lots quoted_room_;
    Ticks last_price_;

    /// What the data has traded in this minute, less what the mirror has, which a market's least order may make more.
    Lots owed_;
    Timestamp minute_{};
};

}  // namespace pitside::sandbox
