#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pitside/base/function_ref.hpp"
#include "pitside/base/result.hpp"
#include "pitside/protocol/json/json.hpp"
#include "pitside/protocol/script/ops.hpp"

namespace pitside::script {

/// Fills typed fields from a JSON object. Whatever is not asked for is unknown, so an op's reader is also its list of
/// fields.
class Object {
public:
    /// `what` names the object in errors, and must outlive this. The member named `taken` has been read already.
    Object(std::string_view what, Json members, std::optional<std::string_view> taken = {})
        : what_{what}, members_{members}, taken_{taken} {}

    template <class Value>
    Object& required(std::string_view name, Value& value) {
        if (const Json member = ask({name, true})) read(member, value);
        return *this;
    }

    /// Leaves the value alone if the field is absent or null.
    template <class Value>
    Object& optional(std::string_view name, Value& value) {
        if (const Json member = ask({name, false})) read(member, value);
        return *this;
    }

    /// A required object within this one.
    Object& nested(std::string_view name, OrderLine& order, void (*read_into)(Object&, OrderLine&));

    /// An optional array of at most `most` objects, each of which is given to `read_item`.
    Object& list(std::string_view name, std::size_t most, FunctionRef<void(Object&)> read_item);

    /// Only the first cause is kept.
    void fail(std::string cause);

    /// Once every field has been asked for.
    Status finish() const;

    [[nodiscard]] const std::vector<Field>& asked() const noexcept { return asked_; }

private:
    Json ask(Field field);
    void read_within(std::string_view what, Json member, FunctionRef<void(Object&)> read_members);
    [[nodiscard]] Error unknown(Json member) const;
    std::string_view text_of(Json member);
    void refuse(Json member, std::string_view wanted);
    void refuse_keyword(Json member, std::span<const std::string_view> words);

    void read(Json member, std::string& text);
    void read(Json member, bool& truth);
    void read(Json member, Decimal& number);
    void read(Json member, std::uint32_t& count);
    void read(Json member, std::uint64_t& count);
    void read(Json member, Timestamp& time);

    template <std::size_t Capacity>
    void read(Json member, InlineString<Capacity>& name) {
        name = InlineString<Capacity>{text_of(member)};
    }

    template <Keyword Enum>
    void read(Json member, Enum& value) {
        const auto parsed = parse_keyword<Enum>(member.text());
        if (!parsed) refuse_keyword(member, words_of(value));
        value = parsed.value_or(value);
    }

    template <class Value>
    void read(Json member, std::optional<Value>& value) {
        read(member, value.emplace());
    }

    std::string_view what_;
    Json members_;
    std::optional<std::string_view> taken_;
    std::vector<Field> asked_;
    std::string cause_;
};

}  // namespace pitside::script
