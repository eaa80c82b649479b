#include "pitside/ipc/spsc_byte_ring.hpp"

#include <algorithm>

namespace pitside::ipc {

/// Two counts of words, then the records: each a word with its size, and its bytes. None wraps round the end.
struct ByteRing {
    /// In place of a size: the next record is at the start.
    static constexpr Word wrap = ~Word{0};
    static constexpr std::size_t fewest_words = 8;

    alignas(apart) Word committed;
    alignas(apart) Word taken;

    [[nodiscard]] Word* words() noexcept { return reinterpret_cast<Word*>(this + 1); }
};

namespace {

constexpr Segment::Shape byte_ring_shape{Segment::Kind::spsc_byte_ring, sizeof(Word),
                                         [](std::size_t count) { return sizeof(ByteRing) + count * sizeof(Word); }};

}  // namespace

Result<SpscByteWriter> SpscByteWriter::create(Place place, std::size_t capacity) {
    auto segment = Segment::create(place, byte_ring_shape, std::max(words_for(capacity), ByteRing::fewest_words));
    if (!segment) return segment.error();
    return SpscByteWriter{*std::move(segment)};
}

SpscByteWriter::SpscByteWriter(Segment segment) noexcept
    : segment_{std::move(segment)}, ring_{segment_.at<ByteRing>(0)}, capacity_{segment_.count()} {}

std::optional<MutableBytes> SpscByteWriter::claim(std::size_t size) noexcept {
    if (size > max_record_size()) return std::nullopt;
    const Word needed = 1 + words_for(size);
    const Word to_end = capacity_ - (committed_ & (capacity_ - 1));
    claimed_at_ = needed <= to_end ? committed_ : committed_ + to_end;
    if (claimed_at_ + needed > room_until_) {
        room_until_ = acquire(ring_->taken) + capacity_;
        if (claimed_at_ + needed > room_until_) return std::nullopt;
    }
    return MutableBytes{reinterpret_cast<std::byte*>(ring_->words() + (claimed_at_ & (capacity_ - 1)) + 1), size};
}

void SpscByteWriter::commit(std::size_t size) noexcept {
    if (claimed_at_ != committed_) ring_->words()[committed_ & (capacity_ - 1)] = ByteRing::wrap;
    ring_->words()[claimed_at_ & (capacity_ - 1)] = size;
    committed_ = claimed_at_ + 1 + words_for(size);
    release(ring_->committed, committed_);
}

bool SpscByteWriter::push(Bytes record) noexcept {
    const auto room = claim(record.size());
    if (!room) return false;
    std::ranges::copy(record, room->begin());
    commit(record.size());
    return true;
}

Result<SpscByteReader> SpscByteReader::open(Place place) {
    auto segment = Segment::open(place, byte_ring_shape);
    if (!segment) return segment.error();
    return SpscByteReader{*std::move(segment)};
}

SpscByteReader::SpscByteReader(Segment segment) noexcept
    : segment_{std::move(segment)},
      ring_{segment_.at<ByteRing>(0)},
      capacity_{segment_.count()},
      taken_{acquire(ring_->taken)},
      committed_{taken_} {}

std::optional<Bytes> SpscByteReader::front() noexcept {
    if (taken_ == committed_) {
        committed_ = acquire(ring_->committed);
        if (taken_ == committed_) return std::nullopt;
    }
    if (ring_->words()[taken_ & (capacity_ - 1)] == ByteRing::wrap) taken_ = (taken_ | (capacity_ - 1)) + 1;
    const Word offset = taken_ & (capacity_ - 1);
    // Whatever another process has written there, a record never reaches outside the ring.
    const Word size = std::min(ring_->words()[offset], (capacity_ - offset - 1) * sizeof(Word));
    front_end_ = taken_ + 1 + words_for(size);
    return Bytes{reinterpret_cast<const std::byte*>(ring_->words() + offset + 1), size};
}

void SpscByteReader::pop() noexcept {
    taken_ = front_end_;
    release(ring_->taken, taken_);
}

}  // namespace pitside::ipc
