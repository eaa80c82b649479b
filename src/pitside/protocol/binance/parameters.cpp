#include "pitside/protocol/binance/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <forward_list>

#include "pitside/base/percent_encoding.hpp"
#include "pitside/base/utf8.hpp"
#include "pitside/model/client_id.hpp"

namespace pitside::binance {
namespace {

/// In the year 2191: far enough from the end of `Timestamp` to add any interval to.
constexpr std::uint64_t latest_microsecond = 7'000'000'000'000'000;

bool is_digit(char c) noexcept { return c >= '0' && c <= '9'; }

bool is_digits(std::string_view text) noexcept {
    return !text.empty() && text.size() <= 20 && std::ranges::all_of(text, [](char c) { return is_digit(c); });
}

Failure too_many_parameters() { return {-1101, "Too many parameters sent for this endpoint."}; }

constexpr std::size_t usual_count = 16;

/// A member of a JSON object.
struct Member {
    std::string_view name;
    std::string_view value;
};

/// In the order of their names' bytes. Each is a member's first character and then its index, so that sorting moves
/// only small numbers, and seldom has to look at a name.
std::array<std::uint16_t, Parameters::max_count> sorted(std::span<const Member> members) noexcept {
    std::array<std::uint16_t, Parameters::max_count> order{};
    for (std::size_t index = 0; index < members.size(); ++index) {
        const std::string_view name = members[index].name;
        const auto added =
            static_cast<std::uint16_t>((name.empty() ? 0 : static_cast<unsigned char>(name[0]) << 8) | index);
        const auto precedes = [&](std::uint16_t other) {
            return added >> 8 == other >> 8 ? name < members[other & 0xff].name : added < other;
        };
        std::size_t place = index;
        for (; place > 0 && precedes(order[place - 1]); --place) order[place] = order[place - 1];
        order[place] = added;
    }
    return order;
}

}  // namespace

Parameters::Parameters(std::size_t room) : text_(2 * room, '\0'), unsigned_end_{static_cast<std::uint32_t>(room)} {
    entries_.reserve(usual_count);
}

Parameters::Piece Parameters::keep_signed(std::string_view text) noexcept {
    const auto size = static_cast<std::uint32_t>(text.copy(&text_[signed_size_], text.size()));
    return {std::exchange(signed_size_, signed_size_ + size), size};
}

Parameters::Piece Parameters::keep_unsigned(std::string_view text) noexcept {
    const auto size = static_cast<std::uint32_t>(text.copy(&text_[unsigned_end_], text.size()));
    return {std::exchange(unsigned_end_, unsigned_end_ + size), size};
}

Parameters::Piece Parameters::keep_decoded(std::string_view text) {
    const auto size = static_cast<std::uint32_t>(percent_decode(text, &text_[unsigned_end_]));
    const Piece decoded{std::exchange(unsigned_end_, unsigned_end_ + size), size};
    if (!is_utf8(as_bytes(view(decoded)))) refuse({-1100, "Illegal characters found in a parameter."});
    return decoded;
}

Result<Parameters, Failure> Parameters::from_form(std::string_view query, std::string_view body) {
    if (query.size() + body.size() > max_size) return too_many_parameters();
    Parameters parameters{query.size() + body.size()};
    for (const std::string_view form : {query, body}) {
        if (!form.empty()) parameters.add_form(form);
    }
    if (parameters.fault_) return *parameters.fault_;
    return parameters;
}

void Parameters::add_form(std::string_view form) {
    const std::size_t first = entries_.size();
    const bool is_plain = !has_escapes(form) && is_utf8(as_bytes(form));
    bool needs_separator = false;
    for (std::size_t start = 0; start <= form.size() && !fault_;) {
        const std::string_view pair = form.substr(start, form.find('&', start) - start);
        start += pair.size() + 1;
        const std::string_view name = pair.substr(0, pair.find('='));
        const std::string_view value = pair.substr(std::min(name.size() + 1, pair.size()));
        Piece kept;
        if (name != "signature") {
            if (std::exchange(needs_separator, true)) text_[signed_size_++] = '&';
            kept = keep_signed(pair);
        } else if (is_plain) {
            kept = keep_unsigned(pair);
        }
        if (pair.empty()) continue;
        if (is_plain) {
            const auto name_size = static_cast<std::uint32_t>(name.size());
            const auto value_size = static_cast<std::uint32_t>(value.size());
            add(name, {kept.start, name_size}, {kept.start + kept.size - value_size, value_size}, first);
        } else {
            const Piece decoded = keep_decoded(name);
            add(view(decoded), decoded, keep_decoded(value), first);
        }
    }
}

Result<Parameters, Failure> Parameters::from_json(Json object) {
    RecycledVector<Member> members;
    members.reserve(usual_count);
    std::forward_list<std::string> nested;
    std::size_t room = 0;
    for (const Json member : object) {
        if (!member) continue;
        if (members.size() == max_count) return too_many_parameters();
        const bool is_nested = member.kind() == Json::Kind::array || member.kind() == Json::Kind::object;
        members.push_back({member.key(), member.text()});
        if (is_nested) members.back().value = nested.emplace_front(Json{member}.to_text());
        room += members.back().name.size() + members.back().value.size() + 2;
    }
    const auto order = sorted(members);

    Parameters parameters{room};
    for (const std::uint16_t next : std::span{order}.first(members.size())) {
        const auto& [name, value] = members[next & 0xff];
        if (name == "signature") {
            parameters.add(name, parameters.keep_unsigned(name), parameters.keep_unsigned(value), 0);
            continue;
        }
        if (parameters.signed_size_ != 0) parameters.text_[parameters.signed_size_++] = '&';
        const Piece kept_name = parameters.keep_signed(name);
        parameters.text_[parameters.signed_size_++] = '=';
        parameters.add(name, kept_name, parameters.keep_signed(value), 0);
    }
    if (parameters.fault_) return *parameters.fault_;
    return parameters;
}

void Parameters::add(std::string_view name, Piece kept_name, Piece value, std::size_t first) {
    std::uint8_t& slot = slots_[slot_of(name)];
    if (slot == 0) {
        if (entries_.size() == max_count) return refuse(too_many_parameters());
        Entry& entry = entries_.emplace_back();
        entry.name = kept_name;
        entry.value = value;
        slot = static_cast<std::uint8_t>(entries_.size());
    } else if (slot > first) {
        refuse({-1101, "Duplicate values for a parameter detected."});
    }
}

void Parameters::refuse_missing(std::string_view name) { refuse(failures::missing(name)); }

std::optional<std::string_view> Parameters::text(std::string_view name) {
    const std::uint8_t slot = slots_[slot_of(name)];
    if (slot == 0) return std::nullopt;
    Entry& entry = entries_[slot - 1];
    entry.read = true;
    if (entry.value.size != 0) return view(entry.value);
    refuse({-1105, fmt::format("Parameter '{}' was empty.", name)});
    return std::nullopt;
}

std::optional<std::uint64_t> Parameters::integer(std::string_view name) {
    const auto given = text(name);
    if (!given) return std::nullopt;
    std::int64_t number = 0;
    if (!is_digits(*given)) {
        refuse(failures::illegal(name, "^[0-9]{1,20}$"));
    } else if (std::from_chars(given->data(), given->data() + given->size(), number).ec != std::errc{}) {
        refuse({-1108, fmt::format("Parameter '{}' overflowed.", name)});
    } else {
        return number;
    }
    return std::nullopt;
}

std::optional<Decimal> Parameters::decimal(std::string_view name) {
    const auto given = text(name);
    if (!given) return std::nullopt;
    const std::size_t point = given->find('.');
    if (is_digits(given->substr(0, point)) &&
        (point == std::string_view::npos || is_digits(given->substr(point + 1)))) {
        return Decimal::parse(*given);
    }
    refuse(failures::illegal(name, R"(^([0-9]{1,20})(\.[0-9]{1,20})?$)"));
    return std::nullopt;
}

std::optional<bool> Parameters::flag(std::string_view name) {
    const auto given = text(name);
    if (!given) return std::nullopt;
    if (equal_ignoring_case(*given, "true")) return true;
    if (equal_ignoring_case(*given, "false")) return false;
    refuse(failures::invalid(name));
    return std::nullopt;
}

std::optional<ClientId> Parameters::client_id(std::string_view name) {
    const auto given = text(name);
    if (!given) return std::nullopt;
    const bool is_narrow = dialect.is_strict && !dialect.is_futures;
    const bool has_only_ours = is_narrow && given->find_first_of(".:/") != std::string_view::npos;
    if (const ClientId id{*given}; is_valid(id) && !has_only_ours) return id;
    refuse(failures::illegal(name, is_narrow ? "^[a-zA-Z0-9-_]{1,36}$" : R"(^[\.A-Z\:/a-z0-9_-]{1,36}$)"));
    return std::nullopt;
}

std::optional<Timestamp> Parameters::time(std::string_view name) {
    const auto count = integer(name);
    if (!count) return std::nullopt;
    const std::uint64_t microseconds = *count >= 1'000'000'000'000'000 ? *count : *count * 1000;
    return Timestamp{std::chrono::microseconds{std::min(microseconds, latest_microsecond)}};
}

std::optional<std::vector<std::string>> Parameters::list(std::string_view name) {
    const auto given = text(name);
    if (!given) return std::nullopt;
    const auto array = JsonDocument::parse(*given);
    const auto is_string = [](Json item) { return item.kind() == Json::Kind::string; };
    if (!array || array->root().kind() != Json::Kind::array || !std::ranges::all_of(array->root(), is_string)) {
        refuse({-1135, fmt::format("JSON sent for parameter '{}' is not valid", name)});
        return std::nullopt;
    }
    std::vector<std::string> items;
    for (const Json item : array->root()) items.emplace_back(item.text());
    return items;
}

std::optional<std::size_t> Parameters::choice(std::string_view name, std::span<const std::string_view> words, int code,
                                              std::string_view message) {
    const auto given = text(name);
    if (!given) return std::nullopt;
    for (std::size_t index = 0; index < words.size(); ++index) {
        if (given->size() != words[index].size()) continue;
        if (dialect.is_strict ? *given == words[index] : equal_ignoring_case(*given, words[index])) return index;
    }
    refuse(code == 0 ? failures::invalid(name) : Failure{code, std::string{message}});
    return std::nullopt;
}

std::size_t Parameters::limit(std::size_t usual, std::size_t most) {
    const std::uint64_t given = integer("limit").value_or(usual);
    if (given == 0) refuse(failures::invalid("limit"));
    return std::clamp<std::uint64_t>(given, 1, most);
}

void Parameters::refuse(Failure failure) {
    if (!fault_) fault_ = std::move(failure);
}

std::optional<Failure> Parameters::finish() const {
    if (fault_ || dialect.is_futures) return fault_;
    const auto unread = std::ranges::find(entries_, false, &Entry::read);
    if (unread == entries_.end()) return std::nullopt;
    Failure failure{-1104, fmt::format("Not all sent parameters were read; read '{}' parameter(s) but was sent '{}'.",
                                       std::ranges::count(entries_, true, &Entry::read), entries_.size())};
    JsonWriter{failure.data}.begin_object().field("unread", view(unread->name)).end_object();
    return failure;
}

}  // namespace pitside::binance
