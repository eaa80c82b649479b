#pragma once

#include <cstdint>
#include <optional>

#include "pitside/base/bytes.hpp"

namespace pitside::transport {

enum class Opcode : std::uint8_t { continuation = 0, text = 1, binary = 2, close = 8, ping = 9, pong = 10 };

/// Which end of the connection we are. A client masks what it sends, and a server does not.
enum class Role : bool { client, server };

inline constexpr std::size_t max_control_payload = 125;

/// A frame to write.
struct Frame {
    Opcode opcode = Opcode::binary;
    Bytes payload;
    /// The low byte goes first on the wire.
    std::optional<std::uint32_t> mask;
    bool final = true;
    bool compressed = false;

    [[nodiscard]] std::size_t size() const noexcept {
        const std::size_t length = payload.size();
        return 2 + (length > 125 ? 2 : 0) + (length > 0xffff ? 6 : 0) + (mask ? 4 : 0) + length;
    }

    /// Writes `size()` bytes.
    void write_to(std::byte* out) const noexcept;
};

}  // namespace pitside::transport
