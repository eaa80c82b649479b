#include "pitside/transport/io/byte_buffer.hpp"

#include <algorithm>

namespace pitside::transport {

void ByteBuffer::make_room(std::size_t count) {
    constexpr std::size_t smallest = 512;
    const MutableBytes held = bytes();
    const std::size_t needed = held.size() + count;
    // Sliding down must win as much room as it copies, or a steady trickle would cost quadratic time.
    if (needed <= capacity_ && front_ >= held.size()) {
        std::copy(held.begin(), held.end(), memory_.get());
    } else {
        capacity_ = std::max({smallest, needed, 2 * std::min(capacity_, needed)});
        auto larger = std::make_unique_for_overwrite<std::byte[]>(capacity_);
        std::copy(held.begin(), held.end(), larger.get());
        memory_ = std::move(larger);
    }
    front_ = 0;
    back_ = held.size();
}

}  // namespace pitside::transport
