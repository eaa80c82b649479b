#include "pitside/backtest/backtest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "pitside/backtest/report/report.hpp"
#include "pitside/backtest/results/recorder.hpp"
#include "pitside/backtest/sources/sources.hpp"
#include "pitside/base/overloaded.hpp"
#include "pitside/trader/connector/connector.hpp"
#include "pitside/venue/journal/segments/scanner.hpp"

namespace pitside::backtest {
namespace {

/// The data's market of that venue's name, or else its only one with that symbol.
std::string name_in(const Dataset& data, const std::string& venue, const std::string& symbol) {
    const std::string whole = venue + ':' + symbol;
    const auto is_it = [&](const DataMarket& market) { return equal_ignoring_case(market.name, whole); };
    return std::ranges::any_of(data.markets(), is_it) ? whole : symbol;
}

/// `data` is null unless the markets are a dataset's.
WantedMarkets wanted_in(const Dataset* data, const Settings& settings) {
    if (settings.venues.empty()) {
        return {settings.markets, std::vector(std::max<std::size_t>(settings.markets.size(), 1), settings.terms)};
    }
    WantedMarkets wanted;
    for (const VenueMarkets& venue : settings.venues) {
        for (const std::string& symbol : venue.markets) {
            wanted.names.push_back(data != nullptr ? name_in(*data, venue.name, symbol) : symbol);
            wanted.terms.push_back(venue.terms);
        }
    }
    return wanted;
}

std::unique_ptr<Source> open_source(const Settings& settings) {
    const auto of_dataset = [&](const Dataset& data, bool name_venues) {
        return dataset_source(data, wanted_in(&data, settings), name_venues && settings.venues.empty());
    };
    const Overloaded open{
        [&](const SyntheticData& data) {
            const WantedMarkets wanted = wanted_in(nullptr, settings);
            auto source = synthetic_source(data.seed, data.length, wanted.terms[0]);
            (void)trader::choose_markets(wanted.names, std::array<std::string_view, 1>{source->instruments[0].name});
            return source;
        },
        [&](const FileData& data) { return of_dataset(Dataset::open(data.paths, data.options), data.name_venues); },
        [&](const Dataset& data) { return of_dataset(data, true); },
        [&](const JournalData& data) {
            return journal_source(venue::existing_directory(data.directory), wanted_in(nullptr, settings));
        },
    };
    std::unique_ptr<Source> source = std::visit(open, settings.data);
    auto next = source->instruments.begin();
    for (trader::VenueId id = 0; id < settings.venues.size(); ++id) {
        for (const auto end = next + std::ssize(settings.venues[id].markets); next != end; ++next) {
            next->name = settings.venues[id].name + ':' + next->name;
            next->venue = id;
        }
    }
    return source;
}

Timestamp time_of_split(const std::variant<Timestamp, double>& split, const Source& source) {
    const auto by_share = [&](double share) {
        const double length = static_cast<double>((source.last - source.first).count());
        return source.first + Duration{std::llround(std::clamp(share, 0.0, 1.0) * length)};
    };
    const Timestamp time = std::visit(Overloaded{[](Timestamp given) { return given; }, by_share}, split);
    if (time > source.first && time < source.last) return time;
    throw BadInput{fmt::format("--split must lie within the data, which runs from {} to {}", clock_time(source.first),
                               clock_time(source.last))};
}

}  // namespace

Backtest::Backtest(const trader::Registry& registry, Settings settings)
    : registry_{registry}, settings_{std::move(settings)}, grid_{settings_.grid}, ranking_{settings_.rank_by} {
    std::vector<protocol::SettingText> every_value;
    for (const auto& axis : grid_.axes()) every_value.insert(every_value.end(), axis.begin(), axis.end());
    for (const protocol::SettingText& value : every_value) {
        if (Conditions::has(value.key))
            changes_[{value.key, value.value}] = Conditions::read(value).or_throw<BadInput>();
    }
    source_ = open_source(settings_);
    (void)strategies_with(every_value);
    (void)sampling_interval(settings_.sampling, *source_);
    if (settings_.split) ranking_.split = time_of_split(*settings_.split, *source_);
}

bool Backtest::has_one_settlement_asset() const {
    return std::ranges::all_of(source_->instruments, [&](const trader::Instrument& other) {
        return money_label(other) == money_label(source_->instruments.front());
    });
}

Conditions Backtest::conditions_at(std::size_t point) const {
    Conditions conditions = settings_.conditions;
    for (const protocol::SettingText& value : grid_.point(point)) {
        if (const auto change = changes_.find({value.key, value.value}); change != changes_.end())
            change->second(conditions);
    }
    return conditions;
}

Simulation Backtest::start(std::size_t point) const {
    return {*source_, strategies_with(grid_.point(point)), conditions_at(point), settings_.sampling};
}

Results Backtest::results_of(Findings findings, std::size_t point) const {
    return {.runs = {{point, Totals::of(findings, *source_, ranking_.split), findings.halt_cause}},
            .best_point = point,
            .shortfall = shortfall(findings, *source_, settings_.min_coverage),
            .best = std::move(findings)};
}

Results Backtest::run(FunctionRef<void(std::uint64_t)> progress) const {
    if (settings_.grid.empty()) return results_of(start().finish(progress));
    std::vector<RunSummary> runs(grid_.size());
    std::optional<Results> best;
    std::mutex keeping;
    const auto run_point = [&](std::size_t point) {
        Results one = results_of(start(point).finish([](std::uint64_t) {}), point);
        runs[point] = one.runs[0];
        const std::scoped_lock lock{keeping};
        if (!best || ranking_.before(one.runs[0], best->runs[0])) best = std::move(one);
    };
    const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
    grid_.run_all(settings_.jobs == 0 ? cores : settings_.jobs, run_point, progress);
    best->runs = std::move(runs);
    return *std::move(best);
}

std::string Backtest::report(const Results& results) const {
    Facts facts = conditions_at(results.best_point).facts(*source_);
    for (const auto& some : {settings_.parameters, grid_.point(results.best_point)}) {
        for (const protocol::SettingText& setting : some) {
            if (changes_.contains({setting.key, setting.value})) continue;
            std::erase_if(facts, [&](const auto& fact) { return fact.first == setting.key; });
            facts.emplace_back(setting.key, setting.value);
        }
    }
    const std::string lead =
        results.runs.size() > 1 ? grid_section(grid_, results.runs, ranking_, results.best.interval) : "";
    return report_page(results.best, *source_, facts, settings_.min_coverage, lead);
}

trader::StrategySet Backtest::strategies_with(std::span<const protocol::SettingText> more) const {
    std::vector<protocol::SettingText> all = settings_.parameters;
    std::ranges::copy_if(more, std::back_inserter(all), [](const auto& value) { return !Conditions::has(value.key); });
    trader::StrategySet strategies{registry_, settings_.strategies};
    strategies.configure(all, source_->instruments).or_throw<BadInput>();
    return strategies;
}

}  // namespace pitside::backtest
