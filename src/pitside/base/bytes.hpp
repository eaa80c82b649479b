#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>

namespace pitside {

static_assert(std::endian::native == std::endian::little, "the stored and wire formats are copied, not swapped");

/// Borrowed bytes.
using Bytes = std::span<const std::byte>;
using MutableBytes = std::span<std::byte>;

[[nodiscard]] inline Bytes as_bytes(std::string_view text) noexcept { return std::as_bytes(std::span{text}); }

[[nodiscard]] inline std::string_view as_text(Bytes bytes) noexcept {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Reads a little-endian value at any alignment.
template <class T>
[[nodiscard]] T load(const void* from) noexcept {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

/// Writes a little-endian value at any alignment.
template <class T>
void store(void* to, const T& value) noexcept {
    std::memcpy(to, &value, sizeof value);
}

}  // namespace pitside
