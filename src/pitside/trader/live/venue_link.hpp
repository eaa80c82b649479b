#pragma once

#include "pitside/trader/connector/connector.hpp"
#include "pitside/trader/strategy/trader.hpp"

namespace pitside::trader {

/// Joins one connector to a trader. The connector numbers its instruments from 0, and the trader over all venues.
class VenueLink final : public RequestSink, ReportSink {
public:
    /// `first` is the trader's id for the connector's first instrument. The connector must outlive it.
    VenueLink(Connector& connector, VenueId venue, InstrumentId first, ClientIds ids);
    VenueLink(const VenueLink&) = delete;
    VenueLink& operator=(const VenueLink&) = delete;
    ~VenueLink() = default;

    /// The trader must last until the connector is closed.
    void start(Trader& trader);

    /// Asks the venue for the balances, positions and funding payments that are due to be checked.
    void check(Instant now);

    [[nodiscard]] const ClientIds& ids() const noexcept { return ids_; }

    void send(std::span<const Request> requests) override;
    [[nodiscard]] std::optional<Refusal> refuses(std::size_t orders) override { return connector_.refuses(orders); }
    [[nodiscard]] Duration hold() override { return connector_.hold(); }

private:
    void on_connected(bool missed) override;
    void on_disconnected() override { trader_->on_disconnected(venue_); }
    void on_report(const Report& report) override;
    void on_balances(std::span<const ReportedBalance> balances) override { trader_->on_balances(balances, venue_); }
    void on_positions(std::span<const AccountPosition> positions, std::span<const MarginBalance> wallets) override;
    void on_funding(const FundingPayment& payment) override { trader_->on_funding(renumbered(payment)); }
    void on_forced_close(const ForcedClose& close) override { trader_->on_forced_close(renumbered(close)); }

    template <class News>
    [[nodiscard]] News renumbered(News news) const noexcept {
        news.instrument += first_;
        return news;
    }

    Connector& connector_;
    VenueId venue_;
    InstrumentId first_;
    ClientIds ids_;
    Trader* trader_ = nullptr;
    std::vector<Request> requests_;
    Instant asked_at_{};
    /// A payment may have come while it was not connected.
    bool may_lack_funding_ = false;
};

}  // namespace pitside::trader
