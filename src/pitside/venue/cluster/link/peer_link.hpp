#pragma once

#include <string>

#include "pitside/transport/stream/stream.hpp"
#include "pitside/venue/cluster/link/peer_messages.hpp"
#include "pitside/venue/sequencer/options.hpp"

namespace pitside::venue {

/// A connection between two nodes: frames over TCP or TLS, once each end has proved that it knows the secret.
class PeerLink final : transport::StreamHandler {
public:
    static constexpr std::size_t max_payload = BatchHeader::max_length;

    /// Any of these may call the link, but not destroy it.
    class Handler {
    public:
        /// The other end has proved itself.
        virtual void on_trusted() {}
        /// Both are borrowed.
        virtual void on_message(const peer::Message& message, Bytes payload) = 0;
        virtual void on_drained() {}
        /// Not after `close`.
        virtual void on_broken(std::string_view cause) = 0;

    protected:
        ~Handler() = default;
    };

    PeerLink(transport::Loop& loop, const ClusterOptions& options, Handler& handler);

    /// `address` is HOST:PORT. Any earlier connection is closed.
    void dial(std::string_view address);
    [[nodiscard]] transport::SocketHandler* accept(transport::SocketId socket);

    /// It is for the caller to bound what is queued.
    void send(const peer::Message& message, Bytes payload = {});
    [[nodiscard]] std::size_t queued_bytes() const noexcept { return stream_.queued_bytes(); }

    /// Encrypts the connection's next text under the secret, or decrypts it.
    [[nodiscard]] std::string veil(std::string_view text);

    /// What is queued has a moment to get out.
    void close();
    [[nodiscard]] bool closed() const noexcept { return stage_ == Stage::closed; }

    /// The connection failed or ended before the other end had said a word.
    [[nodiscard]] bool refused() const noexcept { return refused_; }

    /// To be called once a heartbeat: for how many of those nothing has arrived. A node that is held up itself counts
    /// one, however long that took, and reads its sockets before the next.
    unsigned count_silence() noexcept { return ++silent_beats_; }

    void set_handler(Handler& handler) noexcept { handler_ = &handler; }

private:
    enum class Stage : std::uint8_t { closed, greeting, proving, trusted };

    void on_open() override;
    std::size_t on_data(MutableBytes bytes) override;
    void on_drained() override { handler_->on_drained(); }
    void on_end(const transport::StreamEnd& end) override;

    void begin(bool dialling);
    /// Returns how much it used.
    std::size_t take_frames(Bytes bytes);
    void take(const peer::Message& message, Bytes payload);
    [[nodiscard]] std::string sign(std::string_view purpose) const;
    [[nodiscard]] std::string proof_of(bool dialler) const { return sign(dialler ? "dialler" : "listener"); }
    void fail(std::string_view cause);

    transport::Loop& loop_;
    const ClusterOptions& options_;
    Handler* handler_;
    transport::Stream stream_;
    transport::ByteBuffer partial_;
    Stage stage_ = Stage::closed;
    bool dialling_ = false;
    bool refused_ = false;
    /// The dialler's, and the listener's.
    std::array<Int128, 2> nonces_{};
    std::uint64_t veiled_ = 0;
    unsigned silent_beats_ = 0;
};

}  // namespace pitside::venue
