#include "pitside/venue/gateway/native/session_keeper.hpp"

namespace pitside::venue {

void SessionKeeper::adopt_all(Instant now) {
    sequencer_.core().visit_sessions([&](const Session& session) {
        sessions_[session.id] = {session};
        detach(session.id, now);
    });
}

Connection* SessionKeeper::holder(SessionId id) const noexcept {
    const auto found = sessions_.find(id);
    return found == sessions_.end() ? nullptr : found->second.holder;
}

const Session* SessionKeeper::find(SessionId id) const noexcept {
    const auto found = sessions_.find(id);
    return found == sessions_.end() ? nullptr : &found->second.session;
}

void SessionKeeper::attach(const Session& session, Connection& connection) {
    const auto [entry, is_new] = sessions_.try_emplace(session.id, Entry{session});
    entry->second.holder = &connection;
    if (is_new) return;
    std::erase_if(abandoned_[session.account], [&](const Abandoned& other) { return other.id == entry->first; });
}

void SessionKeeper::detach(SessionId id, Instant now) {
    Entry& entry = sessions_.at(id);
    entry.holder = nullptr;
    abandoned_[entry.session.account].push_back({id, now});
    if (entry.session.cancel_on_disconnect) submit(DisconnectSession{id});
}

void SessionKeeper::close(SessionId id) {
    sessions_.erase(id);
    submit(CloseSession{id});
}

void SessionKeeper::limit_abandoned(AccountId account, std::size_t limit) {
    for (auto& queue = abandoned_[account]; queue.size() > limit; queue.pop_front()) close(queue.front().id);
}

void SessionKeeper::close_abandoned_before(Instant time) {
    for (auto entry = abandoned_.begin(); entry != abandoned_.end();) {
        auto& queue = entry->second;
        for (; !queue.empty() && queue.front().since < time; queue.pop_front()) close(queue.front().id);
        entry = queue.empty() ? abandoned_.erase(entry) : std::next(entry);
    }
}

bool SessionKeeper::catch_up() {
    while (!unsubmitted_.empty() && sequencer_.submit({.key = KeyId::root}, unsubmitted_.front())) {
        unsubmitted_.pop_front();
    }
    return unsubmitted_.empty();
}

void SessionKeeper::submit(const Action& action) {
    unsubmitted_.push_back(action);
    catch_up();
}

}  // namespace pitside::venue
