#pragma once

#include <charconv>

#include "pitside/load/drive.hpp"
#include "pitside/model/notation.hpp"

// What every gateway is sent: limit orders at one price that sell and buy in turn, so that every second one trades.
namespace pitside::bench {

inline constexpr std::size_t unanswered_orders = 256;

inline constexpr std::string_view flow_account = "buyer";
inline constexpr std::string_view flow_market = "BTCUSD";
/// Its symbol in the futures API is the same.
inline constexpr std::string_view flow_perpetual = "BTCUSD-PERP";
inline constexpr std::string_view flow_price = "60000.00";
inline constexpr std::string_view flow_qty = "0.00001";

[[nodiscard]] constexpr Side side_of(std::uint64_t order) noexcept { return order % 2 == 0 ? Side::sell : Side::buy; }

/// The ids of runs with different `start`s differ, as a run may leave its last order in the book.
[[nodiscard]] inline ClientId id_of(Instant start, std::uint64_t order) noexcept {
    std::array<char, ClientId::capacity> text;
    char* const end = std::to_chars(text.begin(), text.end(), start.time_since_epoch().count() + order).ptr;
    return ClientId{{text.data(), end}};
}

/// The flow for the native gateway.
class NativeFlow final : public loadgen::CommandSource {
public:
    NativeFlow(const Catalog& catalog, Instant start) : start_{start} {
        const Market& market = loadgen::market_named(flow_market, catalog);
        order_ = {.account = catalog.account(flow_account)->id,
                  .market = market.id,
                  .stp = SelfTradeMode::none,
                  .price = ticks_of(Decimal::parse(flow_price).value(), market),
                  .qty = count_of<Lots>(Decimal::parse(flow_qty).value(), market.lot)};
    }

    [[nodiscard]] const Action* next() override {
        order_.side = side_of(sent_);
        order_.id = id_of(start_, sent_++);
        action_ = order_;
        return &action_;
    }

private:
    Instant start_;
    std::uint64_t sent_ = 0;
    PlaceOrder order_;
    Action action_;
};

}  // namespace pitside::bench
