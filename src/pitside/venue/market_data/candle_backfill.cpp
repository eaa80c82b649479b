#include "pitside/venue/market_data/candle_backfill.hpp"

#include <utility>

namespace pitside::venue {
namespace {

using Going = std::shared_ptr<CandleBackfill>;

void recall_trades(HistoryClient& history, const Going& going) {
    if (going->after_trade >= going->last_trade) return going->done({});
    const history::Query query{.market = going->market,
                               .paging = {.before = {going->to}},
                               .from_number = going->after_trade + 1,
                               .without_busted = true};
    history.ask(HistoryClient::Subject::trades, query, [&history, going](const Result<HistoryClient::Answer>& page) {
        if (!page) return going->done(page.error());
        for (const PastTrade& trade : page->trades) {
            if (trade.number > going->last_trade) return going->done({});
            if (!going->take(candle_of(trade, trade.place.time, going->valuation))) return;
            going->after_trade = trade.number;
        }
        page->trades.size() == Paging::max_limit ? recall_trades(history, going) : going->done({});
    });
}

/// Whether the stretch has a minute's last trade, or can be extended to.
bool reaches(CandleBackfill& backfill, const Candle& minute, std::uint64_t last) {
    if (last <= backfill.last_trade) return true;
    const auto later = backfill.extend ? std::exchange(backfill.extend, nullptr)(minute) : std::nullopt;
    backfill.last_trade = later.value_or(backfill.last_trade);
    return later.has_value();
}

void recall_minutes(HistoryClient& history, const Going& going) {
    const history::Query query{.market = going->market, .paging = {{going->from}, {going->to}}};
    history.ask(HistoryClient::Subject::candles, query, [&history, going](const Result<HistoryClient::Answer>& page) {
        if (!page) return going->done(page.error());
        for (const Candle& minute : page->candles) {
            const std::uint64_t last = minute.last_trade();
            if (minute.first_trade > going->last_trade) return going->done({});
            if (minute.first_trade <= going->after_trade || !reaches(*going, minute, last))
                return recall_trades(history, going);
            if (!going->take(minute)) return;
            going->after_trade = last;
            going->from = minute.start + std::chrono::minutes{1};
        }
        page->candles.size() == Paging::max_limit ? recall_minutes(history, going) : recall_trades(history, going);
    });
}

}  // namespace

void CandleBackfill::start(HistoryClient& history) && {
    const Going going = std::make_shared<CandleBackfill>(std::move(*this));
    going->by_minutes ? recall_minutes(history, going) : recall_trades(history, going);
}

}  // namespace pitside::venue
