#pragma once

#include <deque>

#include "pitside/venue/gateway/fix/session.hpp"
#include "pitside/venue/gateway/session_table.hpp"

namespace pitside::venue {

/// A FIX session whose sequence numbers are in the journal, as those of a named session of the core. It sends a message
/// only when the command that numbers it has been applied, so no crash or failover can give a number two meanings.
class JournalledSession : public FixSession, SessionHolder, ReportRecipient, ResendQueue::Client {
public:
    /// `name` tells it from the account's other sessions.
    JournalledSession(FixContext& context, FixLink& link, const Key& key, const Name& name);
    ~JournalledSession() override;

    [[nodiscard]] Readiness prepare(const fix::Message& logon) final;
    void leave() final;
    void check_timers(bool has_waiting_input) final;

protected:
    [[nodiscard]] bool is_ready() final;
    void send_kept(const fix::Reply& reply) final;
    void send_passing(std::vector<fix::Reply> replies) final;

    /// A status report for each, which shows the order as it is when that is sent. `fields` go into every report, and
    /// `last_fields` into the last one too.
    void send_statuses(std::vector<ReportedOrder> orders, std::string fields, std::string last_fields);

    /// For the message that is being taken.
    [[nodiscard]] SubmitError submit(const Action& action);

    /// Whether all that it has submitted has been applied.
    [[nodiscard]] bool is_settled() const noexcept { return unanswered_ == 0 && unsubmitted_.empty(); }
    [[nodiscard]] std::size_t unanswered() const noexcept { return unanswered_; }
    [[nodiscard]] std::uint64_t last_answered() const noexcept { return last_request_ - unanswered_; }
    /// Of the next command or note.
    [[nodiscard]] Origin next_origin() const noexcept {
        return {key_.id, id_, last_request_ + unsubmitted_.size() + 1};
    }

    /// Whether it must wait, as the account has used up its share of commands without effect.
    [[nodiscard]] bool must_rest();

private:
    enum class Stage : std::uint8_t { fresh, joining, joined, greeting, live, gone };

    /// What is sent when its note is applied.
    struct Pending {
        std::vector<fix::Reply> replies;
        std::vector<ReportedOrder> statuses;
        std::string fields;
        std::string last_fields;
    };

    struct Range {
        std::uint64_t first = 0;
        std::uint64_t last = 0;
    };

    void on_logon(const fix::Message& logon) final;
    void on_resend_request(std::uint64_t first, std::uint64_t last) final;
    void wind_up() final;

    void on_joined(SessionId session, Reason reason) final;
    void on_answer(const Command& command, Outcome outcome) final;
    void on_replaced() final { link_.cut(); }
    void on_session_lost() final { link_.cut(); }

    fix::Writer begin_message(std::string_view type) final { return begin(type); }
    void on_order_changed(const ReportedOrder& state) final;

    const fix::Framer* framer_for_more() final;
    void on_resent(const JournalResend& resend, const IoResult<>& result) final;

    [[nodiscard]] Readiness join(const fix::Message& logon);
    [[nodiscard]] std::optional<Refusal> make_room(const fix::Message& logon, const std::vector<Session>& named);
    void note(Pending pending, const decltype(NoteSession::message)& kept = {});
    [[nodiscard]] bool submit_notes();
    [[nodiscard]] SubmitError submit_as(KeyId key, const Action& action);
    void on_noted(const NoteSession& note);
    void start_resend(Range range);

    Name name_;
    Stage stage_ = Stage::fresh;
    SessionId id_{};
    Reason join_failure_{};
    /// Lent to the session table, and nulled when the link closes.
    SessionTable::Joiner self_ = std::make_shared<SessionHolder*>(static_cast<SessionHolder*>(this));

    std::uint64_t last_request_ = 0;
    /// The core's `last_received`, once all that is submitted or noted here has been applied.
    std::uint64_t last_received_ = 0;
    std::size_t unanswered_ = 0;
    /// What a logon has asked for, until its answer is noted.
    std::optional<NoteSession> logon_;
    std::deque<NoteSession> unsubmitted_;
    /// One for each note that is not yet applied.
    std::deque<Pending> pending_;
    transport::Timer rest_timer_;

    /// The link closes once all is sent, or at this time.
    std::optional<Instant> closing_by_;
    bool is_resending_ = false;
    std::optional<Instant> holding_since_;
    std::optional<Range> next_resend_;
};

}  // namespace pitside::venue
