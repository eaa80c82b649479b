#pragma once

#include <compare>
#include <cstdint>
#include <functional>

namespace pitside::transport {

/// Names something that comes and goes. A handle that has outlived its object names nothing, even once the slot is in
/// use again. The default names nothing.
template <class Tag>
struct Handle {
    /// Small and dense, so it may index a table of the user's own.
    std::uint32_t slot = 0;
    std::uint32_t generation = 0;

    explicit operator bool() const noexcept { return generation != 0; }
    [[nodiscard]] std::uint64_t number() const noexcept { return std::uint64_t{generation} << 32 | slot; }
    friend auto operator<=>(const Handle&, const Handle&) = default;
};

}  // namespace pitside::transport

template <class Tag>
struct std::hash<pitside::transport::Handle<Tag>> {
    std::size_t operator()(pitside::transport::Handle<Tag> handle) const noexcept { return handle.number(); }
};
