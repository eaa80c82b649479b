#include "pitside/trader/live/venue_link.hpp"

#include <algorithm>

namespace pitside::trader {
namespace {

/// Between readings of the balances: while the last left a doubt, and otherwise.
constexpr Duration recheck_interval = std::chrono::seconds{1};
constexpr Duration check_interval = std::chrono::seconds{10};

}  // namespace

VenueLink::VenueLink(Connector& connector, VenueId venue, InstrumentId first, ClientIds ids)
    : connector_{connector}, venue_{venue}, first_{first}, ids_{ids} {
    if (first != 0) requests_.reserve(2 * Outbox::max_waiting);
}

void VenueLink::start(Trader& trader) {
    trader_ = &trader;
    connector_.start(ids_, *this);
}

void VenueLink::check(Instant now) {
    const OrderTracker& orders = trader_->orders();
    const Portfolio& portfolio = orders.portfolio();
    const Account& account = orders.accounts()[venue_];
    if (!account.is_up() || orders.in_doubt(venue_)) return;
    if (!account.contracts.empty() && portfolio.settled(venue_) && std::exchange(may_lack_funding_, false)) {
        Timestamp after = Timestamp::max();
        for (const InstrumentId id : account.contracts) {
            if (const auto& memory = portfolio.contract(id)->memory()) after = std::min(after, memory->funded_at);
        }
        connector_.ask_for_funding(after);
    }
    if (now < asked_at_ + (portfolio.wants_report(venue_) ? recheck_interval : check_interval)) return;
    asked_at_ = now;
    connector_.ask_for_balances();
}

void VenueLink::send(std::span<const Request> requests) {
    if (first_ == 0) return connector_.send(requests);
    requests_.assign(requests.begin(), requests.end());
    for (Request& request : requests_) request.terms.instrument -= first_;
    connector_.send(requests_);
}

void VenueLink::on_connected(bool missed) {
    may_lack_funding_ = true;
    asked_at_ = {};
    trader_->on_connected(missed, venue_);
}

void VenueLink::on_report(const Report& report) {
    first_ == 0 ? trader_->on_report(report, venue_) : trader_->on_report(renumbered(report), venue_);
}

void VenueLink::on_positions(std::span<const AccountPosition> positions, std::span<const MarginBalance> wallets) {
    std::vector<AccountPosition> ours(positions.size());
    std::ranges::transform(positions, ours.begin(), [&](const AccountPosition& one) { return renumbered(one); });
    trader_->on_positions(ours, wallets, venue_);
}

}  // namespace pitside::trader
