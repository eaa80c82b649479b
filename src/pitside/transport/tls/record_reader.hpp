#pragma once

#include <memory>

#include "pitside/transport/tls/record_cipher.hpp"

namespace pitside::transport {

/// The direct path: cuts a TLS 1.3 stream into records, and opens each where it lies.
class RecordReader {
public:
    enum class Outcome : std::uint8_t { incomplete, opened, bad_tag, too_long, unexpected };

    struct Record {
        Outcome outcome = Outcome::incomplete;
        tls_record::Type type = tls_record::Type::invalid;
        /// The rest is set only if it was opened.
        MutableBytes content;
        /// From header to tag, with the plaintext in place.
        MutableBytes whole;
    };

    RecordReader(TlsEngine engine, Bytes secret);

    /// Takes at most one record from the front of `received`. A record that spans calls is gathered here, and lasts
    /// until the next one. After a fault, the stream is beyond repair.
    [[nodiscard]] Record next(MutableBytes& received) noexcept;

    void update_key() noexcept { cipher_.update_key(); }

private:
    Record gather(MutableBytes& received) noexcept;
    void carry_up_to(std::size_t size, MutableBytes& received) noexcept;
    Record open(MutableBytes record) noexcept;

    RecordCipher cipher_;
    std::size_t carried_ = 0;
    std::unique_ptr<std::byte[]> carry_;
};

}  // namespace pitside::transport
