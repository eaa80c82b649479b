#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "pitside/base/bytes.hpp"
#include "pitside/transport/tls/context.hpp"
#include "pitside/transport/tls/openssl.hpp"

namespace pitside::transport {

/// The layout of a protected TLS 1.3 record (RFC 8446, 5.2): header, content, its type, zeros, tag.
namespace tls_record {

inline constexpr std::size_t header_size = 5;
inline constexpr std::size_t tag_size = 16;
inline constexpr std::size_t max_content = 1 << 14;
/// With AES-GCM. The content's type takes one byte, and padding counts toward the content.
inline constexpr std::size_t max_size = header_size + max_content + 1 + tag_size;

enum class Type : std::uint8_t { invalid = 0, alert = 21, handshake = 22, application_data = 23 };

}  // namespace tls_record

/// One direction of a TLS 1.3 AES-GCM connection: its key, and the number of its next record.
/// The cipher and the key derivation are the libraries'; this only frames their inputs.
class RecordCipher {
public:
    [[nodiscard]] static bool has_ipsec_mb() noexcept;

    /// `secret` is a traffic secret: 32 bytes for TLS_AES_128_GCM_SHA256, or 48 for TLS_AES_256_GCM_SHA384.
    /// `engine` is `ipsec_mb`, if that is available, or `evp`.
    RecordCipher(TlsEngine engine, Bytes secret);
    RecordCipher(const RecordCipher&) = delete;
    RecordCipher& operator=(const RecordCipher&) = delete;
    ~RecordCipher();

    /// Decrypts what lies between a whole record's header and tag, in place. If it returns false, that is garbage.
    [[nodiscard]] bool open(MutableBytes record) noexcept;

    /// The reverse: encrypts in place, and fills in the tag.
    void seal(MutableBytes record) noexcept;

    /// Follows a KeyUpdate.
    void update_key() noexcept;

private:
    struct IpsecKey;

    void derive_key() noexcept;
    void prepare_nonce() noexcept;
    bool run_evp(MutableBytes record, bool sealing) noexcept;

    std::unique_ptr<IpsecKey> ipsec_;
    openssl::Owned<EVP_CIPHER_CTX> evp_;
    std::uint64_t number_ = 0;
    // Twelve bytes each, with room for a vector load.
    alignas(16) std::array<std::byte, 16> nonce_{};
    std::array<std::byte, 16> iv_{};
    std::array<std::byte, 48> secret_{};
    std::size_t secret_size_;
};

}  // namespace pitside::transport
