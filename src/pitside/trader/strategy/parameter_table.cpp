#include "pitside/trader/strategy/parameter_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "pitside/base/approximate.hpp"
#include "pitside/base/json_writer.hpp"
#include "pitside/base/measure.hpp"
#include "pitside/base/overloaded.hpp"

namespace pitside::trader {
namespace {

using Value = ParameterTable::Value;

Result<Value> within(Value value, double size, Bounds bounds, std::string_view text, std::string_view unit = "") {
    if (size < bounds.least) return Error{fmt::format("{} is below {}{}", quote(text), bounds.least, unit)};
    if (size > bounds.most) return Error{fmt::format("{} is above {}{}", quote(text), bounds.most, unit)};
    return value;
}

template <class Number>
Result<Value> read_number(std::string_view text, Bounds bounds) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number)) {
        return Error{fmt::format("{} is not a {}number", quote(text), std::integral<Number> ? "whole " : "")};
    }
    return within(number, static_cast<double>(number), bounds, text);
}

Result<Value> read_value(const ParameterTable::Entry& entry, std::string_view text) {
    const Overloaded read{
        [&](const std::string*) -> Result<Value> { return Value{std::string{text}}; },
        [&](const double*) { return read_number<double>(text, entry.bounds); },
        [&](const std::int64_t*) { return read_number<std::int64_t>(text, entry.bounds); },
        [&](const bool*) -> Result<Value> {
            const bool truth = equal_ignoring_case(text, "true");
            if (truth || equal_ignoring_case(text, "false")) return Value{truth};
            return Error{quote(text) + " is neither true nor false"};
        },
        [&](const Duration*) -> Result<Value> {
            const auto duration = parse_duration(text);
            if (!duration) return duration.error();
            return within(*duration, in_seconds(*duration), entry.bounds, text, "s");
        },
    };
    return std::visit(read, entry.target);
}

}  // namespace

void ParameterTable::Change::commit() const {
    std::visit([&]<class Kind>(Kind* place) { *place = std::get<Kind>(value); }, target);
}

void ParameterTable::add(std::string_view name, Target target, Bounds bounds, std::string_view help) {
    Value initial = std::visit([](const auto* place) { return Value{*place}; }, target);
    entries_.push_back({std::string{name}, target, bounds, std::string{help}, std::move(initial)});
}

const ParameterTable::Entry* ParameterTable::find(std::string_view name) const noexcept {
    const auto found = std::ranges::find(entries_, name, &Entry::name);
    return found == entries_.end() ? nullptr : &*found;
}

Result<ParameterTable::Change> ParameterTable::read(const Entry& entry, std::string_view text) {
    auto value = read_value(entry, text);
    if (!value) return value.error();
    return Change{entry.target, *std::move(value)};
}

std::string to_toml(const Value& value) {
    const Overloaded write{
        [](const auto& plain) { return fmt::format("{}", plain); },
        [](Duration duration) { return fmt::format("\"{}s\"", to_string(Decimal{duration.count(), 9})); },
        [](const std::string& text) {
            std::string quoted;
            JsonWriter{quoted}.value(text);
            return quoted;
        },
    };
    return std::visit(write, value);
}

}  // namespace pitside::trader
