#pragma once

#include <cstdint>

#include "pitside/base/bytes.hpp"
#include "pitside/base/time.hpp"
#include "pitside/transport/io/handle.hpp"

namespace pitside::transport {

using SocketId = Handle<struct SocketTag>;
using ListenerId = Handle<struct ListenerTag>;

struct SocketOptions {
    bool no_delay = true;
    /// The kernel's buffers, in bytes. Zero leaves it to tune them.
    std::uint32_t receive_buffer = 0;
    std::uint32_t send_buffer = 0;
    /// SO_BUSY_POLL.
    std::chrono::microseconds busy_poll{0};
    /// Asks the kernel when each chunk arrived: see `Loop::arrival_time`.
    bool arrival_times = false;
};

/// What happens to one TCP socket. The loop calls these from `poll`, and never from within any other of its functions.
class SocketHandler {
public:
    /// Only for a socket made by `Loop::connect`.
    virtual void on_connected() {}

    /// The bytes are borrowed until the call returns, and may be changed in place.
    virtual void on_data(MutableBytes bytes) = 0;

    /// The last chance to append, for a handler that gathers bytes of its own first: it comes once after any number of
    /// calls to `Loop::append`, before the loop next submits. Unlike the others, `Loop::flush` calls it too.
    virtual void on_sending() {}

    /// All that was queued has gone to the kernel.
    virtual void on_drained() {}

    /// Nothing more will arrive. `error` is an `errno` value, or 0 if the peer closed its side, in which case sending
    /// may still work, and a failure to send is reported by one more call. The owner must still `close` the socket.
    virtual void on_end(int error) = 0;

protected:
    ~SocketHandler() = default;
};

}  // namespace pitside::transport
