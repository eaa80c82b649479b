#include "pitside/sandbox/scenarios/scenario.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "pitside/base/measure.hpp"
#include "pitside/protocol/settings/file.hpp"

namespace pitside::sandbox {
namespace {

constexpr std::size_t most_phases = 1000;

/// Fills fields from one table. Whatever is not asked for is unknown, and only the first cause of failure is kept.
class ScenarioTable {
public:
    ScenarioTable(const toml::table& table, const std::string& path, Status& status) noexcept
        : table_{table}, path_{path}, status_{status} {}

    const toml::node* ask(std::string_view key) {
        asked_.push_back(key);
        return table_.get(key);
    }

    void text(std::string_view key, std::string& value) {
        if (const toml::node* const node = ask(key)) value = text_in(*node, key);
    }

    void texts(std::string_view key, std::vector<std::string>& values) {
        const toml::node* const node = ask(key);
        if (node == nullptr) return;
        if (!node->is_array()) return fail(*node, fmt::format(R"({} takes a list, such as ["BTCUSDT"])", key));
        for (const toml::node& item : *node->as_array()) values.push_back(text_in(item, key));
    }

    void truth(std::string_view key, bool& value) {
        const toml::node* const node = ask(key);
        if (node == nullptr) return;
        if (!node->is_boolean()) fail(*node, fmt::format("{} takes true or false", key));
        value = node->value_or(false);
    }

    template <class Number>
    void number(std::string_view key, Number& value, double least, double most) {
        const toml::node* const node = ask(key);
        if (node == nullptr) return;
        constexpr bool is_whole = std::is_integral_v<Number>;
        const std::optional<double> given = node->value<double>();
        if (given && *given >= least && *given <= most && (!is_whole || node->is_integer())) {
            value = static_cast<Number>(*given);
        } else {
            fail(*node, fmt::format("{} takes a {}number from {} to {}, without quotes", key, is_whole ? "whole " : "",
                                    least, most));
        }
    }

    /// A text that `parse` turns into a `Result`.
    template <class Value>
    void parsed(std::string_view key, Value& value, auto parse) {
        const toml::node* const node = ask(key);
        if (node == nullptr) return;
        const Result<Value> result = parse(text_in(*node, key));
        if (result) {
            value = *result;
        } else {
            fail(*node, fmt::format("{}: {}", key, result.error().message));
        }
    }

    void finish() {
        for (const auto& [key, node] : table_) {
            if (std::ranges::find(asked_, key.str()) != asked_.end()) continue;
            fail(node, fmt::format("unknown setting {}{}", quote(key.str()), suggestion(key.str(), asked_)));
        }
    }

    void fail(const toml::node& node, std::string_view cause) {
        if (status_) status_ = Error{fmt::format("{}:{}: {}", path_, std::max(node.source().begin.line, 1U), cause)};
    }

    void require(bool condition, std::string_view cause) {
        if (!condition) fail(table_, cause);
    }

    [[nodiscard]] ScenarioTable inner(const toml::table& table) const noexcept { return {table, path_, status_}; }

private:
    std::string text_in(const toml::node& node, std::string_view key) {
        if (!node.is_string()) fail(node, fmt::format("{} takes text, in quotes", key));
        return node.value_or(std::string{});
    }

