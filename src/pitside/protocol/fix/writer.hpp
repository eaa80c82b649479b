#pragma once

#include <bit>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "pitside/base/decimal.hpp"
#include "pitside/base/inline_string.hpp"
#include "pitside/protocol/fix/message.hpp"
#include "pitside/protocol/fix/values.hpp"

namespace pitside::fix {

/// Text that has been written. Its memory is kept, and never zeroed.
class Output {
public:
    [[nodiscard]] std::string_view text() const noexcept { return {memory_.get(), size_}; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

    /// Also frees the memory, if there is more than `keep` of it.
    void clear(std::size_t keep = SIZE_MAX) noexcept {
        size_ = 0;
        if (capacity_ > keep) *this = {};
    }

private:
    friend class Writer;
    friend class Framer;

    /// Keeps all before `at`, and returns the room from where that now is.
    std::span<char> grow(const char* at, std::size_t room);

    std::unique_ptr<char[]> memory_;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

/// Adds fields to an `Output`, which shows them once they are committed. No value may hold a delimiter.
class Writer {
public:
    explicit Writer(Output& output) noexcept
        : output_{&output}, at_{output.memory_.get() + output.size_}, end_{output.memory_.get() + output.capacity_} {}

    Writer& put(Tag tag, std::string_view text) {
        begin(tag, text.size());
        return raw(text).end();
    }

    template <std::size_t Capacity>
    Writer& put(Tag tag, const InlineString<Capacity>& text) {
        begin(tag, Capacity);
        std::memcpy(at_, text.view().data(), Capacity);
        at_ += text.size();
        return end();
    }

    Writer& put(Tag tag, char character) { return begin(tag).part(character).end(); }
    Writer& put(Tag tag, std::uint64_t number) { return begin(tag).part(number).end(); }
    Writer& put(Tag tag, const TimeText& time) { return put(tag, time.view()); }

    /// `count` times `step`, in plain notation with no trailing zeros.
    Writer& put(Tag tag, Int128 count, Decimal step) {
        begin(tag, longest_decimal);
        at_ = write_decimal(at_, count, step);
        return end();
    }

    /// Leaves an empty value out, as FIX has none.
    Writer& put_any(Tag tag, std::string_view text) { return text.empty() ? *this : put(tag, text); }

    // A value of up to four parts.
    Writer& begin(Tag tag, std::size_t room = 4 * longest_number) {
        reserve(sizeof tag.text + room + 1);
        std::memcpy(at_, &tag.text, sizeof tag.text);
        at_ += tag.size;
        return *this;
    }
    Writer& part(char character) noexcept {
        *at_++ = character;
        return *this;
    }
    Writer& part(std::uint64_t number) noexcept {
        at_ = write_number(at_, number);
        return *this;
    }
    Writer& end() noexcept { return part(soh); }

    /// Fields that are already written.
    Writer& raw(std::string_view fields) {
        reserve(fields.size());
        if (!fields.empty()) std::memcpy(at_, fields.data(), fields.size());
        at_ += fields.size();
        return *this;
    }

    void commit() noexcept { output_->size_ = static_cast<std::size_t>(at_ - output_->memory_.get()); }

private:
    friend class Framer;

    /// With the bytes that writing one may scribble on.
    static constexpr std::size_t longest_number = 32;
    static constexpr std::size_t longest_decimal = 320;
    static constexpr std::uint64_t eight_digits = 100'000'000;
    static constexpr std::uint64_t zeros = 0x3030303030303030;

    void reserve(std::size_t room) {
        if (static_cast<std::size_t>(end_ - at_) >= room) [[likely]]
            return;
        const std::span<char> grown = output_->grow(at_, room);
        at_ = grown.data();
        end_ = grown.data() + grown.size();
    }

    /// One decimal digit a byte, in the order of text.
    [[nodiscard]] static std::uint64_t digits_of(std::uint32_t number) noexcept {
        const std::uint64_t fours = number / 10000 | std::uint64_t{number % 10000} << 32;
        const std::uint64_t hundreds = fours * 10486 >> 20 & 0x7f0000007f;
        const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
        const std::uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
        return tens | (twos - 10 * tens) << 8;
    }

    /// Of `digits_of`, without leading zeros.
    static char* write_digits(char* at, std::uint64_t digits) noexcept {
        const int skipped = std::countr_zero(digits | std::uint64_t{1} << 56) / 8;
        const std::uint64_t text = (digits | zeros) >> 8 * skipped;
        std::memcpy(at, &text, sizeof text);
        return at + 8 - skipped;
    }

    static char* write_number(char* at, std::uint64_t number) noexcept {
        return number < eight_digits ? write_digits(at, digits_of(static_cast<std::uint32_t>(number)))
                                     : write_long_number(at, number);
    }
    static char* write_long_number(char* at, std::uint64_t number) noexcept;
    static char* write_decimal(char* at, Int128 count, Decimal step);

    Output* output_;
    char* at_;
    char* end_;
};

/// The fields that `write` puts, for a message that is framed later.
[[nodiscard]] std::string fields_of(auto write) {
    Output output;
    Writer fields{output};
    write(fields);
    fields.commit();
    return std::string{output.text()};
}

/// Puts the header and the trailer around the messages of one direction of a session.
class Framer {
public:
    Framer(std::string_view sender, std::string_view target);

    /// For `SendingTime`.
    void set_time(Timestamp now) noexcept;

    /// The caller may add more of the header, and then the body. With `first_sent`, it is marked as a resend.
    [[nodiscard]] Writer begin(Output& output, std::string_view type, std::uint64_t number,
                               std::optional<Timestamp> first_sent = {}) const;
    static void finish(Writer message);

    /// Stands for the messages from `first` to before `next`, which are not sent again.
    void fill_gap(Output& output, std::uint64_t first, std::uint64_t next) const;

private:
    /// `SenderCompID`, `SendingTime` and `TargetCompID`.
    std::string header_;
    std::size_t time_at_;
    Timestamp now_;
    TimeText time_;
};

}  // namespace pitside::fix
