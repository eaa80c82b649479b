#pragma once

#include <array>
#include <optional>
#include <vector>

#include "pitside/trader/orders/messages.hpp"

namespace pitside::trader {

/// An order, and what the trader must remember to follow it.
struct TrackedOrder : OwnOrder {
    /// Which strategy's it is.
    std::uint32_t owner = 0;
    /// Its place in the list of live orders.
    std::uint32_t place = 0;
    OrderNumber number{};
    /// More than `filled` while a fill is missing.
    Lots venue_filled;
    /// The total that a pending amend asks for.
    Lots wanted_qty;
    /// Zero while it waits to be sent.
    Timestamp sent_at{};
    /// When the venue was last sent anything about it.
    Timestamp asked_at{};
    /// How the venue closed it. It closes here once all its fills are in.
    std::optional<OrderState> closed_as;
    bool cancel_wanted = false;
};

/// What one instrument's live orders may still trade.
struct Exposure {
    std::array<Lots, 2> by_side{};
    /// In ticks times lots: of both sides, and of the buy orders alone.
    Int128 value = 0;
    Int128 bid_value = 0;
};

/// The live orders, and those that closed of late, in slots chosen by id. It never allocates.
class OrderStore {
public:
    static constexpr std::size_t max_live = 4096;

    /// How long after it was sent an order may still reach the venue.
    static constexpr Duration longest_flight = std::chrono::seconds{5};

    /// What a report did.
    struct Effect {
        /// The strategy should hear of the order.
        bool changed = false;
        /// It was a fill that had not been seen.
        bool filled = false;
        /// The order is open although we wanted it canceled.
        bool cancel_again = false;
    };

    explicit OrderStore(std::size_t instruments);

    /// Null if there was no such order, or it closed so long ago that its slot has been taken.
    [[nodiscard]] TrackedOrder* find(OrderId id) noexcept {
        TrackedOrder& order = slot_of(id);
        return order.id == id && id != OrderId::none ? &order : nullptr;
    }

    /// In no order. An order that closes swaps places with the last.
    [[nodiscard]] std::span<TrackedOrder* const> live() const noexcept { return live_; }
    [[nodiscard]] const Exposure& exposure(InstrumentId instrument) const noexcept { return exposures_[instrument]; }

    /// There must be room.
    TrackedOrder& add(const NewOrder& terms, std::uint32_t owner) noexcept;

    /// For an order of an earlier run. False if a live order has its slot.
    [[nodiscard]] bool restore(const TrackedOrder& order) noexcept;

    [[nodiscard]] OrderId last_id() const noexcept { return OrderId{last_id_}; }
    void continue_after(OrderId id) noexcept { last_id_ = static_cast<std::uint64_t>(id); }

    Effect apply(TrackedOrder& order, const Report& report, Timestamp now) noexcept;

private:
    static constexpr std::size_t slot_count = 4 * max_live;

    TrackedOrder& slot_of(OrderId id) noexcept { return slots_[static_cast<std::uint64_t>(id) % slot_count]; }
    void enlist(TrackedOrder& order) noexcept;
    void delist(const TrackedOrder& order) noexcept;
    void expose(const TrackedOrder& order, Lots change) noexcept;

    std::vector<TrackedOrder> slots_;
    std::vector<TrackedOrder*> live_;
    std::vector<Exposure> exposures_;
    std::uint64_t last_id_ = 0;
};

}  // namespace pitside::trader
