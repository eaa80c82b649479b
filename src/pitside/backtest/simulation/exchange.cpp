#include "pitside/backtest/simulation/exchange.hpp"

#include <algorithm>

#include "pitside/base/approximate.hpp"

namespace pitside::backtest {

SimulatedExchange::SimulatedExchange(const Source& source, const Conditions& conditions, Link& link)
    : link_{link},
      events_{source.read(EventClock::exchange, conditions.unused_events(source))},
      mids_(source.books.size()),
      queues_{source.instruments, conditions.accounts(), [this](const trader::Report& news) { report(news); },
              conditions.queue},
      conditional_{source.books.size(),
                   [this](const trader::Request& request, Timestamp now) { pass_to_model(request, now); },
                   [&link](const trader::Report& news) { link.report(news); }},
      notes_levels_{conditions.queue.cancels != trader::QueueRules::Cancels::risk_averse} {
    for (trader::InstrumentId id = 0; id < source.books.size(); ++id) {
        markets_.emplace_back(source.books[id], conditions.quotes);
        books_.emplace_back(id, source.instruments[id], false);
    }
    if (std::ranges::count(source.books, BookData::orders) > 0) {
        core_.emplace(source.instruments, conditions.accounts(), static_cast<OrderReplay::Listener&>(*this));
    }
}

void SimulatedExchange::play_next() {
    now_ = events_.next_time();
    Timestamp received{};
    events_.play([&](std::span<const MarketEvent> events) -> std::size_t {
        const MarketEvent& event = events.front();
        received = event.received;
        if (event.kind != EventKind::level) {
            apply_other(event);
            return 1;
        }
        if (notes_levels_) named_.emplace_back(event.side, event.price);
        return markets_[event.market].apply_levels(notes_levels_ ? events.first(1) : events, *this);
    });
    last_received_ = std::max(last_received_, received);
    conditional_.settle(now_);
}

void SimulatedExchange::apply_other(const MarketEvent& event) {
    MarketReplay& market = markets_[event.market];
    if (event.kind == EventKind::funding) {
        const trader::Instrument& terms = books_[event.market].terms();
        const double price = event.price ? terms.to_double(event.price) : mids_[event.market];
        const bool pays = terms.kind != trader::InstrumentKind::spot && price > 0;
        if (pays) link_.settle_funding(event.market, approximately(event.funding_rate()), price);
    }
    if (market.data() == BookData::orders) return core_->apply(event);
    if (event.kind == EventKind::trade && market.is_open()) {
        if (const auto trade = trade_of(event, books_[event.market])) {
            queues_.on_trade(*trade, now_);
            conditional_.on_price(event.market, TriggerBy::last, trade->price);
        }
    }
    market.apply(event, *this);
}

void SimulatedExchange::take(const trader::Request& request, Timestamp now) {
    now_ = now;
    conditional_.take(request, now);
}

void SimulatedExchange::pass_to_model(const trader::Request& request, Timestamp now) {
    markets_[request.terms.instrument].data() == BookData::orders ? core_->take(request, now)
                                                                  : queues_.take(request, now);
}

void SimulatedExchange::publish(const MarketEvent& event) {
    markets_[event.market].apply(event, *this);
    if (event.kind == EventKind::trade) conditional_.on_price(event.market, TriggerBy::last, event.price);
    link_.publish(event);
}

void SimulatedExchange::on_book(trader::InstrumentId id, const trader::Levels& levels, bool live,
                                std::uint64_t sequence) {
    books_[id].show_levels(levels, live, sequence);
    follow_book(id);
    named_.clear();
}

void SimulatedExchange::on_quote(trader::InstrumentId id, trader::PriceLevel bid, trader::PriceLevel ask,
                                 std::uint64_t sequence) {
    books_[id].show_quote(bid, ask, sequence);
    follow_book(id);
}

void SimulatedExchange::follow_book(trader::InstrumentId id) {
    const trader::BookView& book = books_[id];
    queues_.on_book(book, now_, [&](Side side, Ticks price) {
        return std::ranges::find(named_, std::pair{side, price}) != named_.end();
    });
    if (book.terms().is_contract()) conditional_.on_book(book);
    if (book.live()) mids_[id] = book.mid().value_or(mids_[id]);
}

}  // namespace pitside::backtest
