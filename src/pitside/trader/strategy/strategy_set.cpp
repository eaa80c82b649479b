#include "pitside/trader/strategy/strategy_set.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pitside::trader {
namespace {

constexpr std::string_view limits_table = "limits";

bool is_label(std::string_view text) noexcept {
    const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
    return !text.empty() && text.size() <= Name::capacity && text != limits_table && std::ranges::all_of(text, fits);
}

Error not_among(std::string_view kind, std::string_view word, std::span<const std::string_view> known) {
    const std::string guess = suggestion(word, known);
    const std::string choice = known.empty() ? "" : fmt::format("; there are: {}", fmt::join(known, ", "));
    return {fmt::format("unknown {} {}{}", kind, quote(word), guess.empty() ? choice : guess)};
}

template <class Range, class Member>
std::vector<std::string_view> names_in(const Range& range, Member member) {
    std::vector<std::string_view> names;
    names.reserve(std::ranges::size(range));
    for (const auto& entry : range) names.emplace_back(std::invoke(member, entry));
    return names;
}

/// What stands before the last dot, and what stands after it.
std::pair<std::string_view, std::string_view> split_key(std::string_view key) noexcept {
    const std::size_t dot = key.rfind('.');
    return {dot == std::string_view::npos ? "" : key.substr(0, dot), key.substr(dot + 1)};
}

/// How many markets a table of limits is for.
enum class Scope : std::uint8_t { market, venue, run };

ParameterTable table_of(MarketLimits& market, Limits& all, Scope scope) {
    ParameterTable table;
    if (scope != Scope::market)
        table.add("max_rate", &market.max_rate, {0, 1e6}, "Requests to one venue in any one second");
    table.add("max_order_qty", &market.max_order_qty, {0}, "Of one order, in the base asset or in contracts");
    table.add("max_order_notional", &market.max_order_notional, {0}, "Of one order, in the quote asset");
    table.add("max_position", &market.max_position, {0}, "Long or short, if every live order were filled");
    table.add("max_net_position", &market.max_net_position, {0}, "The same in the base asset, over all markets of it");
    table.add("max_open_notional", &market.max_open_notional, {0}, "Of all live orders together");
    table.add("max_loss", &market.max_loss, {0}, "Realised and unrealised, after fees; it throws the kill switch");
    if (scope == Scope::run)
        table.add("max_total_loss", &all.max_total_loss, {0}, "The same over all markets together");
    table.add("max_slippage", &market.max_slippage, {1e-9, 0.5}, "Of a market order, as a share of the best price");
    table.add("min_liquidation_distance", &market.min_liquidation_distance, {0, 1},
              "Of a contract's liquidation price, as a share of the mark");
    return table;
}

Status assign(const ParameterTable& table, std::string_view name, std::string_view text) {
    const ParameterTable::Entry* const entry = table.find(name);
    if (entry == nullptr) return not_among("limit", name, names_in(table.entries(), &ParameterTable::Entry::name));
    const auto change = ParameterTable::read(*entry, text);
    if (!change) return Error{fmt::format("{}: {}", name, change.error().message)};
    change->commit();
    return {};
}

bool is_limit(std::string_view key) noexcept {
    return key.substr(0, key.find('.')) == limits_table && key != limits_table;
}

/// Takes the setting if it is for that scope.
Status read_limit(const protocol::SettingText& setting, Scope scope, std::span<const Instrument> instruments,
                  Limits& limits) {
    const auto [table, name] = split_key(setting.key);
    const std::string_view subject = table.substr(std::min(limits_table.size() + 1, table.size()));
    const auto is_at_venue = [&](const Instrument& other) { return equal_ignoring_case(other.venue_name(), subject); };
    const auto market = instrument_named(subject, instruments);
    const Scope meant = table == limits_table ? Scope::run : market ? Scope::market : Scope::venue;
    if (meant != scope) return {};
    if (scope == Scope::venue && (subject.empty() || std::ranges::none_of(instruments, is_at_venue))) {
        return not_among("market", subject, names_in(instruments, &Instrument::name));
    }
    MarketLimits unused;
    Status read = assign(table_of(unused, limits, scope), name, setting.value);
    for (InstrumentId id = 0; id < instruments.size() && read; ++id) {
        const bool applies = scope == Scope::run || (market ? id == *market : is_at_venue(instruments[id]));
        if (applies) read = assign(table_of(limits.markets[id], limits, scope), name, setting.value);
    }
    return read;
}

/// Dollars and the coins that follow them count as one.
bool have_one_quote_asset(std::span<const Instrument> instruments) {
    const auto kind_of = [](const Instrument& terms) {
        return terms.quote.find("USD") != std::string::npos ? std::string_view{"USD"} : std::string_view{terms.quote};
    };
    return std::ranges::all_of(instruments, [&](const Instrument& other) {
        return !other.tradable || kind_of(other) == kind_of(instruments.front());
    });
}

Result<Limits> read_limits(std::span<const protocol::SettingText> settings, std::span<const Instrument> instruments) {
    Limits limits{.markets = std::vector<MarketLimits>(instruments.size())};
    for (const Scope scope : {Scope::run, Scope::venue, Scope::market}) {
        for (const protocol::SettingText& setting : settings) {
            const Status read = is_limit(setting.key) ? read_limit(setting, scope, instruments, limits) : Status{};
            if (!read) return setting.error(read.error().message);
        }
    }
    if (limits.max_total_loss > 0 && !have_one_quote_asset(instruments)) {
        return Error{"limits.max_total_loss needs markets that have one quote asset; give each its max_loss"};
    }
    return limits;
}

Status check_all_are_set(const Limits& limits, std::span<const Instrument> instruments) {
    for (std::size_t index = 0; index < instruments.size() && instruments[index].tradable; ++index) {
        const MarketLimits& market = limits.markets[index];
        std::vector<std::string_view> missing;
        if (market.max_loss == 0 && limits.max_total_loss == 0) missing.emplace_back("limits.max_loss");
        if (market.max_order_qty == 0 && market.max_order_notional == 0) {
            missing.emplace_back("limits.max_order_qty (or limits.max_order_notional)");
        }
        if (market.max_position == 0) missing.emplace_back("limits.max_position");
        if (missing.empty()) continue;
        return Error{fmt::format("--live needs limits above zero in {}: give {}, by --set or --params",
                                 quote(instruments[index].name), fmt::join(missing, ", "))};
    }
    return {};
}

void append_table(std::string& file, std::string_view title, const ParameterTable& table) {
    file += fmt::format("\n[{}]\n", title);
    for (const ParameterTable::Entry& entry : table.entries()) {
        file += fmt::format("{:<28} # {}\n", fmt::format("{} = {}", entry.name, to_toml(entry.initial)), entry.help);
    }
}

}  // namespace

