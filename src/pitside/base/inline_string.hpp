#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace pitside {

/// Short text held in place. Unused bytes are zero, so equal text has equal bytes.
template <std::size_t Capacity>
class InlineString {
    static_assert(Capacity <= UINT8_MAX);

public:
    static constexpr std::size_t capacity = Capacity;

    constexpr InlineString() = default;

    /// Text that does not fit gives the empty string, never a part that might name something else.
    constexpr explicit InlineString(std::string_view text) noexcept {
        if (text.size() > Capacity) return;
        std::copy(text.begin(), text.end(), characters_.begin());
        size_ = static_cast<std::uint8_t>(text.size());
    }

    [[nodiscard]] constexpr std::string_view view() const noexcept { return {characters_.data(), size_}; }
    [[nodiscard]] constexpr std::size_t size() const noexcept { return size_; }
    [[nodiscard]] constexpr bool empty() const noexcept { return size_ == 0; }

    friend constexpr bool operator==(const InlineString&, const InlineString&) = default;

private:
    std::array<char, Capacity> characters_{};
    std::uint8_t size_ = 0;
};

}  // namespace pitside
