#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "pitside/base/bytes.hpp"

// Mapped memory holds plain 64-bit words, which are atomic by the way they are accessed.
namespace pitside::ipc {

using Word = std::uint64_t;
static_assert(std::atomic_ref<Word>::is_always_lock_free, "a lock would not work between processes");

/// Words this far apart never share a cache line, nor the pair of lines that a prefetcher fetches together.
inline constexpr std::size_t apart = 128;

[[nodiscard]] constexpr std::size_t words_for(std::size_t bytes) noexcept {
    return (bytes + sizeof(Word) - 1) / sizeof(Word);
}

[[nodiscard]] inline Word acquire(const Word& word) noexcept {
    return std::atomic_ref{const_cast<Word&>(word)}.load(std::memory_order_acquire);
}

inline void release(Word& word, Word value) noexcept { std::atomic_ref{word}.store(value, std::memory_order_release); }

// For memory that is read while it may be overwritten. A reader that sees any word also sees what the writer stored
// before it, so a version that is read afterwards tells whether the copy is whole. On x86-64 these are plain moves.

inline void release_bytes(Word* to, Bytes from) noexcept {
    for (; from.size() >= sizeof(Word); from = from.subspan(sizeof(Word))) release(*to++, load<Word>(from.data()));
    if (from.empty()) return;
    Word last = 0;
    std::memcpy(&last, from.data(), from.size());
    release(*to, last);
}

inline void acquire_words(void* to, const Word* from, std::size_t count) noexcept {
    for (std::size_t i = 0; i < count; ++i) store(static_cast<std::byte*>(to) + i * sizeof(Word), acquire(from[i]));
}

}  // namespace pitside::ipc
