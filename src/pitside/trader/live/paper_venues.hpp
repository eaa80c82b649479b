#pragma once

#include "pitside/trader/paper/conditional_orders.hpp"
#include "pitside/trader/paper/delay_line.hpp"
#include "pitside/trader/paper/queue_model.hpp"
#include "pitside/trader/strategy/trader.hpp"
#include "pitside/transport/io/loop.hpp"

namespace pitside::trader {

/// Stands in for every venue of a run on paper: it fills orders against the live books, after each venue's latency.
class PaperVenues final : public RequestSink {
public:
    /// The accounts and the latencies, from a request to its effect, are by venue. The rest must outlive it.
    PaperVenues(transport::Loop& loop, const Trader::Host& clock, std::span<const Instrument> instruments,
                std::span<const PaperAccount> accounts, std::vector<Duration> latencies,
                ConditionalOrders::Reports reports);
    PaperVenues(const PaperVenues&) = delete;
    PaperVenues& operator=(const PaperVenues&) = delete;
    ~PaperVenues() = default;

    /// It must stay at its address.
    void on_book(const BookView& book);
    void on_trade(InstrumentId instrument, const feed::Trade& trade);

    void send(std::span<const Request> requests) override;

private:
    void serve();

    const Trader::Host& clock_;
    std::span<const Instrument> instruments_;
    std::vector<Duration> latencies_;
    QueueModel queues_;
    ConditionalOrders conditional_;
    DelayLines<Request> requests_;
    transport::Timer timer_;
};

}  // namespace pitside::trader
