#include "pitside/protocol/binance/interval.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

namespace pitside::binance {
namespace {

namespace chrono = std::chrono;
using namespace std::chrono_literals;

constexpr auto intervals = std::to_array<Interval>({
    {"1s", 1s},
    {"1m", 1min},
    {"3m", 3min},
    {"5m", 5min},
    {"15m", 15min},
    {"30m", 30min},
    {"1h", 1h},
    {"2h", 2h},
    {"4h", 4h},
    {"6h", 6h},
    {"8h", 8h},
    {"12h", 12h},
    {"1d", 24h},
    {"3d", 72h},
    {"1w", 168h},
    {"1M", 0h},
});

constexpr chrono::year_month first_month = chrono::year{1970} / chrono::January;

/// When kline 0 began. 1970 began on a Thursday.
Timestamp origin_of(const Interval& interval) noexcept {
    return Timestamp{} - interval.zone - (interval.length == chrono::weeks{1} ? chrono::days{3} : chrono::days{});
}

std::optional<unsigned> two_digits(std::string_view text) noexcept {
    unsigned number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    const bool is_whole = error == std::errc{} && end == text.data() + text.size() && text.size() <= 2;
    return is_whole ? std::optional{number} : std::nullopt;
}

}  // namespace

std::optional<Interval> Interval::parse(std::string_view name) noexcept {
    const auto* const found = std::ranges::find(intervals, name, &Interval::name);
    return found == intervals.end() ? std::nullopt : std::optional{*found};
}

std::int64_t Interval::index_of(Timestamp time) const noexcept {
    if (length == Duration{}) {
        const chrono::year_month_day day{chrono::floor<chrono::days>(time + zone)};
        return (day.year() / day.month() - first_month).count();
    }
    const Duration since = time - origin_of(*this);
    return since / length - (since % length < Duration{} ? 1 : 0);
}

Timestamp Interval::start_of(std::int64_t index) const noexcept {
    if (length != Duration{}) return origin_of(*this) + index * length;
    return Timestamp{chrono::sys_days{(first_month + chrono::months{index}) / 1}} - zone;
}

Duration Interval::grain() const noexcept {
    return Duration{std::gcd(std::gcd(length.count(), Duration{24h}.count()), zone.count())};
}

std::optional<Duration> parse_zone(std::string_view text) noexcept {
    const bool is_behind = text.starts_with('-');
    // A plus that a client did not escape arrives as a space.
    if (is_behind || text.starts_with('+') || text.starts_with(' ')) text.remove_prefix(1);
    const std::size_t colon = text.find(':');
    const auto hours = two_digits(text.substr(0, colon));
    const auto minutes = colon == std::string_view::npos ? 0U : two_digits(text.substr(colon + 1));
    if (!hours || !minutes || *minutes > 59) return std::nullopt;
    const Duration size = chrono::hours{*hours} + chrono::minutes{*minutes};
    if (size > (is_behind ? 12h : 14h)) return std::nullopt;
    return is_behind ? -size : size;
}

std::optional<Duration> parse_window(std::string_view text) noexcept {
    const auto count = two_digits(text.substr(0, text.size() - 1));
    if (!count || *count == 0) return std::nullopt;
    if (text.back() == 'm' && *count < 60) return chrono::minutes{*count};
    if (text.back() == 'h' && *count < 24) return chrono::hours{*count};
    if (text.back() == 'd' && *count <= 7) return chrono::days{*count};
    return std::nullopt;
}

}  // namespace pitside::binance
