#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include "pitside/base/invariant.hpp"
#include "pitside/base/time.hpp"
#include "pitside/trader/orders/instrument.hpp"

namespace pitside::trader {

/// A number's text, held in place.
class Digits {
public:
    explicit Digits(std::uint64_t number) noexcept { write(number, 0); }

    /// In milliseconds.
    explicit Digits(Timestamp time) noexcept
        : Digits{static_cast<std::uint64_t>(time.time_since_epoch() / std::chrono::milliseconds{1})} {}

    Digits(std::int64_t count, const Increment& step) noexcept {
        const Uint128 product = static_cast<Uint128>(count) * static_cast<Uint128>(step.exact().mantissa);
        const int scale = step.exact().scale;
        product <= UINT64_MAX ? write(static_cast<std::uint64_t>(product), scale) : write(product, scale);
    }

    operator std::string_view() const noexcept { return {&text_[start_], text_.size() - start_}; }

private:
    void write(auto number, int scale) noexcept {
        std::size_t start = text_.size();
        for (int place = 0; number != 0 || place <= scale; ++place, number /= 10) {
            if (place == scale && scale != 0) text_[--start] = '.';
            text_[--start] = static_cast<char>('0' + number % 10);
        }
        start_ = start;
    }

    std::array<char, 48> text_;
    std::size_t start_ = 0;
};

/// A message that is put together from pieces which need no escape. Where a piece is a literal, adding it compiles to a
/// few stores.
class MessageText {
public:
    /// For a batch of 20 orders, with names and keys of the greatest length.
    static constexpr std::size_t capacity = 16384;

    void clear() noexcept { size_ = 0; }

    template <class... Pieces>
    [[gnu::always_inline]] void add(const Pieces&... pieces) noexcept {
        char* end = text_.data() + size_;
        const std::size_t size = size_ + (std::string_view{pieces}.size() + ...);
        PITSIDE_INVARIANT(size <= capacity);
        ((end = put(end, std::string_view{pieces})), ...);
        size_ = size;
    }

    /// Takes back the last character.
    void pop() noexcept { --size_; }

    [[nodiscard]] std::string_view view() const noexcept { return {text_.data(), size_}; }

private:
    [[gnu::always_inline]] static char* put(char* end, std::string_view piece) noexcept {
        if (!piece.empty()) std::memcpy(end, piece.data(), piece.size());
        return end + piece.size();
    }

    std::vector<char> text_ = std::vector<char>(capacity);
    std::size_t size_ = 0;
};

}  // namespace pitside::trader
