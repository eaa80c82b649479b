#include "pitside/venue/gateway/session_table.hpp"

#include <algorithm>

namespace pitside::venue {
namespace {

constexpr std::chrono::milliseconds expiry_interval{250};

}  // namespace

SessionTable::SessionTable(transport::Loop& loop, Sequencer& sequencer, Duration timeout)
    : loop_{loop}, sequencer_{sequencer}, timeout_{timeout}, expiry_timer_{loop, [this] { close_expired(); }} {}

void SessionTable::adopt_all() {
    expiry_timer_.start_after(expiry_interval);
    adopted_ = true;
    note_all_abandoned();
    // Those of other nodes have a node, and so do this one's until the primary closes its old session.
    sequencer_.core().visit_sessions([this](const Session& session) {
        if (session.cancel_on_disconnect && session.node == SessionId::none) submit(DisconnectSession{session.id});
    });
}

void SessionTable::on_applied(const Command& command, Outcome outcome) {
    if (SessionHolder* const asker = holder(command.origin.session)) asker->on_answer(command, outcome);
    if (command.action.is<PlaceOrder>() || outcome.reason != Reason::none) return;
    if (SessionHolder* const loser = follow(command)) loser->on_session_lost();
}

SessionHolder* SessionTable::follow(const Command& command) {
    if (!adopted_) return nullptr;
    if (const auto* const open = command.action.get_if<OpenSession>(); open != nullptr && open->of_node) {
        node_sessions_.insert(SessionId{command.seq});
    } else if (const auto* const disconnect = command.action.get_if<DisconnectSession>()) {
        note_abandoned(disconnect->session);
    } else if (const auto* const close = command.action.get_if<CloseSession>()) {
        note_not_abandoned(close->session);
        if (node_sessions_.erase(close->session) != 0) note_all_abandoned();
        return holder(close->session);
    } else if (const auto* const resume = command.action.get_if<ResumeSession>();
               resume != nullptr && command.origin.session != sequencer_.own_session()) {
        note_not_abandoned(resume->session);
        return holder(resume->session);
    }
    return nullptr;
}

bool SessionTable::open(KeyId key, const OpenSession& command, const Joiner& joiner) {
    return sequencer_.request(key, command, [this, joiner](const Command& applied, Outcome outcome, const auto&) {
        this->on_joined(SessionId{applied.seq}, outcome.reason, joiner);
    }) == SubmitError::none;
}

bool SessionTable::resume(KeyId key, SessionId id, const Joiner& joiner) {
    // A disconnection that is journalled after it would take the new connection's orders.
    std::erase_if(resuming_, [](const auto& entry) { return entry.second.expired(); });
    if (resuming_.contains(id) || !catch_up()) return false;

    const auto waiting = std::make_shared<Joiner>(joiner);
    const auto answer = [this, id, waiting](const Command& /*applied*/, Outcome outcome, const auto&) {
        this->on_joined(id, outcome.reason, *waiting);
    };
    if (sequencer_.request(key, ResumeSession{id}, answer) != SubmitError::none) return false;
    resuming_[id] = waiting;
    note_not_abandoned(id);
    return true;
}

void SessionTable::detach(SessionId id) {
    holders_.erase(id);
    const auto session = sequencer_.core().session(id);
    if (!session || (sequencer_.in_cluster() && session->node != sequencer_.own_session())) return;
    note_abandoned(id);
    if (session->cancel_on_disconnect || sequencer_.in_cluster()) submit(DisconnectSession{id});
}

void SessionTable::close(SessionId id) {
    holders_.erase(id);
    note_not_abandoned(id);
    submit(CloseSession{id});
}

void SessionTable::limit_abandoned(AccountId account, std::size_t limit) {
    while (abandoned_.contains(account) && abandoned_[account].size() > limit) close(abandoned_[account].front().id);
}

void SessionTable::close_expired() {
    expiry_timer_.start_after(expiry_interval);
    if (!sequencer_.leads()) return;
    const Instant time = loop_.now() - timeout_;
    std::vector<SessionId> due;
    for (const auto& [account, queue] : abandoned_) {
        for (auto entry = queue.begin(); entry != queue.end() && entry->since < time; ++entry) due.push_back(entry->id);
    }
    for (const SessionId id : due) close(id);
}

bool SessionTable::catch_up() {
    while (!unsubmitted_.empty() && sequencer_.request(KeyId::root, unsubmitted_.front(), {}) == SubmitError::none) {
        unsubmitted_.pop_front();
    }
    return unsubmitted_.empty();
}

void SessionTable::on_joined(SessionId id, Reason reason, const Joiner& joiner) {
    SessionHolder* const connection = *joiner;
    if (reason == Reason::none) {
        if (connection == nullptr) return detach(id);
        note_not_abandoned(id);
        holders_.set(id, *connection);
    } else if (const auto session = sequencer_.core().session(id); session && session->node == SessionId::none) {
        note_abandoned(id);  // a resumption was rejected
    }
    if (connection != nullptr) connection->on_joined(id, reason);
}

void SessionTable::note_abandoned(SessionId id) {
    const auto session = sequencer_.core().session(id);
    if (!session || !session->name.empty() || holder(id) != nullptr) return;
    if (!abandoned_accounts_.emplace(id, session->account).second) return;
    abandoned_[session->account].push_back({id, loop_.now()});
}

void SessionTable::note_not_abandoned(SessionId id) {
    const auto entry = abandoned_accounts_.extract(id);
    if (!entry) return;
    auto& queue = abandoned_[entry.mapped()];
    queue.erase(std::ranges::find(queue, id, &Abandoned::id));
    if (queue.empty()) abandoned_.erase(entry.mapped());
}

void SessionTable::note_all_abandoned() {
    sequencer_.core().visit_sessions([this](const Session& session) {
        if (session.of_node) node_sessions_.insert(session.id);
        if (!session.of_node && session.node == SessionId::none) note_abandoned(session.id);
    });
}

void SessionTable::submit(const Action& action) {
    unsubmitted_.push_back(action);
    catch_up();
}

}  // namespace pitside::venue
