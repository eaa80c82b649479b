#include "pitside/protocol/script/object.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pitside/base/text.hpp"

namespace pitside::script {
namespace {

std::string shown(Json member) {
    if (member.kind() == Json::Kind::object) return "an object";
    if (member.kind() == Json::Kind::array) return "an array";
    return quote(member.text());
}

}  // namespace

Object& Object::nested(std::string_view name, OrderLine& order, void (*read_into)(Object&, OrderLine&)) {
    const Json member = ask({name, true});
    if (member && member.kind() != Json::Kind::object) refuse(member, "an object");
    read_within(name, member, [&](Object& inner) { read_into(inner, order); });
    return *this;
}

Object& Object::list(std::string_view name, std::size_t most, FunctionRef<void(Object&)> read_item) {
    const Json member = ask({name, false});
    if (!member) return *this;
    const auto is_object = [](Json item) { return item.kind() == Json::Kind::object; };
    if (member.kind() != Json::Kind::array || !std::all_of(member.begin(), member.end(), is_object) ||
        std::cmp_greater(std::distance(member.begin(), member.end()), most)) {
        refuse(member, fmt::format("an array of at most {} objects", most));
        return *this;
    }
    for (const Json item : member) read_within(name, item, read_item);
    return *this;
}

void Object::read_within(std::string_view what, Json member, FunctionRef<void(Object&)> read_members) {
    if (!member || member.kind() != Json::Kind::object) return;
    Object inner{what, member};
    read_members(inner);
    if (const Status status = inner.finish(); !status) fail(status.error().message);
}

void Object::fail(std::string cause) {
    if (cause_.empty()) cause_ = std::move(cause);
}

// An unknown field comes first: it is often the misspelling of one that is then missing.
Status Object::finish() const {
    for (auto member = members_.begin(); member != members_.end(); ++member) {
        const std::string_view name = (*member).key();
        if (name != taken_ && std::ranges::count(asked_, name, &Field::name) == 0) return unknown(*member);
        if (std::ranges::count(members_.begin(), member, name, &Json::key) > 0) {
            return Error{fmt::format("the field {} is given twice", quote(name))};
        }
    }
    if (!cause_.empty()) return Error{cause_};
    return {};
}

Json Object::ask(Field field) {
    if (asked_.empty()) asked_.reserve(20);
    asked_.push_back(field);
    const Json member = members_[field.name];
    if (!member && field.required) fail(fmt::format(R"("{}" needs the field "{}")", what_, field.name));
    return member;
}

std::string_view Object::text_of(Json member) {
    if (member.kind() == Json::Kind::object || member.kind() == Json::Kind::array) refuse(member, "text");
    return member.text();
}

Error Object::unknown(Json member) const {
    std::vector<std::string_view> names(asked_.size());
    std::ranges::transform(asked_, names.begin(), &Field::name);
    std::string help = suggestion(member.key(), names);
    if (help.empty()) help = fmt::format("; it has: {}", fmt::join(names, ", "));
    return {fmt::format(R"("{}" has no field {}{})", what_, quote(member.key()), help)};
}

void Object::refuse(Json member, std::string_view wanted) {
    fail(fmt::format("{} is {}, but must be {}", member.key(), shown(member), wanted));
}

void Object::refuse_keyword(Json member, std::span<const std::string_view> words) {
    refuse(member, fmt::format("one of: {}{}", fmt::join(words, ", "), suggestion(member.text(), words)));
}

void Object::read(Json member, std::string& text) { text = text_of(member); }

void Object::read(Json member, bool& truth) {
    truth = equal_ignoring_case(member.text(), "true");
    if (!truth && !equal_ignoring_case(member.text(), "false")) refuse(member, "true or false");
}

void Object::read(Json member, Decimal& number) {
    const auto parsed = member.decimal();
    if (!parsed) refuse(member, "a decimal such as 1234.5");
    number = parsed.value_or(Decimal{});
}

void Object::read(Json member, std::uint32_t& count) {
    const auto number = member.count();
    if (!number || *number > UINT32_MAX) refuse(member, fmt::format("a whole number from 0 to {}", UINT32_MAX));
    count = static_cast<std::uint32_t>(number.value_or(0));
}

void Object::read(Json member, std::uint64_t& count) {
    const auto number = member.count();
    if (!number) refuse(member, "a whole number, 0 or more");
    count = number.value_or(0);
}

void Object::read(Json member, Timestamp& time) {
    const auto number = member.integer();
    if (!number) refuse(member, "a whole number of nanoseconds since 1970, below 2^63");
    time = Timestamp{Duration{number.value_or(0)}};
}

}  // namespace pitside::script
