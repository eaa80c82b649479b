#include "pitside/cli/trader/backtest_flags.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/calendar.hpp"
#include "pitside/cli/flag_values.hpp"

namespace pitside::cli {
namespace {

struct ModelFlag {
    const char* name;
    const char* placeholder;
    const char* help;
};

/// Each is a key of `Conditions`.
constexpr auto model_flags = std::to_array<ModelFlag>({
    {"order-latency", "DURATION|FILE", "To the venue, and again back; THERE+BACK; or measurements (default: 500us)"},
    {"feed-latency", "DURATION", "From the data's receive time to the strategy (default: 500us)"},
    {"queue-model", "MODEL", "For data of levels: risk-averse, power:N or log (default: risk-averse)"},
    {"trade-window", "DURATION", "A trade this soon after a level fell is its cause; 0 is off (default: 50ms)"},
    {"partial-fills", "on|off", "Off: whatever reaches a resting order fills all of it (default: on)"},
    {"quotes", "on|off", "Use a stream of quotes where it is ahead of the book (default: on)"},
    {"order-limit", "N/DURATION", "The venue's limit on new orders, as in 300/10s+1200/1m (default: none)"},
});
static_assert(model_flags.size() == BacktestFlags::model_count);

backtest::MarketData data_of(const BacktestFlags& options) {
    const bool synthetic = options.synthetic || options.seed || options.seconds;
    const std::array given{!options.files.empty(), options.lobster.has_value(), options.recording.has_value(),
                           options.journal.has_value(), synthetic};
    if (std::ranges::count(given, true) > 1) {
        throw BadInput{
            "give one of FILE..., --lobster, --recording, --journal and --synthetic, which has --seed and --seconds"};
    }
    backtest::DataOptions reading = options.data.options();
    if (!options.files.empty()) return backtest::FileData{options.files, reading};
    if (options.lobster) reading.format = "lobster";
    if (options.lobster && reading.symbol.empty()) reading.symbol = "LOBSTER";
    if (const auto file = options.lobster ? options.lobster : options.recording) {
        return backtest::FileData{{*file}, reading, false};
    }
    if (options.data.any_given()) throw BadInput{"--format, --venue and the like say how to read a FILE: give one"};
    if (options.journal) return backtest::JournalData{*options.journal};
    backtest::SyntheticData made_up;
    if (options.seed) made_up.seed = *options.seed;
    if (options.seconds) made_up.length = read_seconds("--seconds", *options.seconds);
    return made_up;
}

backtest::Conditions conditions_of(const BacktestFlags& options) {
    backtest::Conditions conditions{.account = options.paper.account()};
    for (std::size_t index = 0; index < model_flags.size(); ++index) {
        if (!options.models[index]) continue;
        const std::string key = model_flags[index].name;
        backtest::Conditions::read({key, *options.models[index], "--" + key}).or_throw<BadInput>()(conditions);
    }
    return conditions;
}

void add_venue(const VenueOptions& venue, backtest::Settings& settings) {
    using backtest::Conditions;
    std::vector<Conditions::Change> changes{
        [account = venue.paper.account()](Conditions& all) { all.account = account; }};
    for (const auto& [key, text] : {std::pair{"order-latency", venue.paper.order_latency()},
                                    {"feed-latency", venue.feed_latency},
                                    {"order-limit", venue.order_limit}}) {
        if (text) changes.push_back(Conditions::read({key, *text, key}).or_throw<BadInput>());
    }
    settings.conditions.venues.push_back({venue.name, changes});
    settings.venues.push_back({venue.name, venue.markets, venue.paper.terms()});
}

std::variant<Timestamp, double> read_split(const std::string& text) {
    if (!text.ends_with('%')) return of_flag("--split", parse_time(text));
    return approximately(*read_decimal("--split", text.substr(0, text.size() - 1))) / 100;
}

void declare_data(CommandLine& command, BacktestFlags& options) {
    command.option("files", "FILE", &options.files, "Files or folders of market data, in any format that is read");
    options.data.declare(command);
    command.option("--lobster", "FILE", &options.lobster, "Or a LOBSTER message file, whatever its name")
        .option("--recording", "FILE", &options.recording,
                "Or one recording, whose markets are named without their venue")
        .option("--journal", "DIR", &options.journal, "Or a venue's data directory")
        .flag("--synthetic", &options.synthetic, "Or a made-up market, which is the default")
        .option("--seed", "N", &options.seed, "Of the made-up market (default: 1)")
        .option("--seconds", "N", &options.seconds, "How long the made-up market runs (default: 3600)")
        .option("--min-coverage", "SHARE", &options.min_coverage,
                "Fail if a book is live for less of the trading time");
}

}  // namespace

void BacktestFlags::declare(CommandLine& command, const trader::Registry& registry) {
    strategies.declare(command, registry);
    venues.declare(command);
    declare_data(command, *this);
    for (std::size_t index = 0; index < model_flags.size(); ++index) {
        const auto& [name, placeholder, help] = model_flags[index];
        command.option(std::string{"--"} + name, placeholder, &models[index], help);
    }
    paper.declare_terms(command);
    command.option("--sample", "DURATION", &sample, "Between samples of the equity (default: by the data's length)")
        .option("--rank-by", "pnl|sharpe|sortino", &rank_by, "What puts a grid's runs in order")
        .option("--split", "TIME|PERCENT", &split, "Rank on the time before this, and show the time after it");
}

backtest::Settings BacktestFlags::settings() const {
    const auto measure = parse_keyword<backtest::Measure>(rank_by);
    if (!measure) throw BadInput{fmt::format("--rank-by {} is not pnl, sharpe or sortino", quote(rank_by))};
    backtest::Settings all{
        .data = data_of(*this),
        .markets = strategies.markets,
        .terms = paper.terms(),
        .conditions = conditions_of(*this),
        .sampling = {read_duration("--sample", sample.value_or("0"))},
        .strategies = strategies.choices,
        .parameters = strategies.settings(strategies.read_file().or_throw<BadInput>()).or_throw<BadInput>(),
        .rank_by = *measure,
        .split = split ? std::optional{read_split(*split)} : std::nullopt,
        .min_coverage = within("--min-coverage", min_coverage, 0.0, 1.0)};
    for (const VenueOptions& venue : venues.venues({.paper = paper, .markets = strategies.markets})) {
        venue.named_in_errors([&] { add_venue(venue, all); });
    }
    return all;
}

}  // namespace pitside::cli
