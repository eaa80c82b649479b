#include "pitside/protocol/lobster/message.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "pitside/base/decimal.hpp"
#include "pitside/base/text.hpp"
#include "pitside/base/trim.hpp"

namespace pitside::lobster {
namespace {

enum Column : std::uint8_t { time, type, order, size, price, direction, column_count };

using Cells = std::vector<std::string_view>;

constexpr std::array<std::string_view, column_count> column_names{"time", "type",  "order",
                                                                  "size", "price", "direction"};
constexpr std::size_t most_title_rows = 10;

/// Keeps a day's sums within any asset's supply.
constexpr std::int64_t most_shares = 1'000'000'000;
constexpr std::int64_t highest_price = 100'000'000'000;

/// A comma comes late, because a file that has one of the others may use it as its decimal point.
char separator_of(std::string_view line) {
    for (const char separator : std::string_view{";\t|,"}) {
        if (std::ranges::count(line, separator) >= column_count - 1) return separator;
    }
    return line.find(',') == std::string_view::npos ? ' ' : ',';
}

void split(std::string_view line, Cells& cells) {
    const char separator = separator_of(line);
    cells.clear();
    bool quoted = false;
    for (std::size_t start = 0, end = 0; end <= line.size(); ++end) {
        if (end < line.size() && line[end] == '"') quoted = !quoted;
        if (end < line.size() && (quoted || line[end] != separator)) continue;
        if (end > start || separator != ' ') cells.push_back(trimmed(line.substr(start, end - start), " \t\""));
        start = end + 1;
    }
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

/// A row of data has a number in most cells, even if one is damaged.
bool is_title(const Cells& cells) {
    return std::ranges::count_if(cells, [](std::string_view cell) { return Decimal::parse(cell).has_value(); }) < 3;
}

bool mentions(std::string_view cell, std::string_view word) {
    for (; cell.size() >= word.size(); cell.remove_prefix(1)) {
        if (equal_ignoring_case(cell.substr(0, word.size()), word)) return true;
    }
    return false;
}

/// Seconds, with a decimal point or comma.
Result<Duration> read_time(std::string_view cell) {
    constexpr double latest = 1e6;
    std::array<char, 32> text{};
    double seconds = -1;
    if (cell.size() <= text.size()) {
        const char* const end = std::ranges::replace_copy(cell, text.data(), ',', '.').out;
        if (std::from_chars(text.data() + (cell.starts_with('+') ? 1 : 0), end, seconds).ptr != end) seconds = -1;
    }
    if (seconds >= 0 && seconds <= latest) return Duration{std::llround(seconds * 1e9)};
    return Error{fmt::format("time is {}, but must be seconds after midnight, such as 34200.25", quote(cell))};
}

/// Which cell holds each column.
class Layout {
public:
    /// Follows a header only if it names every column.
    void learn(const Cells& header) {
        Places named{};
        for (std::size_t column = 0; column < column_count; ++column) {
            const auto names_it = [&](std::string_view cell) { return mentions(cell, column_names[column]); };
            if (std::ranges::count_if(header, names_it) != 1) return;
            named[column] = std::ranges::find_if(header, names_it) - header.begin();
        }
        places_ = named;
    }

    [[nodiscard]] Result<Message> read(const Cells& cells) const {
        if (cells.size() <= std::ranges::max(places_)) {
            return Error{
                fmt::format("expected the columns time, type, order, size, price and direction, but found {} of them",
                            cells.size())};
        }
        std::optional<Error> error;
        const auto whole = [&](Column column, std::int64_t least, std::int64_t most) -> std::int64_t {
            const std::string_view cell = cells[places_[column]];
            const auto number = Decimal::parse(cell);
            if (number && number->scale == 0 && number->mantissa >= least && number->mantissa <= most) {
                return static_cast<std::int64_t>(number->mantissa);
            }
            if (!error) {
                error = {fmt::format("{} is {}, but must be a whole number from {} to {}{}", column_names[column],
                                     quote(cell), least, most, column == price ? " (dollars times 10000)" : "")};
            }
            return least;
        };

        Message message{.type = static_cast<MessageType>(whole(type, 1, 7))};
        if (message.type > MessageType::execute) return message;
        message.order = whole(order, 0, INT64_MAX);
        message.shares = whole(size, 1, most_shares);
        message.price = whole(price, 1, highest_price);
        const std::int64_t sign = whole(direction, -1, 1);
        if (error) return *error;
        if (sign == 0) return Error{"direction is 0, but must be 1 (buy) or -1 (sell)"};
        message.side = sign > 0 ? Side::buy : Side::sell;
        const auto after_midnight = read_time(cells[places_[time]]);
        if (!after_midnight) return after_midnight.error();
        message.time = *after_midnight;
        return message;
    }

private:
    using Places = std::array<std::size_t, column_count>;
    Places places_{time, type, order, size, price, direction};
};

}  // namespace

Result<std::vector<Message>> read_messages(LineReader& file) {
    std::vector<Message> messages;
    Layout layout;
    Cells cells;
    std::size_t titles_left = most_title_rows;
    while (true) {
        const auto line = file.next();
        if (!line) return line.error();
        if (!*line) break;
        split(**line, cells);
        if (cells.empty()) continue;
        if (titles_left > 0 && is_title(cells)) {
            --titles_left;
            layout.learn(cells);
            continue;
        }
        titles_left = 0;
        const auto message = layout.read(cells);
        if (!message) return file.error(message.error().message);
        if (messages.size() == most_messages) return file.error(fmt::format("more than {} messages", most_messages));
        if (message->type <= MessageType::execute) messages.push_back(*message);
    }
    if (messages.empty()) return Error{fmt::format("{}: no LOBSTER message of types 1 to 4", printable(file.name()))};
    return messages;
}

}  // namespace pitside::lobster
