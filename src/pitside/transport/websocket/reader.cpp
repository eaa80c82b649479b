#include "pitside/transport/websocket/reader.hpp"

#include <algorithm>

namespace pitside::transport {
namespace {

constexpr std::size_t kept_message_capacity = 1 << 20;
constexpr std::string_view not_utf8 = "the text is not UTF-8";
constexpr std::string_view too_big = "the message is over the size limit";

bool may_be_sent(unsigned code) noexcept {
    return (code >= 1000 && code <= 1003) || (code >= 1007 && code <= 1014) || (code >= 3000 && code <= 4999);
}

std::size_t whole_header_size(std::uint8_t second_byte) noexcept {
    const unsigned length = second_byte & 0x7f;
    return 2 + (length == 126 ? 2 : 0) + (length == 127 ? 8 : 0) + ((second_byte & 0x80) != 0 ? 4 : 0);
}

}  // namespace

using Item = MessageReader::Item;

MessageReader::MessageReader(Role role, std::size_t max_message_size, bool deflate) noexcept
    : mask_bit_{role == Role::server ? 0x80U : 0U},
      max_message_size_{max_message_size},
      routines_{vector_routines().front()},
      deflate_{deflate} {}

Item MessageReader::next_in_pieces(MutableBytes& input) {
    Item item;
    while (!input.empty() && item.kind == Kind::nothing) {
        switch (phase_) {
        case Phase::header: item = read_header(input); break;
        case Phase::payload: item = read_payload(input); break;
        case Phase::finished: input = input.last(0); break;
        }
    }
    between_messages_ = phase_ == Phase::header && header_size_ == 0 && kind_ == Kind::nothing;
    return item;
}

Item MessageReader::read_header(MutableBytes& input) {
    header_[header_size_++] = std::to_integer<std::uint8_t>(input[0]);
    input = input.subspan(1);
    if (header_size_ == 2) {
        if (const std::string_view reason = frame_fault(); !reason.empty())
            return fault(CloseCode::protocol_error, reason);
    }
    if (header_size_ < 2 || header_size_ < whole_header_size(header_[1])) return {};
    const Item item = begin_frame();
    return item.kind == Kind::nothing && payload_left_ == 0 ? read_payload(input) : item;
}

std::string_view MessageReader::frame_fault() const noexcept {
    const bool starts_message = opcode() == Opcode::text || opcode() == Opcode::binary;
    if ((header_[0] & (deflate_ && starts_message ? 0x30 : 0x70)) != 0) return "a reserved bit is set";
    if ((header_[0] & 0x07) > 2) return "the opcode is unknown";
    if ((header_[1] & 0x80) != mask_bit_)
        return mask_bit_ != 0 ? "a client's frame is not masked" : "a server's frame is masked";
    if (is_control()) {
        if (!is_final()) return "a control frame is fragmented";
        return (header_[1] & 0x7fU) > max_control_payload ? "a control frame is over 125 bytes" : "";
    }
    if (starts_message) return kind_ == Kind::nothing ? "" : "a message begins before the last has ended";
    return kind_ == Kind::nothing ? "a continuation frame continues nothing" : "";
}

Item MessageReader::begin_frame() {
    payload_left_ = header_[1] & 0x7f;
    if (payload_left_ == 127)
        payload_left_ = __builtin_bswap64(load<std::uint64_t>(&header_[2]));
    else if (payload_left_ == 126)
        payload_left_ = __builtin_bswap16(load<std::uint16_t>(&header_[2]));
    mask_ = mask_bit_ != 0 ? load<std::uint32_t>(&header_[header_size_ - 4]) : 0;
    header_size_ = 0;
    phase_ = Phase::payload;

    if (is_control()) {
        control_.clear();
        return {};
    }
    if (opcode() != Opcode::continuation) {
        kind_ = static_cast<Kind>(opcode());
        compressed_ = (header_[0] & 0x40) != 0;
        message_.clear_and_shrink(kept_message_capacity);
    }
    if (payload_left_ > INT64_MAX) return fault(CloseCode::protocol_error, "the length's top bit is set");
    return payload_left_ > max_message_size_ - message_.size() ? fault(CloseCode::message_too_big, too_big) : Item{};
}

Item MessageReader::read_payload(MutableBytes& input) {
    const MutableBytes piece = input.first(std::min<std::uint64_t>(input.size(), payload_left_));
    input = input.subspan(piece.size());
    payload_left_ -= piece.size();
    if (payload_left_ == 0) phase_ = Phase::header;
    if (mask_ != 0) {
        routines_.mask(piece, piece.data(), mask_);
        mask_ = std::rotr(mask_, static_cast<int>(piece.size() % 4) * 8);
    }
    if (!is_control() && kind_ == Kind::text && !compressed_) {
        const bool valid = (utf8_.between_characters() && routines_.is_ascii(piece)) || utf8_.feed(piece);
        if (!valid) return fault(CloseCode::invalid_payload, not_utf8);
    }

    ByteBuffer& gathered = is_control() ? control_ : message_;
    const bool last = payload_left_ == 0 && is_final();
    if (!last || !gathered.empty()) gathered.append(piece);
    if (!last) return {};
    const Bytes payload = gathered.empty() ? piece : gathered.bytes();
    return is_control() ? end_control(payload) : end_message(payload);
}

Item MessageReader::end_control(Bytes payload) {
    if (opcode() != Opcode::close) return {static_cast<Kind>(opcode()), {}, payload};
    phase_ = Phase::finished;
    if (payload.empty()) return {Kind::close, CloseCode::no_status, {}};
    const unsigned code = payload.size() < 2 ? 0 : __builtin_bswap16(load<std::uint16_t>(payload.data()));
    if (!may_be_sent(code)) return fault(CloseCode::protocol_error, "the close code is invalid");
    if (!is_utf8(payload.subspan(2))) return fault(CloseCode::invalid_payload, "the close reason is not UTF-8");
    return {Kind::close, static_cast<CloseCode>(code), payload.subspan(2)};
}

Item MessageReader::end_message(Bytes payload) {
    const Kind kind = std::exchange(kind_, Kind::nothing);
    if (!compressed_) {
        return utf8_.between_characters() ? Item{kind, {}, payload} : fault(CloseCode::invalid_payload, not_utf8);
    }
    switch (inflater_.decompress(payload, max_message_size_)) {
    case Inflater::Outcome::corrupt: return fault(CloseCode::invalid_payload, "the compressed data is corrupt");
    case Inflater::Outcome::too_large: return fault(CloseCode::message_too_big, too_big);
    case Inflater::Outcome::done: break;
    }
    return kind == Kind::text ? checked_text(inflater_.message()) : Item{kind, {}, inflater_.message()};
}

Item MessageReader::checked_text(Bytes payload) {
    return is_utf8(payload) ? Item{Kind::text, {}, payload} : fault(CloseCode::invalid_payload, not_utf8);
}

Item MessageReader::fault(CloseCode code, std::string_view reason) noexcept {
    phase_ = Phase::finished;
    between_messages_ = false;
    return {Kind::fault, code, as_bytes(reason)};
}

}  // namespace pitside::transport
