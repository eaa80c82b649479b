#include "pitside/protocol/fix/writer.hpp"

#include <algorithm>
#include <charconv>

namespace pitside::fix {
namespace {

/// A message is begun as if its length had three digits, as most do, and moved if it has not.
constexpr std::string_view blank_head = "8=FIX.4.4\0019=000\001";
constexpr std::size_t length_at = blank_head.size() - 4;

void write_three_digits(char* at, std::size_t number) noexcept {
    at[0] = static_cast<char>('0' + number / 100);
    at[1] = static_cast<char>('0' + number / 10 % 10);
    at[2] = static_cast<char>('0' + number % 10);
}

[[gnu::noinline]] char* write_any_decimal(char* at, Int128 count, Decimal step) {
    const bool is_narrow = count == static_cast<std::int64_t>(count);
    const std::string text = is_narrow ? to_string(static_cast<std::int64_t>(count), step)
                                       : to_string(Decimal{count * step.mantissa, step.scale});
    return std::ranges::copy(text, at).out;
}

}  // namespace

std::span<char> Output::grow(const char* at, std::size_t room) {
    const auto used = static_cast<std::size_t>(at - memory_.get());
    capacity_ = std::max<std::size_t>(2 * (used + room), 1024);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::copy_n(memory_.get(), used, larger.get());
    memory_ = std::move(larger);
    return {memory_.get() + used, capacity_ - used};
}

char* Writer::write_long_number(char* at, std::uint64_t number) noexcept {
    return std::to_chars(at, at + longest_number, number).ptr;
}

char* Writer::write_decimal(char* at, Int128 count, Decimal step) {
    static constexpr std::array<std::uint32_t, 9> powers{1,       10,        100,        1000,       10'000,
                                                         100'000, 1'000'000, 10'000'000, 100'000'000};
    std::uint64_t value = 0;
    if ((count | step.mantissa) >> 64 != 0 || step.scale >= powers.size() ||
        __builtin_mul_overflow(static_cast<std::uint64_t>(count), static_cast<std::uint64_t>(step.mantissa), &value))
        [[unlikely]] {
        return write_any_decimal(at, count, step);
    }
    if (step.scale == 0 || value == 0) return write_number(at, value);

    std::uint64_t digits = 0;
    if (value < eight_digits && step.scale < 8) {
        digits = digits_of(static_cast<std::uint32_t>(value));
        at = write_digits(at, digits << 8 * step.scale);
    } else {
        digits = digits_of(static_cast<std::uint32_t>(value % powers[step.scale]));
        at = write_number(at, value / powers[step.scale]);
    }
    const std::uint64_t fraction = digits >> 8 * (8 - step.scale);
    if (fraction == 0) return at;
    *at++ = '.';
    const std::uint64_t text = fraction | zeros;
    std::memcpy(at, &text, sizeof text);
    return at + 8 - std::countl_zero(fraction) / 8;
}

Framer::Framer(std::string_view sender, std::string_view target) : time_at_{sender.size() + 7} {
    header_ = fields_of([&](Writer& header) {
        header.put(tag::sender_comp_id, sender).put(tag::sending_time, time_).put(tag::target_comp_id, target);
    });
}

void Framer::set_time(Timestamp now) noexcept {
    now_ = now;
    time_.set(now);
    std::ranges::copy(time_.view(), header_.data() + time_at_);
}

Writer Framer::begin(Output& output, std::string_view type, std::uint64_t number,
                     std::optional<Timestamp> first_sent) const {
    Writer message{output};
    message.raw(blank_head);
    type.size() == 1 ? message.put(tag::msg_type, type.front()) : message.put(tag::msg_type, type);
    message.put(tag::msg_seq_num, number);
    if (first_sent) message.put(tag::poss_dup_flag, 'Y');
    message.raw(header_);
    if (first_sent) message.put(tag::orig_sending_time, TimeText{std::min(*first_sent, now_)});
    return message;
}

void Framer::finish(Writer message) {
    message.reserve(Writer::longest_number);
    char* const start = message.output_->memory_.get() + message.output_->size_;
    char* const body = start + blank_head.size();
    const auto length = static_cast<std::size_t>(message.at_ - body);
    if (length >= 100 && length < 1000) {
        write_three_digits(start + length_at, length);
    } else {
        const std::string digits = std::to_string(length) + soh;
        char* const moved = start + length_at + digits.size();
        std::memmove(moved, body, length);
        std::ranges::copy(digits, start + length_at);
        message.at_ = moved + length;
    }
    const std::uint8_t checksum = checksum_of({start, message.at_});
    message.raw("10=000\001");
    write_three_digits(message.at_ - 4, checksum);
    message.commit();
}

void Framer::fill_gap(Output& output, std::uint64_t first, std::uint64_t next) const {
    finish(begin(output, type::sequence_reset, first, now_).put(tag::new_seq_no, next).put(tag::gap_fill_flag, 'Y'));
}

}  // namespace pitside::fix
