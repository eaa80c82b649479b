#include "pitside/venue/gateway/binance/methods/reading.hpp"
#include "pitside/venue/gateway/binance/methods/table.hpp"
#include "pitside/venue/gateway/binance/slices.hpp"
#include "pitside/venue/market_data/candle_backfill.hpp"

namespace pitside::venue::binance_gateway {
namespace {

using binance::Aggregate;
using binance::Interval;
using binance::MarketReports;

constexpr int levels_in_a_step = 32;

void answer_trades(Call& call, const Listing& listing, std::optional<std::uint64_t> from_id) {
    const std::size_t limit = call.parameters.limit(500, 1000);
    if (!call.parameters_are_sound()) return;
    const std::uint64_t last = call.core().last_trade(listing.market.id);
    const history::Query query{.market = listing.market.id,
                               .paging = Period{}.paging(false, limit),
                               .from_number = from_id.value_or(last - std::min<std::uint64_t>(last, limit - 1))};
    ask_history(call, HistoryClient::Subject::trades, query,
                [listing](Call& asked, const HistoryClient::Answer& found) {
                    answer_array(asked, found.trades, [listing](JsonWriter& json, Call& to, const PastTrade& trade) {
                        MarketReports{json, listing, to.dialect()}.trade(trade);
                    });
                });
}

/// Reads trades, in either direction, until it has seen the start of one aggregate more than it needs.
struct AggregateSearch {
    Listing listing;
    history::Query query;
    std::uint64_t from_id = 0;
    std::size_t limit = 0;
    std::vector<Aggregate> found;

    static void go_on(Call& call, const std::shared_ptr<AggregateSearch>& search) {
        ask_history(call, HistoryClient::Subject::trades, search->query,
                    [search](Call& asked, const HistoryClient::Answer& page) {
                        search->take(page.trades) ? go_on(asked, search) : search->answer(asked);
                    });
    }

    /// Whether it needs more.
    bool take(std::span<const PastTrade> trades) {
        const Valuation valuation = listing.valuation();
        for (const PastTrade& trade : trades) {
            const Aggregate next = Aggregate::of(trade, trade.place.time, valuation);
            if (found.empty() || !found.back().absorb(next)) found.push_back(next);
            (query.paging.newest_first ? query.paging.before : query.paging.after) = trade.place;
        }
        const bool is_last_page = trades.size() < query.paging.limit;
        query.from_number = 0;
        query.paging.limit = Paging::max_limit;
        return !is_last_page && found.size() < limit + 2;
    }

    void answer(Call& call) {
        if (!found.empty() && found.front().first < from_id) found.erase(found.begin());
        found.resize(std::min(found.size(), limit));
        if (query.paging.newest_first) std::ranges::reverse(found);
        answer_array(call, std::move(found),
                     [market = listing](JsonWriter& json, Call& to, const Aggregate& aggregate) {
                         MarketReports{json, market, to.dialect()}.aggregate(aggregate);
                     });
    }
};

/// The klines from `first` up to `end`, by their numbers.
struct KlineRange {
    Listing listing;
    Interval interval;
    std::int64_t first = 0;
    std::int64_t end = 0;

    void answer(Call& call, const CandleWindow& series) const {
        std::vector<Candle> candles;
        for (std::int64_t index = first; index < end; ++index) {
            const Candle candle = series.sum(interval.start_of(index), interval.start_of(index + 1));
            if (candle.open) candles.push_back(candle);
        }
        answer_array(call, std::move(candles), [*this](JsonWriter& json, Call& to, const Candle& candle) {
            MarketReports{json, listing, to.dialect()}.kline(candle, interval);
        });
    }

    /// For those that are too old for the candle series. `before` is the last trade before them, if there is one.
    void recall(Call& call, const PastTrade& before) const {
        const bool by_minutes = interval.grain() >= std::chrono::minutes{1};
        const auto series = std::make_shared<CandleWindow>(interval.grain());
        series->forget_before(interval.start_of(first), before.price);
        const auto take = [series, asked = call.shared_from_this()](const Candle& piece) {
            series->add(piece);
            return !asked->is_answered();
        };
        const auto done = [series, asked = call.shared_from_this(), *this](const Status& read) {
            read ? answer(*asked, *series) : asked->fail(failures::unavailable(read.error().message));
        };
        CandleBackfill{.market = listing.market.id,
                       .valuation = listing.valuation(),
                       .after_trade = before.number,
                       .from = interval.start_of(first),
                       .last_trade = call.core().last_trade(listing.market.id),
                       .to = interval.start_of(end),
                       .by_minutes = by_minutes,
                       .take = take,
                       .done = done}
            .start(call.shard_state().history);
    }
};

/// What a request for klines asks for.
struct KlineQuery {
    Listing listing;
    Interval interval;
    Period period;
    std::int64_t limit = 0;

    /// If there is none, the call has failed.
    static std::optional<KlineQuery> read(Call& call, std::string_view symbol_name) {
        const auto listing = read_listing(call, symbol_name);
        if (!listing) return std::nullopt;
        Parameters& parameters = call.parameters;
        auto interval = Interval::parse(parameters.text(parameters.required("interval")).value_or(""));
        if (!interval) parameters.refuse({-1120, "Invalid interval."});
        const Duration zone = read_zone(parameters);
        const Period period = Period::read(parameters);
        const std::size_t limit = parameters.limit(500, call.dialect().is_futures ? 1500 : 1000);
        if (!call.parameters_are_sound()) return std::nullopt;
        interval->zone = zone;
        return KlineQuery{*listing, *interval, period, static_cast<std::int64_t>(limit)};
    }

