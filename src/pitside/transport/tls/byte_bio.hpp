#pragma once

#include "pitside/transport/tls/openssl.hpp"
#include "pitside/transport/tls/session.hpp"

namespace pitside::transport {

/// Where OpenSSL reads and writes during one call. It takes only what it needs from `input`, a record at a time.
struct BioEnds {
    MutableBytes* input = nullptr;
    /// With none, what OpenSSL writes is dropped.
    const TlsSession::Wire* wire = nullptr;
};

/// Gives `ssl` a BIO that has no buffer of its own. `ends` must outlive it.
[[nodiscard]] bool attach_bio(SSL& ssl, BioEnds& ends) noexcept;

}  // namespace pitside::transport
