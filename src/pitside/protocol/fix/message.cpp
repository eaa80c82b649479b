#include "pitside/protocol/fix/message.hpp"

#include <algorithm>
#include <bit>

#include "pitside/base/bytes.hpp"
#include "pitside/protocol/fix/values.hpp"

namespace pitside::fix {
namespace {

constexpr std::string_view message_start = "8=FIX";
constexpr std::string_view usual_start = "8=FIX.4.4\0019=";
constexpr std::string_view trailer_start = "\00110=";
constexpr std::size_t trailer_size = 7;
/// Of the first two fields.
constexpr std::size_t longest_head = 32;

/// Up to where the next message may begin.
Frame skip_garbage(std::string_view input) noexcept {
    for (std::size_t at = input.find('8', 1); at != std::string_view::npos; at = input.find('8', at + 1)) {
        if (message_start.starts_with(input.substr(at, message_start.size()))) return {Frame::Kind::garbled, at};
    }
    return {Frame::Kind::garbled, input.size()};
}

/// A message whose trailer is not where its length says ends at the next one after that place.
Frame skip_to_trailer(std::string_view input, std::size_t from, std::size_t max_size) noexcept {
    const std::size_t trailer = input.find(trailer_start, from);
    const std::size_t end = trailer == std::string_view::npos ? trailer : input.find(soh, trailer + 1);
    if (end != std::string_view::npos) return {Frame::Kind::garbled, end + 1};
    return input.size() < 2 * max_size ? Frame{Frame::Kind::incomplete} : skip_garbage(input);
}

/// There must be one, and seven bytes after it that may be read.
const char* next_delimiter(const char* at) noexcept {
    constexpr std::uint64_t ones = 0x0101010101010101;
    for (;; at += sizeof ones) {
        const std::uint64_t word = load<std::uint64_t>(at) ^ ones;
        if (const std::uint64_t zeros = (word - ones) & ~word & ones << 7) return at + std::countr_zero(zeros) / 8;
    }
}

/// Leaves `at` after the `=`, or returns false.
bool read_tag(const char*& at, std::int32_t& tag) noexcept {
    const char* const first = at;
    std::uint32_t number = 0;
    for (; is_digit(*at); ++at) number = 10 * number + static_cast<std::uint32_t>(*at - '0');
    tag = static_cast<std::int32_t>(number);
    const bool is_tag = at != first && at - first <= 9 && *at == '=';
    ++at;
    return is_tag;
}

/// Whether the field holds any bytes, a delimiter too, and so has its length in the one before it.
bool is_data(std::int32_t tag, std::int32_t before) noexcept {
    constexpr std::array lengths{90, 95, 212, 348, 350, 352, 354, 356, 358, 360, 362, 364, 445, 618, 621};
    if (before < lengths.front()) return false;
    return (tag == before + 1 && std::ranges::binary_search(lengths, before)) || (before == 93 && tag == 89);
}

}  // namespace

std::string_view Fields::operator[](Tag tag) const noexcept {
    const auto found = std::ranges::find(fields_, tag.number, &Field::tag);
    return found == fields_.end() ? std::string_view{} : found->value();
}

std::vector<Fields> Fields::entries(Tag delimiter) const {
    std::vector<Fields> found;
    for (auto first = std::ranges::find(fields_, delimiter.number, &Field::tag); first != fields_.end();) {
        const auto next = std::ranges::find(first + 1, fields_.end(), delimiter.number, &Field::tag);
        found.emplace_back(std::span{first, next});
        first = next;
    }
    return found;
}

Frame Message::parse(std::string_view input, std::size_t max_size) {
    const auto cut_off = [&] {
        return input.size() < longest_head ? Frame{Frame::Kind::incomplete} : skip_garbage(input);
    };
    std::size_t at = usual_start.size();
    if (!input.starts_with(usual_start)) [[unlikely]] {
        if (!message_start.starts_with(input.substr(0, message_start.size()))) return skip_garbage(input);
        const std::size_t delimiter = input.substr(0, longest_head).find(soh);
        if (delimiter == std::string_view::npos || input.substr(delimiter + 1, 2) != "9=") return cut_off();
        at = delimiter + 3;
    }
    begin_string_ = input.substr(2, at - 5);

    std::size_t length = 0;
    for (; at < input.size() && at < longest_head && is_digit(input[at]); ++at)
        length = std::min(10 * length + static_cast<std::size_t>(input[at] - '0'), max_size + 1);
    if (at == input.size()) return cut_off();
    if (input[at++] != soh || length == 0) return skip_garbage(input);
    if (length > max_size) return {Frame::Kind::too_large, at};

    const std::size_t end = at + length;
    if (input.size() < end + trailer_size) return {Frame::Kind::incomplete};
    if (input.substr(end - 1, trailer_start.size()) != trailer_start || input[end + trailer_size - 1] != soh)
        return skip_to_trailer(input, end - 1, max_size);

    text_ = input.substr(0, end + trailer_size);
    const bool is_sound = read_unsigned(input.substr(end + 3, 3)) == checksum_of(input.substr(0, end)) &&
                          split(input.substr(at, length)) && fields_.front().tag == tag::msg_type.number;
    return {is_sound ? Frame::Kind::message : Frame::Kind::garbled, text_.size()};
}

[[gnu::flatten]] bool Message::split(std::string_view body) {
    constexpr std::size_t shortest_field = 3;
    if (fields_.size() <= body.size() / shortest_field) fields_.resize(body.size() / shortest_field + 1);
    Field* const fields = fields_.data();
    const char* const end = body.data() + body.size();
    std::uint32_t count = 0;
    std::uint32_t all_tags = 0;
    std::int32_t before = 0;
    for (const char* at = body.data(); at < end;) {
        std::int32_t tag = 0;
        if (const char* const start = at; !read_tag(at, tag)) [[unlikely]] {
            // A negative tag is read, so that it can be rejected.
            at = start + 1;
            if (*start != '-' || !read_tag(at, tag)) return false;
            tag = -tag;
        }
        const char* delimiter = next_delimiter(at);
        if (is_data(tag, before)) [[unlikely]] {
            const std::uint64_t size = read_unsigned(fields[count - 1].value()).value_or(UINT64_MAX);
            if (size >= static_cast<std::uint64_t>(end - at) || at[size] != soh) return false;
            delimiter = at + size;
        }
        fields[count] = {tag, static_cast<std::uint32_t>(delimiter - at), at};
        if (static_cast<std::uint32_t>(tag) < places_.size()) places_[tag] = count;
        all_tags |= static_cast<std::uint32_t>(tag);
        ++count;
        before = tag;
        at = delimiter + 1;
    }
    count_ = count;
    has_high_tags_ = all_tags >= places_.size();
    return true;
}

std::uint8_t checksum_of(std::string_view bytes) noexcept {
    using Block [[gnu::vector_size(16)]] = std::uint8_t;
    if (bytes.size() < sizeof(Block)) {
        std::uint8_t sum = 0;
        for (const char byte : bytes) sum += static_cast<std::uint8_t>(byte);
        return sum;
    }
    // The last block overlaps the one before it, and counts only for what that left.
    const auto overlap = static_cast<std::uint8_t>(sizeof(Block) - bytes.size() % sizeof(Block));
    const Block places{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Block sums = load<Block>(bytes.data() + bytes.size() - sizeof(Block)) & std::bit_cast<Block>(places >= overlap);
    for (std::size_t at = 0; at + sizeof(Block) <= bytes.size(); at += sizeof(Block))
        sums += load<Block>(bytes.data() + at);

    constexpr std::uint64_t even = 0x00ff00ff00ff00ff;
    using Halves [[gnu::vector_size(16)]] = std::uint64_t;
    const auto halves = std::bit_cast<Halves>(sums);
    const Halves lanes = (halves & even) + (halves >> 8 & even);
    return static_cast<std::uint8_t>((lanes[0] + lanes[1]) * 0x0001000100010001 >> 48);
}

}  // namespace pitside::fix
