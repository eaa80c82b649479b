#pragma once

#include <cstdint>
#include <memory>

#include "pitside/transport/io/byte_buffer.hpp"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's own

// permessage-deflate, RFC 7692. Neither class takes memory from zlib until it is first used.
namespace pitside::transport {

/// What the handshake agreed about the messages that we send.
struct DeflateTerms {
    /// 8 to 15.
    int window_bits = 15;
    /// Whether a message may refer to earlier ones.
    bool context_takeover = true;
};

class Deflater {
public:
    explicit Deflater(const DeflateTerms& terms) noexcept : terms_{terms} {}

    /// Short messages gain nothing, and zlib has no 8-bit window. Any message may be sent as it is.
    [[nodiscard]] bool suits(Bytes payload) const noexcept {
        return payload.size() >= 32 && payload.size() <= INT32_MAX && terms_.window_bits > 8;
    }

    /// The result must be sent, and lasts until the next call.
    [[nodiscard]] Bytes compress(Bytes payload);

private:
    DeflateTerms terms_;
    std::shared_ptr<z_stream_s> stream_;
    ByteBuffer out_;
};

class Inflater {
public:
    enum class Outcome : std::uint8_t { done, corrupt, too_large };

    /// Inflates one whole message, and stops soon after `limit`.
    [[nodiscard]] Outcome decompress(Bytes payload, std::size_t limit);

    /// Lasts until the next call.
    [[nodiscard]] Bytes message() const noexcept { return out_.bytes(); }

private:
    [[nodiscard]] Outcome pump(Bytes input, std::size_t limit);

    std::shared_ptr<z_stream_s> stream_;
    ByteBuffer out_;
    bool after_final_block_ = false;
};

}  // namespace pitside::transport
