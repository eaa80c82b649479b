#include "pitside/venue/journal/batch_builder.hpp"

#include <algorithm>

#include "pitside/protocol/native/codec.hpp"

namespace pitside::venue {
namespace {

constexpr std::size_t max_record_size = 64 + native::max_encoded_size;

}  // namespace

BatchBuilder::BatchBuilder(std::size_t capacity) : buffer_{capacity}, last_start_{capacity - max_record_size} {}

void BatchBuilder::clear() noexcept {
    size_ = sizeof(BatchHeader);
    count_ = 0;
    time_ = {};
    origin_ = {};
}

void BatchBuilder::append(Timestamp time, const Origin& origin, const Action& action) noexcept {
    const Origin implied = implied_origin(origin_);
    const bool has_time = time != time_;
    const bool has_origin = origin.fields() != implied.fields();

    std::byte* const start = buffer_.bytes().data();
    native::Writer writer{start + size_};
    writer.put(static_cast<std::uint8_t>((has_time ? record_has_time : 0) | (has_origin ? record_has_origin : 0)));
    if (has_time) writer.put(time);
    if (has_origin) writer.put(origin);
    writer.put(action);

    size_ = static_cast<std::size_t>(writer.end() - start);
    ++count_;
    time_ = time;
    origin_ = origin;
}

Batch BatchBuilder::finish(const Link& link, const Placement& placement) noexcept {
    const MutableBytes stored = buffer_.bytes().first(round_up(size_, placement.unit));
    const Bytes records = stored.first(size_).subspan(sizeof(BatchHeader));
    BatchHeader header{.synced = placement.synced,
                       .length = static_cast<std::uint32_t>(stored.size()),
                       .previous_chain = link.chain,
                       .records_size = static_cast<std::uint32_t>(records.size()),
                       .count = count_,
                       .epoch = link.epoch,
                       .first_seq = link.next_seq};
    header.chain = header.computed_chain(records);
    header.checksum = header.computed_checksum(placement.journal_id, placement.at);
    store(stored.data(), header);
    std::ranges::fill(stored.subspan(size_), std::byte{});
    return {header, placement.at, records};
}

}  // namespace pitside::venue
