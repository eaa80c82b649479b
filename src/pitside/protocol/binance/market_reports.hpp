#pragma once

#include <span>
#include <vector>

#include "pitside/base/json_writer.hpp"
#include "pitside/model/market_view.hpp"
#include "pitside/model/past.hpp"
#include "pitside/protocol/binance/dialect.hpp"
#include "pitside/protocol/binance/interval.hpp"
#include "pitside/protocol/binance/listing.hpp"

// Public market data, in answers and on streams.
namespace pitside::binance {

/// Trades in a row of one taker at one price and time. Its id is the number of its first trade.
struct Aggregate {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    Timestamp time{};
    OrderNumber taker{};
    Side taker_side{};
    Ticks price;
    Units qty;

    [[nodiscard]] static Aggregate of(const auto& trade, Timestamp time, const Valuation& valuation) noexcept {
        return {trade.number,
                trade.number,
                time,
                trade.taker.order,
                trade.taker_side,
                trade.price,
                valuation.base(trade.qty)};
    }

    /// Takes in a neighbour on either side, if that belongs to it.
    bool absorb(const Aggregate& other) noexcept;
};

/// By volume. A window with no trades gives its close.
[[nodiscard]] Decimal average_of(const Candle& window, const Listing& listing) noexcept;

/// Of a perpetual's trades that come to `qty` and `value`. With none, it is zero.
[[nodiscard]] Decimal average_of(Lots qty, Units value, const Listing& listing) noexcept;

/// Which fields a ticker has: `rolling` adds the change and the average, and `full` the book.
enum class TickerForm : std::uint8_t { mini, rolling, full };

/// Writes the data of one market. `now` is for the events of streams, and for the times that USD-M adds to answers.
class MarketReports {
public:
    static constexpr std::chrono::minutes average_window{5};

    MarketReports(JsonWriter& json, const Listing& listing, Dialect dialect = {}, Timestamp now = {}) noexcept
        : json_{json}, listing_{listing}, dialect_{dialect}, now_{now} {}

    void depth(std::uint64_t last_update, const BookDepth& book);
    /// The same a level at a time, with `place` counting from 0. Returns whether there is more.
    bool depth_part(std::uint64_t last_update, const BookDepth& book, std::size_t place);
    void trade(const PastTrade& trade);
    void aggregate(const Aggregate& aggregate);
    void kline(const Candle& candle, const Interval& interval);
    void ticker(const Ticker& ticker, TickerForm form);
    void price(Ticks last);
    void top(const TopOfBook& top);
    void average_price(const Candle& window, Timestamp last_trade);

    /// Of a perpetual. The mark's index, rate and next funding must be filled in.
    void mark(const MarkPrice& mark);

    void mark_event(const MarkPrice& mark);
    /// For the order that a liquidation has sent to the book.
    void liquidation_event(const Order& order);
    void partial_depth_event(std::uint64_t previous_update, std::uint64_t last_update, const BookDepth& book);
    void depth_event(std::uint64_t first_update, std::uint64_t last_update, const BookDepth& changes);
    void trade_event(const Trade& trade);
    void aggregate_event(const Aggregate& aggregate);
    void kline_event(const Candle& candle, const Interval& interval, bool is_closed);
    void ticker_event(std::string_view type, const Ticker& ticker, TickerForm form);
    void top_event(std::uint64_t last_update, const TopOfBook& top);
    void average_price_event(const Candle& window, Timestamp last_trade);

private:
    [[nodiscard]] bool is_futures() const noexcept { return listing_.market.is_perpetual(); }
    void begin_event(std::string_view type);
    void level(const Level& shown);
    void levels(std::string_view name, std::span<const Level> side);
    void aggregate_fields(const Aggregate& aggregate);
    void top_fields(const TopOfBook& top, bool brief);
    void ticker_fields(const Ticker& ticker, TickerForm form, bool brief);
    [[nodiscard]] std::int64_t close_time_of(const Candle& candle, const Interval& interval) const noexcept;

    JsonWriter& json_;
    const Listing& listing_;
    Dialect dialect_;
    Timestamp now_;
};

}  // namespace pitside::binance
