#include "pitside/sandbox/activity.hpp"

#include "pitside/base/calendar.hpp"
#include "pitside/base/log.hpp"
#include "pitside/sandbox/furnishing.hpp"
#include "pitside/sandbox/perpetuals/contracts.hpp"
#include "pitside/sandbox/replay/book_mirror.hpp"
#include "pitside/sandbox/traders/past.hpp"

namespace pitside::sandbox {
namespace {

/// A perpetual is replayed with its spot market.
bool is_replayed(const Market& market, const Catalog& catalog, const ActivityOptions& options) {
    if (!options.replay) return false;
    const Market* const spot = market.is_perpetual() ? twin_of(market, catalog) : &market;
    const auto& replayed = options.replay->markets;
    return spot != nullptr && std::ranges::find(replayed, spot->name, &ReplayedMarket::name) != replayed.end();
}

/// Of the markets that the venue was set up with, and those that its scenario names.
std::vector<MarketModel> models_for(const Catalog& catalog, const PracticeDirectory::Notes& notes,
                                    const ActivityOptions& options) {
    std::vector<const Market*> candidates;
    for (const auto& [id, market] : catalog.markets()) {
        if (id <= notes.last_market && !is_replayed(market, catalog, options)) candidates.push_back(&market);
    }
    std::span<const std::string> named;
    if (options.own_scenario && !options.own_scenario->replay) named = options.own_scenario->markets;
    for (const std::string& name : named) {
        const Market* const market = catalog.market(name);
        if (market != nullptr && is_replayed(*market, catalog, options))
            throw BadInput{"the scenario names " + name + ", which is replayed"};
    }
    return model_markets(catalog, std::move(candidates), named, options.seed, notes.origin);
}

ScenarioRunner::Options scenario_options(const Catalog& catalog, PracticeDirectory& directory,
                                         const ActivityOptions& given) {
    ScenarioRunner::Options options{.guest = guest_of(directory.mode()), .own_scenario = given.own_scenario};
    for (const MarketId market : directory.notes().halted) {
        if (catalog.market(market) != nullptr) options.halted.insert(market);
    }
    options.save_halted = [&directory](const ScenarioHalts::Markets& halted) {
        PracticeDirectory::Notes notes = directory.notes();
        notes.halted = halted;
        try {
            directory.save(notes);
        } catch (const std::exception& error) {
            log::warning(error.what());  // only a crash during the halt would miss them
        }
    };
    return options;
}

venue::ShardMarketData& market_data_of(venue::Node& node) {
    return node.services().market_data.of(node.shards().home());
}

/// A perpetual's marks and index get the same past as its trades.
void give_past(venue::ShardMarketData& data, const Market& market,
               const std::function<void(venue::CandleSeries&)>& add) {
    data.candles().give_past(market.id, add);
    if (market.is_perpetual()) data.marks().give_past(market.id, add);
}

}  // namespace

Activity::Activity(transport::Loop& loop, venue::Node& node, Desk& desk, PracticeClock& clock,
                   PracticeDirectory& directory, const ActivityOptions& options)
    : has_traders_{options.traders},
      models_{models_for(desk.catalog(), directory.notes(), options)},
      marks_{desk, clock, directory.notes().last_market,
             [&shown = market_data_of(node).marks()](MarketId market, std::optional<FineRate> rate) {
                 shown.fix_funding_rate(market, rate);
             }},
      scenarios_{desk, marks_, std::span{models_}.first(has_traders_ ? models_.size() : 0),
                 scenario_options(desk.catalog(), directory, options)},
      scheduler_{loop, clock, desk, [&node](Timestamp from, Timestamp to) { node.on_clock_step(from, to); }} {
    venue::ShardMarketData& shown = market_data_of(node);
    for (const MarketModel& model : std::span{models_}.first(options.past ? models_.size() : 0)) {
        give_past(shown, *desk.catalog().market(model.market),
                  [model, &desk, end = directory.notes().origin](venue::CandleSeries& series) {
                      make_up_past(model, desk.catalog(), end, series);
                  });
    }
    if (options.replay) {
        start_replay(desk, shown, *options.replay, directory);
    } else if (!directory.notes().replay.empty()) {
        desk.send(CancelAll{desk.account(replay_maker)});
    }
    scenarios_.run(options.scenario, options.speed).or_throw<BadInput>();
    scheduler_.add(scenarios_);
    scheduler_.add(marks_);
}

const MarketModel* Activity::busiest(const Catalog& catalog) const noexcept {
    const auto found = std::ranges::find(models_, MarketKind::spot,
                                         [&](const MarketModel& model) { return catalog.market(model.market)->kind; });
    return has_traders_ && found != models_.end() ? &*found : nullptr;
}

void Activity::start_replay(Desk& desk, venue::ShardMarketData& shown, const ReplayData& data,
                            const PracticeDirectory& directory) {
    const Timestamp start = data.shifted_start(directory.notes().origin);
    shift_ = start - data.from;
    for (std::size_t index = 0; index < data.markets.size(); ++index) {
        const Market* const market = desk.catalog().market(data.markets[index].name.view());
        if (market == nullptr) throw BadInput{"the venue cannot have a market for " + data.data.markets()[index].name};
        for (const Market* const each : {market, twin_of(*market, desk.catalog())}) {
            if (each == nullptr) continue;
            give_past(shown, *each, [&data, index, each, shift = shift_, &desk](venue::CandleSeries& series) {
                try {
                    add_replayed_past(data, index, shift, *each, desk.catalog(), series);
                } catch (const BadInput& error) {
                    log::error(std::string{error.what()} + "; the market has no past");
                }
            });
        }
    }
    // A demo that is started again goes on from the present.
    const bool has_played = desk.account(replay_maker) != AccountId::none;
    replay_ = Replay::of_data(desk, marks_, data, has_played ? desk.now() - start + Duration{1} : Duration{});
    scheduler_.add(playback_.emplace(*replay_, start));
}

void Activity::write_replay(JsonWriter& json, Timestamp now) const {
    if (!playback_) return;
    json.field("replay_time", std::string_view{format_time(now - shift_)});
    json.field("replay_finished", playback_->has_ended());
}

}  // namespace pitside::sandbox
