#include "pitside/ipc/broadcast_ring.hpp"

#include <algorithm>
#include <utility>

namespace pitside::ipc {

/// Positions count words from the first that was ever written. A record is its number and its size, then its bytes; it
/// starts a cache line and never wraps round the end. A reader waits on the number of the record that it wants, so a
/// small record crosses between cores in a single line.
struct BroadcastRing {
    static constexpr Word head_words = 2;
    static constexpr Word line_words = 8;
    static constexpr std::size_t fewest_words = 8 * line_words;
    /// In place of a size: this record is at the start.
    static constexpr Word wrap = ~Word{0};

    /// The writer may be changing anything before this position. It moves in strides, so that readers keep it cached.
    alignas(apart) Word reserved;
    /// Where the last whole record is. Readers look only when they start or have been overrun.
    alignas(apart) Word newest;

    [[nodiscard]] Word* words() noexcept { return reinterpret_cast<Word*>(this + 1); }

    [[nodiscard]] static constexpr Word words_of_record(std::size_t size) noexcept {
        return (head_words + words_for(size) + line_words - 1) / line_words * line_words;
    }
};

namespace {

constexpr Segment::Shape broadcast_shape{Segment::Kind::broadcast_ring, sizeof(Word), [](std::size_t count) {
                                             return sizeof(BroadcastRing) + count * sizeof(Word);
                                         }};

}  // namespace

Result<BroadcastWriter> BroadcastWriter::create(Place place, std::size_t capacity) {
    auto segment = Segment::create(place, broadcast_shape, std::max(words_for(capacity), BroadcastRing::fewest_words));
    if (!segment) return segment.error();
    return BroadcastWriter{*std::move(segment)};
}

BroadcastWriter::BroadcastWriter(Segment segment) noexcept
    : segment_{std::move(segment)}, ring_{segment_.at<BroadcastRing>(0)}, capacity_{segment_.count()} {}

std::size_t BroadcastWriter::max_record_size() const noexcept {
    return (capacity_ / 8 - BroadcastRing::head_words) * sizeof(Word);
}

bool BroadcastWriter::write(std::initializer_list<Bytes> parts) noexcept {
    std::size_t size = 0;
    for (const Bytes part : parts) size += part.size();
    if (size > max_record_size()) return false;

    const auto at = [&](Word position) { return ring_->words() + (position & (capacity_ - 1)); };
    const Word length = BroadcastRing::words_of_record(size);
    const Word to_end = capacity_ - (position_ & (capacity_ - 1));
    const Word start = length <= to_end ? position_ : position_ + to_end;
    const Word end = start + length;
    if (end >= reserved_) {
        reserved_ = end + capacity_ / 16;
        release(ring_->reserved, reserved_);
    }

    // Old bytes where the next number will be could pass for it. They hardly ever do, so that line is only read.
    if (acquire(*at(end)) == number_ + 2) release(*at(end), 0);
    Word* to = at(start) + BroadcastRing::head_words;
    for (const Bytes part : parts) {
        release_bytes(to, part);
        to += words_for(part.size());
    }
    release(at(start)[1], size);
    release(at(start)[0], ++number_);
    if (start != position_) {
        release(at(position_)[1], BroadcastRing::wrap);
        release(at(position_)[0], number_);
    }
    release(ring_->newest, start);
    position_ = end;
    return true;
}

Result<BroadcastReader> BroadcastReader::open(Place place) {
    auto segment = Segment::open(place, broadcast_shape);
    if (!segment) return segment.error();
    return BroadcastReader{*std::move(segment)};
}

BroadcastReader::BroadcastReader(Segment segment)
    : segment_{std::move(segment)},
      ring_{segment_.at<BroadcastRing>(0)},
      capacity_{segment_.count()},
      copy_(words_for(4096)) {
    Word newest = 0;
    do {
        newest = acquire(ring_->newest);
        const Word* const head = ring_->words() + (newest & (capacity_ - BroadcastRing::line_words));
        number_ = acquire(head[0]);
        position_ = number_ == 0 ? 0 : newest + BroadcastRing::words_of_record(acquire(head[1]));
    } while (overwritten(newest) && newest != acquire(ring_->newest));
}

bool BroadcastReader::overwritten(Word position) const noexcept {
    return acquire(ring_->reserved) > position + capacity_;
}

std::optional<BroadcastReader::Record> BroadcastReader::next() {
    // Against a writer that laps it again and again, it gives up for now rather than hold its thread.
    constexpr int most_attempts = 4;
    Word position = position_;
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
        const Word offset = position & (capacity_ - BroadcastRing::line_words);
        const Word* const head = ring_->words() + offset;
        const Word number = acquire(head[0]);
        const bool there = position != position_ || number == number_ + 1;
        const Word size = there ? acquire(head[1]) : 0;
        const bool fits = size <= (capacity_ - offset - BroadcastRing::head_words) * sizeof(Word);
        if (there && fits && !overwritten(position)) {
            if (words_for(size) > copy_.size()) copy_.resize(words_for(size));
            acquire_words(copy_.data(), head + BroadcastRing::head_words, words_for(size));
        }

        if (overwritten(position)) {
            position = acquire(ring_->newest);
        } else if (!there) {
            return std::nullopt;
        } else if (!fits) {
            position += capacity_ - offset;
        } else {
            position_ = position + BroadcastRing::words_of_record(size);
            return Record{std::as_bytes(std::span{copy_}).first(size), number - std::exchange(number_, number) - 1};
        }
    }
    return std::nullopt;
}

}  // namespace pitside::ipc
