#include "pitside/trader/live/live_run.hpp"

#include <fmt/core.h>

#include "pitside/base/log.hpp"
#include "pitside/trader/orders/log.hpp"

namespace pitside::trader {
namespace {

constexpr Duration tidy_interval = std::chrono::milliseconds{250};

/// Some programs send one signal twice.
constexpr Duration repeated_signal = std::chrono::seconds{1};

}  // namespace

LiveRun::LiveRun(transport::Loop& loop, const Parts& parts)
    : loop_{loop},
      feeds_{parts.feeds},
      venues_{parts.venues},
      conflator_{loop, *this, parts.conflates},
      alarm_{loop, [this] { wake(); }},
      tidy_timer_{loop, [this] { tidy(); }},
      trader_{{parts.instruments, parts.strategy_set, open_accounts(parts.instruments), *this, !on_paper()}} {
    feeds_.listen(this);
    for (VenueId venue = 0; venue < venues_.size(); ++venue) {
        on_paper() ? trader_.on_connected(false, venue) : links_[venue].start(trader_);
    }
    tidy_timer_.start_after({});
}

std::vector<AccountLink> LiveRun::open_accounts(std::span<const Instrument> instruments) {
    std::vector<AccountLink> accounts;
    std::vector<PaperAccount> paper_accounts;
    std::vector<Duration> latencies;
    for (InstrumentId first = 0; const Venue& venue : venues_) {
        paper_accounts.push_back(venue.paper_account);
        latencies.push_back(venue.paper_latency);
        if (venue.connector == nullptr) continue;
        const auto id = static_cast<VenueId>(links_.size());
        VenueLink& link = links_.emplace_back(*venue.connector, id, first, ClientIds{venue.log->tag()});
        accounts.push_back({&link, venue.log, {.reported = true}});
        first += static_cast<InstrumentId>(venue.connector->instruments().size());
    }
    if (!on_paper()) return accounts;
    const auto pass_on = [this, instruments](const Report& report) {
        trader_.on_report(report, instruments[report.instrument].venue);
    };
    paper_.emplace(loop_, static_cast<const Host&>(*this), instruments, paper_accounts, latencies, pass_on);
    for (const PaperAccount& account : paper_accounts) accounts.push_back({&*paper_, nullptr, account.funding()});
    return accounts;
}

LiveRun::~LiveRun() {
    feeds_.listen(nullptr);
    conflator_.cancel();
    alarm_.cancel();
    tidy_timer_.cancel();
    for (const Venue& venue : venues_) {
        if (venue.connector != nullptr) venue.connector->close();
    }
}

bool LiveRun::elapse(Duration length, transport::Wait wait) {
    trader_.catch_up();
    conflator_.add_time(loop_.now() - paused_at_);
    const auto is_over = [&] {
        notice_failures();
        return trader_.orders().stopped();
    };
    loop_.run_until(is_over, length, wait);
    const std::uint64_t catch_ups = conflation().catch_ups;
    loop_.run_until([&] { return is_over() || !conflator_.behind() || conflation().catch_ups > catch_ups; });
    trader_.catch_up();
    paused_at_ = loop_.now();
    return !trader_.orders().stopped();
}

void LiveRun::notice_failures() {
    for (VenueId venue = 0; venue < links_.size(); ++venue) {
        if (const std::optional<Error>& failure = venues_[venue].connector->failure()) fail(venue, failure->message);
    }
    for (; feed_failures_ < feeds_.failures().size(); ++feed_failures_) {
        const auto& [cause, instruments] = feeds_.failures()[feed_failures_];
        for (const InstrumentId id : instruments) {
            const Instrument& terms = trader_.instruments()[id];
            terms.tradable ? fail(terms.venue, cause) : trader_.halt(cause);
        }
    }
}

void LiveRun::fail(VenueId venue, const std::string& cause) {
    if (!trader_.orders().accounts()[venue].failure.empty()) return;
    const std::string& name = venues_[venue].name;
    trader_.fail(venue, name.empty() ? cause : name + ": " + cause);
    if (!trader_.orders().stopped()) log::error(fmt::format("{} is down for the rest of the run: {}", name, cause));
}

Status LiveRun::run(transport::Wait wait, Duration patience) {
    elapse(Duration::max(), wait);
    if (Status canceled = await_cancels(wait, patience); !canceled) return canceled;
    read_last_positions(wait);
    for (const Account& account : trader_.orders().accounts()) {
        if (!account.failure.empty() && trader_.orders().halt_cause().empty()) return Error{account.failure};
    }
    return {};
}

std::optional<Duration> LiveRun::hold() {
    if (on_paper()) return Duration{};
    std::optional<Duration> longest;
    for (const TrackedOrder* order : trader_.orders().live()) {
        Connector& connector = *venues_[trader_.instruments()[order->instrument].venue].connector;
        if (!connector.failure()) longest = std::max(longest.value_or(Duration{}), connector.hold());
    }
    return longest;
}

Status LiveRun::await_cancels(transport::Wait wait, Duration patience) {
    const OrderTracker& orders = trader_.orders();
    while (const std::size_t left = orders.live().size()) {
        const Duration held = hold().value_or(Duration{});
        if (held > Duration{} && !held_since_) {
            held_since_ = loop_.now();
            log::warning(fmt::format("waiting {} seconds, until the venue takes cancels again; Ctrl-C gives up",
                                     std::chrono::ceil<std::chrono::seconds>(held).count()));
        }
        // A refusal of one request need not stop the cancels, so even a connector that has failed gets a moment.
        const Duration usual = hold() ? patience : std::chrono::seconds{1};
        const auto moved = [&] {
            return given_up_ || orders.live().size() < left || (held == Duration{} && hold() > held);
        };
        const bool in_time = loop_.run_until(moved, held > Duration{} ? held : usual, wait);
        if (!given_up_ && (in_time || held > Duration{})) continue;
        return Error{fmt::format("{} of its orders may still be open at the venue; run it again to cancel them", left)};
    }
    return {};
}

/// So that the wallets are as the last fill left them, and a liquidation is booked.
void LiveRun::read_last_positions(transport::Wait wait) {
    constexpr int most_readings = 3;
    constexpr Duration patience = std::chrono::seconds{1};
    const OrderTracker& orders = trader_.orders();
    for (VenueId venue = 0; venue < links_.size() && trader_.started(); ++venue) {
        const Account& account = orders.accounts()[venue];
        if (account.contracts.empty()) continue;
        const auto is_over = [&] { return orders.portfolio().settled(venue) || !account.is_up(); };
        trader_.unsettle(venue);
        for (int reading = 0; reading < most_readings && !is_over(); ++reading) {
            venues_[venue].connector->ask_for_balances();
            loop_.run_until(is_over, patience, wait);
        }
    }
}

void LiveRun::interrupt() {
    given_up_ = held_since_ && loop_.now() - *held_since_ >= repeated_signal;
    trader_.stop();
}

void LiveRun::tidy() {
    trader_.tidy();
    tidy_timer_.start_after(tidy_interval);
    if (trader_.orders().stopped()) return;
    for (VenueLink& link : links_) link.check(loop_.now());
}

void LiveRun::wake() {
    wake_is_due_ = true;
    if (!conflator_.behind()) conflator_.charge([&] { on_caught_up(); });
}

void LiveRun::on_caught_up() {
    if (std::exchange(wake_is_due_, false)) trader_.wake();
}

void LiveRun::on_book(InstrumentId instrument, const feed::Book& book) {
    const bool changes_state = trader_.book(instrument).live() != book.live();
    trader_.update(instrument, book);
    changes_state ? trader_.show_book(instrument) : conflator_.on_changed(instrument);
    if (paper_) paper_->on_book(trader_.book(instrument));
}

void LiveRun::on_quote(InstrumentId instrument, const feed::Quote& quote) {
    if (trader_.update(instrument, quote)) conflator_.on_changed(instrument);
    if (paper_) paper_->on_book(trader_.book(instrument));
}

void LiveRun::on_trade(InstrumentId instrument, const feed::Trade& trade) {
    feed::Trade named = trade;
    named.symbol = instrument;
    conflator_.on_traded(named);
    if (paper_) paper_->on_trade(instrument, trade);
}

}  // namespace pitside::trader
