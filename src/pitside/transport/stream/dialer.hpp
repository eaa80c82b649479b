#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "pitside/transport/stream/stream.hpp"

namespace pitside::transport {

/// Looks a host up, and connects to each of its addresses in turn, all within one time limit.
class Dialer {
public:
    using Failed = std::function<void(const StreamEnd&)>;

    /// Each attempt puts its socket into `socket`, with `handler`, whose owner tells the dialer how it went.
    Dialer(Loop& loop, SocketId& socket, SocketHandler& handler, Failed failed);

    void start(const std::string& host, std::uint16_t port, const DialOptions& options);

    /// Fails in the next turn.
    void refuse(std::string reason);

    void attempt_failed(int error);

    /// Tries no other address. The time limit runs on, for the TLS handshake, until `stop`.
    void connected();
    void stop() noexcept;

private:
    void on_resolved(IoResult<std::vector<Address>> addresses);
    void on_timer();
    void attempt();

    Loop& loop_;
    SocketId& socket_;
    SocketHandler& handler_;
    Failed failed_;
    Timer timer_;

    std::string name_;
    DialOptions options_;
    Instant deadline_;
    /// The last is tried first.
    std::vector<Address> untried_;
    /// What to report when the timer fires with nothing left to try.
    StreamEnd on_expiry_;
    /// A lookup cannot be canceled, so its callback checks that this is still there.
    std::shared_ptr<Dialer*> lookup_;
};

}  // namespace pitside::transport
