#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <string>

namespace pitside::test {

constexpr std::size_t max_size = 4096;

/// From `|` to FIX's delimiter.
inline std::string with_delimiters(std::string text) {
    std::ranges::replace(text, '|', '\x01');
    return text;
}

/// Adds the `BodyLength` and the `CheckSum` that a message lacks, with none of the code under test.
inline std::string completed(std::string text) {
    const std::size_t trailer = text.rfind("\00110=");
    const std::size_t end = trailer == std::string::npos ? text.size() : trailer + 1;
    if (text.starts_with("8=") && text.find("\0019=") == std::string::npos) {
        const std::size_t body = text.find('\x01') + 1;
        text.insert(body, fmt::format("9={}\x01", end - body));
    }
    if (trailer != std::string::npos) return text;
    const auto add = [](unsigned sum, char byte) { return sum + static_cast<unsigned char>(byte); };
    return text + fmt::format("10={:03}\x01", std::accumulate(text.begin(), text.end(), 0U, add) % 256);
}

/// A whole message, from its fields after `BodyLength`, with `|` for the delimiter.
inline std::string fix_message(const std::string& fields) { return completed(with_delimiters("8=FIX.4.4|" + fields)); }

}  // namespace pitside::test
