#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pitside/base/result.hpp"

namespace pitside::transport {

/// What opens and seals a client's TLS 1.3 AES-GCM records. Any other record is left to `openssl`.
enum class TlsEngine {
    automatic,  ///< `ipsec_mb` where it is available, and else `evp`.
    ipsec_mb,   ///< The direct path: in the receive buffer, with intel-ipsec-mb.
    evp,        ///< The direct path, with OpenSSL's cipher.
    openssl,    ///< No direct path: `SSL_read` and `SSL_write`.
};

[[nodiscard]] std::string_view name_of(TlsEngine engine) noexcept;
[[nodiscard]] Result<TlsEngine> parse_tls_engine(std::string_view name);

/// False for `ipsec_mb` if the library was built without it, or this CPU lacks AES instructions.
[[nodiscard]] bool is_available(TlsEngine engine) noexcept;

enum class TlsVersion { v1_2, v1_3 };

/// What either end is willing to agree to.
struct TlsPolicy {
    TlsVersion min_version = TlsVersion::v1_2;
    TlsVersion max_version = TlsVersion::v1_3;
    /// TLS 1.3 suites, best first, in OpenSSL's notation.
    std::string cipher_suites = "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256";
    /// Application protocols, best first. A peer that names only others is refused; one that names none is not.
    std::vector<std::string> alpn = {"http/1.1"};
};

struct TlsClientSettings {
    /// PEM certificates to trust in place of the system's.
    std::string ca_file;
    /// Checks the chain and the host name. Without it, anyone on the path can read and change the stream.
    bool verify = true;
    /// A PEM chain and its key, for a server that asks for one.
    std::string certificate_file;
    std::string key_file;
    /// How many tickets are kept for resumption, over all servers; the oldest makes room. Zero turns it off.
    std::size_t cached_sessions = 256;
    TlsEngine engine = TlsEngine::automatic;
    TlsPolicy policy;
};

struct TlsServerSettings {
    /// PEM: the server's certificate, then any intermediates.
    std::string certificate_file;
    /// PEM, with no passphrase.
    std::string key_file;
    /// If set, a client must show a certificate that one of these PEM certificates vouches for.
    std::string client_ca_file;
    TlsPolicy policy;
};

/// What a client's connections share. Copies share it too, and any thread may use one.
class TlsClientContext {
public:
    [[nodiscard]] static Result<TlsClientContext> create(const TlsClientSettings& settings = {});

    struct State;

private:
    friend class TlsSession;
    explicit TlsClientContext(std::shared_ptr<State> state) noexcept : state_{std::move(state)} {}

    std::shared_ptr<State> state_;
};

/// What a server's connections share. Copies share it too, and any thread may use one.
class TlsServerContext {
public:
    [[nodiscard]] static Result<TlsServerContext> create(const TlsServerSettings& settings);

    /// Reads the files again, for sessions that start from now on. After a failure the old ones stay in use.
    [[nodiscard]] Status reload();

    struct State;

private:
    friend class TlsSession;
    explicit TlsServerContext(std::shared_ptr<State> state) noexcept : state_{std::move(state)} {}

    std::shared_ptr<State> state_;
};

}  // namespace pitside::transport
