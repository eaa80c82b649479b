#pragma once

#include <array>
#include <optional>

#include "pitside/trader/orders/order.hpp"

namespace pitside::feed {
class Book;
struct Level;
}  // namespace pitside::feed

namespace pitside::trader {

/// The quantity shown at one price. Both are zero where there is no level.
struct PriceLevel {
    Ticks price;
    Lots qty;

    explicit operator bool() const noexcept { return static_cast<bool>(price); }
    friend bool operator==(const PriceLevel&, const PriceLevel&) = default;
};

/// Anybody's trade, as the feed tells of it.
struct MarketTrade {
    InstrumentId instrument = 0;
    Side taker_side{};
    Ticks price;
    Lots qty;
};

/// An instrument's book in ticks and lots. A price between ticks is rounded away from the other side.
class BookView {
public:
    [[nodiscard]] InstrumentId instrument() const noexcept { return id_; }

    /// False while it waits for a snapshot, or its updates are late.
    [[nodiscard]] bool live() const noexcept { return live_; }

    /// A venue's stream of quotes can make this newer than `level(side, 0)`.
    [[nodiscard]] PriceLevel best(Side side) const noexcept { return best_[static_cast<std::size_t>(side)]; }
    [[nodiscard]] PriceLevel bid() const noexcept { return best(Side::buy); }
    [[nodiscard]] PriceLevel ask() const noexcept { return best(Side::sell); }

    /// As a price, not in ticks. Nothing unless both sides have a level.
    [[nodiscard]] std::optional<double> mid() const noexcept {
        if (!bid() || !ask()) return std::nullopt;
        return (terms_->to_double(bid().price) + terms_->to_double(ask().price)) / 2;
    }

    /// Rank 0 is the best.
    [[nodiscard]] PriceLevel level(Side side, std::size_t rank) const noexcept;
    [[nodiscard]] std::size_t depth(Side side) const noexcept;

    /// False on paper and against a recording of levels, where our orders are in nobody's book.
    [[nodiscard]] bool shows_own_orders() const noexcept { return shows_own_orders_; }

private:
    friend class Trader;

    [[nodiscard]] PriceLevel convert(Side side, const feed::Level& level) const noexcept;

    InstrumentId id_ = 0;
    const Instrument* terms_ = nullptr;
    const feed::Book* book_ = nullptr;
    std::array<PriceLevel, 2> best_{};
    std::uint64_t quote_sequence_ = 0;
    bool live_ = false;
    bool shows_own_orders_ = false;
};

}  // namespace pitside::trader
