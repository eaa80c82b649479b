#include "pitside/transport/websocket/vector.hpp"

#include <algorithm>
#include <array>

namespace pitside::transport {
namespace {

// The compiler's own vectors: SSE2 or NEON as they stand, and AVX2 within a function that is marked for it.
using Words16 = std::uint32_t __attribute__((vector_size(16)));
using Words32 = std::uint32_t __attribute__((vector_size(32)));

void mask_bytes(Bytes from, std::byte* to, std::uint32_t key) noexcept {
    for (const std::byte byte : from) {
        *to++ = byte ^ static_cast<std::byte>(key);
        key = std::rotr(key, 8);
    }
}

bool is_ascii_bytes(Bytes bytes) noexcept {
    return std::all_of(bytes.begin(), bytes.end(), [](std::byte byte) { return byte < std::byte{0x80}; });
}

/// Masks all the whole blocks, and moves past them.
template <class Block>
[[gnu::always_inline]] inline void mask_blocks(Bytes& from, std::byte*& to, std::uint32_t key) noexcept {
    for (; from.size() >= sizeof(Block); from = from.subspan(sizeof(Block)), to += sizeof(Block)) {
        Block block;
        std::memcpy(&block, from.data(), sizeof block);
        block ^= key;
        std::memcpy(to, &block, sizeof block);
    }
}

/// The last block overlaps the one before it, so there must be at least one.
template <class Block>
[[gnu::always_inline]] inline bool is_ascii_blocks(Bytes bytes) noexcept {
    Block seen;
    std::memcpy(&seen, bytes.data() + bytes.size() - sizeof seen, sizeof seen);
    const std::size_t size = bytes.size();  // g++ ignores the pragma if the condition holds a call
#pragma GCC unroll 4
    for (std::size_t at = 0; at + sizeof(Block) < size; at += sizeof(Block)) {
        Block block;
        std::memcpy(&block, bytes.data() + at, sizeof block);
        seen |= block;
    }
    std::array<std::uint64_t, sizeof(Block) / 8> words{};
    std::memcpy(words.data(), &seen, sizeof seen);
    std::uint64_t folded = 0;
    for (const std::uint64_t word : words) folded |= word;
    return (folded & 0x8080'8080'8080'8080) == 0;
}

void mask_16(Bytes from, std::byte* to, std::uint32_t key) noexcept {
    mask_blocks<Words16>(from, to, key);
    mask_blocks<std::uint32_t>(from, to, key);
    mask_bytes(from, to, key);
}

bool is_ascii_16(Bytes bytes) noexcept {
    return bytes.size() >= sizeof(Words16) ? is_ascii_blocks<Words16>(bytes) : is_ascii_bytes(bytes);
}

#ifdef __x86_64__
[[gnu::target("avx2")]] void mask_avx2(Bytes from, std::byte* to, std::uint32_t key) noexcept {
    mask_blocks<Words32>(from, to, key);
    mask_blocks<std::uint32_t>(from, to, key);
    mask_bytes(from, to, key);
}

[[gnu::target("avx2")]] bool is_ascii_avx2(Bytes bytes) noexcept {
    return bytes.size() >= sizeof(Words32) ? is_ascii_blocks<Words32>(bytes) : is_ascii_16(bytes);
}
#endif

constexpr std::array all_routines{
#ifdef __x86_64__
    VectorRoutines{"avx2", mask_avx2, is_ascii_avx2},
#endif
    VectorRoutines{"vector128", mask_16, is_ascii_16},
    VectorRoutines{"bytes", mask_bytes, is_ascii_bytes},
};

}  // namespace

std::span<const VectorRoutines> vector_routines() noexcept {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2")) return std::span{all_routines}.subspan(1);
#endif
    return all_routines;
}

}  // namespace pitside::transport
