#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pitside/base/result.hpp"
#include "pitside/protocol/script/ops.hpp"

namespace pitside::script {

/// A JSON object's member. Its text is borrowed from the parser.
struct Member {
    enum class Kind : std::uint8_t { scalar, null, object, array };

    std::string_view name;
    Kind kind{};
    /// Of a string, its content; of a number or a truth value, its spelling.
    std::string_view text;
    std::vector<Member> members;
};

/// Fills typed fields from a JSON object. Whatever is not asked for is unknown, so an op's reader is also its list of
/// fields.
class Object {
public:
    /// `what` names the object in errors, and must outlive this.
    Object(std::string_view what, std::span<const Member> members) : what_{what}, members_{members} {}

    template <class Value>
    Object& required(std::string_view name, Value& value) {
        if (const Member* member = ask({name, true})) read(*member, value);
        return *this;
    }

    /// Leaves the value alone if the field is absent or null.
    template <class Value>
    Object& optional(std::string_view name, Value& value) {
        if (const Member* member = ask({name, false})) read(*member, value);
        return *this;
    }

    /// A required object within this one.
    Object& nested(std::string_view name, OrderLine& order, void (*read_into)(Object&, OrderLine&));

    /// Only the first cause is kept.
    void fail(std::string cause);

    /// Once every field has been asked for.
    Status finish() const;

    [[nodiscard]] const std::vector<Field>& asked() const noexcept { return asked_; }

private:
    const Member* ask(Field field);
    [[nodiscard]] Error unknown(const Member& member) const;
    void refuse(const Member& member, std::string_view wanted);
    void refuse_keyword(const Member& member, std::span<const std::string_view> words);

    void read(const Member& member, std::string& text);
    void read(const Member& member, bool& truth);
    void read(const Member& member, Decimal& number);
    void read(const Member& member, std::uint32_t& count);
    void read(const Member& member, Timestamp& time);

    template <std::size_t Capacity>
    void read(const Member& member, InlineString<Capacity>& name) {
        if (member.kind != Member::Kind::scalar) refuse(member, "text");
        name = InlineString<Capacity>{member.text};
    }

    template <Keyword Enum>
    void read(const Member& member, Enum& value) {
        const auto parsed = parse_keyword<Enum>(member.text);
        if (!parsed) refuse_keyword(member, words_of(value));
        value = parsed.value_or(value);
    }

    template <class Value>
    void read(const Member& member, std::optional<Value>& value) {
        read(member, value.emplace());
    }

    std::string_view what_;
    std::span<const Member> members_;
    std::vector<Field> asked_;
    std::string cause_;
};

}  // namespace pitside::script
