#include "pitside/venue/market_data/candle_store.hpp"

#include <utility>

#include "pitside/venue/market_data/candle_backfill.hpp"

namespace pitside::venue {
namespace {

/// A stream of all markets wants every candle series at once, and must not fill history's line.
constexpr std::size_t short_line = 128;

}  // namespace

CandleStore::Record& CandleStore::record_of(MarketId market, std::uint64_t last_trade) {
    const auto index = static_cast<std::size_t>(market);
    if (index >= records_.size()) records_.resize(index + 1);
    std::unique_ptr<Record>& record = records_[index];
    if (!record) {
        const Catalog& catalog = sequencer_.core().catalog();
        const Market& found = *catalog.market(market);
        const Valuation valuation{found, catalog.base_of(found), *catalog.asset(found.quote)};
        record = std::make_unique<Record>(Record{valuation, CandleSeries{0}});
    }
    if (record->series.last().number < last_trade) {
        start_again(*record, last_trade);
    }
    return *record;
}

void CandleStore::start_again(Record& record, std::uint64_t last_trade) {
    record.series = CandleSeries{last_trade, ++record.starts};
    record.lacks = history_.has_history() ? last_trade : 0;
    record.has_given_past = false;
}

void CandleStore::on_bust(MarketId market) { start_again(current(market), sequencer_.core().last_trade(market)); }

void CandleStore::follow(const Execution& trade, Timestamp time) {
    Record& record = record_of(trade.market, trade.number - 1);
    if (trade.number <= record.series.last().number) return;
    record.series.add(candle_of(trade, time, record.valuation), trade.qty);
}

const CandleSeries* CandleStore::whole(MarketId market) {
    Record& record = current(market);
    if (record.lacks == 0) {
        if (record.add_past && !std::exchange(record.has_given_past, true)) record.add_past(record.series);
        return &record.series;
    }
    if (!record.is_reading && history_.waiting() < short_line) read_past(market, record);
    return nullptr;
}

void CandleStore::when_whole(MarketId market, std::function<void(const Status&)> ready) {
    if (whole(market) != nullptr) return ready({});
    Record& record = current(market);
    record.waiting.push_back(std::move(ready));
    if (!record.is_reading) read_past(market, record);
}

void CandleStore::read_past(MarketId market, Record& record) {
    record.is_reading = true;
    const Stretch stretch{market, record.lacks, record.starts};
    find_trade({.market = market, .from_number = 1, .without_busted = true}, [this, stretch](const PastTrade& first) {
        find_last_trade(stretch, [this, first, stretch](const PastTrade& last) { read_between(first, last, stretch); });
    });
}

void CandleStore::find_trade(history::Query query, Found found) {
    query.paging.limit = 1;
    history_.ask(HistoryClient::Subject::trades, query,
                 [this, market = query.market, found = std::move(found)](const Result<HistoryClient::Answer>& answer) {
                     if (!answer) return finish(market, answer.error());
                     found(answer->trades.empty() ? PastTrade{.market = market} : answer->trades.front());
                 });
}

void CandleStore::find_last_trade(const Stretch& stretch, Found found) {
    find_trade({.market = stretch.market, .from_number = stretch.last_trade}, [this, stretch, found = std::move(found)](
                                                                                  const PastTrade& last) {
        if (last.number != stretch.last_trade) return found(last);
        const Place next{last.place.time, last.place.seq, last.place.event + 1};
        find_trade({.market = last.market, .paging = {.before = next, .newest_first = true}, .without_busted = true},
                   found);
    });
}

void CandleStore::read_between(const PastTrade& first, const PastTrade& last, const Stretch& stretch) {
    struct Past {
        PastTrade first;
        PastTrade last;
        CandleSeries series{0};
        /// What has been read that the market's own series has too.
        Candle overlap;
        bool is_empty = true;
    };
    const MarketId market = first.market;
    const auto past = std::make_shared<Past>(Past{first, last});
    const auto extend = [this, market, past](const Candle& stored) -> std::optional<std::uint64_t> {
        const Candle own = current(market).series.minute(stored.start);
        if (own.trades == 0 || own.last_trade() < stored.last_trade()) return std::nullopt;
        past->overlap = own;
        return own.last_trade();
    };
    // Where the trades themselves have been pruned, their minutes stand in for them.
    const auto take = [past](const Candle& piece) {
        if (std::exchange(past->is_empty, false) && piece.first_trade != past->first.number)
            past->first.place = {piece.start};
        if (past->last.number == 0) {
            past->last.place = {piece.start + std::chrono::minutes{1} - Duration{1}};
            past->last.price = piece.close;
        }
        past->series.add_past(piece);
        return true;
    };
    const auto done = [this, market, past, stretch](const Status& status) {
        // The core may have leapt to a snapshot meanwhile, or busted a trade.
        if (Record& record = current(market); status && record.starts == stretch.start) {
            past->series.remove_past(past->overlap);
            if (!past->is_empty) record.series.put_after(std::move(past->series), past->first, past->last);
            record.lacks = 0;
        }
        finish(market, status);
    };
    CandleBackfill{.market = market,
                   .valuation = current(market).valuation,
                   .last_trade = stretch.last_trade,
                   .extend = extend,
                   .take = take,
                   .done = done}
        .start(history_);
}

void CandleStore::finish(MarketId market, const Status& status) {
    Record& record = current(market);
    if (status && record.lacks != 0) return read_past(market, record);
    record.is_reading = false;
    for (const auto& ready : std::exchange(record.waiting, {})) ready(status);
}

}  // namespace pitside::venue
