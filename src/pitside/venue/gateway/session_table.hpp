#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>

#include "pitside/transport/io/loop.hpp"
#include "pitside/venue/gateway/session_map.hpp"
#include "pitside/venue/sequencer/sequencer.hpp"

namespace pitside::venue {

/// A connection of any gateway, as the table sees it.
class SessionHolder {
public:
    /// The command that opens or resumes its session was applied.
    virtual void on_joined(SessionId session, Reason reason) = 0;

    /// One of its session's commands was applied.
    virtual void on_answer(const Command& command, Outcome outcome) = 0;

    // It must detach from its session at once.
    /// Another connection to this node is resuming the session.
    virtual void on_replaced() = 0;
    /// Another node has resumed or ended the session.
    virtual void on_session_lost() = 0;

protected:
    ~SessionHolder() = default;
};

/// Which connection holds each session here, and what becomes of a session that has none on any node: the commands
/// that disconnect and expire it.
class SessionTable {
public:
    /// Null once the connection has gone.
    using Joiner = std::shared_ptr<SessionHolder*>;

    /// A session that has had no connection for `timeout` is closed, unless it has a name.
    SessionTable(transport::Loop& loop, Sequencer& sequencer, Duration timeout);

    /// After recovery, when no session has a connection here.
    void adopt_all();

    void on_applied(const Command& command, Outcome outcome);

    /// Null if the session has no connection here.
    [[nodiscard]] SessionHolder* holder(SessionId id) const noexcept { return holders_.find(id); }

    // The joiner is told once the command is applied. False if it must try again later.
    [[nodiscard]] bool open(KeyId key, const OpenSession& command, const Joiner& joiner);
    /// The session must have no connection here.
    [[nodiscard]] bool resume(KeyId key, SessionId id, const Joiner& joiner);

    void detach(SessionId id);
    void close(SessionId id);

    /// Closes the account's longest abandoned sessions, until at most `limit` are left.
    void limit_abandoned(AccountId account, std::size_t limit);

    /// Submits the commands that the journal had no room for. Returns whether none is left.
    bool catch_up();

    [[nodiscard]] std::size_t size() const noexcept { return holders_.size() + abandoned_accounts_.size(); }

private:
    struct Abandoned {
        SessionId id;
        Instant since;
    };

    /// Of a command that was carried out. Returns a connection that has lost its session by it, or null.
    [[nodiscard]] SessionHolder* follow(const Command& command);
    void close_expired();
    void on_joined(SessionId id, Reason reason, const Joiner& joiner);
    void note_abandoned(SessionId id);
    void note_not_abandoned(SessionId id);
    void note_all_abandoned();
    void submit(const Action& action);

    transport::Loop& loop_;
    Sequencer& sequencer_;
    Duration timeout_;
    transport::Timer expiry_timer_;
    bool adopted_ = false;
    SessionMap<SessionHolder> holders_;
    /// A resumption is under way for as long as its answer is waited for.
    std::map<SessionId, std::weak_ptr<Joiner>> resuming_;
    std::map<AccountId, std::deque<Abandoned>> abandoned_;  // oldest first
    std::unordered_map<SessionId, AccountId> abandoned_accounts_;
    std::set<SessionId> node_sessions_;
    std::deque<Action> unsubmitted_;
};

}  // namespace pitside::venue
