#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pitside/protocol/json/json.hpp"
#include "pitside/trader/orders/order.hpp"

namespace pitside::trader {

/// The `rateLimits` that a Binance venue names, and how much of each is used. Times are by the venue's clock, whose
/// intervals each begin with a count of zero.
class BinanceLimits {
public:
    struct Cost {
        std::int64_t weight = 0;
        std::int64_t orders = 0;
    };

    /// A request as it left, so that its answer's counts can be told from what was sent since.
    struct Receipt {
        Timestamp time{};
        /// Of all requests so far, this one included.
        Cost spent;
    };

    /// A limit that has no room.
    struct Excess {
        Refusal refusal{};
        Timestamp until{};
        /// Such as "50 orders in 10 seconds".
        std::string_view name;
    };

    static constexpr std::size_t max_limits = 16;

    Receipt spend(Cost cost, Timestamp now) noexcept;

    /// Takes an answer's array of limits. Their counts include other programs' requests, and our orders' fills.
    void read(Json limits, const Receipt& receipt, Timestamp now);

    /// The limit that would take longest to allow this. Only what is `urgent` may use the last fifth of the weight, so
    /// that orders can always be canceled.
    [[nodiscard]] std::optional<Excess> excess(Cost cost, bool urgent, Timestamp now) noexcept;

private:
    struct Window {
        std::int64_t Cost::* counted = nullptr;
        Duration length{};
        std::string name;
        std::int64_t limit = 0;
        Timestamp start{};
        std::int64_t count = 0;
        /// Sent so near the interval's end that it may count in the next.
        std::int64_t carried = 0;

        /// How far the venue's clock may be from ours, with the time that a request takes to get there.
        [[nodiscard]] Duration margin() const noexcept;
        [[nodiscard]] Timestamp end() const noexcept { return start + length; }
        void advance(Timestamp now) noexcept;
    };

    [[nodiscard]] Window* window_of(Json entry, Timestamp now);

    std::vector<Window> windows_;
    Cost spent_;
};

}  // namespace pitside::trader
