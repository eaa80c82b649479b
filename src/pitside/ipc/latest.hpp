#pragma once

#include <array>
#include <optional>
#include <type_traits>

#include "pitside/ipc/segment.hpp"
#include "pitside/ipc/words.hpp"

// Slots that each hold the latest value, for one writer and any number of readers. The writer never waits.
namespace pitside::ipc {

/// A slot has two copies, and the writer fills the one that is not shown. So a writer that stalls or dies in the middle
/// of a value holds no reader up.
template <class T>
struct LatestLayout {
    static_assert(std::is_trivially_copyable_v<T>, "it must mean the same in another process");

    using Copy = std::array<Word, words_for(sizeof(T))>;

    struct alignas(apart) Slot {
        /// Twice the number of values written, and one more while the next is being written.
        Word progress;
        std::array<Copy, 2> copies;
    };

    static constexpr Segment::Shape shape{Segment::Kind::latest, sizeof(T),
                                          [](std::size_t count) { return count * sizeof(Slot); }};
};

/// Any thread may use it.
template <class T>
class LatestReader {
public:
    struct Reading {
        T value;
        /// Counts the slot's values from 1, so that a reader can tell how many it missed.
        std::uint64_t version = 0;
    };

    [[nodiscard]] static Result<LatestReader> open(Place place) {
        auto segment = Segment::open(place, LatestLayout<T>::shape);
        if (!segment) return segment.error();
        return LatestReader{*std::move(segment)};
    }

    [[nodiscard]] std::size_t size() const noexcept { return segment_.count(); }

    /// Never torn. Nothing unless the slot, which must be below `size()`, has a version above `after`.
    [[nodiscard]] std::optional<Reading> read(std::size_t slot, std::uint64_t after = 0) const noexcept {
        typename LatestLayout<T>::Copy copy;
        while (true) {
            const Word version = acquire(slots_[slot].progress) / 2;
            if (version <= after) return std::nullopt;
            acquire_words(copy.data(), slots_[slot].copies[version % 2].data(), copy.size());
            // This copy is next written for the value after the next.
            if (acquire(slots_[slot].progress) <= 2 * version + 2) return Reading{load<T>(copy.data()), version};
        }
    }

    [[nodiscard]] bool writer_alive() const noexcept { return segment_.writer_alive(); }

private:
    template <class>
    friend class LatestWriter;
    using Slot = typename LatestLayout<T>::Slot;
    explicit LatestReader(Segment segment) noexcept : segment_{std::move(segment)}, slots_{segment_.at<Slot>(0)} {}

    Segment segment_;
    const Slot* slots_;
};

/// For one thread.
template <class T>
class LatestWriter {
public:
    [[nodiscard]] static Result<LatestWriter> create(Place place, std::size_t slots = 1) {
        auto segment = Segment::create(place, LatestLayout<T>::shape, slots);
        if (!segment) return segment.error();
        return LatestWriter{*std::move(segment)};
    }

    /// For the threads of this process.
    [[nodiscard]] LatestReader<T> reader() const noexcept { return LatestReader<T>{segment_.view()}; }

    /// The slot must be one of those that were created.
    void write(std::size_t slot, const T& value) noexcept {
        const Word version = acquire(slots_[slot].progress) / 2 + 1;
        release(slots_[slot].progress, 2 * version - 1);
        release_bytes(slots_[slot].copies[version % 2].data(), std::as_bytes(std::span{&value, 1}));
        release(slots_[slot].progress, 2 * version);
    }

private:
    using Slot = typename LatestLayout<T>::Slot;
    explicit LatestWriter(Segment segment) noexcept : segment_{std::move(segment)}, slots_{segment_.at<Slot>(0)} {}

    Segment segment_;
    Slot* slots_;
};

}  // namespace pitside::ipc
