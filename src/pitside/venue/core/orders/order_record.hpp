#pragma once

#include "pitside/model/order.hpp"
#include "pitside/venue/core/clearing/ledger.hpp"

namespace pitside::venue::core {

/// The first two are records of zeros. `none` marks a plain order, and `unused` any other that has no rare terms.
enum class RareRef : std::uint32_t { none, unused };

/// Where an open order is. Between commands none is `entering`, and only in a call is one `triggered`.
enum class Stage : std::uint8_t { entering, resting, waiting, trailing, triggered, pending };

/// The terms and state that most orders do without.
struct RareTerms {
    Units quote_qty;
    Lots display_qty;
    /// Of a resting iceberg.
    Lots hidden;
    Lots decremented;
    Ticks stop_price;
    Timestamp expires_at{};
    Age age = 0;
    OrderNumber other_leg{};
    /// The other leg, until the pair ends.
    OrderRef partner{};
    Rate trailing_delta;
    Trigger trigger{};
    /// It stays true while its stage is `triggered`.
    bool pending = false;
    ClientId pair_id;
    std::int32_t strategy_type = 0;
    std::int64_t strategy_id = 0;
    OrderNumber working_order{};

    // For a perpetual.
    PositionSide position_side{};
    bool reduce_only = false;
    bool close_position = false;
    TriggerBy trigger_by{};
    /// How much worse than the mark its price was when it came to rest.
    Ticks reserve;

    [[nodiscard]] bool is_stop() const noexcept { return stop_price || trailing_delta; }
    [[nodiscard]] bool needs_age() const noexcept { return is_stop() || expires() || pending; }
    [[nodiscard]] bool expires() const noexcept { return expires_at != Timestamp{}; }
};

/// The terms that share a byte. Bit-fields would be put together on the stack, with a stall.
class OrderFlags {
public:
    OrderFlags() = default;

    /// Each must be a known value.
    OrderFlags(OrderType type, TimeInForce tif, SelfTradeMode stp, bool post_only, bool cancel_on_disconnect) noexcept
        : bits_{static_cast<std::uint8_t>(at(type, type_bit) + at(tif, tif_bit) + at(stp, stp_bit) +
                                          at(post_only, post_only_bit) + at(cancel_on_disconnect, cancel_bit))} {}

    [[nodiscard]] OrderType type() const noexcept { return static_cast<OrderType>(bits_ >> type_bit & 1); }
    [[nodiscard]] TimeInForce tif() const noexcept { return static_cast<TimeInForce>(bits_ >> tif_bit & 3); }
    [[nodiscard]] SelfTradeMode stp() const noexcept { return static_cast<SelfTradeMode>(bits_ >> stp_bit & 7); }
    [[nodiscard]] bool post_only() const noexcept { return (bits_ >> post_only_bit & 1) != 0; }
    [[nodiscard]] bool cancel_on_disconnect() const noexcept { return (bits_ >> cancel_bit & 1) != 0; }

    void set_post_only() noexcept { bits_ |= 1 << post_only_bit; }
    void set_cancel_on_disconnect() noexcept { bits_ |= 1 << cancel_bit; }

private:
    static constexpr int tif_bit = 0, stp_bit = 2, post_only_bit = 5, type_bit = 6, cancel_bit = 7;

    static unsigned at(auto value, int bit) noexcept { return static_cast<unsigned>(value) << bit; }

    std::uint8_t bits_ = 0;
};

/// An open order, in two cache lines. The first has all that its neighbours and the id table touch.
struct alignas(64) OrderRecord {
    Links in_queue;
    Links in_owner;
    AccountMarketRef owner{};
    RareRef rare{};
    ClientId id;
    Side side{};
    Stage stage{};
    OrderFlags flags;

    /// What a buy locks for each lot: the limit, or for a market order zero, unless it is a waiting stop.
    Ticks price;
    /// For an order by quote amount, what it has traded.
    Lots qty;
    Lots left;
    OrderNumber number{};
    Timestamp created{};
    Timestamp updated{};
    Units quote_filled;

    [[nodiscard]] bool is_market() const noexcept { return flags.type() == OrderType::market; }
    [[nodiscard]] bool is_waiting() const noexcept { return stage >= Stage::waiting; }
    [[nodiscard]] bool is_plain() const noexcept { return rare == RareRef::none; }
    [[nodiscard]] bool has_rare_terms() const noexcept { return rare > RareRef::unused; }
};

static_assert(sizeof(OrderRecord) == 128);

}  // namespace pitside::venue::core
