#pragma once

#include <memory>

#include "pitside/base/function_ref.hpp"
#include "pitside/transport/tls/record_cipher.hpp"

namespace pitside::transport {

/// The direct path's other half: seals a TLS 1.3 stream. It alone numbers the records that leave, so no nonce repeats.
class RecordWriter {
public:
    RecordWriter(TlsEngine engine, Bytes secret);

    /// Gives `wire` as few records as hold `content`, with no padding.
    void write(tls_record::Type type, Bytes content, FunctionRef<void(Bytes)> wire);

    void update_key() noexcept { cipher_.update_key(); }

private:
    RecordCipher cipher_;
    std::unique_ptr<std::byte[]> record_;
};

}  // namespace pitside::transport
