#include "pitside/transport/tls/record_writer.hpp"

#include <algorithm>

namespace pitside::transport {

RecordWriter::RecordWriter(TlsEngine engine, Bytes secret)
    : cipher_{engine, secret}, record_{std::make_unique_for_overwrite<std::byte[]>(tls_record::max_size)} {
    // Whatever it holds, a protected record says that it is application data of TLS 1.2.
    record_[0] = static_cast<std::byte>(tls_record::Type::application_data);
    record_[1] = record_[2] = std::byte{3};
}

void RecordWriter::write(tls_record::Type type, Bytes content, FunctionRef<void(Bytes)> wire) {
    while (!content.empty()) {
        const std::size_t taken = std::min(content.size(), tls_record::max_content);
        const auto length = static_cast<std::uint16_t>(taken + 1 + tls_record::tag_size);
        const MutableBytes record{record_.get(), tls_record::header_size + length};
        store(&record[3], __builtin_bswap16(length));
        std::memcpy(&record[tls_record::header_size], content.data(), taken);
        record[tls_record::header_size + taken] = static_cast<std::byte>(type);
        cipher_.seal(record);
        wire(record);
        content = content.subspan(taken);
    }
}

}  // namespace pitside::transport
