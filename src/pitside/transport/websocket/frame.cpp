#include "pitside/transport/websocket/frame.hpp"

#include "pitside/transport/websocket/vector.hpp"

namespace pitside::transport {

void Frame::write_to(std::byte* out) const noexcept {
    const auto put = [&out](auto value) {
        store(out, value);
        out += sizeof value;
    };
    const std::size_t length = payload.size();
    const unsigned mask_bit = mask ? 0x80 : 0;
    put(static_cast<std::uint8_t>((final ? 0x80 : 0) | (compressed ? 0x40 : 0) | static_cast<int>(opcode)));
    if (length <= 125) {
        put(static_cast<std::uint8_t>(mask_bit | length));
    } else if (length <= 0xffff) {
        put(static_cast<std::uint8_t>(mask_bit | 126));
        put(__builtin_bswap16(static_cast<std::uint16_t>(length)));
    } else {
        put(static_cast<std::uint8_t>(mask_bit | 127));
        put(__builtin_bswap64(length));
    }
    if (mask) {
        put(*mask);
        vector_routines().front().mask(payload, out, *mask);
    } else if (length > 0) {
        std::memcpy(out, payload.data(), length);
    }
}

}  // namespace pitside::transport
