#include "pitside/cli/trader/trade_setup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "pitside/base/log.hpp"
#include "pitside/cli/trader/state_directory.hpp"
#include "pitside/trader/paper/step_finder.hpp"
#include "pitside/transport/io/random.hpp"

namespace pitside::cli {
namespace {

constexpr Duration first_book_patience = std::chrono::seconds{10};

bool is_venues_own(const feed::Options& source) { return source.venue == "pitside" && source.url.empty(); }

std::vector<feed::Options> feeds_of(const VenueOptions& venue) {
    std::vector<feed::Options> wanted;
    for (const std::string& text : venue.feeds) {
        feed::Options& source = wanted.emplace_back(trader::FeedPlan::parse(text));
        source.tls.ca_file = venue.account.ca_file();
        const char* const token = std::getenv("PITSIDE_TOKEN");
        if (source.venue == "pitside" && token != nullptr) source.token = [token] { return token; };
    }
    return wanted;
}

trader::FeedPlan plan_watching(const VenueOptions& watching) {
    std::vector<feed::Options> wanted = feeds_of(watching);
    if (std::ranges::any_of(wanted,
                            [](const auto& source) { return source.symbols.empty() || is_venues_own(source); })) {
        throw BadInput{"with several venues, --feed is for symbols that are only watched: give --at VENUE.feed=..."};
    }
    return {{}, std::move(wanted), {}};
}

}  // namespace

TradeSetup::TradeSetup(transport::Loop& loop, std::vector<VenueOptions> venues, const VenueOptions& watching,
                       bool on_paper)
    : loop_{loop}, on_paper_{on_paper} {
    // Every venue's flags are checked before any order connection is made.
    const trader::FeedPlan watched = plan_watching(watching);
    for (VenueOptions& options : venues) {
        Venue& venue = venues_.emplace_back(Venue{std::move(options)});
        venue.named_in_errors([&] { prepare(venue); });
    }
    std::vector<trader::FeedPlan> plans;
    for (Venue& venue : venues_) venue.named_in_errors([&] { plans.push_back(connect(venue)); });
    plans.push_back(watched);
    const trader::FeedPlan plan{plans};
    feeds_.emplace(loop_, plan);

    for (trader::VenueId id = 0; id < venues_.size(); ++id) {
        const Venue& venue = venues_[id];
        const std::size_t first = instruments_.size();
        venue.named_in_errors([&] { venue.connector ? list_by_connector(venue) : list_by_feeds(venue); });
        for (trader::Instrument& instrument : std::span{instruments_}.subspan(first)) {
            instrument.venue = id;
            if (!venue.name.empty()) instrument.name = venue.name + ':' + instrument.name;
        }
    }
    instruments_.insert(instruments_.end(), plan.watched.begin(), plan.watched.end());
}

void TradeSetup::prepare(Venue& venue) const {
    venue.wanted = feeds_of(venue);
    if (!on_paper_ || venue.wanted.empty() || std::ranges::any_of(venue.wanted, is_venues_own)) {
        venue.reached = venue.account.connector_options(venue.markets);
        return;
    }
    if (venue.markets.empty()) venue.markets = venue.wanted.front().symbols;
    if (venue.markets.empty()) throw BadInput{"name a market: by --market, or as in --feed binance:BTCUSDT"};
}

trader::FeedPlan TradeSetup::connect(Venue& venue) {
    if (!venue.reached) return {venue.markets, venue.wanted, {}};
    venue.connector = venue.account.connect(loop_, *venue.reached);
    venue.markets.clear();
    for (const trader::Instrument& instrument : venue.connector->instruments())
        venue.markets.push_back(instrument.name);
    for (feed::Options& source : venue.wanted) {
        if (!is_venues_own(source)) continue;
        std::vector<std::string> symbols = std::move(source.symbols);
        source = venue.account.own_feed(*venue.reached, "pitside");
        source.symbols = std::move(symbols);
    }
    if (on_paper_) venue.connector->close();
    return {venue.markets, venue.wanted, venue.account.own_feed(*venue.reached)};
}

void TradeSetup::list_by_connector(const Venue& venue) {
    const trader::GivenTerms given = on_paper_ ? venue.paper.terms() : trader::GivenTerms{};
    if (venue.name.empty() && (given.tick || given.lot || given.kind || given.multiplier)) {
        throw BadInput{"--tick, --lot, --kind and --multiplier are for a --feed that is not the venue's own"};
    }
    for (const trader::Instrument& listed : venue.connector->instruments()) {
        trader::Instrument& instrument = instruments_.emplace_back(listed);
        if (!on_paper_) continue;
        instrument.takes_stops = true;
        // An exchange's list of markets may have no rates.
        if (instrument.fees.maker.source.empty()) {
            instrument.fees = trader::base_fees(venue.account.own_feed(*venue.reached).venue, instrument.name);
        }
        impose({.maker_fee = given.maker_fee, .taker_fee = given.taker_fee, .unit_fee = given.unit_fee}, instrument);
    }
}

/// On paper there may be no venue. The first books then show the ticks and lots.
void TradeSetup::list_by_feeds(const Venue& venue) {
    const trader::GivenTerms given = venue.paper.terms();
    for (const std::string& market : venue.markets) {
        const auto id = static_cast<trader::InstrumentId>(instruments_.size());
        const feed::Book& book = feeds_->book(id);
        loop_.run_until([&] { return book.live() || !feeds_->failures().empty(); }, first_book_patience);
        if (!feeds_->failures().empty()) throw std::runtime_error{feeds_->failures().front().cause};
        if (!book.live()) throw std::runtime_error{fmt::format("no book of {} has come", quote(market))};
        trader::StepFinder finder;
        for (const Side side : {Side::buy, Side::sell}) {
            for (std::size_t rank = 0; rank < book.depth(side); ++rank) finder.add(book.level(side, rank));
        }
        const auto [source, adapter, symbol] = feeds_->origin(id);
        const trader::Instrument& found = instruments_.emplace_back(finder.instrument(source, adapter, symbol, given));
        log::info(fmt::format("{}: tick {}, lot {}", found.name, found.to_string(Ticks{1}), found.to_string(Lots{1})));
    }
}

void TradeSetup::open_log(trader::VenueId id, std::span<const std::string> strategies) {
    Venue& venue = venues_[id];
    const std::string& api_key = venue.reached->credentials.api_key;
    const auto shares_key = [&](const Venue& other) { return other.reached->credentials.api_key == api_key; };
    std::string directory = venue.state ? *venue.state : state_directory(api_key);
    if (!venue.state && std::ranges::count_if(venues_, shares_key) > 1) directory += '-' + venue.name;

    const auto tag = transport::random_value<std::uint32_t>(loop_);
    auto opened = trader::OrderLog::open(directory, strategies, instruments_, tag, {}, id);
    if (!opened) throw std::runtime_error{opened.error().message + " (--state names the trader's directory)"};
    const trader::OrderLog& orders = venue.log.emplace(*std::move(opened));
    const bool is_new = orders.last_id() == trader::OrderId::none;
    log::info(fmt::format("{} the order log in {}", is_new ? "beginning" : "continuing",
                          std::filesystem::absolute(directory).string()));
    if (const std::size_t count = orders.orders().size())
        log::info(fmt::format("settling {} orders of an earlier run", count));
}

trader::LiveRun::Parts TradeSetup::parts(trader::StrategySet& strategy_set, bool accept_balances) {
    trader::LiveRun::Parts all{instruments_, strategy_set, *feeds_};
    for (Venue& venue : venues_) {
        venue.named_in_errors([&] {
            if (on_paper_)
                return all.venues.push_back(
                    {nullptr, nullptr, venue.paper.account(), venue.paper.round_trip(), venue.name});
            open_log(static_cast<trader::VenueId>(all.venues.size()), strategy_set.labels());
            if (accept_balances) venue.log->forget_funds();
            all.venues.push_back({.connector = venue.connector.get(), .log = &*venue.log, .name = venue.name});
        });
    }
    return all;
}

}  // namespace pitside::cli
