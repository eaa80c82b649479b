// The direct path's record parser, on a mix of sealed records and raw bytes that is cut into arbitrary receives.
// It must return exactly what was sealed, in order, up to the first byte that was not.
#include <fuzzer/FuzzedDataProvider.h>

#include <string>
#include <vector>

#include "pitside/transport/tls/record_reader.hpp"

namespace {

using namespace pitside;
using namespace pitside::transport;
using Outcome = RecordReader::Outcome;

struct Stream {
    std::string wire;
    /// The content and the type of each record that must be opened.
    std::vector<std::string> expected;
    bool spoiled = false;
};

std::size_t pick_size(FuzzedDataProvider& input) {
    const std::size_t small = input.ConsumeIntegral<std::uint8_t>();
    return small < 240 ? small % 40 : tls_record::max_content + 248 - small;
}

void add_record(Stream& stream, RecordCipher& cipher, FuzzedDataProvider& input) {
    std::string inner = std::string(pick_size(input), 'x') + input.ConsumeRandomLengthString(64);
    inner.append(pick_size(input), '\0');
    const std::size_t length = inner.size() + tls_record::tag_size;
    std::string record = std::string{23, 3, 3, static_cast<char>(length >> 8), static_cast<char>(length)} + inner;
    record.append(tls_record::tag_size, '\0');
    cipher.seal(std::as_writable_bytes(std::span{record}));

    const auto damage = input.ConsumeIntegral<std::uint8_t>();
    if (damage > 250)
        record[input.ConsumeIntegralInRange<std::size_t>(0, record.size() - 1)] ^= static_cast<char>(damage);
    if (damage == 250) record = input.ConsumeRandomLengthString(64) + "not a record";
    inner.erase(inner.find_last_not_of('\0') + 1);
    stream.spoiled |= damage >= 250 || record.size() > tls_record::max_size || inner.empty() || inner.back() < 21 ||
                      inner.back() > 23;
    if (!stream.spoiled) stream.expected.push_back(inner);
    stream.wire += record;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    FuzzedDataProvider input{data, size};
    const std::vector secret(input.ConsumeBool() ? 32 : 48, std::byte{7});
    const bool ipsec = input.ConsumeBool() && is_available(TlsEngine::ipsec_mb);
    const std::size_t receive_size = 1 + input.ConsumeIntegral<std::uint16_t>();
    RecordCipher sealer{TlsEngine::evp, secret};
    Stream stream;
    for (int count = 0; count < 16 && input.remaining_bytes() > 0; ++count) add_record(stream, sealer, input);

    RecordReader reader{ipsec ? TlsEngine::ipsec_mb : TlsEngine::evp, secret};
    std::vector<std::string> opened;
    bool refused = false;
    for (std::size_t at = 0; at < stream.wire.size() && !refused; at += receive_size) {
        // A buffer of the exact size, so that the sanitizer sees any overrun.
        const Bytes piece = as_bytes(std::string_view{stream.wire}.substr(at, receive_size));
        std::vector<std::byte> buffer{piece.begin(), piece.end()};
        for (MutableBytes received = buffer; !received.empty() && !refused;) {
            const RecordReader::Record record = reader.next(received);
            refused = record.outcome != Outcome::opened && record.outcome != Outcome::incomplete;
            if (record.outcome != Outcome::opened) continue;
            opened.push_back(std::string{as_text(record.content)} + static_cast<char>(record.type));
        }
    }
    PITSIDE_INVARIANT(opened == stream.expected);
    PITSIDE_INVARIANT(stream.spoiled || !refused);
    return 0;
}
