#include "pitside/venue/gateway/binance/streams/market_streams.hpp"

#include <utility>

#include "pitside/base/overloaded.hpp"

namespace pitside::venue::binance_gateway {
namespace {

using binance::MarketReports;
using StreamKind = binance::StreamName::Kind;

constexpr std::chrono::milliseconds tick_interval{100};

/// A trade has its time before it is committed, so a second's messages wait this long for its last trades.
constexpr std::chrono::milliseconds settling_time{200};

/// Periodic messages take this much of a turn, however many streams and markets there are.
constexpr std::chrono::microseconds round_slice{200};
constexpr int entries_at_a_time = 32;

constexpr bool is_live(StreamKind kind) noexcept { return kind <= StreamKind::diff_depth; }

std::pair<std::string_view, binance::TickerForm> ticker_type_of(const binance::StreamName& asked) {
    if (asked.kind == StreamKind::ticker) return {"24hrTicker", binance::TickerForm::full};
    if (asked.kind == StreamKind::mini_ticker) return {"24hrMiniTicker", binance::TickerForm::mini};
    const auto hours = asked.window / std::chrono::hours{1};
    return {hours == 1 ? "1hTicker" : hours == 4 ? "4hTicker" : "1dTicker", binance::TickerForm::rolling};
}

std::string stream_key(const std::string& name, const MarketStreams::Reader& reader) {
    return name + (reader.client->dialect().in_microseconds ? " us" : " ms");
}

std::uint64_t minutes_in(Timestamp time) noexcept { return time.time_since_epoch() / std::chrono::minutes{1}; }

}  // namespace

bool MarketStreams::Stream::has_news(MarketId of, std::uint64_t count) {
    const auto [entry, is_new] = shown.try_emplace(of, count);
    return std::exchange(entry->second, count) != count || is_new;
}

MarketStreams::MarketStreams(transport::Loop& loop, const ServedShard& shard, ShardMarketData& data, bool is_futures)
    : shard_{shard},
      data_{data},
      is_futures_{is_futures},
      loop_{loop},
      timer_{loop, [this] { on_tick(); }},
      turn_end_{loop, [this] { continue_round(); }} {}

MarketId MarketStreams::market_named(const std::string& symbol) {
    const auto& all = shard_.core().catalog().markets();
    for (auto added = all.upper_bound(last_market_); added != all.end(); ++added) {
        last_market_ = added->first;
        const std::string_view own = binance::symbol_of(added->second);
        if (binance::market_of(shard_.core().catalog(), own, is_futures_) == &added->second)
            markets_.emplace(binance::stream_symbol(own), added->first);
    }
    const auto found = markets_.find(symbol);
    return found == markets_.end() ? MarketId::none : found->second;
}

std::optional<MarketStreams::Stream> MarketStreams::resolve(std::string_view name) {
    const auto asked = binance::StreamName::parse(name, is_futures_);
    if (!asked) return std::nullopt;
    const MarketId market = market_named(asked->symbol);
    if (market == MarketId::none && !asked->symbol.empty()) return std::nullopt;
    return Stream{*asked, market, std::string{name}};
}

void MarketStreams::subscribe(const std::string& name, const Reader& reader) {
    auto found = streams_.find(stream_key(name, reader));
    if (found == streams_.end()) {
        found = streams_.emplace(stream_key(name, reader), *resolve(name)).first;
        Stream& added = found->second;
        added.dialect = reader.client->dialect();
        if (is_live(added.asked.kind)) live_[added.market].push_back(&added);
        added.top = data_.top(added.market);
        if (added.asked.kind == StreamKind::kline)
            added.kline = added.asked.interval.index_of(shard_.sequencer().now());
    }
    found->second.readers.push_back(&reader);
    found->second.shown.clear();  // so that the new reader hears how things stand
    if (!timer_.running() && !round_) start_timer();
}

void MarketStreams::unsubscribe(const std::string& name, const Reader& reader) {
    const auto found = streams_.find(stream_key(name, reader));
    if (found == streams_.end()) return;
    Stream& stream = found->second;
    std::erase(stream.readers, &reader);
    if (!stream.readers.empty()) return;
    if (is_live(stream.asked.kind)) {
        std::erase(live_[stream.market], &stream);
        if (live_[stream.market].empty()) live_.erase(stream.market);
        std::erase(tops_due_, &stream);
    }
    streams_.erase(found);
}

void MarketStreams::close_readers(std::string_view reason) {
    for (const auto& [name, stream] : streams_) {
        if (stream.market == MarketId::none) continue;
        for (const Reader* const reader : stream.readers) {
            reader->client->close(transport::CloseCode::try_again_later, reason);
        }
    }
}

std::span<MarketStreams::Stream* const> MarketStreams::live_streams(MarketId market) const noexcept {
    const auto found = live_.find(market);
    return found == live_.end() ? std::span<Stream* const>{} : std::span{found->second};
}

void MarketStreams::publish(const Effects& effects) {
    if (live_.empty()) return;
    effects.visit(Overloaded{
        [&](const Execution& execution) {
            const std::span<Stream* const> streams = live_streams(execution.market);
            if (streams.empty()) return;
            const Trade trade = effects.trade(execution);
            for (Stream* const stream : streams) follow(*stream, trade);
        },
        [&](const BookUpdate& update) {
            for (Stream* const stream : live_streams(update.market)) follow(*stream, update);
        },
        [&](const OrderClosed& closed) {
            if (is_futures_ && effects.id_of(closed.order).empty()) follow_liquidation(effects.order(closed));
        },
        Ignore<OrderAccepted, OrderChanged, OrderQueued, Rejected>{},
        IgnoreNotices{},
    });
    for (Stream* const stream : aggregating_) send_aggregate(*stream);
    aggregating_.clear();
}

void MarketStreams::follow(Stream& stream, const Trade& trade) {
    if (stream.asked.kind == StreamKind::trade) send(stream, [&](MarketReports& write) { write.trade_event(trade); });
    if (stream.asked.kind != StreamKind::aggregate) return;
    const Valuation valuation = Listing::of(shard_.core().catalog(), trade.market).valuation();
    const auto next = binance::Aggregate::of(trade, trade.time, valuation);
    if (!stream.aggregate) {
        aggregating_.push_back(&stream);
    } else if (stream.aggregate->absorb(next)) {
        return;
    } else {
        send_aggregate(stream);
    }
    stream.aggregate = next;
}

void MarketStreams::follow_liquidation(const Order& order) {
    const Listing listing = Listing::of(shard_.core().catalog(), order.market);
    for (const MarketId market : {order.market, MarketId::none}) {
        for (const Stream* const stream : live_streams(market)) {
            if (stream->asked.kind != StreamKind::liquidations) continue;
            send_json(*stream, [&](JsonWriter& json) {
                MarketReports{json, listing, stream->dialect, shard_.core().time()}.liquidation_event(order);
            });
        }
    }
}

void MarketStreams::send_aggregate(Stream& stream) {
    send(stream, [&](MarketReports& write) { write.aggregate_event(*stream.aggregate); });
    stream.aggregate.reset();
}

void MarketStreams::follow(Stream& stream, const BookUpdate& update) {
    if (stream.asked.kind == StreamKind::diff_depth) {
        stream.changes.add(update);
    } else if (stream.asked.kind == StreamKind::top && !std::exchange(stream.top_is_due, true)) {
        tops_due_.push_back(&stream);
    }
}

void MarketStreams::publish_tops() {
    const Core& core = shard_.core();
    for (Stream* const stream : tops_due_) {
        stream->top_is_due = false;
        const TopOfBook top = data_.top(stream->market);
        if (std::exchange(stream->top, top) == top) continue;
        send(*stream, [&](MarketReports& write) { write.top_event(core.last_book_update(stream->market), top); });
    }
    tops_due_.clear();
}

void MarketStreams::catch_up(Timestamp time) {
    settled_ = std::max(settled_, time);
    for (auto& [name, stream] : streams_) {
        while (!send_periodic(stream, time)) continue;
    }
}

void MarketStreams::start_timer() {
    timer_.start_after(tick_interval - shard_.sequencer().real_now().time_since_epoch() % tick_interval);
}

/// On a clock that stands still, a second is counted in ticks.
void MarketStreams::on_tick() {
    const Timestamp now = shard_.sequencer().now();
    ticks_at_rest_ = std::exchange(last_tick_, now) == now ? ticks_at_rest_ + 1 : 0;
    const bool has_rested = ticks_at_rest_ != 0 && ticks_at_rest_ % (std::chrono::seconds{1} / tick_interval) == 0;
    const Timestamp second = std::chrono::floor<std::chrono::seconds>(now - settling_time);
    round_ = {.is_new_second = std::exchange(last_second_, second) != second || has_rested};
    ++ticks_;
    seconds_ += round_->is_new_second ? 1 : 0;
    continue_round();
}

bool MarketStreams::is_due(const Stream& stream) const noexcept {
    const Duration period = stream.asked.period;
    if (period < std::chrono::seconds{1}) return ticks_ * tick_interval % period < tick_interval;
    return round_->is_new_second && seconds_ % (period / std::chrono::seconds{1}) == 0;
}

void MarketStreams::continue_round() {
    const Timestamp now = std::max(shard_.sequencer().now(), shard_.core().time());
    const Instant end = loop_.now() + round_slice;
    for (auto next = streams_.lower_bound(round_->next_stream); next != streams_.end() && shard_.is_up();) {
        if (loop_.now() >= end) {
            round_->next_stream = next->first;
            return turn_end_.request();
        }
        Stream& stream = next->second;
        if (!is_due(stream) || send_periodic(stream, now)) ++next;
    }
    round_.reset();
    if (!streams_.empty()) start_timer();
}

bool MarketStreams::send_periodic(Stream& stream, Timestamp now) {
    const Core& core = shard_.core();
    const MarketId market = stream.market;
    switch (stream.asked.kind) {
    case StreamKind::diff_depth: send_changes(stream); break;
    case StreamKind::partial_depth:
        send(stream, [&](MarketReports& write) {
            const std::uint64_t previous = std::exchange(stream.last_update, core.last_book_update(market));
            write.partial_depth_event(previous, stream.last_update, data_.depth(market, stream.asked.levels));
        });
        break;
    case StreamKind::kline:
        if (const CandleSeries* const series = data_.candles().whole(market))
            send_klines(stream, *series, std::max(now - settling_time, settled_));
        break;
    case StreamKind::average_price:
        if (const CandleSeries* const series = data_.candles().whole(market)) {
            if (!stream.has_news(market, series->version() + minutes_in(now))) break;
            const Candle window = series->since(window_start(MarketReports::average_window, now));
            send(stream, [&](MarketReports& write) { write.average_price_event(window, series->last().time); });
        }
        break;
    case StreamKind::ticker:
    case StreamKind::mini_ticker:
    case StreamKind::rolling_ticker:
    case StreamKind::mark: return send_entries(stream, now);
    default: break;
    }
    return true;
}

void MarketStreams::send_changes(Stream& stream) {
    if (stream.changes.empty()) return;
    const ConflatedDepth changes = std::exchange(stream.changes, {});
    send(stream, [&](MarketReports& write) {
        write.depth_event(changes.first_update(), changes.last_update(), changes.levels());
    });
}

void MarketStreams::send_klines(Stream& stream, const CandleSeries& series, Timestamp now) {
    const binance::Interval& interval = stream.asked.interval;
    const auto send_kline = [&](std::int64_t index, bool is_closed) {
        const CandleWindow* const window = series.series(interval.grain(), interval.start_of(index));
        const Candle candle = window ? window->sum(interval.start_of(index), interval.start_of(index + 1)) : Candle{};
        if (candle.open) send(stream, [&](MarketReports& write) { write.kline_event(candle, interval, is_closed); });
    };
    // After a leap of the clock, only the last few are closed.
    const std::int64_t current = std::max(interval.index_of(now), stream.kline);
    for (std::int64_t index = std::max(stream.kline, current - 64); index < current; ++index) {
        send_kline(index, true);
    }
    stream.kline = current;
    const bool has_news = stream.has_news(stream.market, series.version() + static_cast<std::uint64_t>(current));
    if (has_news && interval.length != std::chrono::seconds{1}) send_kline(current, false);
}

std::optional<Ticker> MarketStreams::next_ticker(Stream& stream, MarketId market, Timestamp now) {
    const CandleSeries* const series = data_.candles().whole(market);
    if (series == nullptr || (stream.market == MarketId::none && series->first_time() == Timestamp::max()))
        return std::nullopt;
    const bool shows_book = stream.asked.kind == StreamKind::ticker;
    const std::uint64_t book = shows_book ? shard_.core().last_book_update(market) : 0;
    if (!stream.has_news(market, series->version() + book + minutes_in(now))) return std::nullopt;
    return data_.ticker(market, window_start(stream.asked.window, now), now);
}

void MarketStreams::offer_entry(Stream& stream, MarketId market, Timestamp now,
                                FunctionRef<void(FunctionRef<void(JsonWriter&)>)> take) {
    const auto offer = [&](Write write) {
        const Listing listing = Listing::of(shard_.core().catalog(), market);
        take([&](JsonWriter& json) {
            MarketReports reports{json, listing, stream.dialect, now};
            write(reports);
        });
    };
    if (stream.asked.kind == StreamKind::mark) {
        const MarkPrice mark = data_.mark(market, now);
        if (mark.price) offer([&](MarketReports& write) { write.mark_event(mark); });
    } else if (const auto ticker = next_ticker(stream, market, now)) {
        const auto type = ticker_type_of(stream.asked);
        offer([&](MarketReports& write) { write.ticker_event(type.first, *ticker, type.second); });
    }
}

bool MarketStreams::send_entries(Stream& stream, Timestamp now) {
    if (stream.market != MarketId::none) {
        offer_entry(stream, stream.market, now,
                    [&](FunctionRef<void(JsonWriter&)> write) { send_json(stream, write); });
        return true;
    }
    const auto& markets = shard_.core().catalog().markets();
    auto next = markets.upper_bound(stream.last_looked_at);
    for (int count = 0; next != markets.end() && count < entries_at_a_time; ++next, ++count) {
        stream.last_looked_at = next->first;
        if (next->second.is_perpetual() != is_futures_) continue;
        offer_entry(stream, next->first, now, [&](FunctionRef<void(JsonWriter&)> write) {
            JsonWriter json{stream.entries += stream.entries.empty() ? '[' : ','};
            write(json);
        });
    }
    if (next != markets.end()) return false;
    if (!stream.entries.empty()) send_json(stream, [&](JsonWriter& json) { json.literal(stream.entries += ']'); });
    stream.last_looked_at = {};
    stream.entries.clear();
    return true;
}

void MarketStreams::send(const Stream& stream, Write write) {
    const Listing listing = Listing::of(shard_.core().catalog(), stream.market);
    send_json(stream, [&](JsonWriter& json) {
        MarketReports reports{json, listing, stream.dialect, std::max(shard_.sequencer().now(), shard_.core().time())};
        write(reports);
    });
}

/// The plain form of a message lies within its combined form.
void MarketStreams::send_json(const Stream& stream, FunctionRef<void(JsonWriter&)> write) {
    std::string text;
    JsonWriter json{text};
    json.begin_object().field("stream", stream.name).key("data");
    const std::size_t data_start = json.size();
    write(json);
    json.end_object();

    const auto shared = std::make_shared<const std::string>(std::move(text));
    const std::string_view combined = *shared;
    const std::string_view plain = combined.substr(data_start, combined.size() - data_start - 1);
    for (const Reader* const reader : stream.readers)
        reader->client->deliver(shared, reader->combined ? combined : plain);
}

}  // namespace pitside::venue::binance_gateway
