#include "pitside/venue/gateway/binance/methods/reading.hpp"
#include "pitside/venue/gateway/binance/methods/table.hpp"
#include "pitside/venue/gateway/binance/slices.hpp"

namespace pitside::venue::binance_gateway {
namespace {

using binance::TickerForm;

/// One object if `symbol` was sent, and else an array.
void answer_each(Call& call, const std::vector<PlacedMarket>& markets,
                 std::function<void(binance::MarketReports&, const PlacedMarket&)> write) {
    const auto write_one = [write = std::move(write)](JsonWriter& json, Call& asked, const PlacedMarket& market) {
        const Listing listing = market.listing();
        binance::MarketReports reports{json, listing, asked.dialect(), asked.shards.served.market_time()};
        write(reports, market);
    };
    if (!call.parameters.has("symbol")) return answer_array(call, markets, write_one);
    call.answer([&](JsonWriter& json) {
        for (const PlacedMarket& market : markets) write_one(json, call, market);
    });
}

/// When a ticker's window starts and ends, as of now.
using Window = std::function<std::pair<Timestamp, Timestamp>(Timestamp)>;

Window rolling(Duration length) {
    return [length](Timestamp now) { return std::pair{window_start(length, now), now}; };
}

void answer_tickers(Call& call, const Window& window, TickerForm fullest) {
    constexpr auto types = std::to_array<std::string_view>({"FULL", "MINI"});
    Parameters& parameters = call.parameters;
    if (fullest != TickerForm::full && !parameters.has("symbol") && !parameters.has("symbols")) {
        parameters.refuse(failures::missing_both("symbol", "symbols"));
    }
    const std::vector<PlacedMarket> markets = read_live_markets(call);
    const bool is_mini = parameters.choice("type", types, -1139, "Invalid ticker type.") == 1U;
    if (!call.parameters_are_sound()) return;
    when_candles_are_whole(call, markets, [markets, window, form = is_mini ? TickerForm::mini : fullest](Call& ready) {
        const auto times = window(ready.shards.served.market_time());
        answer_each(ready, markets, [times, form](binance::MarketReports& write, const PlacedMarket& market) {
            write.ticker(market.data().ticker(market.id, times.first, times.second), form);
        });
    });
}

}  // namespace

void day_ticker(Call& call) { answer_tickers(call, rolling(std::chrono::days{1}), TickerForm::full); }

void rolling_ticker(Call& call) {
    const auto length = binance::parse_window(call.parameters.text("windowSize").value_or("1d"));
    if (!length) call.parameters.refuse(failures::invalid("windowSize"));
    answer_tickers(call, rolling(length.value_or(Duration{})), TickerForm::rolling);
}

void trading_day_ticker(Call& call) {
    const binance::Interval days{"1d", std::chrono::days{1}, read_zone(call.parameters)};
    const auto today = [days](Timestamp now) {
        const Timestamp start = days.start_of(days.index_of(now));
        return std::pair{start, start + days.length - Duration{1}};
    };
    answer_tickers(call, today, TickerForm::rolling);
}

void average_price(Call& call) {
    const auto listing = read_listing(call);
    if (!listing || !call.parameters_are_sound()) return;
    const std::vector markets{PlacedMarket{&call.shard_state(), listing->market.id}};
    when_candles_are_whole(call, markets, [markets](Call& ready) {
        answer_each(ready, markets, [&](binance::MarketReports& write, const PlacedMarket& market) {
            const CandleSeries& series = *market.series();
            const Candle window =
                series.since(window_start(binance::MarketReports::average_window, ready.shards.served.market_time()));
            write.average_price(window, series.last().time);
        });
    });
}

void price_ticker(Call& call) {
    const std::vector<PlacedMarket> markets = read_live_markets(call);
    if (!call.parameters_are_sound()) return;
    answer_each(call, markets, [](binance::MarketReports& write, const PlacedMarket& market) {
        write.price(market.core().last_price(market.id));
    });
}

void mark_price(Call& call) {
    const std::vector<PlacedMarket> markets = read_markets(call);
    if (!call.parameters_are_sound()) return;
    answer_each(call, markets,
                [now = call.shards.served.market_time()](binance::MarketReports& write, const PlacedMarket& market) {
                    write.mark(market.data().mark(market.id, now));
                });
}

void book_ticker(Call& call) {
    const std::vector<PlacedMarket> markets = read_live_markets(call);
    if (!call.parameters_are_sound()) return;
    answer_each(call, markets, [](binance::MarketReports& write, const PlacedMarket& market) {
        write.top(market.data().top(market.id));
    });
}

}  // namespace pitside::venue::binance_gateway
