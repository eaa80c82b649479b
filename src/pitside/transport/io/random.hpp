#pragma once

#include <cstdint>
#include <type_traits>

#include "pitside/transport/io/loop.hpp"

namespace pitside::transport {

/// A number or an id with every bit at random. In the simulator it follows from the seed.
template <class Value = std::uint64_t>
    requires std::is_integral_v<Value> || std::is_enum_v<Value>
[[nodiscard]] Value random_value(Loop& loop) {
    Value value{};
    loop.random_bytes(std::as_writable_bytes(std::span{&value, 1}));
    return value;
}

}  // namespace pitside::transport
