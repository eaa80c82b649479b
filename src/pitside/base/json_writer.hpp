#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace pitside {

/// Appends one JSON value to a string. Text must be UTF-8, and is escaped here.
class JsonWriter {
public:
    explicit JsonWriter(std::string& out) noexcept : out_{out} {}

    JsonWriter& begin_object() { return open('{'); }
    JsonWriter& end_object() { return close('}'); }
    JsonWriter& begin_array() { return open('['); }
    JsonWriter& end_array() { return close(']'); }

    JsonWriter& key(std::string_view name);

    JsonWriter& value(std::string_view text);
    JsonWriter& value(double number);
    JsonWriter& null() { return literal("null"); }

    /// A value that is JSON already.
    JsonWriter& literal(std::string_view text);

    template <std::integral Integer>
    JsonWriter& value(Integer number) {
        if constexpr (std::same_as<Integer, bool>) {
            return literal(number ? "true" : "false");
        } else {
            return literal(std::to_string(number));
        }
    }

    JsonWriter& field(std::string_view name, const auto& content) { return key(name).value(content); }

private:
    JsonWriter& open(char bracket);
    JsonWriter& close(char bracket);

    std::string& out_;
    bool after_value_ = false;
};

}  // namespace pitside
