#pragma once

#include <string>

#include "pitside/base/bytes.hpp"

namespace pitside {

/// Two lower-case digits for each byte. `out` must have room for them.
inline void write_hex(char* out, Bytes bytes) noexcept {
    constexpr std::string_view digits = "0123456789abcdef";
    for (const std::byte byte : bytes) {
        *out++ = digits[std::to_integer<std::size_t>(byte) / 16];
        *out++ = digits[std::to_integer<std::size_t>(byte) % 16];
    }
}

inline void append_hex(std::string& out, Bytes bytes) {
    const std::size_t start = out.size();
    out.resize(start + 2 * bytes.size());
    write_hex(&out[start], bytes);
}

[[nodiscard]] inline std::string to_hex(Bytes bytes) {
    std::string text;
    append_hex(text, bytes);
    return text;
}

}  // namespace pitside
