#pragma once

#include <memory>
#include <optional>
#include <string>

#include "pitside/transport/io/byte_buffer.hpp"
#include "pitside/transport/io/loop.hpp"
#include "pitside/transport/latency/probe.hpp"
#include "pitside/transport/stream/dial_options.hpp"
#include "pitside/transport/stream/send_result.hpp"
#include "pitside/transport/tls/session.hpp"

namespace pitside::transport {

struct StreamEnd {
    enum class Cause : std::uint8_t {
        closed,  ///< The peer closed its side; under TLS, with close_notify.
        cut,     ///< A reset, or the end of a TLS stream with no close_notify.
        connect_failed,
        timed_out,
        tls_failed,
    };

    Cause cause = Cause::closed;
    /// For a person to read.
    std::string reason;
};

/// Each is called from the loop, never from within a call of the user's, and may call anything on the stream but its
/// destructor.
class StreamHandler {
public:
    virtual ~StreamHandler() = default;

    /// Connected, and any TLS handshake is over. Not called for a plain socket that was adopted.
    virtual void on_open() {}

    /// The bytes are borrowed, and may be changed in place. Returns how many it took: the rest are offered again at
    /// once, or after `resume` if it has paused the stream. Unless it pauses or closes, it must take some.
    virtual std::size_t on_data(MutableBytes bytes) = 0;

    virtual void on_drained() {}

    /// After the last data. The stream closes when this returns, and what it has queued still gets a moment to leave.
    virtual void on_end(const StreamEnd& end) = 0;
};

class Dialer;

/// One TCP connection, with or without TLS. Once it has closed or ended, it can connect again.
class Stream final : private SocketHandler {
public:
    static constexpr Duration default_linger = std::chrono::seconds{2};

    /// Past `max_queued_bytes`, `send` gives `back_pressure`; an empty queue takes any size.
    Stream(Loop& loop, StreamHandler& handler, std::size_t max_queued_bytes = 4 << 20);
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream();

    /// Tries each address of `host` in turn. `on_open` or `on_end` follows.
    void connect(const std::string& host, std::uint16_t port, bool tls, const DialOptions& options = {});

    /// For a `Loop::Acceptor`, which should return the result. A time limit on the TLS handshake is the caller's to
    /// set.
    [[nodiscard]] SocketHandler* adopt(SocketId socket, const std::optional<TlsServerContext>& tls = std::nullopt);

    SendResult send(Bytes bytes);

    /// As `Loop::append`: room for the caller to fill at once, whatever the bound. Empty unless the stream is open.
    [[nodiscard]] MutableBytes append(std::size_t size);
    [[nodiscard]] std::size_t queued_bytes() const noexcept;

    void pause();
    void resume();

    /// The handler is not called again. What is queued has `linger` to get out.
    void close(Duration linger = default_linger);

    [[nodiscard]] bool is_open() const noexcept { return state_ == State::open; }
    [[nodiscard]] bool is_paused() const noexcept { return paused_; }

    /// What the TLS handshake agreed, if there was one.
    [[nodiscard]] std::optional<TlsAgreement> tls_agreement() const noexcept;

    /// For a protocol that hands over to another, even in the middle of `on_data`.
    void set_handler(StreamHandler& handler) noexcept { handler_ = &handler; }

    /// Told of each receive and each record. The handler tells it of messages.
    [[nodiscard]] LatencyProbe& probe() noexcept { return probe_; }

private:
    enum class State : std::uint8_t { closed, dialing, handshaking, open };

    void on_connected() override;
    void on_data(MutableBytes bytes) override;
    void on_sending() override;
    void on_drained() override;
    void on_end(int error) override;

    void open();
    void open_records(MutableBytes bytes);
    [[nodiscard]] std::size_t offer(MutableBytes bytes);
    void deliver(MutableBytes bytes);
    void continue_handshake();
    void catch_up();
    void seal();
    void end(const StreamEnd& end);
    void end_after_held(StreamEnd end);
    [[nodiscard]] auto wire() noexcept;

    Loop& loop_;
    StreamHandler* handler_;
    State state_ = State::closed;
    bool paused_ = false;
    SocketId socket_;
    LatencyProbe probe_;
    std::optional<TlsSession> tls_;
    /// Plaintext that arrived before a pause took hold, and any end that came after it. In the handshake, its records.
    ByteBuffer held_;
    std::optional<StreamEnd> held_end_;
    /// A turn's plaintext is gathered, so that it leaves in as few records as possible.
    ByteBuffer unsealed_;
    std::size_t max_queued_bytes_;
    Timer catch_up_;
    std::unique_ptr<Dialer> dialer_;
};

}  // namespace pitside::transport
