#include "pitside/venue/gateway/fix/journalled_session.hpp"

#include <fmt/core.h>

#include "pitside/base/log.hpp"
#include "pitside/venue/core/rules.hpp"
#include "pitside/venue/gateway/access.hpp"

namespace pitside::venue {
namespace {

constexpr std::size_t max_unanswered = 4096;

/// For the journal to number a session's last messages.
constexpr std::chrono::seconds closing_time{2};

/// New messages wait for a resend only this long, as the client must hear heartbeats.
constexpr std::chrono::seconds longest_hold{1};

}  // namespace

JournalledSession::JournalledSession(FixContext& context, FixLink& link, const Key& key, const Name& name)
    : FixSession{context, link, key}, name_{name}, rest_timer_{context.services.loop, [this] { link_.wake(); }} {}

JournalledSession::~JournalledSession() {
    *self_ = nullptr;
    context_.resends.remove(*this);
}

FixSession::Readiness JournalledSession::prepare(const fix::Message& logon) {
    if (stage_ == Stage::fresh) return join(logon);
    if (join_failure_ != Reason::none)
        return Refusal{fmt::format("the session cannot be opened: {}", to_string(join_failure_)),
                       join_failure_ != Reason::at_capacity};
    // The client takes the orders of its last connection to be gone.
    if (stage_ == Stage::joining || context_.core().is_canceling(key_.account)) return false;

    const Session session = context_.core().session(id_).value_or(Session{});
    last_request_ = session.last_request;
    last_received_ = session.last_received;
    start(logon, session.last_received + 1, session.last_sent + 1);
    return true;
}

FixSession::Readiness JournalledSession::join(const fix::Message& logon) {
    if (context_.core().rules_version() < rules_needed_by(NoteSession{})) return Refusal{std::string{old_rules_text}};
    if (must_rest()) return false;
    std::vector<Session> named;
    context_.core().visit_named_sessions(key_.account, [&](const Session& session) { named.push_back(session); });
    const auto found = std::ranges::find(named, name_, &Session::name);
    if (found == named.end()) {
        if (auto refusal = make_room(logon, named)) return std::move(*refusal);
    }
    SessionTable& table = context_.services.sessions;
    const bool is_submitted =
        found == named.end()
            ? table.open(key_.id, {.account = key_.account, .rights = key_.rights, .name = name_}, self_)
            : table.resume(key_.id, found->id, self_);
    if (is_submitted) {
        link_.share()->count_without_effect(2);  // the logon, and the end of its connection
        stage_ = Stage::joining;
    } else if (context_.sequencer.refusal() == SubmitError::disk_full) {
        return Refusal{std::string{disk_full_text}, true};
    }
    return false;
}

/// A session that has been forgotten must not come back with its old numbers, or it would be asked to send all of its
/// orders again.
std::optional<FixSession::Refusal> JournalledSession::make_room(const fix::Message& logon,
                                                                const std::vector<Session>& named) {
    if (named.size() < context_.options.sessions_per_account) return std::nullopt;
    SessionTable& table = context_.services.sessions;
    const auto idle = std::ranges::find_if(named, [&](const Session& session) {
        const bool may_end = may_trade(key_.rights) || !may_trade(session.rights);
        return may_end && table.holder(session.id) == nullptr && session.node == SessionId::none;
    });
    if (idle == named.end()) return Refusal{fmt::format("the account has {} sessions already", named.size())};
    if (logon[fix::tag::msg_seq_num] != "1") return Refusal{"the session is not known: log on with ResetSeqNumFlag"};
    table.close(idle->id);
    return std::nullopt;
}

void JournalledSession::on_joined(SessionId session, Reason reason) {
    join_failure_ = reason;
    if (reason == Reason::none) id_ = session;
    stage_ = Stage::joined;
    link_.wake();
}

void JournalledSession::leave() {
    stage_ = Stage::gone;
    *self_ = nullptr;
    context_.audience.remove(key_.account, *this);
    context_.resends.remove(*this);
    if (id_ != SessionId::none) context_.services.sessions.detach(id_);
}

void JournalledSession::on_logon(const fix::Message& logon) {
    logon_ = {.reset = logon[fix::tag::reset_seq_num_flag] == "Y",
              .cancel_on_disconnect = logon[fix::tag::cancel_on_disconnect] == "Y"};
    if (stage_ == Stage::live) {
        // The old numbers hold until the reset is applied, and no resend of them may follow its answer.
        layer_->set_next_out(context_.core().session(id_).value_or(Session{}).last_sent + 1);
        context_.resends.remove(*this);
        is_resending_ = false;
        next_resend_.reset();
        link_.hold_output(false);
    }
    if (stage_ != Stage::gone) stage_ = Stage::greeting;
}

void JournalledSession::wind_up() {
    // Some engines would count a `Logout` as the first message of their gap.
    if (is_resending_) return link_.cut();
    if (is_settled()) return link_.close();
    if (!closing_by_) closing_by_ = context_.services.loop.now() + closing_time;
}

void JournalledSession::check_timers(bool has_waiting_input) {
    const Instant now = context_.services.loop.now();
    if (closing_by_ && now >= *closing_by_) return link_.close();
    if (holding_since_ && now - *holding_since_ >= longest_hold) {
        holding_since_.reset();
        link_.hold_output(false);
    }
    if (submit_notes()) FixSession::check_timers(has_waiting_input);
}

bool JournalledSession::is_ready() {
    return (stage_ == Stage::live || stage_ == Stage::joined) && !closing_by_ && unanswered_ < max_unanswered &&
           (unsubmitted_.empty() || submit_notes()) && (pending_.empty() || !must_rest());
}

bool JournalledSession::must_rest() {
    ThreadShare& share = *link_.share();
    if (!share.has_used_up_rejections()) return false;
    rest_timer_.start_at(share.rejected_until());
    return true;
}

void JournalledSession::send_kept(const fix::Reply& reply) { note({.replies = {reply}}, to_note(reply)); }

void JournalledSession::send_passing(std::vector<fix::Reply> replies) { note({.replies = std::move(replies)}); }

void JournalledSession::send_statuses(std::vector<ReportedOrder> orders, std::string fields, std::string last_fields) {
    note({.statuses = std::move(orders), .fields = std::move(fields), .last_fields = std::move(last_fields)});
}

void JournalledSession::note(Pending pending, const decltype(NoteSession::message)& kept) {
    NoteSession note = std::exchange(logon_, std::nullopt).value_or(NoteSession{});
    note.last_received = last_received_ = layer_->next_in() - 1;
    note.sent = static_cast<std::uint32_t>(pending.replies.size() + pending.statuses.size());
    note.message = kept;
    unsubmitted_.push_back(note);
    pending_.push_back(std::move(pending));
    static_cast<void>(submit_notes());
}

/// A note carries no key, so that a client whose key is revoked can still be told so.
bool JournalledSession::submit_notes() {
    while (!unsubmitted_.empty() && stage_ != Stage::gone) {
        const SubmitError error = submit_as(KeyId::none, unsubmitted_.front());
        if (error == SubmitError::backlog_full) return false;
        error == SubmitError::none ? unsubmitted_.pop_front() : link_.close();
    }
    return stage_ != Stage::gone;
}

SubmitError JournalledSession::submit(const Action& action) {
    // The core takes a command for the message after the last that it knows of.
    const std::uint64_t number = layer_->next_in() - 1;
    if (last_received_ + 1 != number) {
        unsubmitted_.push_back({.last_received = last_received_ = number - 1});
        pending_.emplace_back();
        if (!submit_notes()) return SubmitError::backlog_full;
    }
    const SubmitError error = submit_as(key_.id, action);
    if (error == SubmitError::none) last_received_ = number;
    return error;
}

SubmitError JournalledSession::submit_as(KeyId key, const Action& action) {
    const auto ticket = context_.sequencer.submit({key, id_, last_request_ + 1}, action);
    if (!ticket) return ticket.error();
    ++last_request_;
    ++unanswered_;
    link_.share()->on_submitted(context_.shard, *ticket);
    return SubmitError::none;
}

void JournalledSession::on_answer(const Command& command, Outcome outcome) {
    if (unanswered_ == 0 || outcome.repeated || outcome.reason == Reason::request_gap ||
        outcome.reason == Reason::unknown_session)
        return link_.cut();
    --unanswered_;
    if (const auto* const note = command.action.get_if<NoteSession>()) {
        on_noted(*note);
    } else {
        send_answer(*this, context_.core(), command, outcome);
    }
    if (closing_by_ && is_settled()) link_.close();
}

void JournalledSession::on_noted(const NoteSession& note) {
    const Pending pending = std::move(pending_.front());
    pending_.pop_front();
    // The reports since the client last heard have taken numbers, and it will ask for them.
    layer_->set_next_out(context_.core().session(id_).value_or(Session{}).last_sent - note.sent + 1);
    for (const fix::Reply& reply : pending.replies) send(reply);

    fix::ReportWriter writer{context_.core().catalog()};
    for (const ReportedOrder& state : pending.statuses) {
        fix::Writer report = begin(fix::type::execution_report);
        writer.put(report, {fix::ExecType::status, state});
        fix::Framer::finish(
            report.raw(pending.fields).raw(&state == &pending.statuses.back() ? pending.last_fields : ""));
    }
    if (!note.cancel_on_disconnect) return;
    // It is the answer to a logon.
    context_.audience.remove(key_.account, *this);
    context_.audience.add(key_.account, *this);
    stage_ = Stage::live;
}

void JournalledSession::on_order_changed(const ReportedOrder& state) {
    for (Pending& pending : pending_) {
        for (ReportedOrder& status : pending.statuses) {
            if (status.order.number == state.order.number) status = state;
        }
    }
}

void JournalledSession::on_resend_request(std::uint64_t first, std::uint64_t last) {
    if (!is_resending_) return start_resend({first, last});
    const Range before = next_resend_.value_or(Range{first, last});
    next_resend_ = {std::min(first, before.first), std::max(last, before.last)};
}

void JournalledSession::start_resend(Range range) {
    is_resending_ = true;
    holding_since_ = context_.services.loop.now();
    link_.hold_output(true);
    if (stage_ == Stage::gone) return;
    const Core& core = context_.core();
    context_.resends.add(*this, {core.session(id_).value_or(Session{}), core.seq(), range.first, range.last});
}

const fix::Framer* JournalledSession::framer_for_more() {
    if (link_.sent_backlog() > FixLink::busy_backlog / 4) return nullptr;
    update_time();
    return &layer_->framer();
}

void JournalledSession::on_resent(const JournalResend& resend, const IoResult<>& result) {
    if (!result) {
        log::warning(fmt::format("a FIX resend to {} failed: {}", quote(name_.view()), result.error().message));
        return link_.cut();
    }
    link_.send_ahead(resend.messages());
    if (!resend.is_done() || stage_ == Stage::gone) return;
    is_resending_ = false;
    holding_since_.reset();
    link_.hold_output(false);
    if (const std::uint64_t lost = resend.last_lost()) {
        send_kept(
            {fix::type::news, fix::fields_of([&](fix::Writer& fields) {
                 fields.put(fix::tag::headline, "Reports could not be resent").put(fix::tag::no_lines_of_text, '1');
                 fields.put(fix::tag::text,
                            fmt::format(
                                "The journal no longer holds the messages up to {}. Ask for the status of your orders.",
                                lost));
             })});
    }
    if (const auto next = std::exchange(next_resend_, std::nullopt)) start_resend(*next);
}

}  // namespace pitside::venue
