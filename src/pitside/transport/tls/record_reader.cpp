#include "pitside/transport/tls/record_reader.hpp"

#include <algorithm>

namespace pitside::transport {
namespace {

using tls_record::header_size;
using tls_record::tag_size;
using tls_record::Type;
using Outcome = RecordReader::Outcome;

std::size_t size_from(const std::byte* header) noexcept {
    return header_size + __builtin_bswap16(load<std::uint16_t>(header + 3));
}

/// The version is not looked at (RFC 8446, 5.1), but the tag covers it.
Outcome check(const std::byte* header) noexcept {
    if (static_cast<Type>(header[0]) != Type::application_data) return Outcome::unexpected;
    if (size_from(header) > tls_record::max_size) return Outcome::too_long;
    if (size_from(header) <= header_size + tag_size) return Outcome::bad_tag;
    return Outcome::incomplete;
}

}  // namespace

RecordReader::RecordReader(TlsEngine engine, Bytes secret)
    : cipher_{engine, secret}, carry_{std::make_unique_for_overwrite<std::byte[]>(tls_record::max_size)} {}

RecordReader::Record RecordReader::next(MutableBytes& received) noexcept {
    if (carried_ == 0 && received.size() >= header_size && check(received.data()) == Outcome::incomplete) [[likely]] {
        if (const std::size_t size = size_from(received.data()); size <= received.size()) [[likely]] {
            const MutableBytes record = received.first(size);
            received = received.subspan(size);
            return open(record);
        }
    }
    return gather(received);
}

RecordReader::Record RecordReader::gather(MutableBytes& received) noexcept {
    carry_up_to(header_size, received);
    if (carried_ < header_size) return {};
    if (const Outcome fault = check(carry_.get()); fault != Outcome::incomplete) return {fault};
    const std::size_t size = size_from(carry_.get());
    carry_up_to(size, received);
    if (carried_ < size) return {};
    carried_ = 0;
    return open({carry_.get(), size});
}

void RecordReader::carry_up_to(std::size_t size, MutableBytes& received) noexcept {
    if (carried_ >= size) return;
    const std::size_t taken = std::min(size - carried_, received.size());
    std::copy_n(received.data(), taken, carry_.get() + carried_);
    carried_ += taken;
    received = received.subspan(taken);
}

inline RecordReader::Record RecordReader::open(MutableBytes record) noexcept {
    if (!cipher_.open(record)) [[unlikely]]
        return {Outcome::bad_tag};
    std::size_t type_at = record.size() - tag_size - 1;
    while (type_at > header_size && record[type_at] == std::byte{0}) --type_at;
    const auto type = static_cast<Type>(record[type_at]);
    if (type < Type::alert || type > Type::application_data) [[unlikely]]
        return {Outcome::unexpected};
    return {Outcome::opened, type, record.subspan(header_size, type_at - header_size), record};
}

}  // namespace pitside::transport
