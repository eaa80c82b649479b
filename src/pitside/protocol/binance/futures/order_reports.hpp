#pragma once

#include "pitside/base/json_writer.hpp"
#include "pitside/model/past.hpp"
#include "pitside/model/reported_order.hpp"
#include "pitside/protocol/binance/dialect.hpp"
#include "pitside/protocol/binance/listing.hpp"

// What an account is told of its orders in a perpetual, in answers and on its user stream.
namespace pitside::binance::futures {

/// A number for a row of history that has none of its own. Each row of an account gets another.
[[nodiscard]] constexpr std::uint64_t row_id(Place place) noexcept {
    constexpr std::uint64_t events = 4096;
    return place.seq * events + place.event % events;
}

/// A deleveraging or a settlement has no order and no public trade, so one number stands for both. It is above theirs.
constexpr std::uint64_t first_off_book_id = std::uint64_t{1} << (order_count_bits - 1);

[[nodiscard]] constexpr std::uint64_t off_book_id(Place place) noexcept {
    return first_off_book_id + row_id(place) % first_off_book_id;
}

/// Who wanted a trade: the account, or the venue as it liquidated this account or another, or delisted the market.
enum class Cause : std::uint8_t { order, liquidation, deleveraging, settlement };

/// One side of a trade, in the book or off it.
struct AccountTrade {
    Place place;
    MarketId market{};
    std::uint64_t id = 0;
    OrderNumber order{};
    Cause cause{};
    Side side{};
    PositionSide position_side{};
    bool is_maker = false;
    Ticks price;
    Lots qty;
    /// Negative for a rebate.
    Units fee;
    Units profit;

    [[nodiscard]] bool is_off_book() const noexcept { return id >= first_off_book_id; }
};

/// The order that stands for a trade off the book.
[[nodiscard]] ReportedOrder forced_order(const AccountTrade& trade, const Listing& listing);

/// The value of an account's resting orders in one market.
struct RestingValue {
    Units buys;
    Units sells;
};

/// Writes the orders of one market. `now` is for the events of streams.
class OrderReports {
public:
    OrderReports(JsonWriter& json, const Listing& listing, Dialect dialect, Timestamp now = {}) noexcept
        : json_{json}, listing_{listing}, dialect_{dialect}, now_{now} {}

    /// The answer to a command.
    void changed(const ReportedOrder& state);
    void queried(const ReportedOrder& state);
    void algo(const ReportedOrder& state);
    void traded(const AccountTrade& trade);

    /// `type` is Binance's execution type.
    void order_update(const ReportedOrder& state, std::string_view type, RestingValue resting,
                      const AccountTrade* trade = nullptr);
    void algo_update(const ReportedOrder& state, std::string_view status);

private:
    void order_fields(const ReportedOrder& state);
    void trailing_fields(const Order& order, std::string_view activation, std::string_view rate);
    [[nodiscard]] PaddedDecimal average_text(const Order& order) const;
    [[nodiscard]] std::int64_t trigger_time_of(const Order& order) const noexcept;

    JsonWriter& json_;
    const Listing& listing_;
    Dialect dialect_;
    Timestamp now_;
};

/// An algo order's.
[[nodiscard]] std::string_view algo_status_of(const ReportedOrder& state) noexcept;

}  // namespace pitside::binance::futures
