#include "pitside/trader/connector/binance/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pitside::trader {
namespace {

struct IntervalUnit {
    std::string_view word;
    std::string_view noun;
    Duration length;
};

constexpr auto interval_units = std::to_array<IntervalUnit>({{"SECOND", "second", std::chrono::seconds{1}},
                                                             {"MINUTE", "minute", std::chrono::minutes{1}},
                                                             {"HOUR", "hour", std::chrono::hours{1}},
                                                             {"DAY", "day", std::chrono::days{1}}});

constexpr std::int64_t most_units = 1000;
constexpr std::int64_t largest_count = std::int64_t{1} << 50;

}  // namespace

Duration BinanceLimits::Window::margin() const noexcept {
    return std::min<Duration>(std::chrono::milliseconds{500}, length / 4);
}

void BinanceLimits::Window::advance(Timestamp now) noexcept {
    const Timestamp surely = now - margin();
    if (surely >= start && surely < end()) return;
    // If our estimate of the clock went back, what was counted stays.
    if (surely >= end()) count = surely < end() + length ? carried : 0;
    carried = 0;
    start = surely - surely.time_since_epoch() % length;
}

BinanceLimits::Receipt BinanceLimits::spend(Cost cost, Timestamp now) noexcept {
    for (Window& window : windows_) {
        window.advance(now);
        window.count += cost.*window.counted;
        if (now >= window.end() - window.margin()) window.carried += cost.*window.counted;
    }
    spent_ = {spent_.weight + cost.weight, spent_.orders + cost.orders};
    return {now, spent_};
}

BinanceLimits::Window* BinanceLimits::window_of(Json entry, Timestamp now) {
    const std::string_view type = entry["rateLimitType"].text();
    const auto* const unit = std::ranges::find(interval_units, entry["interval"].text(), &IntervalUnit::word);
    const std::int64_t units = entry["intervalNum"].integer().value_or(0);
    const std::int64_t limit = std::min(entry["limit"].integer().value_or(0), largest_count);
    const bool of_orders = type == "ORDERS";
    if (!of_orders && type != "REQUEST_WEIGHT") return nullptr;
    if (unit == interval_units.end() || units <= 0 || units > most_units || limit <= 0) return nullptr;

    const auto counted = of_orders ? &Cost::orders : &Cost::weight;
    const Duration length = units * unit->length;
    auto window = std::ranges::find_if(
        windows_, [&](const Window& known) { return known.counted == counted && known.length == length; });
    if (window == windows_.end()) {
        if (windows_.size() == max_limits) return nullptr;
        window = windows_.insert(window, {counted, length});
    }
    if (std::exchange(window->limit, limit) != limit) {
        window->name = fmt::format("{} {} in {} {}{}", limit, of_orders ? "orders" : "request weight", units,
                                   unit->noun, units == 1 ? "" : "s");
    }
    window->advance(now);
    return &*window;
}

void BinanceLimits::read(Json limits, const Receipt& receipt, Timestamp now) {
    for (const Json entry : limits) {
        Window* const window = window_of(entry, now);
        const std::optional<std::int64_t> reported = entry["count"].integer();
        if (window == nullptr || !reported) continue;
        // The count of a request that left before this interval had surely begun may be the last interval's.
        if (receipt.time < window->start + window->margin()) continue;
        const std::int64_t since = spent_.*window->counted - receipt.spent.*window->counted;
        const std::int64_t count = std::clamp<std::int64_t>(*reported, 0, largest_count) + since;
        // Answers overtake one another, so only the last request's can lower a count.
        const bool is_last_word = since == 0 && now < window->end() - window->margin();
        window->count = is_last_word ? count : std::max(window->count, count);
    }
}

std::optional<BinanceLimits::Excess> BinanceLimits::excess(Cost cost, bool urgent, Timestamp now) noexcept {
    std::optional<Excess> longest;
    for (Window& window : windows_) {
        window.advance(now);
        const bool of_orders = window.counted == &Cost::orders;
        // A few orders are kept in hand for those that an answer's count has missed.
        const std::int64_t reserve = of_orders ? std::min<std::int64_t>(window.limit / 25, 4)
                                     : urgent  ? 0
                                               : window.limit / 5;
        const std::int64_t wanted = cost.*window.counted;
        if (wanted == 0 || window.count + wanted <= window.limit - reserve) continue;
        const Timestamp until = window.end() + window.margin();
        if (longest && longest->until >= until) continue;
        longest = {of_orders ? Refusal::venue_order_limit : Refusal::venue_weight_limit, until, window.name};
    }
    return longest;
}

}  // namespace pitside::trader
