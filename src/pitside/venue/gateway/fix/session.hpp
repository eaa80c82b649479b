#pragma once

#include "pitside/protocol/fix/session.hpp"
#include "pitside/venue/gateway/fix/link.hpp"

namespace pitside::venue {

/// The `TargetCompID` by which a client chooses each kind of session.
constexpr std::string_view fix_orders_id = "PITSIDE";
constexpr std::string_view fix_drop_copy_id = "PITSIDE-DC";
constexpr std::string_view fix_market_data_id = "PITSIDE-MD";

/// What every kind of FIX session does, once its client has proved a key.
class FixSession : protected fix::Session::Handler {
public:
    /// Why a logon is refused.
    struct Refusal {
        std::string text;
        /// The client need only try again.
        bool is_passing = false;
    };
    /// True once it may take the logon. Until then it is asked again whenever the link is woken.
    using Readiness = Result<bool, Refusal>;

    FixSession(FixContext& context, FixLink& link, const Key& key) : context_{context}, link_{link}, key_{key} {}
    FixSession(const FixSession&) = delete;
    FixSession& operator=(const FixSession&) = delete;
    virtual ~FixSession() = default;

    [[nodiscard]] virtual Readiness prepare(const fix::Message& logon) = 0;

    // As `FixLink`'s, once it is prepared.
    [[nodiscard]] bool on_turn();
    [[nodiscard]] bool receive(const fix::Message& message);
    /// The link has closed.
    virtual void leave() = 0;

    /// Called several times a second.
    virtual void check_timers(bool has_waiting_input);

    /// Sends a `Logout`, and closes the link.
    void end(std::string_view text);

    [[nodiscard]] const Key& key() const noexcept { return key_; }

    /// Its next message, which the caller finishes.
    [[nodiscard]] fix::Writer begin(std::string_view type) {
        if (link_.output().empty()) start_output();
        return layer_->begin(type);
    }

protected:
    /// Whether it can take a message now.
    [[nodiscard]] virtual bool is_ready() = 0;
    /// An application message. With false, it is offered again once the link is woken.
    [[nodiscard]] virtual bool on_request(const fix::Message& request) = 0;
    /// Each is sent after all that was sent before it. Only a kept one can be resent, if it is short enough for a note.
    virtual void send_kept(const fix::Reply& reply) { send(reply); }
    virtual void send_passing(std::vector<fix::Reply> replies);
    /// The session has ended, and its link is to close once its last messages are sent.
    virtual void wind_up() { link_.close(); }

    void start(const fix::Message& logon, std::uint64_t next_in, std::uint64_t next_out);
    void send(const fix::Reply& reply) { fix::Framer::finish(begin(reply.type).raw(reply.fields)); }
    void update_time(std::optional<Duration> skew = {});

    /// Answers a `SecurityListRequest`, or a `SecurityStatusRequest` as a snapshot, or else rejects the message.
    void answer_other(const fix::Message& request);

    FixContext& context_;
    FixLink& link_;
    Key key_;
    std::optional<fix::Session> layer_;

private:
    bool on_message(const fix::Message& message) final;
    void on_session_message(fix::Session& session, std::string_view type, std::string_view fields) final;
    void on_ended(std::string_view cause) final;
    void start_output();

    std::string client_;
    /// What the tap has said of the message that is first in line.
    std::optional<FixTap::Reception> reception_;
    std::uint64_t reception_number_ = 0;
};

}  // namespace pitside::venue
