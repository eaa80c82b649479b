#pragma once

#include <deque>

#include "pitside/transport/stream/stream.hpp"
#include "pitside/venue/gateway/fix/context.hpp"
#include "pitside/venue/gateway/thread_shares.hpp"

namespace pitside::venue {

/// The flow of FIX messages over one socket, both ways. A message that cannot be taken yet stays first in line, and
/// reading stops, so TCP slows the sender and nothing is dropped or reordered.
class FixLink : transport::StreamHandler {
public:
    static constexpr std::size_t max_message_size = 8192;
    /// With more than this unsent, nothing more is done that the client has asked for.
    static constexpr std::size_t busy_backlog = 1 << 20;

    explicit FixLink(FixContext& context);
    ~FixLink() override;

    [[nodiscard]] transport::SocketHandler* adopt(transport::SocketId socket,
                                                  const std::optional<transport::TlsServerContext>& tls) {
        return stream_.adopt(socket, tls);
    }

    /// Whoever writes here must `schedule_flush`, and it then leaves at the end of the turn.
    [[nodiscard]] fix::Output& output() noexcept { return output_; }
    void schedule_flush() { turn_end_.request(); }

    /// While it holds its output, only what is sent ahead leaves.
    void hold_output(bool holds);
    void send_ahead(std::string_view messages);

    /// Bytes that the socket has not yet taken.
    [[nodiscard]] std::size_t backlog() const noexcept { return output_.size() + sent_backlog(); }
    [[nodiscard]] std::size_t sent_backlog() const noexcept { return delayed_bytes_ + stream_.queued_bytes(); }

    /// The message that waits is offered again, at the end of the turn.
    void wake();
    /// For whoever empties `FixContext::waiting`.
    void wake_from_list() {
        is_listed_ = false;
        wake();
    }

    /// Whether the core shows all that any node had answered when this was first asked for the message that is first in
    /// line. If not, the link is woken when it does.
    [[nodiscard]] bool is_current();

    /// What it has written still gets a moment to leave. `cut` gives it none.
    void close();
    void cut();
    [[nodiscard]] bool is_closed() const noexcept { return is_closed_; }

    /// Null until the client has proved a key.
    [[nodiscard]] ThreadShare* share() const noexcept { return share_.get(); }
    /// Null unless faults are on.
    [[nodiscard]] FixTap* active_tap() const noexcept {
        return context_.tap != nullptr && share_ && context_.tap->is_active() ? context_.tap : nullptr;
    }
    [[nodiscard]] FixTap::Client& tap_client() noexcept { return tap_client_; }

protected:
    /// Before each run of messages. With false, none is offered until the link is woken.
    [[nodiscard]] virtual bool on_turn() = 0;
    /// With false, the same message is offered again once the link is woken.
    [[nodiscard]] virtual bool on_message(const fix::Message& message) = 0;
    virtual void on_bad_input(fix::Frame::Kind kind) = 0;
    /// Called once, when it closes for any cause.
    virtual void on_closed() = 0;

    void identify(const Key& key, std::string_view service);
    [[nodiscard]] bool has_waiting_input() const noexcept { return stream_.is_paused(); }

    FixContext& context_;

private:
    enum class Progress : std::uint8_t { done, wait, more };

    struct Delayed {
        Instant due;
        std::string message;
    };

    std::size_t on_data(MutableBytes bytes) final;
    void on_drained() final;
    void on_end(const transport::StreamEnd& /*end*/) final { close(); }

    /// Returns what is left. `has_turn` is for when the link has waited for its share.
    std::string_view offer(std::string_view input, bool has_turn);
    Progress offer_some(std::string_view& input);
    void offer_unread(bool has_turn);
    void end_turn();
    void flush();
    void send_through_tap(std::string_view messages);
    void send_delayed();
    void send_now(std::string_view messages);

    transport::Stream stream_;
    transport::TurnEnd turn_end_;
    transport::ByteBuffer unread_;
    fix::Message message_;
    fix::Output output_;
    std::shared_ptr<ThreadShare> share_;
    /// For callbacks that may outlive the link, and nulled when it closes.
    std::shared_ptr<FixLink*> handle_ = std::make_shared<FixLink*>(this);
    enum class Currency : std::uint8_t { unknown, asked, confirmed } currency_{};
    bool is_woken_ = false;
    bool is_listed_ = false;
    bool waits_for_share_ = false;
    bool holds_output_ = false;
    bool is_closed_ = false;

    FixTap::Client tap_client_;
    std::deque<Delayed> delayed_;
    std::size_t delayed_bytes_ = 0;
    transport::Timer delay_timer_;
};

}  // namespace pitside::venue
