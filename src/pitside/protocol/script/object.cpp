#include "pitside/protocol/script/object.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pitside/base/text.hpp"

namespace pitside::script {
namespace {

std::string shown(const Member& member) {
    if (member.kind == Member::Kind::object) return "an object";
    if (member.kind == Member::Kind::array) return "an array";
    return quote(member.text);
}

std::optional<std::int64_t> whole_number(std::string_view text, std::int64_t least, std::int64_t most) {
    const auto number = Decimal::parse(text);
    if (!number || number->scale != 0 || number->mantissa < least || number->mantissa > most) return std::nullopt;
    return static_cast<std::int64_t>(number->mantissa);
}

}  // namespace

Object& Object::nested(std::string_view name, OrderLine& order, void (*read_into)(Object&, OrderLine&)) {
    const Member* member = ask({name, true});
    if (member == nullptr) return *this;
    if (member->kind != Member::Kind::object) refuse(*member, "an object");
    Object inner{name, member->members};
    read_into(inner, order);
    if (const Status status = inner.finish(); !status) fail(status.error().message);
    return *this;
}

void Object::fail(std::string cause) {
    if (cause_.empty()) cause_ = std::move(cause);
}

// An unknown field comes first: it is often the misspelling of one that is then missing.
Status Object::finish() const {
    for (auto member = members_.begin(); member != members_.end(); ++member) {
        if (std::ranges::count(asked_, member->name, &Field::name) == 0) return unknown(*member);
        if (std::ranges::count(members_.begin(), member, member->name, &Member::name) > 0) {
            return Error{fmt::format("the field {} is given twice", quote(member->name))};
        }
    }
    if (!cause_.empty()) return Error{cause_};
    return {};
}

const Member* Object::ask(Field field) {
    if (asked_.empty()) asked_.reserve(20);
    asked_.push_back(field);
    const auto found = std::ranges::find(members_, field.name, &Member::name);
    if (found != members_.end() && found->kind != Member::Kind::null) return &*found;
    if (field.required) fail(fmt::format(R"("{}" needs the field "{}")", what_, field.name));
    return nullptr;
}

Error Object::unknown(const Member& member) const {
    std::vector<std::string_view> names(asked_.size());
    std::ranges::transform(asked_, names.begin(), &Field::name);
    std::string help = suggestion(member.name, names);
    if (help.empty()) help = fmt::format("; it has: {}", fmt::join(names, ", "));
    return {fmt::format(R"("{}" has no field {}{})", what_, quote(member.name), help)};
}

void Object::refuse(const Member& member, std::string_view wanted) {
    fail(fmt::format("{} is {}, but must be {}", member.name, shown(member), wanted));
}

void Object::refuse_keyword(const Member& member, std::span<const std::string_view> words) {
    refuse(member, fmt::format("one of: {}{}", fmt::join(words, ", "), suggestion(member.text, words)));
}

void Object::read(const Member& member, std::string& text) {
    if (member.kind != Member::Kind::scalar) refuse(member, "text");
    text = member.text;
}

void Object::read(const Member& member, bool& truth) {
    truth = equal_ignoring_case(member.text, "true");
    if (!truth && !equal_ignoring_case(member.text, "false")) refuse(member, "true or false");
}

void Object::read(const Member& member, Decimal& number) {
    const auto parsed = Decimal::parse(member.text);
    if (!parsed) refuse(member, "a decimal such as 1234.5");
    number = parsed.value_or(Decimal{});
}

void Object::read(const Member& member, std::uint32_t& count) {
    const auto number = whole_number(member.text, 0, UINT32_MAX);
    if (!number) refuse(member, fmt::format("a whole number from 0 to {}", UINT32_MAX));
    count = static_cast<std::uint32_t>(number.value_or(0));
}

void Object::read(const Member& member, Timestamp& time) {
    const auto number = whole_number(member.text, INT64_MIN, INT64_MAX);
    if (!number) refuse(member, "a whole number of nanoseconds since 1970, below 2^63");
    time = Timestamp{Duration{number.value_or(0)}};
}

}  // namespace pitside::script
