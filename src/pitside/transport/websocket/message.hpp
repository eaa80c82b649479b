#pragma once

#include <cstdint>
#include <string_view>

#include "pitside/base/bytes.hpp"

namespace pitside::transport {

struct LatencySample;

enum class MessageType : std::uint8_t { text = 1, binary = 2 };

/// A whole message, borrowed until the callback returns. Text is valid UTF-8.
struct Message {
    MessageType type = MessageType::binary;
    Bytes payload;
    /// Set if this message was sampled: see `WebSocketOptions::latency`.
    const LatencySample* latency = nullptr;

    [[nodiscard]] std::string_view text() const noexcept { return as_text(payload); }
};

/// RFC 6455, section 7.4. An application's own codes are 4000 to 4999.
enum class CloseCode : std::uint16_t {
    normal = 1000,
    going_away = 1001,
    protocol_error = 1002,
    unsupported_data = 1003,
    no_status = 1005,  ///< The close frame was empty.
    abnormal = 1006,   ///< There was no close frame.
    invalid_payload = 1007,
    policy_violation = 1008,
    message_too_big = 1009,
    internal_error = 1011,
    service_restart = 1012,
    try_again_later = 1013,
};

}  // namespace pitside::transport
