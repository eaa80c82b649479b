#pragma once

#include <algorithm>
#include <bit>
#include <type_traits>

#include "pitside/ipc/segment.hpp"
#include "pitside/ipc/words.hpp"

// A ring of fixed-size items from one writer to one reader. Each end belongs to one thread; nothing is ever lost.
namespace pitside::ipc {

/// The reader's count of items taken, then the slots. A slot carries its own stamp, so that an item and the news of
/// it cross between cores in one cache line.
template <class T>
struct SpscLayout {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 64, "it must mean the same in another process");

    struct alignas(std::min<std::size_t>(64, std::bit_ceil(sizeof(T) + sizeof(Word)))) Slot {
        T item;
        /// How many items had been committed, with this one.
        Word stamp;
    };

    static constexpr Segment::Shape shape{Segment::Kind::spsc_ring, sizeof(T),
                                          [](std::size_t count) { return apart + count * sizeof(Slot); }};

    explicit SpscLayout(Segment memory) noexcept
        : segment{std::move(memory)},
          taken{segment.at<Word>(0)},
          slots{segment.at<Slot>(apart)},
          mask{segment.count() - 1} {}

    Segment segment;
    Word* taken;
    Slot* slots;
    Word mask;
};

template <class T>
class SpscReader {
public:
    /// It goes on where the last reader stopped.
    [[nodiscard]] static Result<SpscReader> open(Place place) {
        auto segment = Segment::open(place, SpscLayout<T>::shape);
        if (!segment) return segment.error();
        return SpscReader{*std::move(segment)};
    }

    /// The oldest item, in place until `pop`. Null if there is none.
    [[nodiscard]] const T* front() const noexcept {
        const auto& slot = ring_.slots[taken_ & ring_.mask];
        return acquire(slot.stamp) == taken_ + 1 ? &slot.item : nullptr;
    }

    /// Only after `front` gave an item.
    void pop() noexcept { release(*ring_.taken, ++taken_); }

    /// What a dead writer committed can still be read.
    [[nodiscard]] bool writer_alive() const noexcept { return ring_.segment.writer_alive(); }

private:
    template <class>
    friend class SpscWriter;
    explicit SpscReader(Segment segment) noexcept : ring_{std::move(segment)}, taken_{acquire(*ring_.taken)} {}

    SpscLayout<T> ring_;
    alignas(apart) Word taken_;
};

template <class T>
class SpscWriter {
public:
    /// The capacity is rounded up to a power of two.
    [[nodiscard]] static Result<SpscWriter> create(Place place, std::size_t capacity) {
        auto segment = Segment::create(place, SpscLayout<T>::shape, capacity);
        if (!segment) return segment.error();
        return SpscWriter{*std::move(segment)};
    }

    /// The other end, for a thread of this process. There must be one at a time.
    [[nodiscard]] SpscReader<T> reader() const noexcept { return SpscReader<T>{ring_.segment.view()}; }

    /// The next slot, to be filled in place. Null while the ring is full.
    [[nodiscard]] T* claim() noexcept {
        if (committed_ == room_until_) {
            room_until_ = acquire(*ring_.taken) + ring_.mask + 1;
            if (committed_ == room_until_) return nullptr;
        }
        return &ring_.slots[committed_ & ring_.mask].item;
    }

    /// Only after `claim` gave a slot.
    void commit() noexcept {
        Word& stamp = ring_.slots[committed_ & ring_.mask].stamp;
        release(stamp, ++committed_);
    }

    /// False while the ring is full.
    [[nodiscard]] bool push(const T& item) noexcept {
        T* const slot = claim();
        if (slot == nullptr) return false;
        *slot = item;
        commit();
        return true;
    }

private:
    explicit SpscWriter(Segment segment) noexcept : ring_{std::move(segment)} {}

    SpscLayout<T> ring_;
    alignas(apart) Word committed_ = 0;
    Word room_until_ = 0;
};

}  // namespace pitside::ipc
