#include "pitside/protocol/binance/market_reports.hpp"

#include <fmt/core.h>

#include "pitside/protocol/binance/terms.hpp"

namespace pitside::binance {
namespace {

/// `numerator / denominator` times 10^`shift`, to `scale` decimals, with a half rounded up. Neither may be negative.
/// It goes a digit at a time, and gives fewer decimals rather than overflow.
Decimal quotient(Int128 numerator, Int128 denominator, int shift, int scale) noexcept {
    constexpr Int128 largest = Int128{1} << 122;
    Int128 digits = numerator / denominator;
    Int128 rest = numerator % denominator;
    int reached = -shift;
    for (; reached < scale && digits < largest; ++reached, rest %= denominator) {
        rest *= 10;
        digits = digits * 10 + rest / denominator;
    }
    for (; reached > scale; --reached, digits /= 10) {
        rest = digits % 10;
        denominator = 10;
    }
    return {digits + (2 * rest >= denominator ? 1 : 0), static_cast<std::uint8_t>(std::max(reached, 0))};
}

std::string percent_change_of(const Candle& window) {
    if (!window.open) return "0.000";
    const Int128 change = Int128{window.close.count} - window.open.count;
    const Int128 thousandths = quotient(change < 0 ? -change : change, window.open.count, 2, 3).mantissa;
    return fmt::format("{}{}.{:03}", change < 0 && thousandths != 0 ? "-" : "", thousandths / 1000, thousandths % 1000);
}

/// Both are -1 where there was no trade.
std::int64_t first_id_of(const Candle& candle) noexcept {
    return candle.first_trade == 0 ? -1 : static_cast<std::int64_t>(candle.first_trade);
}

std::int64_t last_id_of(const Candle& candle) noexcept {
    return candle.first_trade == 0 ? -1 : static_cast<std::int64_t>(candle.last_trade());
}

}  // namespace

Decimal average_of(const Candle& window, const Listing& listing) noexcept {
    if (!window.volume) return listing.decimal(window.close);
    const int shift = listing.base.decimals - listing.quote.decimals;
    const int scale = std::max<int>(8, listing.market.tick.scale);
    return quotient(window.quote_volume.count, window.volume.count, shift, scale);
}

Decimal average_of(Lots qty, Units value, const Listing& listing) noexcept {
    // What stands in for a perpetual's base asset has the decimals of its lot.
    const Units volume{listing.market.lot.mantissa * qty.count};
    return qty ? average_of({.volume = volume, .quote_volume = value}, listing) : Decimal{};
}

bool Aggregate::absorb(const Aggregate& other) noexcept {
    if (other.taker != taker || other.price != price || other.time != time) return false;
    first = std::min(first, other.first);
    last = std::max(last, other.last);
    qty += other.qty;
    return true;
}

void MarketReports::begin_event(std::string_view type) {
    json_.begin_object().field("e", type).field("E", dialect_.count(now_)).field("s", listing_.symbol());
}

void MarketReports::level(const Level& shown) {
    json_.begin_array().value(listing_.text(shown.price)).value(listing_.text(shown.qty)).end_array();
}

void MarketReports::levels(std::string_view name, std::span<const Level> side) {
    json_.key(name).begin_array();
    for (const Level& shown : side) level(shown);
    json_.end_array();
}

void MarketReports::depth(std::uint64_t last_update, const BookDepth& book) {
    for (std::size_t place = 0; depth_part(last_update, book, place);) ++place;
}

bool MarketReports::depth_part(std::uint64_t last_update, const BookDepth& book, std::size_t place) {
    const std::size_t bids = book.bids.size();
    if (place == 0) {
        json_.begin_object().field("lastUpdateId", last_update);
        if (is_futures()) json_.field("E", dialect_.count(now_)).field("T", dialect_.count(now_));
        json_.key("bids").begin_array();
    }
    if (place == bids) json_.end_array().key("asks").begin_array();
    if (place == bids + book.asks.size()) {
        json_.end_array().end_object();
        return false;
    }
    level(place < bids ? book.bids[place] : book.asks[place - bids]);
    return true;
}

void MarketReports::depth_event(std::uint64_t first_update, std::uint64_t last_update, const BookDepth& changes) {
    begin_event("depthUpdate");
    // A client of USD-M starts with the event whose range holds its snapshot's id, so there the ranges touch.
    json_.field("U", is_futures() ? first_update - 1 : first_update).field("u", last_update);
    if (is_futures()) json_.field("pu", first_update - 1).field("T", dialect_.count(now_));
    levels("b", changes.bids);
    levels("a", changes.asks);
    json_.end_object();
}

void MarketReports::partial_depth_event(std::uint64_t previous_update, std::uint64_t last_update,
                                        const BookDepth& book) {
    is_futures() ? depth_event(previous_update + 1, last_update, book) : depth(last_update, book);
}

void MarketReports::trade(const PastTrade& trade) {
    json_.begin_object()
        .field("id", trade.number)
        .field("price", listing_.text(trade.price))
        .field("qty", listing_.text(trade.qty))
        .field("quoteQty", listing_.value_text(trade.price, trade.qty))
        .field("time", dialect_.count(trade.place.time))
        .field("isBuyerMaker", trade.taker_side == Side::sell)
        .field(is_futures() ? "isRPITrade" : "isBestMatch", !is_futures())
        .end_object();
}

void MarketReports::trade_event(const Trade& trade) {
    begin_event("trade");
    json_.field("t", trade.number).field("p", listing_.text(trade.price)).field("q", listing_.text(trade.qty));
    json_.field("T", dialect_.count(trade.time)).field("m", trade.taker_side == Side::sell);
    is_futures() ? json_.field("X", "MARKET") : json_.field("M", true);
    json_.end_object();
}

void MarketReports::aggregate_fields(const Aggregate& aggregate) {
    json_.field("a", aggregate.first)
        .field("p", listing_.text(aggregate.price))
        .field("q", listing_.base_text(aggregate.qty))
        .field("f", aggregate.first)
        .field("l", aggregate.last)
        .field("T", dialect_.count(aggregate.time))
        .field("m", aggregate.taker_side == Side::sell);
    is_futures() ? json_.field("nq", listing_.base_text(aggregate.qty)) : json_.field("M", true);
}

void MarketReports::aggregate(const Aggregate& aggregate) {
    json_.begin_object();
    aggregate_fields(aggregate);
    json_.end_object();
}

void MarketReports::aggregate_event(const Aggregate& aggregate) {
    begin_event("aggTrade");
    aggregate_fields(aggregate);
    json_.end_object();
}

void MarketReports::kline(const Candle& candle, const Interval& interval) {
    json_.begin_array().value(dialect_.count(candle.start));
    for (const Ticks each : {candle.open, candle.high, candle.low, candle.close}) json_.value(listing_.text(each));
    json_.value(listing_.base_text(candle.volume))
        .value(close_time_of(candle, interval))
        .value(listing_.quote_text(candle.quote_volume))
        .value(candle.trades)
        .value(listing_.base_text(candle.taker_buy_volume))
        .value(listing_.quote_text(candle.taker_buy_quote_volume))
        .value("0")
        .end_array();
}

void MarketReports::kline_event(const Candle& candle, const Interval& interval, bool is_closed) {
    begin_event("kline");
    json_.key("k")
        .begin_object()
        .field("t", dialect_.count(candle.start))
        .field("T", close_time_of(candle, interval))
        .field("s", listing_.symbol())
        .field("i", interval.name)
        .field("f", first_id_of(candle))
        .field("L", last_id_of(candle))
        .field("o", listing_.text(candle.open))
        .field("c", listing_.text(candle.close))
        .field("h", listing_.text(candle.high))
        .field("l", listing_.text(candle.low))
        .field("v", listing_.base_text(candle.volume))
        .field("n", candle.trades)
        .field("x", is_closed)
        .field("q", listing_.quote_text(candle.quote_volume))
        .field("V", listing_.base_text(candle.taker_buy_volume))
        .field("Q", listing_.quote_text(candle.taker_buy_quote_volume))
        .field("B", "0");
    json_.end_object().end_object();
}

std::int64_t MarketReports::close_time_of(const Candle& candle, const Interval& interval) const noexcept {
    return dialect_.count(interval.start_of(interval.index_of(candle.start) + 1)) - 1;
}

/// Streams name each field by a letter.
void MarketReports::ticker_fields(const Ticker& ticker, TickerForm form, bool brief) {
    const Candle& window = ticker.window;
    const auto field = [&](const char* name, const char* letter, const auto& value) {
        json_.field(brief ? letter : name, value);
    };
    if (form != TickerForm::mini) {
        field("priceChange", "p", listing_.text(window.close - window.open));
        field("priceChangePercent", "P", percent_change_of(window));
        field("weightedAvgPrice", "w", padded(average_of(window, listing_)));
    }
    if (form == TickerForm::full) field("lastQty", "Q", listing_.text(ticker.last_qty));
    if (form == TickerForm::full && !is_futures()) {
        field("prevClosePrice", "x", listing_.text(ticker.previous_close));
        top_fields(ticker.top, brief);
    }
    field("openPrice", "o", listing_.text(window.open));
    field("highPrice", "h", listing_.text(window.high));
    field("lowPrice", "l", listing_.text(window.low));
    field("lastPrice", "c", listing_.text(window.close));
    field("volume", "v", listing_.base_text(window.volume));
    field("quoteVolume", "q", listing_.quote_text(window.quote_volume));
    if (brief && form == TickerForm::mini) return;
    field("openTime", "O", dialect_.count(window.start));
    field("closeTime", "C", dialect_.count(ticker.end));
    field("firstId", "F", first_id_of(window));
    field("lastId", "L", last_id_of(window));
    field("count", "n", window.trades);
}

void MarketReports::ticker(const Ticker& ticker, TickerForm form) {
    json_.begin_object().field("symbol", listing_.symbol());
    ticker_fields(ticker, form, false);
    json_.end_object();
}

void MarketReports::ticker_event(std::string_view type, const Ticker& ticker, TickerForm form) {
    begin_event(type);
    ticker_fields(ticker, form, true);
    json_.end_object();
}

void MarketReports::price(Ticks last) {
    json_.begin_object().field("symbol", listing_.symbol()).field("price", listing_.text(last));
    if (is_futures()) json_.field("time", dialect_.count(now_));
    json_.end_object();
}

void MarketReports::top_fields(const TopOfBook& top, bool brief) {
    json_.field(brief ? "b" : "bidPrice", listing_.text(top.bid.price))
        .field(brief ? "B" : "bidQty", listing_.text(top.bid.qty))
        .field(brief ? "a" : "askPrice", listing_.text(top.ask.price))
        .field(brief ? "A" : "askQty", listing_.text(top.ask.qty));
}

void MarketReports::top(const TopOfBook& top) {
    json_.begin_object().field("symbol", listing_.symbol());
    top_fields(top, false);
    if (is_futures()) json_.field("time", dialect_.count(now_));
    json_.end_object();
}

void MarketReports::top_event(std::uint64_t last_update, const TopOfBook& top) {
    if (is_futures()) {
        begin_event("bookTicker");
        json_.field("T", dialect_.count(now_)).field("u", last_update);
    } else {
        json_.begin_object().field("u", last_update).field("s", listing_.symbol());
    }
    top_fields(top, true);
    json_.end_object();
}

void MarketReports::mark(const MarkPrice& mark) {
    constexpr FineRate interest_rate{10'000};
    json_.begin_object()
        .field("symbol", listing_.symbol())
        .field("markPrice", padded(listing_.decimal(mark.price)))
        .field("indexPrice", padded(mark.index))
        .field("estimatedSettlePrice", padded(mark.index))
        .field("lastFundingRate", padded(mark.funding_rate))
        .field("interestRate", padded(interest_rate))
        .field("nextFundingTime", dialect_.count(mark.next_funding))
        .field("time", dialect_.count(mark.time))
        .end_object();
}

void MarketReports::mark_event(const MarkPrice& mark) {
    begin_event("markPriceUpdate");
    json_.field("p", padded(listing_.decimal(mark.price)))
        .field("i", padded(mark.index))
        .field("P", padded(mark.index));
    json_.field("r", padded(mark.funding_rate)).field("T", dialect_.count(mark.next_funding)).end_object();
}

void MarketReports::liquidation_event(const Order& order) {
    json_.begin_object().field("e", "forceOrder").field("E", dialect_.count(now_)).key("o").begin_object();
    json_.field("s", listing_.symbol())
        .field("S", word_for(order.side))
        .field("o", "LIMIT")
        .field("f", word_for(order.tif))
        .field("q", listing_.text(order.qty))
        .field("p", listing_.text(order.price))
        .field("ap", padded(average_of(order.filled, order.quote_filled, listing_)))
        .field("X", order.filled == order.qty ? "FILLED" : "EXPIRED")
        .field("l", listing_.text(order.filled))
        .field("z", listing_.text(order.filled))
        .field("T", dialect_.count(order.updated));
    json_.end_object().end_object();
}

void MarketReports::average_price(const Candle& window, Timestamp last_trade) {
    json_.begin_object().field("mins", average_window.count()).field("price", padded(average_of(window, listing_)));
    json_.field("closeTime", dialect_.count(last_trade)).end_object();
}

void MarketReports::average_price_event(const Candle& window, Timestamp last_trade) {
    begin_event("avgPrice");
    json_.field("i", "5m")
        .field("w", padded(average_of(window, listing_)))
        .field("T", dialect_.count(last_trade))
        .end_object();
}

}  // namespace pitside::binance
