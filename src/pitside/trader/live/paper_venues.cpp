#include "pitside/trader/live/paper_venues.hpp"

namespace pitside::trader {

PaperVenues::PaperVenues(transport::Loop& loop, const Trader::Host& clock, std::span<const Instrument> instruments,
                         std::span<const PaperAccount> accounts, std::vector<Duration> latencies,
                         ConditionalOrders::Reports reports)
    : clock_{clock},
      instruments_{instruments},
      latencies_{std::move(latencies)},
      queues_{instruments, accounts, [this](const Report& report) { conditional_.on_report(report); }},
      conditional_{instruments.size(), [this](const Request& request, Timestamp now) { queues_.take(request, now); },
                   std::move(reports)},
      requests_{accounts.size()},
      timer_{loop, [this] { serve(); }} {}

void PaperVenues::on_book(const BookView& book) {
    const Timestamp now = clock_.now();
    queues_.on_book(book, now);
    conditional_.on_book(book);
    conditional_.settle(now);
}

void PaperVenues::on_trade(InstrumentId instrument, const feed::Trade& trade) {
    const Timestamp now = clock_.now();
    const PriceLevel traded = in_steps({trade.price, trade.qty}, trade.taker_side, instruments_[instrument]);
    queues_.on_trade({instrument, trade.taker_side, traded.price, traded.qty}, now);
    conditional_.on_price(instrument, TriggerBy::last, traded.price);
    conditional_.settle(now);
}

void PaperVenues::send(std::span<const Request> requests) {
    const Timestamp now = clock_.now();
    for (const Request& request : requests) {
        const VenueId venue = instruments_[request.terms.instrument].venue;
        requests_.push(venue, now + latencies_[venue], request);
    }
    timer_.start_after(requests_.next_due() - now);
}

void PaperVenues::serve() {
    const Timestamp now = clock_.now();
    while (requests_.next_due() <= now) conditional_.take(requests_.pop(), now);
    if (requests_.next_due() != Timestamp::max()) timer_.start_after(requests_.next_due() - clock_.now());
}

}  // namespace pitside::trader
