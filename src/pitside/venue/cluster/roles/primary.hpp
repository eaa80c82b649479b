#pragma once

#include <map>

#include "pitside/venue/cluster/roles/in_sync_set.hpp"
#include "pitside/venue/sequencer/timestamper.hpp"

namespace pitside::venue {

/// The role of the node that leads one epoch: it orders every node's commands, sends them to all, and says what is
/// committed.
class Primary {
public:
    /// The node has synced `epoch` as its highest.
    Primary(NodeContext& node, std::uint64_t epoch);
    ~Primary();

    /// Takes over the link of a node that wants to follow, unless its release could not read the journal.
    void welcome(std::unique_ptr<PeerLink>& link, const peer::Hello& hello);

    /// At the end of each turn in which the node was woken.
    void flush();
    void on_heartbeat();
    void on_applied(const Command& command, Outcome outcome);

    /// Its last act.
    void resign(const peer::NotLeading& notice);

    [[nodiscard]] std::uint64_t epoch() const noexcept { return epoch_; }
    [[nodiscard]] const InSyncSet& in_sync() const noexcept { return in_sync_; }

private:
    struct Asked {
        std::uint64_t number = 0;
        std::uint64_t round = 0;
    };

    [[nodiscard]] Sequence last_taken() const noexcept { return node_.journal.last_seq() + open_count_; }
    [[nodiscard]] bool has_room() const noexcept;
    Sequence append(const Origin& origin, const Action& action);
    void seal();
    void take_commands();
    void take(SessionId node, const Origin& origin, const Action& action);
    void change_secret(const Origin& origin, const ChangeSecret& asked);
    [[nodiscard]] SessionId session_for(SessionId claimed);
    void begin_round();
    void turn_away(PeerLink& link, const peer::Hello& hello);
    [[nodiscard]] std::uint32_t rules_of_all() const;
    void close_dead_sessions();
    void tell_lags();

    NodeContext& node_;
    std::uint64_t epoch_;
    Sequence start_;
    Timestamper timestamper_;
    BatchBuilder open_batch_;
    std::uint32_t open_count_ = 0;

    Downstreams others_;
    InSyncSet in_sync_;
    peer::Beat beat_;
    std::deque<Asked> own_questions_;
    unsigned beats_ = 0;
    Instant next_warning_;

    /// Its own, once the forwarder has been given it.
    SessionId session_{};
    /// For each node's session, the heartbeats for which no node with a link has had it.
    std::map<SessionId, unsigned> unclaimed_;
    bool knows_sessions_ = false;
    /// Which node last resumed each client's session in this epoch.
    std::map<SessionId, SessionId> resumed_on_;
};

}  // namespace pitside::venue
