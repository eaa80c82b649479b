#include "pitside/cli/venue/practice.hpp"

#include <fmt/core.h>

#include <csignal>
#include <filesystem>

#include "pitside/base/calendar.hpp"
#include "pitside/cli/flag_values.hpp"
#include "pitside/cli/progress_line.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/cli/venue/quickfix_config.hpp"
#include "pitside/model/notation.hpp"
#include "pitside/sandbox/furnishing.hpp"

namespace pitside::cli {
namespace {

/// Nothing for the name of a built-in one.
std::optional<sandbox::Scenario> scenario_at(const std::string& path) {
    std::filesystem::path file{path};
    if (file.extension() == ".gz" || file.extension() == ".zst") file.replace_extension();
    if (equal_ignoring_case(file.extension().string(), ".csv")) {
        return sandbox::Scenario{.name = file.stem(), .description = "A LOBSTER file.", .replay = {{.lobster = path}}};
    }
    if (!file.has_extension() && !file.has_parent_path()) return std::nullopt;
    return sandbox::Scenario::read(read_small_file(path).or_throw<BadInput>(), path).or_throw<BadInput>();
}

/// A JSON string is a Python one too.
std::string string_literal(std::string_view text) {
    std::string literal;
    JsonWriter{literal}.value(text);
    return literal;
}

/// Every URL is set, as ccxt's own are Binance's.
std::string ccxt_snippet(const std::string& url, const sandbox::PracticeVenue::Credentials& keys) {
    return fmt::format(R"(import ccxt
venue = ccxt.binance({{
    "apiKey": "{1}",
    "secret": "{2}",
}})
venue.urls["api"] = {{name: "{0}/" + url.split("/", 3)[3] for name, url in venue.urls["api"].items()}})",
                       url, keys.api_key, keys.secret);
}

std::string first_order(const sandbox::MarketModel& model, const Catalog& catalog) {
    const Market& market = *catalog.market(model.market);
    const std::string symbol =
        fmt::format("{}/{}", catalog.asset(market.base)->name.view(), catalog.asset(market.quote)->name.view());
    const Lots qty{std::llround(std::pow(10, std::floor(std::log10(model.usual_lots))))};
    return fmt::format(
        R"(order = venue.create_order({}, "market", "buy", {}))"
        "\n"
        R"(print("bought", order["filled"], "at", order["average"]))",
        string_literal(symbol),
        to_string(std::clamp(qty, market.min_qty, market.max_qty ? market.max_qty : largest_of<Lots>), market));
}

/// The page is opened on the admin port, where it can operate too.
std::string page_link(const sandbox::PracticeVenue& practice) {
    const auto admin = practice.credentials(Rights::admin);
    return fmt::format("{}/#key={}&secret={}", practice.node().local_admin_url(), admin.api_key, admin.secret);
}

void greet_person(const sandbox::PracticeVenue& practice) {
    print_line("ready " + practice.node().local_url());
    print_line("\nOpen this, to trade and to operate as the funded account `demo`:\n\n" + page_link(practice));
    const auto quickfix = QuickfixConfig::write(practice);
    print_line(fmt::format("\nFIX 4.4 is on {}. For QuickFIX, {} holds this:\n\n{}", quickfix.address, quickfix.path,
                           quickfix.text));
    print_line("Or trade as that account from Python, after `pip install ccxt`:\n");
    print_line(ccxt_snippet(practice.node().local_url(), practice.credentials(Rights::trade)));
    const Catalog& catalog = practice.node().sequencer().core().catalog();
    if (const auto* const market = practice.activity().busiest(catalog)) print_line(first_order(*market, catalog));
    print_line("\nCtrl-C stops the venue.");
}

void greet_program(const sandbox::PracticeVenue& practice) {
    const auto keys = practice.credentials(Rights::trade);
    std::string line;
    JsonWriter json{line};
    json.begin_object()
        .field("url", practice.node().local_url())
        .field("account", sandbox::guest_of(practice.directory().mode()).view());
    json.field("api_key", keys.api_key).field("secret", keys.secret).field("token", keys.token);
    json.field("admin_url", practice.node().local_admin_url())
        .field("admin_token", practice.credentials(Rights::admin).token);
    const auto quickfix = QuickfixConfig::write(practice);
    json.field("fix", quickfix.address).field("quickfix_config", quickfix.path);
    json.field("page", page_link(practice)).field("data", practice.directory().data().root()).end_object();
    print_line(line);
}

}  // namespace

