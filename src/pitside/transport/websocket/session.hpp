#pragma once

#include <array>
#include <optional>
#include <string>

#include "pitside/transport/stream/stream.hpp"
#include "pitside/transport/websocket/endpoint.hpp"
#include "pitside/transport/websocket/reader.hpp"

namespace pitside::transport {

/// Over all the connections of one endpoint.
struct SessionCounters {
    std::uint64_t opened = 0;
    std::uint64_t messages_received = 0;
    std::uint64_t messages_sent = 0;
    std::uint64_t sends_refused = 0;
    std::array<std::uint64_t, static_cast<std::size_t>(Closure::Cause::cut) + 1> closures{};

    void count(const Closure& closure) noexcept { ++closures[static_cast<std::size_t>(closure.cause)]; }
    void report(MetricsPage& page, std::string_view role) const;
};

/// A WebSocket from the end of its opening handshake, the same for a client and a server. It takes over the stream.
class Session final : private StreamHandler {
public:
    struct Parts {
        Loop& loop;
        Stream& stream;
        WebSocketHandler& handler;
        SessionCounters& counters;
        ConnectionId id;
        Role role;
        std::optional<DeflateTerms> deflate;
        /// Called once, when the stream has been closed. It must tell the handler, and not destroy the session.
        std::function<void(Closure)> finished;
    };

    Session(Parts parts, const WebSocketOptions& options);

    /// Calls `on_open`, unless that is done. Otherwise it happens in the next turn, or before the first message.
    void announce();

    SendResult send(Opcode opcode, Bytes payload);

    /// Queues a whole frame that a server has made for many readers.
    SendResult send_framed(Bytes frame);

    void close(CloseCode code, std::string_view reason);
    /// Ends in the next turn, with no close frame.
    void cut();
    void pause();
    void resume();

    [[nodiscard]] bool is_open() const noexcept { return state_ == State::open; }
    [[nodiscard]] std::size_t queued_bytes() const noexcept { return stream_.queued_bytes(); }

private:
    enum class State : std::uint8_t { open, closing, finished };

    std::size_t on_data(MutableBytes bytes) override;
    void on_drained() override;
    void on_end(const StreamEnd& end) override;

    void deliver(MessageReader::Kind kind, Bytes payload);
    [[nodiscard]] MutableBytes read_in_pieces(MutableBytes bytes);
    void on_control(const MessageReader::Item& item);
    void answer_ping(Bytes payload);
    [[nodiscard]] SendResult admit(std::size_t size) noexcept;
    SendResult write(Frame frame);
    void write_close(CloseCode code, std::string_view reason);
    void finish(Closure closure, Duration linger);

    void note_activity(bool message);
    void restart_clocks();
    [[nodiscard]] Instant ping_deadline() const noexcept;
    [[nodiscard]] Instant silence_deadline() const noexcept;
    void set_timer();
    void on_timer();

    Stream& stream_;
    WebSocketHandler& handler_;
    SessionCounters& counters_;
    ConnectionId id_;
    State state_ = State::open;
    bool announced_ = false;
    bool keeps_time_;
    Role role_;
    MessageReader reader_;

    Loop& loop_;
    WebSocketOptions options_;
    std::function<void(Closure)> finished_;
    std::optional<Deflater> deflater_;
    /// While the queue is full, only the latest ping is remembered, as RFC 6455 allows.
    std::optional<std::string> owed_pong_;
    /// What `close` was given.
    Closure own_closure_;

    /// Messages only move these times. The timer finds that out when it fires, and is then set again.
    std::uint64_t heard_in_turn_ = 0;
    Instant heard_at_;
    Instant message_at_;
    std::optional<Instant> pinged_at_;
    Timer timer_;
};

}  // namespace pitside::transport
