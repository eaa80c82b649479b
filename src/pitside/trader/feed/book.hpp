#pragma once

#include <array>
#include <optional>
#include <vector>

#include "pitside/trader/feed/events.hpp"

namespace pitside::feed {

/// The values are shared between processes: add new ones at the end.
enum class BookState : std::uint8_t {
    syncing,  ///< It waits for a snapshot, and is empty.
    live,     ///< It is the venue's book as of `times()`.
    stale,    ///< Its updates are late or have stopped. The levels are the last that were known.
};

constexpr auto words_of(BookState) { return std::to_array<std::string_view>({"syncing", "live", "stale"}); }

/// A local copy of one market's levels. It holds only what can be trusted: where a snapshot was cut short, nothing
/// beyond its last price is kept, because there may be levels in between that no update has named.
class Book {
public:
    /// For each side. Past it the worst level is dropped, and the horizon moves in.
    static constexpr std::size_t max_levels = 50'000;

    [[nodiscard]] BookState state() const noexcept { return state_; }
    [[nodiscard]] bool live() const noexcept { return state_ == BookState::live; }

    /// Of the last `Depth` applied.
    [[nodiscard]] std::uint64_t sequence() const noexcept { return sequence_; }
    [[nodiscard]] Times times() const noexcept { return times_; }

    /// How many levels a side has. Bids are `Side::buy`.
    [[nodiscard]] std::size_t depth(Side side) const noexcept { return half(side).levels.size(); }

    /// Rank 0 is the best. It must be below `depth(side)`.
    [[nodiscard]] const Level& level(Side side, std::size_t rank) const noexcept {
        return half(side).levels[depth(side) - 1 - rank];
    }

    [[nodiscard]] std::optional<Level> best(Side side) const noexcept {
        return depth(side) == 0 ? std::nullopt : std::optional{level(side, 0)};
    }

    /// Fills `into` from the best level on, and returns the part that was filled.
    std::span<Level> top(Side side, std::span<Level> into) const noexcept;

    [[nodiscard]] Quantity quantity_at(Side side, Price price) const noexcept;

    /// The worst price down to which the side is known. Nothing if all of it is.
    [[nodiscard]] std::optional<Price> horizon(Side side) const noexcept { return half(side).horizon; }

    // For whoever keeps the book. Nothing allocates unless a side grows deeper than it has ever been.

    void apply(const Depth& depth);
    void set(Side side, Level level);
    void set_state(BookState state) noexcept { state_ = state; }

    /// Drops the levels beyond `horizon`, and from now on ignores them. Nothing takes the bound away.
    void set_horizon(Side side, std::optional<Price> horizon) noexcept;

    /// Empty, with no horizon. The state is not changed.
    void clear() noexcept;

private:
    struct Half {
        /// The best is last, as that is where most changes are.
        std::vector<Level> levels;
        std::optional<Price> horizon;
    };

    [[nodiscard]] const Half& half(Side side) const noexcept { return halves_[static_cast<std::size_t>(side)]; }
    [[nodiscard]] Half& half(Side side) noexcept { return halves_[static_cast<std::size_t>(side)]; }
    void replace(Side side, std::span<const Level> levels);

    std::array<Half, 2> halves_;
    std::uint64_t sequence_ = 0;
    Times times_;
    BookState state_ = BookState::syncing;
};

}  // namespace pitside::feed