StrategySet::StrategySet(const Registry& registry, std::span<const std::string> choices) {
    const auto known = names_in(registry.entries(), &Registry::Entry::name);
    if (choices.empty()) throw BadInput{fmt::format("give --strategy, with one of: {}", fmt::join(known, ", "))};
    if (choices.size() > max_strategies) throw BadInput{fmt::format("at most {} strategies can run", max_strategies)};
    for (const std::string& choice : choices) {
        const std::string label = choice.substr(0, choice.find('='));
        const std::string name = choice.substr(choice.find('=') + 1);
        const auto entry = std::ranges::find(registry.entries(), name, &Registry::Entry::name);
        if (entry == registry.entries().end()) throw BadInput{not_among("strategy", name, known).message};
        if (!is_label(label)) {
            throw BadInput{quote(label) + " cannot be a label: use up to 63 of A-Z a-z 0-9 - _, and not \"limits\""};
        }
        if (std::ranges::find(labels_, label) != labels_.end()) {
            throw BadInput{fmt::format("{} is given twice; tell them apart with --strategy LABEL={}", label, name)};
        }
        labels_.push_back(label);
        strategies_.emplace_back(entry->make())->declare(tables_.emplace_back());
    }
}

Status StrategySet::read_parameter(std::string_view key, std::string_view text, Changes& changes) const {
    const auto [label, name] = split_key(key);
    if (!label.empty() && std::ranges::find(labels_, label) == labels_.end()) {
        auto tables = names_in(labels_, std::identity{});
        tables.push_back(limits_table);
        return not_among("table", label, tables);
    }
    const std::size_t before = changes.size();
    std::vector<std::string_view> known;
    for (std::size_t index = 0; index < tables_.size(); ++index) {
        if (!label.empty() && label != labels_[index]) continue;
        for (const ParameterTable::Entry& entry : tables_[index].entries()) known.push_back(entry.name);
        const ParameterTable::Entry* const entry = tables_[index].find(name);
        if (entry == nullptr) continue;
        auto change = ParameterTable::read(*entry, text);
        if (!change) return Error{fmt::format("{}: {}", name, change.error().message)};
        changes.push_back(*std::move(change));
    }
    if (changes.size() > before) return {};
    MarketLimits unused;
    Limits all;
    if (table_of(unused, all, Scope::run).find(name) != nullptr) {
        return Error{fmt::format("unknown parameter {}; did you mean \"limits.{}\"?", quote(name), name)};
    }
    return not_among("parameter", name, known);
}

Status StrategySet::configure(std::span<const protocol::SettingText> settings,
                              std::span<const Instrument> instruments) {
    Changes changes;
    for (const ParameterTable& table : tables_) {
        for (const ParameterTable::Entry& entry : table.entries()) changes.push_back({entry.target, entry.initial});
    }
    for (const protocol::SettingText& setting : settings) {
        if (setting.shape != protocol::SettingText::Shape::single) {
            return setting.error(printable(setting.key) + " takes one string, number or truth value");
        }
        if (is_limit(setting.key)) continue;
        if (const Status read = read_parameter(setting.key, setting.value, changes); !read) {
            return setting.error(read.error().message);
        }
    }
    auto limits = read_limits(settings, instruments);
    if (!limits) return limits.error();
    if (requires_limits_) {
        if (Status set = check_all_are_set(*limits, instruments); !set) return set;
    }
    limits_ = *std::move(limits);
    for (const ParameterTable::Change& change : changes) change.commit();
    return {};
}

std::string StrategySet::sample_file() const {
    std::string file = "version = 1\n";
    for (std::size_t index = 0; index < labels_.size(); ++index) append_table(file, labels_[index], tables_[index]);
    Limits limits;
    MarketLimits market;
    file +=
        "\n# For each market, over all strategies; [limits.VENUE] and [limits.MARKET] override them. Zero is no limit.";
    append_table(file, limits_table, table_of(market, limits, Scope::run));
    return file;
}

}  // namespace pitside::trader
