#include "pitside/venue/gateway/admin/history/query.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/calendar.hpp"
#include "pitside/base/measure.hpp"
#include "pitside/base/text.hpp"
#include "pitside/model/past.hpp"
#include "pitside/venue/gateway/admin/caller.hpp"

namespace pitside::venue {
namespace {

Status read_choice(std::string_view value, std::string_view yes, std::string_view no, bool& choice) {
    choice = value == yes;
    return choice || value == no ? Status{} : Error{fmt::format("{} is neither {} nor {}", quote(value), yes, no)};
}

Status read_parameter(HistoryQuery& query, std::string_view name, const std::string& value) {
    if (name == "format") return read_choice(value, "csv", "json", query.is_csv);
    if (name == "lines") return read_choice(value, "true", "false", query.has_lines);
    if (name == "from" || name == "to") {
        const auto time = parse_time(value);
        if (!time) return time.error();
        (name == "from" ? query.from : query.to) = *time;
    } else if (name == "limit") {
        const auto count = parse_count(value);
        if (!count || *count == 0 || *count > Paging::max_limit)
            return Error{fmt::format("{} is not from 1 to {}", quote(value), Paging::max_limit)};
        query.limit = *count;
    } else {
        if (!is_printable(value)) return Error{quote(value) + " is no name"};
        (name == "account" ? query.account : name == "market" ? query.market : query.op) = value;
    }
    return {};
}

}  // namespace

Result<HistoryQuery> HistoryQuery::parse(std::string_view query, std::span<const std::string_view> known) {
    HistoryQuery parsed;
    const Status read = visit_parameters(query, [&](std::string_view name, const std::string& value) -> Status {
        if (name == "shard") return {};
        if (std::ranges::count(known, name) == 0)
            return Error{fmt::format("there is no parameter {}{}", quote(name), suggestion(name, known))};
        const Status taken = read_parameter(parsed, name, value);
        return taken ? taken : Error{fmt::format("{}: {}", name, taken.error().message)};
    });
    if (!read) return read.error();
    if (parsed.from && parsed.to && *parsed.from > *parsed.to) return Error{"from is later than to"};
    return parsed;
}

}  // namespace pitside::venue