    const toml::table& table_;
    const std::string& path_;
    Status& status_;
    std::vector<std::string_view> asked_;
};

Result<MarketState> parse_status(std::string_view text) {
    if (const auto state = parse_keyword<MarketState>(text); state && *state <= MarketState::halted) return *state;
    return Error{quote(text) + " is not one of trading, cancel_only, halted"};
}

/// What a phase and its perpetuals both have.
void read_trading(ScenarioTable& table, auto& phase) {
    table.number("spread", phase.spread, 0.01, 100);
    table.number("depth", phase.depth, 0, 100);
    table.number("activity", phase.activity, 0, 100);
}

void read_perpetuals(ScenarioTable table, Phase::Perpetuals& phase) {
    read_trading(table, phase);
    table.number("premium", phase.premium, -0.5, 0.5);
    double rate = 0;
    table.number("funding_rate", rate, -Phase::greatest_funding_rate, Phase::greatest_funding_rate);
    phase.funding_rate = {static_cast<std::int32_t>(std::lround(rate * 1e8))};
    table.number("longs", phase.longs, 0, Phase::most_speculators);
    table.number("shorts", phase.shorts, 0, Phase::most_speculators);
    table.number("leverage", phase.leverage, 1, 125);
    table.finish();
}

Phase read_phase(ScenarioTable table) {
    Phase phase{.length = Duration{}};
    table.parsed("for", phase.length, parse_duration);
    table.number("move", phase.move, -0.99, 100);
    table.number("volatility", phase.volatility, 0, 100);
    read_trading(table, phase);
    table.parsed("status", phase.status, parse_status);
    phase.perpetuals = {.spread = phase.spread, .depth = phase.depth, .activity = phase.activity};
    if (const toml::node* const perpetuals = table.ask("perpetuals")) {
        if (perpetuals->is_table()) {
            read_perpetuals(table.inner(*perpetuals->as_table()), phase.perpetuals);
        } else {
            table.fail(*perpetuals, "perpetuals takes a table, such as { premium = 0.01 }");
        }
    }
    table.finish();
    table.require(phase.length >= std::chrono::milliseconds{100}, R"(a phase needs a "for" of at least 100ms)");
    return phase;
}

void read_phases(ScenarioTable& table, std::vector<Phase>& phases) {
    const toml::node* const node = table.ask("phase");
    if (node == nullptr) return;
    if (!node->is_array_of_tables() || node->as_array()->size() > most_phases) {
        return table.fail(*node,
                          fmt::format("each phase starts with [[phase]], and there are at most {}", most_phases));
    }
    for (const toml::node& phase : *node->as_array()) phases.push_back(read_phase(table.inner(*phase.as_table())));
}

Scenario::Source read_source(ScenarioTable table, const std::filesystem::path& folder) {
    Scenario::Source source;
    table.text("lobster", source.lobster);
    table.text("recording", source.recording);
    table.text("venue", source.venue);
    table.finish();
    table.require(
        source.lobster.empty() != source.recording.empty() && source.recording.empty() == source.venue.empty(),
        R"(a replay has either "lobster", or "recording" and "venue")");
    std::string& file = source.lobster.empty() ? source.recording : source.lobster;
    file = folder / file;
    return source;
}

Scenario read_scenario(ScenarioTable table, const std::filesystem::path& path) {
    if (const toml::node* const version = table.ask("version"); version != nullptr && version->value_or(0) != 1) {
        table.fail(*version, "this release reads version = 1");
    }
    Scenario scenario{.name = path.stem()};
    table.text("description", scenario.description);
    table.texts("markets", scenario.markets);
    table.number("speed", scenario.speed, Scenario::least_speed, Scenario::greatest_speed);
    table.truth("repeat", scenario.repeat);
    read_phases(table, scenario.phases);
    if (const toml::node* const replay = table.ask("replay")) {
        if (replay->is_table()) {
            scenario.replay = read_source(table.inner(*replay->as_table()), path.parent_path());
        } else {
            table.fail(*replay, "a replay starts with [replay]");
        }
    }
    table.finish();
    table.require(scenario.phases.empty() == scenario.replay.has_value(),
                  "a scenario has either some [[phase]] tables or one [replay] table");
    return scenario;
}

}  // namespace

Result<Scenario> Scenario::read(std::string_view toml, const std::string& path) {
    if (const Status shallow = protocol::check_nesting(toml, path); !shallow) return shallow.error();
    try {
        const toml::table table = toml::parse(toml);
        Status status;
        Scenario scenario = read_scenario({table, path, status}, path);
        if (!status) return status.error();
        return scenario;
    } catch (const toml::parse_error& error) {
        return Error{fmt::format("{}:{}: {}", path, error.source().begin.line, printable(error.description()))};
    }
}

Status Scenario::check_speed(double speed) {
    if (speed >= least_speed && speed <= greatest_speed) return {};
    return Error{fmt::format("the speed is from {} to {}", least_speed, greatest_speed)};
}

}  // namespace pitside::sandbox