    [[nodiscard]] KlineRange range_in(const CandleSeries& series, Timestamp now) const {
        const auto first_from = [&](Timestamp time) { return interval.index_of(time - Duration{1}) + 1; };
        KlineRange range{listing, interval, interval.index_of(std::min(series.first_time(), now)),
                         interval.index_of(now) + 1};
        if (period.to) range.end = std::min(range.end, first_from(*period.to));
        range.first = std::max(range.first, period.from ? first_from(*period.from) : range.end - limit);
        range.end = std::min(range.end, range.first + limit);
        return range;
    }
};

void answer_klines(Call& call, const KlineQuery& asked) {
    const MarketId market = asked.listing.market.id;
    const CandleSeries& series = *call.shard_state().market_data.candles().whole(market);
    const KlineRange range = asked.range_in(series, call.shards.served.market_time());
    if (range.first >= range.end) return empty_list(call);

    const Timestamp from = asked.interval.start_of(range.first);
    if (const CandleWindow* const window = series.series(asked.interval.grain(), from))
        return range.answer(call, *window);
    ask_history(call, HistoryClient::Subject::trades,
                {.market = market, .paging = Period{{}, from}.paging(true, 1), .without_busted = true},
                [range](Call& waited, const HistoryClient::Answer& found) {
                    range.recall(waited, found.trades.empty() ? PastTrade{} : found.trades.front());
                });
}

void trade_klines(Call& call, std::string_view symbol_name) {
    const auto asked = KlineQuery::read(call, symbol_name);
    if (!asked) return;
    when_candles_are_whole(call, {PlacedMarket{&call.shard_state(), asked->listing.market.id}},
                           [asked](Call& ready) { answer_klines(ready, *asked); });
}

/// History has no marks, so klines that are too old for the candle series are left out.
void price_klines(Call& call, std::string_view symbol_name, CandleSeries MarkStore::Past::* prices) {
    const auto asked = KlineQuery::read(call, symbol_name);
    if (!asked) return;
    const CandleSeries& series = call.shard_state().market_data.marks().of(asked->listing.market.id).*prices;
    for (KlineRange range = asked->range_in(series, call.shards.served.market_time()); range.first < range.end;
         ++range.first) {
        const auto* const window = series.series(range.interval.grain(), range.interval.start_of(range.first));
        if (window != nullptr) return range.answer(call, *window);
    }
    empty_list(call);
}

}  // namespace

void depth(Call& call) {
    call.parameters.required("symbol");
    const std::vector<PlacedMarket> markets = read_live_markets(call);
    const std::size_t limit =
        call.dialect().is_futures ? call.parameters.limit(500, 1000) : call.parameters.limit(100, 5000);
    if (!call.parameters_are_sound()) return;
    const PlacedMarket& market = markets.front();
    answer_in_slices(call, [listing = market.listing(), last_update = market.core().last_book_update(market.id),
                            book = market.data().depth(market.id, limit),
                            place = std::size_t{}](JsonWriter& json, Call& asked) mutable {
        MarketReports write{json, listing, asked.dialect(), asked.shards.served.market_time()};
        for (int count = 0; count < levels_in_a_step; ++count) {
            if (!write.depth_part(last_update, book, place++)) return false;
        }
        return true;
    });
}

void recent_trades(Call& call) {
    if (const auto listing = read_listing(call)) answer_trades(call, *listing, std::nullopt);
}

void historical_trades(Call& call) {
    if (const auto listing = read_listing(call)) answer_trades(call, *listing, call.parameters.integer("fromId"));
}

void aggregate_trades(Call& call) {
    const auto listing = read_listing(call);
    if (!listing) return;
    const auto from_id = call.parameters.integer("fromId");
    const Period period = Period::read(call.parameters);
    const std::size_t limit = call.parameters.limit(500, 1000);
    if (from_id && period.is_given()) call.parameters.refuse(failures::bad_combination());
    if (!call.parameters_are_sound()) return;
    // It starts a trade early, to see whether `fromId` falls in the middle of an aggregate.
    const history::Query query{.market = listing->market.id,
                               .paging = period.paging(!from_id && !period.from, limit + 2),
                               .from_number = std::max<std::uint64_t>(from_id.value_or(0), 1) - 1};
    AggregateSearch::go_on(
        call, std::make_shared<AggregateSearch>(AggregateSearch{*listing, query, from_id.value_or(0), limit}));
}

void auction(Call& call) {
    const auto listing = read_listing(call);
    if (!listing || !call.parameters_are_sound()) return;
    if (listing->market.state != MarketState::auction) return call.fail({-1220, "The symbol is in no auction."});
    const Indication indication = call.core().indication(listing->market.id).value_or(Indication{});
    call.answer([&](JsonWriter& json) {
        json.begin_object().field("symbol", listing->symbol()).field("price", listing->text(indication.price));
        json.field("qty", listing->text(indication.qty)).field("imbalance", listing->text(indication.imbalance));
        json.field("endTime", call.dialect().count(listing->market.auction_ends_at)).end_object();
    });
}

void klines(Call& call) { trade_klines(call, "symbol"); }

void continuous_klines(Call& call) {
    constexpr auto contracts = std::to_array<std::string_view>({"PERPETUAL"});
    call.parameters.choice(call.parameters.required("contractType"), contracts, -4104, "Invalid contract type.");
    trade_klines(call, "pair");
}

void mark_klines(Call& call) { price_klines(call, "symbol", &MarkStore::Past::marks); }
void index_klines(Call& call) { price_klines(call, "pair", &MarkStore::Past::index); }

}  // namespace pitside::venue::binance_gateway
