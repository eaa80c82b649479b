#pragma once

#include <map>
#include <string>

#include "pitside/protocol/fix/dictionary.hpp"
#include "pitside/protocol/fix/writer.hpp"

namespace pitside::fix {

/// FIX 4.4's session layer over one connection, as initiator or as acceptor. It has no socket, clock or store: its
/// owner gives it messages and the time, sends its `Output`, and keeps the sequence numbers from one connection to the
/// next.
class Session {
public:
    struct Options {
        std::string sender;
        std::string target;
        std::uint64_t next_in = 1;
        std::uint64_t next_out = 1;
        /// How far a `SendingTime` may be from the session's own time.
        Duration max_skew = std::chrono::minutes{2};
        /// How long it waits for the answer to a `Logon`, and to a `Logout`.
        Duration logon_timeout = std::chrono::seconds{10};
        Duration logout_timeout = std::chrono::seconds{2};
        /// Of messages that wait for a gap to be filled. More are dropped, as they will be sent again.
        std::size_t max_queued_bytes = 1 << 20;
    };

    /// Any of these may send, and none may destroy the session.
    class Handler {
    public:
        /// The peer's `Logon` is taken, and an acceptor is about to answer it. One that resets the numbers may come
        /// again.
        virtual void on_logon(const Message& /*logon*/) {}

        /// Each valid application message, and each `Reject`, once and in sequence. With false, it is not yet taken.
        [[nodiscard]] virtual bool on_message(const Message& message) = 0;

        /// Each of these numbers must be sent again, or be covered by a gap fill: see `framer`.
        virtual void on_resend_request(std::uint64_t first, std::uint64_t last) = 0;

        /// Each message that the session itself makes. An owner who must store it first may `send` it later.
        virtual void on_session_message(Session& session, std::string_view type, std::string_view fields) {
            session.send(type, fields);
        }

        /// The connection is to be closed, once what has been written is sent.
        virtual void on_ended(std::string_view cause) = 0;

    protected:
        ~Handler() = default;
    };

    /// It is an acceptor, unless `log_on` is called before it receives anything.
    Session(Options options, const Dictionary& dictionary, Handler& handler, Output& output);

    /// Before any other call, and whenever time has passed.
    void set_time(Instant now, Timestamp wall_time) noexcept;

    /// `fields` are such as `Username` and `Password`. With `reset`, both sides count from 1 again.
    void log_on(std::chrono::seconds heartbeat, std::string_view fields = {}, bool reset = false);
    /// It ends at the answer, or after `logout_timeout`.
    void log_out(std::string_view text = {});

    /// False if the handler has not taken it, or one before it: offer it again later.
    [[nodiscard]] bool receive(const Message& message);
    /// Offers the handler the messages whose gap has been filled. False if it has not taken them all.
    [[nodiscard]] bool catch_up();
    /// For input that is garbled, which ends a session only before its `Logon`.
    void receive_garbled();
    /// The peer has sent something that the owner is not yet ready to read.
    void note_alive() noexcept;

    /// Sends heartbeats and test requests, and gives up on a silent peer. Call it several times a heartbeat interval.
    void check_timers();

    /// Takes the next number. Add the body, and give the message to `Framer::finish`.
    [[nodiscard]] Writer begin(std::string_view type) {
        last_sent_ = now_;
        return framer_.begin(output_, type, next_out_++);
    }
    void send(std::string_view type, std::string_view fields) { Framer::finish(begin(type).raw(fields)); }

    /// For resends, which take no new number.
    [[nodiscard]] const Framer& framer() const noexcept { return framer_; }

    [[nodiscard]] bool is_logged_on() const noexcept { return state_ == State::logged_on; }
    [[nodiscard]] bool has_ended() const noexcept { return state_ == State::ended; }

    /// Within `on_message`, it is one more than that message's.
    [[nodiscard]] std::uint64_t next_in() const noexcept { return next_in_; }
    [[nodiscard]] std::uint64_t next_out() const noexcept { return next_out_; }
    void set_next_out(std::uint64_t number) noexcept { next_out_ = number; }

private:
    enum class State : std::uint8_t { awaiting_logon, logon_sent, logged_on, logout_sent, ended };

    [[nodiscard]] bool take(const Message& message);
    /// If it is not, the session logs out.
    [[nodiscard]] bool is_from_peer(const Message& message);
    [[nodiscard]] bool is_timely(std::string_view sending_time) noexcept;
    [[nodiscard]] bool has_valid_first_time(const Message& message);
    void take_logon(const Message& message, std::uint64_t number);
    void take_out_of_turn(const Message& message, std::uint64_t number);
    [[nodiscard]] bool take_next(const Message& message);
    void take_logout(const Message& message);
    void take_resend_request(const Message& message);
    void take_sequence_reset(const Message& message);
    void take_too_low(const Message& message, std::uint64_t number);
    /// An empty text stands for a message that has had its effect, and only holds its number.
    void queue(std::uint64_t number, std::string_view text);
    void ask_for_resend();

    void say(std::string_view type, std::string_view fields);
    void say_logon(std::string_view fields, bool reset);
    void reject(const Message& message, const Violation& violation);
    void abort(std::string_view text);
    void end(std::string_view cause);

    Options options_;
    const Dictionary& dictionary_;
    Handler& handler_;
    Output& output_;
    Framer framer_;
    State state_ = State::awaiting_logon;
    std::uint64_t next_in_;
    std::uint64_t next_out_;

    Instant now_;
    Timestamp wall_time_;
    std::chrono::seconds heartbeat_{};
    Instant last_sent_;
    Instant last_received_;
    /// Of the answer to a `Logon` or a `Logout`.
    Instant deadline_;
    bool has_sent_test_request_ = false;
    /// Many messages in a row have the same.
    std::string last_sending_text_;
    Timestamp last_sending_time_;

    std::map<std::uint64_t, std::string> queued_;
    std::size_t queued_bytes_ = 0;
    /// A resend has been asked for while `next_in_` is not beyond this.
    std::uint64_t gap_end_ = 0;
    /// `next_in_` when it last moved within a gap, and when that was seen.
    std::uint64_t gap_progress_ = 0;
    Instant gap_progress_at_;
};

}  // namespace pitside::fix
