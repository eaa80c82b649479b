#include "pitside/protocol/fix/values.hpp"

#include <algorithm>
#include <bit>

#include "pitside/base/bytes.hpp"

namespace pitside::fix {
namespace {

constexpr std::size_t whole_seconds_size = 17;

int number_at(std::string_view text, std::size_t at) noexcept { return 10 * (text[at] - '0') + (text[at + 1] - '0'); }

}  // namespace

bool is_decimal(std::string_view text) noexcept {
    if (text.starts_with('-')) text.remove_prefix(1);
    std::size_t points = 0;
    for (const char character : text) {
        if (!is_digit(character) && (character != '.' || ++points > 1)) return false;
    }
    return text.size() > points;
}

bool is_timestamp(std::string_view text) noexcept {
    using Block [[gnu::vector_size(16)]] = std::uint8_t;
    if (text.size() < whole_seconds_size || text.size() > whole_seconds_size + 13) return false;
    const auto block = load<Block>(text.data());
    const auto outside = (block < load<Block>("00000000-00:00:0")) | (block > load<Block>("99991939-29:59:6"));
    using Halves [[gnu::vector_size(16)]] = std::uint64_t;
    const auto halves = std::bit_cast<Halves>(outside);
    if ((halves[0] | halves[1]) != 0 || !is_digit(text[16])) return false;
    const int month = number_at(text, 4);
    const int day = number_at(text, 6);
    if (month < 1 || month > 12 || day < 1 || day > 31 || number_at(text, 9) > 23 || number_at(text, 15) > 60)
        return false;
    text.remove_prefix(whole_seconds_size);
    return text.empty() || (text.front() == '.' && read_unsigned(text.substr(1)));
}

std::optional<Timestamp> read_timestamp(std::string_view text) noexcept {
    using namespace std::chrono;
    if (!is_timestamp(text)) return std::nullopt;
    const year_month_day date =
        year{100 * number_at(text, 0) + number_at(text, 2)} / number_at(text, 4) / number_at(text, 6);
    if (!date.ok() || date.year() < 1970y || date.year() > 2261y) return std::nullopt;
    Timestamp time =
        sys_days{date} + hours{number_at(text, 9)} + minutes{number_at(text, 12)} + seconds{number_at(text, 15)};
    Duration place = 100ms;
    for (std::size_t at = whole_seconds_size + 1; at < text.size(); ++at, place /= 10) time += (text[at] - '0') * place;
    return time;
}

void TimeText::write(Timestamp time) noexcept {
    using namespace std::chrono;
    const auto whole = floor<milliseconds>(std::max(time, Timestamp{}));
    from_ = whole;
    const sys_days day = floor<days>(whole);
    const year_month_day date{day};
    const hh_mm_ss clock{whole - day};
    std::ranges::copy(std::string_view{"00000000-00:00:00.000"}, text_.begin());
    const auto end_at = [this](std::size_t end, std::int64_t number) {
        for (; number > 0; number /= 10) text_[--end] = static_cast<char>('0' + number % 10);
    };
    end_at(4, int{date.year()});
    end_at(6, unsigned{date.month()});
    end_at(8, unsigned{date.day()});
    end_at(11, clock.hours().count());
    end_at(14, clock.minutes().count());
    end_at(17, clock.seconds().count());
    end_at(21, clock.subseconds().count());
}

}  // namespace pitside::fix
