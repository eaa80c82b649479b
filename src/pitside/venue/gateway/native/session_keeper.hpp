#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "pitside/venue/cluster/sequencer.hpp"

namespace pitside::venue {

class Connection;

/// Which connection holds each session, and what becomes of a session that has lost its own: the commands that
/// disconnect and expire it.
class SessionKeeper {
public:
    explicit SessionKeeper(Sequencer& sequencer) noexcept : sequencer_{sequencer} {}

    /// After recovery, when no session has a connection.
    void adopt_all(Instant now);

    /// Null if the session has no connection.
    [[nodiscard]] Connection* holder(SessionId id) const noexcept;

    /// Null if the session is unknown or closing.
    [[nodiscard]] const Session* find(SessionId id) const noexcept;

    /// The session is new, or has no connection.
    void attach(const Session& session, Connection& connection);
    void detach(SessionId id, Instant now);
    void close(SessionId id);

    /// Closes the account's longest abandoned sessions, until at most `limit` are left.
    void limit_abandoned(AccountId account, std::size_t limit);
    void close_abandoned_before(Instant time);

    /// Submits the commands that the journal had no room for. Returns whether none is left.
    bool catch_up();

    [[nodiscard]] std::size_t size() const noexcept { return sessions_.size(); }

private:
    struct Entry {
        Session session;
        Connection* holder = nullptr;
    };

    struct Abandoned {
        SessionId id;
        Instant since;
    };

    void submit(const Action& action);

    Sequencer& sequencer_;
    std::unordered_map<SessionId, Entry> sessions_;
    std::map<AccountId, std::deque<Abandoned>> abandoned_;  // oldest first
    std::deque<Action> unsubmitted_;
};

}  // namespace pitside::venue
