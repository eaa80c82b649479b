#include "pitside/base/json_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pitside {

JsonWriter& JsonWriter::key(std::string_view name) {
    value(name);
    out_ += ':';
    after_value_ = false;
    return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
    literal("\"");
    const auto needs_escape = [](char c) { return static_cast<unsigned char>(c) < 0x20 || c == '"' || c == '\\'; };
    const auto plain = static_cast<std::size_t>(std::ranges::find_if(text, needs_escape) - text.begin());
    out_.append(text.data(), plain);
    for (const char c : text.substr(plain)) {
        if (static_cast<unsigned char>(c) < 0x20) {
            out_ += fmt::format("\\u{:04x}", static_cast<int>(c));
            continue;
        }
        if (needs_escape(c)) out_ += '\\';
        out_ += c;
    }
    out_ += '"';
    return *this;
}

JsonWriter& JsonWriter::value(double number) {
    return std::isfinite(number) ? literal(fmt::format("{}", number)) : null();
}

JsonWriter& JsonWriter::open(char bracket) {
    literal({&bracket, 1});
    after_value_ = false;
    return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
    out_ += bracket;
    after_value_ = true;
    return *this;
}

JsonWriter& JsonWriter::literal(std::string_view text) {
    if (after_value_) out_ += ',';
    out_ += text;
    after_value_ = true;
    return *this;
}

}  // namespace pitside
