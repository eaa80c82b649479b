#include "pitside/backtest/simulation/conditions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/approximate.hpp"
#include "pitside/base/text.hpp"

namespace pitside::backtest {
namespace {

using Cancels = trader::QueueRules::Cancels;
using ChangeOrError = Result<Conditions::Change>;

template <class Value>
ChangeOrError change_of(Result<Value> parsed, auto place) {
    if (!parsed) return parsed.error();
    return Conditions::Change{
        [value = *std::move(parsed), place](Conditions& all) { std::invoke(place, all) = value; }};
}

Result<bool> parse_switch(std::string_view text) {
    if (text == "on" || text == "true") return true;
    if (text == "off" || text == "false") return false;
    return Error{quote(text) + " is neither on nor off"};
}

ChangeOrError read_queue_model(const std::string& text) {
    constexpr double greatest_exponent = 100;
    Cancels cancels = Cancels::power;
    double exponent = trader::QueueRules{}.exponent;
    if (text == "risk-averse" || text == "log") {
        cancels = text == "log" ? Cancels::log : Cancels::risk_averse;
    } else if (text != "power") {
        const auto given = text.starts_with("power:") ? Decimal::parse(text.substr(text.find(':') + 1)) : std::nullopt;
        exponent = approximately(given.value_or(Decimal{}));
        if (exponent <= 0 || exponent > greatest_exponent) {
            return Error{quote(text) + " is not risk-averse, log, or power:N with N above 0 and at most 100"};
        }
    }
    return Conditions::Change{[=](Conditions& all) {
        all.queue.cancels = cancels;
        all.queue.exponent = exponent;
    }};
}

struct ConditionKey {
    std::string_view name;
    ChangeOrError (*read)(const std::string& text);
};

constexpr auto condition_keys = std::to_array<ConditionKey>({
    {"order-latency",
     [](const std::string& text) { return change_of(OrderLatency::parse(text), &Conditions::order_latency); }},
    {"feed-latency", [](const std::string& text) { return change_of(parse_delay(text), &Conditions::feed_latency); }},
    {"queue-model", read_queue_model},
    {"trade-window",
     [](const std::string& text) {
         return change_of(parse_delay(text), [](Conditions& all) -> Duration& { return all.queue.trade_window; });
     }},
    {"partial-fills",
     [](const std::string& text) {
         return change_of(parse_switch(text), [](Conditions& all) -> bool& { return all.queue.partial_fills; });
     }},
    {"quotes", [](const std::string& text) { return change_of(parse_switch(text), &Conditions::quotes); }},
    {"order-limit",
     [](const std::string& text) { return change_of(OrderLimit::parse(text), &Conditions::order_limit); }},
});

const ConditionKey* find_condition(std::string_view key) noexcept {
    const auto dashed = [](char character) { return character == '_' ? '-' : character; };
    const auto* const found = std::ranges::find_if(
        condition_keys, [&](const ConditionKey& known) { return std::ranges::equal(key, known.name, {}, dashed); });
    return found == condition_keys.end() ? nullptr : found;
}

std::string describe(const trader::QueueRules& rules) {
    if (rules.cancels == Cancels::power) return fmt::format("power:{}", rules.exponent);
    return rules.cancels == Cancels::log ? "log" : "risk-averse";
}

}  // namespace

bool Conditions::has(std::string_view key) noexcept { return find_condition(key) != nullptr; }

Result<Conditions::Change> Conditions::read(const protocol::SettingText& setting) {
    const ConditionKey* const key = find_condition(setting.key);
    if (key == nullptr) return setting.error("there is no model " + quote(setting.key));
    auto change = key->read(setting.value);
    if (change) return change;
    const bool named = setting.origin.ends_with(key->name);
    return setting.error(named ? change.error().message : fmt::format("{}: {}", key->name, change.error().message));
}

EventKinds Conditions::unused_events(const Source& source) const noexcept {
    const bool has_books_of_quotes = std::ranges::count(source.books, BookData::quotes) > 0;
    return quotes || has_books_of_quotes ? EventKinds{EventKind::candle}
                                         : EventKinds{EventKind::candle, EventKind::quote};
}

std::vector<Conditions> Conditions::by_venue() const {
    std::vector<Conditions> all(std::max<std::size_t>(venues.size(), 1), *this);
    for (std::size_t index = 0; index < venues.size(); ++index) {
        for (const Change& change : venues[index].changes) change(all[index]);
    }
    return all;
}

std::vector<trader::PaperAccount> Conditions::accounts() const {
    std::vector<trader::PaperAccount> all;
    for (const Conditions& venue : by_venue()) all.push_back(venue.account);
    return all;
}

Facts Conditions::facts(const Source& source) const {
    Facts all;
    for (std::size_t index = 0; const Conditions& venue : by_venue()) {
        const std::string prefix = venues.empty() ? "" : venues[index++].name + ": ";
        all.insert(all.end(), {{prefix + "order latency", venue.order_latency.describe()},
                               {prefix + "feed latency", name_of(venue.feed_latency)},
                               {prefix + "order limit", venue.order_limit.describe()}});
        if (const auto& funds = venue.account.base_balance)
            all.emplace_back(prefix + "base balance", to_string(*funds));
        if (const auto& funds = venue.account.quote_balance)
            all.emplace_back(prefix + "quote balance", to_string(*funds));
    }
    if (std::ranges::any_of(source.books, [](BookData data) { return data != BookData::orders; })) {
        all.insert(all.end(), {{"queue model", describe(queue)},
                               {"trade window", name_of(queue.trade_window)},
                               {"partial fills", queue.partial_fills ? "on" : "off"},
                               {"quotes", quotes ? "on" : "off"}});
    }
    return all;
}

}  // namespace pitside::backtest
