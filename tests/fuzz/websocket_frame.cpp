// The WebSocket reader must find the same items wherever its input is split, and agree with a plain reading of RFC
// 6455.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "pitside/base/invariant.hpp"
#include "pitside/transport/websocket/reader.hpp"

namespace {

using namespace pitside;
using namespace pitside::transport;
using Kind = MessageReader::Kind;

struct Item {
    Kind kind;
    std::string payload;

    [[nodiscard]] bool is_message() const { return kind == Kind::text || kind == Kind::binary; }
    friend bool operator==(const Item&, const Item&) = default;
};
using Items = std::vector<Item>;

struct Terms {
    Role role;
    std::size_t limit;
    bool deflate;
};

Items read_in_pieces(const Terms& terms, std::string_view wire, std::size_t piece_size) {
    MessageReader reader{terms.role, terms.limit, terms.deflate};
    Items items;
    for (std::size_t at = 0; at < wire.size(); at += piece_size) {
        // A buffer of the exact size, so that the sanitizer sees any overrun.
        const Bytes piece = as_bytes(wire.substr(at, piece_size));
        std::vector<std::byte> buffer{piece.begin(), piece.end()};
        for (MutableBytes input = buffer; !input.empty();) {
            const MessageReader::Item item = reader.next(input);
            if (item.kind != Kind::nothing) items.push_back({item.kind, std::string{as_text(item.payload)}});
        }
    }
    return items;
}

bool decodes_as_utf8(std::string_view text) {
    constexpr std::array<std::uint32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
    while (!text.empty()) {
        const auto lead = static_cast<std::uint8_t>(text[0]);
        const auto ones = static_cast<std::size_t>(std::countl_one(lead));
        if (ones == 1 || ones > 4 || ones > text.size()) return false;
        std::uint32_t point = lead & (0x7fU >> ones);
        for (std::size_t at = 1; at < ones; ++at) {
            if ((text[at] & 0xc0) != 0x80) return false;
            point = point << 6 | (text[at] & 0x3f);
        }
        if (point < least[ones] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) return false;
        text.remove_prefix(std::max<std::size_t>(ones, 1));
    }
    return true;
}

struct WholeFrame {
    unsigned first_byte;
    bool masked;
    bool short_length;
    std::string payload;
};

std::optional<WholeFrame> take_frame(std::string_view& wire) {
    if (wire.size() < 2) return std::nullopt;
    WholeFrame frame{static_cast<std::uint8_t>(wire[0]), (wire[1] & 0x80) != 0, (wire[1] & 0x7f) < 126};
    std::uint64_t length = frame.short_length ? wire[1] & 0x7f : 0;
    const std::size_t key_at = 2 + (frame.short_length ? 0 : 2) + ((wire[1] & 0x7f) == 127 ? 6 : 0);
    const std::size_t start = key_at + (frame.masked ? 4 : 0);
    if (wire.size() < start) return std::nullopt;
    for (std::size_t at = 2; at < key_at; ++at) length = length << 8 | static_cast<std::uint8_t>(wire[at]);
    if (wire.size() - start < length) return std::nullopt;
    frame.payload = wire.substr(start, length);
    for (std::size_t at = 0; frame.masked && at < length; ++at) frame.payload[at] ^= wire[key_at + at % 4];
    wire.remove_prefix(start + length);
    return frame;
}

std::optional<Item> control_item(const WholeFrame& frame) {
    if (frame.first_byte < 0x88 || frame.first_byte > 0x8a || !frame.short_length) return std::nullopt;
    const auto kind = static_cast<Kind>(frame.first_byte & 15);
    if (kind != Kind::close || frame.payload.empty()) return Item{kind, frame.payload};
    const unsigned code = frame.payload.size() < 2 ? 0 : __builtin_bswap16(load<std::uint16_t>(frame.payload.data()));
    const bool allowed =
        (code >= 1000 && code <= 1014 && (code < 1004 || code > 1006)) || code / 1000 == 3 || code / 1000 == 4;
    if (!allowed || !decodes_as_utf8(frame.payload.substr(2))) return std::nullopt;
    return Item{kind, frame.payload.substr(2)};
}

struct Reading {
    Items items;
    enum { clean, broken, unfinished } end = Reading::broken;
};

/// Whether a data frame may come next.
bool extend(std::optional<Item>& message, unsigned opcode, const std::string& payload, const Terms& terms) {
    if (message.has_value() != (opcode == 0)) return false;
    if (!message) message = Item{static_cast<Kind>(opcode)};
    message->payload += payload;
    return message->payload.size() <= terms.limit;
}

/// Without compression, and judging only whole frames and whole messages.
Reading read_plainly(const Terms& terms, std::string_view wire) {
    Reading reading;
    std::optional<Item> message;
    while (const auto frame = take_frame(wire)) {
        const unsigned opcode = frame->first_byte & 0x7f;
        if (frame->masked != (terms.role == Role::server)) return reading;
        if (opcode > 2) {
            const auto item = control_item(*frame);
            if (!item) return reading;
            reading.items.push_back(*item);
            if (item->kind == Kind::close) return {reading.items, message ? Reading::unfinished : Reading::clean};
            continue;
        }
        if (!extend(message, opcode, frame->payload, terms)) return reading;
        if (frame->first_byte < 0x80) continue;
        if (message->kind == Kind::text && !decodes_as_utf8(message->payload)) return reading;
        reading.items.push_back(*std::exchange(message, std::nullopt));
    }
    return {reading.items, wire.empty() && !message ? Reading::clean : Reading::unfinished};
}

void compare(Items found, const Reading& expected) {
    if (found.empty() || found.back().kind != Kind::fault) {
        PITSIDE_INVARIANT(found == expected.items && expected.end != Reading::broken);
        return;
    }
    // The reader fails at the first bad byte, so it may miss control frames that come within the bad message.
    found.pop_back();
    const auto [rest, missed] = std::ranges::mismatch(found, expected.items);
    PITSIDE_INVARIANT(expected.end != Reading::clean && rest == found.end());
    PITSIDE_INVARIANT(std::none_of(missed, expected.items.end(), [](const Item& item) { return item.is_message(); }));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    FuzzedDataProvider input{data, size};
    const Terms terms{input.ConsumeBool() ? Role::server : Role::client, input.ConsumeIntegral<std::uint16_t>(),
                      input.ConsumeBool()};
    const std::size_t piece_size = 1 + input.ConsumeIntegral<std::uint8_t>();
    const std::string wire = input.ConsumeRemainingBytesAsString();

    const Items items = read_in_pieces(terms, wire, wire.size());
    PITSIDE_INVARIANT(items == read_in_pieces(terms, wire, piece_size));
    for (const Item& item : items) {
        PITSIDE_INVARIANT(!item.is_message() || item.payload.size() <= terms.limit);
        PITSIDE_INVARIANT(item.kind != Kind::text || decodes_as_utf8(item.payload));
    }
    if (!terms.deflate) compare(items, read_plainly(terms, wire));
    return 0;
}
