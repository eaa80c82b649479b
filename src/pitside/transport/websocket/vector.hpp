#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "pitside/base/bytes.hpp"

namespace pitside::transport {

/// The two loops that touch every byte of a payload, for one instruction set.
struct VectorRoutines {
    std::string_view name;

    /// Writes `from` xor the repeated `key` to `to`, which may be the same bytes. The key's low byte comes first.
    void (*mask)(Bytes from, std::byte* to, std::uint32_t key) noexcept;

    bool (*is_ascii)(Bytes bytes) noexcept;
};

/// Those that this CPU can run, the fastest first. The last works a byte at a time.
[[nodiscard]] std::span<const VectorRoutines> vector_routines() noexcept;

}  // namespace pitside::transport
