#pragma once

#include <openssl/ssl.h>

#include <memory>
#include <string>

/// Internal: only the sources of this folder, and their tests, see OpenSSL.
namespace pitside::transport::openssl {

struct Free {
    void operator()(SSL* ssl) const noexcept { SSL_free(ssl); }
    void operator()(SSL_CTX* context) const noexcept { SSL_CTX_free(context); }
    void operator()(SSL_SESSION* session) const noexcept { SSL_SESSION_free(session); }
    void operator()(EVP_CIPHER_CTX* cipher) const noexcept { EVP_CIPHER_CTX_free(cipher); }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

[[nodiscard]] inline const unsigned char* raw(const std::byte* bytes) noexcept {
    return reinterpret_cast<const unsigned char*>(bytes);
}
[[nodiscard]] inline unsigned char* raw(std::byte* bytes) noexcept { return reinterpret_cast<unsigned char*>(bytes); }

/// The root cause of this thread's last failure, in words. It empties the error queue.
[[nodiscard]] std::string take_error();

}  // namespace pitside::transport::openssl
