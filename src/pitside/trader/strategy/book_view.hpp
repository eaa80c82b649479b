#pragma once

#include <array>
#include <optional>

#include "pitside/base/function_ref.hpp"
#include "pitside/trader/orders/order.hpp"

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
    /// How many trades before this one the strategy was too slow to be told of.
    std::uint64_t missed = 0;
};

/// Where a book's levels are kept: by a live feed, or by a backtest.
class Levels {
public:
    /// Rank 0 is the best. It must be below `depth(side)`.
    [[nodiscard]] virtual PriceLevel level(Side side, std::size_t rank) const noexcept = 0;
    [[nodiscard]] virtual std::size_t depth(Side side) const noexcept = 0;

    /// For a price beyond what the data shows it is `unseen`.
    static constexpr Lots unseen{-1};
    [[nodiscard]] virtual Lots quantity_at(Side side, Ticks price) const noexcept = 0;

protected:
    ~Levels() = default;
};

/// Whether `a` comes before `b` on that side of a book.
[[nodiscard]] constexpr bool better(Side side, Ticks a, Ticks b) noexcept { return side == Side::buy ? a > b : a < b; }

/// An instrument's book in ticks and lots. A price between ticks is rounded away from the other side.
class BookView {
public:
    /// The terms must outlive it.
    BookView(InstrumentId instrument, const Instrument& terms, bool shows_own_orders) noexcept
        : id_{instrument}, terms_{&terms}, shows_own_orders_{shows_own_orders} {}

    [[nodiscard]] InstrumentId instrument() const noexcept { return id_; }
    [[nodiscard]] const Instrument& terms() const noexcept { return *terms_; }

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

    /// With the newest quote taken into account. Nothing for a price beyond what the data shows.
    [[nodiscard]] std::optional<Lots> quantity_at(Side side, Ticks price) const noexcept {
        const PriceLevel top = best(side);
        if (price == top.price && quote_sequence_ > sequence_) return top.qty;
        if (levels_ == nullptr) return std::nullopt;
        if (quote_sequence_ > sequence_ && !better(side, top.price, price)) return Lots{};
        const Lots shown = levels_->quantity_at(side, price);
        return shown == Levels::unseen ? std::nullopt : std::optional{shown};
    }

    /// Likewise, best first, until `visit` returns false.
    void visit_levels(Side side, FunctionRef<bool(PriceLevel)> visit) const;

    /// False on paper and against a recording of levels, where our orders are in nobody's book.
    [[nodiscard]] bool shows_own_orders() const noexcept { return shows_own_orders_; }

    // For whoever keeps the book. The sequence numbers say which of the levels and the quote is newer.

    /// The levels must stay at their address.
    void show_levels(const Levels& levels, bool live, std::uint64_t sequence) noexcept;
    /// Returns whether the best levels changed.
    bool show_quote(PriceLevel bid, PriceLevel ask, std::uint64_t sequence) noexcept {
        const bool changed = bid != best_[0] || ask != best_[1];
        quote_sequence_ = sequence;
        best_[0] = bid;
        best_[1] = ask;
        return changed;
    }

private:
    InstrumentId id_ = 0;
    const Instrument* terms_ = nullptr;
    const Levels* levels_ = nullptr;
    std::array<PriceLevel, 2> best_{};
    std::uint64_t sequence_ = 0;
    std::uint64_t quote_sequence_ = 0;
    bool live_ = false;
    bool shows_own_orders_ = false;
};

}  // namespace pitside::trader
