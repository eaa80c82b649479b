#pragma once

#include <span>
#include <variant>

#include "pitside/base/function_ref.hpp"
#include "pitside/base/ignore.hpp"
#include "pitside/base/small_variant.hpp"
#include "pitside/model/event.hpp"
#include "pitside/model/posting.hpp"
#include "pitside/model/prevented_match.hpp"
#include "pitside/venue/core/book/order_list.hpp"
#include "pitside/venue/core/containers/buffer.hpp"

// What a command did, said once and in few bytes. An effect names its order by reference, and holds only what may
// change again within the command; `Effects` gives the rest.
namespace pitside::venue {

namespace core {
struct Shard;
}
using core::OrderRef;

struct OrderAccepted {
    OrderRef order{};
    /// It is a stop that has not triggered.
    bool waiting = false;
    std::uint64_t account_seq = 0;
};

/// How far an order had come at one moment.
struct Progress {
    Lots left;
    Lots filled;
    Units quote_filled;
};

struct OrderChanged {
    /// `decremented` is self-trade prevention that took quantity from the order, and left it open.
    enum class How : std::uint8_t { amended, triggered, decremented };

    OrderRef order{};
    How how{};
    bool waiting = false;
    std::uint64_t account_seq = 0;
    Progress progress;
};

/// The order has joined the back of the queue at its price: it came to rest, or it is an iceberg with a new slice.
struct OrderQueued {
    OrderRef order{};
    bool is_new_slice = false;
    Lots shown;
    Progress progress;
};

struct OrderClosed {
    OrderRef order{};
    CloseReason reason{};
    bool waiting = false;
    std::uint64_t account_seq = 0;
};

/// One side of an `Execution`, and that side's order just after it.
struct OrderFill {
    OrderRef order{};
    AssetId fee_asset{};
    std::uint64_t account_seq = 0;
    Progress progress;
    /// Negative for a rebate.
    Units fee;
};

struct Execution {
    MarketId market{};
    Side taker_side{};
    /// Counts the market's trades from 1.
    std::uint64_t number = 0;
    Ticks price;
    Lots qty;
    OrderFill maker;
    OrderFill taker;
};

/// An amend has made an order's total smaller, and the order has kept its place.
struct Reduction {
    OrderRef order{};
    Lots from;
    Lots to;
    /// Of the `OrderChanged` that tells of it.
    std::uint64_t account_seq = 0;
};

/// An event that is about no order, and so has no smaller form.
using Notice = std::variant<FundsMoved, AssetAdded, MarketChanged, AccountChanged, KeyAdded, KeyRevoked, TierAdded,
                            MarkChanged, FundingSettled, FundsTransferred, MarginChanged, PositionChanged, Liquidated,
                            Deleveraged, IndicationChanged, TradeBusted, FeesChanged, PositionSettled>;

/// One command's effects, in the order in which they happened. They last until the core's next command.
class Effects {
public:
    /// Calls `visitor` with each effect, a notice as the event that it holds. A visitor takes every kind, so that a new
    /// one cannot be forgotten: `Ignore` names those that it has no use for.
    void visit(auto&& visitor) const {
        for (const Entry& entry : entries_.all()) {
            std::visit(
                [&]<class Kind>(const Kind& effect) {
                    if constexpr (std::same_as<Kind, Aside<Execution>>) {
                        visitor(executions_.all()[effect.index]);
                    } else if constexpr (std::same_as<Kind, Aside<Notice>>) {
                        std::visit(visitor, notices_.all()[effect.index]);
                    } else if constexpr (!std::same_as<Kind, Posting>) {
                        visitor(effect);
                    }
                },
                entry);
        }
    }

    [[nodiscard]] bool empty() const noexcept { return entries_.all().empty(); }
    [[nodiscard]] std::span<const Execution> executions() const noexcept { return executions_.all(); }
    [[nodiscard]] std::span<const Notice> notices() const noexcept { return notices_.all(); }

    // Details of other effects, which are neither events nor hashed.
    [[nodiscard]] std::span<const PreventedMatch> prevented_matches() const noexcept {
        return prevented_matches_.all();
    }
    [[nodiscard]] std::span<const Reduction> reductions() const noexcept { return reductions_.all(); }

    /// Every change of a balance, of trades too. None is of zero.
    void visit_postings(FunctionRef<void(const Posting&)> visit) const;
    /// Those of one spot trade. A trade of a perpetual has its own among the others.
    void visit_postings(const Execution& execution, FunctionRef<void(const Posting&)> visit) const;

    /// Those of perpetuals alone, which takes no time for a spot trade.
    void visit_perpetual_postings(auto visit) const {
        for (const Entry& entry : entries_.all()) {
            const auto* const posting = std::get_if<Posting>(&entry);
            if (posting != nullptr && posting->is_of_perpetuals()) visit(*posting);
        }
    }

    [[nodiscard]] AccountId account_of(OrderRef order) const noexcept;
    [[nodiscard]] const ClientId& id_of(OrderRef order) const noexcept;
    [[nodiscard]] MarketId market_of(OrderRef order) const noexcept;

    // The order as it stood just after the effect.
    [[nodiscard]] Order order(const OrderAccepted& effect) const noexcept;
    [[nodiscard]] Order order(const OrderChanged& effect) const noexcept;
    [[nodiscard]] Order order(const OrderQueued& effect) const noexcept;
    [[nodiscard]] Order order(const OrderClosed& effect) const noexcept;
    [[nodiscard]] Order order(const OrderFill& effect) const noexcept;

    /// The order as the command left it, also if it has closed.
    [[nodiscard]] Order last_state(OrderRef order) const noexcept;

    [[nodiscard]] Trade trade(const Execution& execution) const noexcept;

    /// As clients are told of them: one for each effect but `OrderQueued`. They are built when first asked for, which
    /// takes about as long as the command did.
    [[nodiscard]] std::span<const Event> events() const;

protected:
    explicit Effects(const core::Shard& shard) : shard_{&shard} {}

    /// The place of an effect that is too large for the list.
    template <class Kind>
    struct Aside {
        std::size_t index = 0;
    };

    using Entry = std::variant<Posting, OrderAccepted, OrderChanged, OrderQueued, OrderClosed, BookUpdate, Rejected,
                               Aside<Execution>, Aside<Notice>>;
    static_assert(sizeof(Entry) == 64 && sizeof(Posting) == 32 && sizeof(OrderAccepted) == 16 &&
                  sizeof(OrderClosed) == 16 && sizeof(Execution) == 160);

    core::Buffer<Entry> entries_;
    core::Buffer<Execution> executions_;
    core::Buffer<Notice> notices_;
    core::Buffer<PreventedMatch> prevented_matches_;
    core::Buffer<Reduction> reductions_;
    mutable bool has_events_ = false;

private:
    const core::Shard* shard_;
    mutable core::Buffer<Event> events_;
};

struct IgnoreNotices {
    template <class Kind>
        requires std::is_constructible_v<Notice, std::in_place_type_t<Kind>>
    void operator()(const Kind& /*notice*/) const noexcept {}
};

}  // namespace pitside::venue
