#pragma once

#include <cstdint>

namespace pitside::transport {

// clang-format off
enum class [[nodiscard]] SendResult : std::uint8_t {
    queued,
    back_pressure,  ///< Nothing was queued, as the queue is full. `on_drained` follows once it is empty.
    not_open,       ///< Not yet open, closing, or gone.
    too_large,      ///< A ping or pong of more than 125 bytes.
};
// clang-format on

}  // namespace pitside::transport