void PracticeFlags::declare(CommandLine& command) {
    command.flag("--demo", &demo_, "A practice venue to look at: it has made-up traders, and keeps its directory")
        .flag("--sandbox", &sandbox_, "A practice venue for tests: it has empty books, and leaves nothing behind")
        .flag("--json", &json_, "Print a demo's address and keys as one line of JSON, as a sandbox does")
        .flag("--traders", &traders_, "Fill the markets with made-up traders (default: in a demo, or for a scenario)")
        .flag("--no-traders", &no_traders_, "Leave the books empty")
        .flag("--past", &past_, "Make up 1,000 past candles at each interval (default: with made-up traders)")
        .flag("--no-past", &no_past_, "Make up no past candles")
        .option("--scenario", "NAME|FILE", &scenario_,
                "calm (default), trend, flash-crash, thin-book, halt, liquidation-cascade, funding-spike, wick, "
                "deleveraging, a TOML file or a LOBSTER .csv")
        .option("--speed", "FACTOR", &speed_, "How fast the scenario runs, by the venue's clock (default: 1)")
        .option("--seed", "N", &seed_, "Of all that is made up (default: 1)")
        .option("--start-time", "TIME", &start_time_, "Where a practice venue's clock starts (default: now)")
        .option("--clock-speed", "FACTOR", &clock_speed_,
                "How fast that clock runs; at 0 only `pitside admin advance` moves it (default: 1)")
        .option("--replay", "FILE|DIR", &replay_,
                "Play these candles, trades or books through a practice venue (docs/replay.md)")
        .option("--replay-from", "TIME", &replay_from_,
                "What the files have before this time becomes the past (default: nothing)")
        .option("--replay-market", "NAME", &replay_markets_,
                "Only this market, and any other named so (default: the 20 busiest)");
    data_.declare(command);
}

const char* PracticeFlags::first_practice_flag() const {
    const std::initializer_list<std::pair<const char*, bool>> flags{{"--json", json_},
                                                                    {"--traders", traders_},
                                                                    {"--no-traders", no_traders_},
                                                                    {"--past", past_},
                                                                    {"--no-past", no_past_},
                                                                    {"--scenario", scenario_.has_value()},
                                                                    {"--speed", speed_.has_value()},
                                                                    {"--seed", seed_.has_value()},
                                                                    {"--start-time", start_time_.has_value()},
                                                                    {"--clock-speed", clock_speed_.has_value()},
                                                                    {"--replay", !replay_.empty()}};
    const auto* const given = std::ranges::find(flags, true, &std::pair<const char*, bool>::second);
    return given == flags.end() ? nullptr : given->first;
}

sandbox::ActivityOptions PracticeFlags::activity() const {
    if (traders_ && no_traders_) throw BadInput{"give one of --traders and --no-traders"};
    if (past_ && no_past_) throw BadInput{"give one of --past and --no-past"};
    sandbox::Scenario::check_speed(speed_.value_or(1)).or_throw<BadInput>();
    sandbox::ActivityOptions options{.seed = seed_.value_or(1), .speed = speed_};
    if (scenario_) {
        options.own_scenario = scenario_at(*scenario_);
        options.scenario = options.own_scenario ? options.own_scenario->name : *scenario_;
    }
    const bool has_phases = scenario_ && !(options.own_scenario && options.own_scenario->replay);
    options.traders = !no_traders_ && (traders_ || demo_ || has_phases);
    options.past = !no_past_ && (past_ || demo_ || options.traders);
    if (replay_.empty()) return options;
    if (scenario_ && !has_phases) throw BadInput{"give one of --replay and a scenario that replays a file"};
    options.replay = open_replay();
    return options;
}

sandbox::ReplayData PracticeFlags::open_replay() const {
    std::optional<Timestamp> from;
    if (replay_from_) from = of_flag("--replay-from", parse_time(*replay_from_));
    ProgressLine progress{"events"};
    backtest::DataOptions options = data_.options();
    options.progress = std::ref(progress);
    sandbox::ReplayData replay{backtest::Dataset::open(replay_, options), replay_markets_};
    replay.start_with_candle(from);
    return replay;
}

std::optional<sandbox::PracticeMode> PracticeFlags::mode() const {
    if (demo_ && sandbox_) throw BadInput{"give one of --demo and --sandbox"};
    if (replay_.empty() && (replay_from_ || !replay_markets_.empty() || data_.any_given())) {
        throw BadInput{"--replay-from, --replay-market and the flags for reading market data need --replay"};
    }
    if (speed_ && !scenario_ && !replay_.empty())
        throw BadInput{"--speed is for a scenario: give a replay --clock-speed"};
    if (!demo_ && !sandbox_) {
        if (const char* const flag = first_practice_flag())
            throw BadInput{flag + std::string{" needs --demo or --sandbox"}};
        return std::nullopt;
    }
    return demo_ ? sandbox::PracticeMode::demo : sandbox::PracticeMode::sandbox;
}

void PracticeFlags::serve(transport::Loop& loop, const venue::Config& config, venue::Node::Hooks hooks) const {
    if (!config.etcd.endpoints.empty()) throw BadInput{"a demo or a sandbox is one node, and joins no cluster"};
    sandbox::PracticeClock::Options clock{.speed = clock_speed_.value_or(1)};
    if (start_time_) clock.start = of_flag("--start-time", parse_time(*start_time_));
    sandbox::PracticeVenue practice{loop,
                                    {.mode = *mode(),
                                     .config = config,
                                     .hooks = std::move(hooks),
                                     .has_sample_markets = config.setup.empty() && config.markets_from.empty(),
                                     .clock = clock,
                                     .activity = activity()}};
    for (const int signal : {SIGTERM, SIGINT}) loop.on_signal(signal, [&] { practice.stop(); });
    loop.on_signal(SIGHUP, [&] { practice.node().reload_certificate(); });
    sandbox_ || json_ ? greet_program(practice) : greet_person(practice);
    flush_output();
    practice.run();
}

}  // namespace pitside::cli
