#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pitside/base/callback.hpp"
#include "pitside/base/metrics.hpp"
#include "pitside/base/result.hpp"
#include "pitside/venue/core/core.hpp"
#include "pitside/venue/journal/options.hpp"
#include "pitside/venue/sequencer/cluster_status.hpp"
#include "pitside/venue/sequencer/options.hpp"

namespace pitside::transport {
class Loop;
}

namespace pitside::venue {

class ClockSource;
class Readers;
class VenueClock;
struct Replica;

/// Why a command was not taken. It is then in no journal, and may be submitted again. A node is out of sync while it
/// cannot follow its cluster: its core is then out of date, and no gateway may show it. `old_rules` is for a command
/// that a node of an earlier release could not read, until the rules have been raised.
enum class SubmitError : std::uint8_t { none, backlog_full, disk_full, stopped, out_of_sync, old_rules };

/// Counts the commands that one node has taken. On a node of its own it is the command's sequence number.
using Ticket = std::uint64_t;

/// Puts commands in order, commits them to the journal, and only then applies them to its core: alone, or as a node of
/// a cluster, where the primary decides the order. Everything here runs on the loop's thread.
class Sequencer {
public:
    /// Any of these may call `submit`. None is called from within `submit`.
    class Listener {
    public:
        /// Each command, once it is committed and applied; also each one that `open` replays.
        virtual void on_applied(const Command& command, Outcome outcome, const Effects& effects) = 0;

        /// The last command of a committed batch has been applied: the moment to flush replies.
        virtual void on_batch_end() {}

        /// `refusal()` has changed: to `none` once there is room again, or to `disk_full` or `out_of_sync`. With
        /// `out_of_sync`, the sessions of this node's clients may be lost, with their unanswered commands.
        virtual void on_room_changed() {}

        /// A write or sync failed, the core disagrees with a checkpoint, or the node with its cluster's view. Nothing
        /// more is committed, and the process must end.
        virtual void on_halt(const Error& error) = 0;

        /// The sequencer does nothing more, and a new one on the same directory must take its place.
        virtual void on_restart_due() {}

        /// A cluster's nodes take the master secrets from their primary, as the text of their files.
        [[nodiscard]] virtual std::string master_secrets() const { return {}; }
        virtual Status adopt_master_secrets(std::string_view /*text*/) { return {}; }
        /// For a `ChangeSecret` that this node puts in order: stores a new one, and returns its generation.
        virtual Result<std::uint32_t> add_master_secret() { return Error{"this node keeps no master secret"}; }

    protected:
        ~Listener() = default;
    };

    /// What a node that joins by snapshot needs besides, as it cannot make it from the journal.
    struct HistoryFile {
        /// In the data directory. Files whose names begin with it belong to it.
        std::string name;
        /// Writes a consistent copy, on a helper thread, unless `wanted` turns false. Empty if there is none to copy.
        std::function<Status(const std::string& to, std::function<bool()> wanted)> copy;
    };

    struct Options {
        std::filesystem::path data = "pitside-data";
        JournalOptions journal;
        RetentionOptions retention;
        /// Without threads, the owner steps `readers()`.
        bool reader_threads = true;
        std::uint8_t shard = 0;
        /// Called only if the journal holds no command, and in a cluster only on its first primary. A crash leaves all
        /// of its actions in the journal, or none. They have the root key as their origin, and follow the commands
        /// that raise the rules to the newest version and set the default capacity. If it throws, nothing is written.
        std::function<std::vector<Action>()> setup;
        std::optional<ClusterOptions> cluster;
        HistoryFile history;
        /// For a simulated machine: see `VenueClock::Uptime`.
        std::function<Duration()> uptime;
        /// Null for real time. It must outlive the sequencer.
        ClockSource* clock = nullptr;
        /// The bytes that the node may use: see `default_capacity`.
        std::uint64_t memory = UINT64_MAX;
    };

    /// Told of the one command, before the listener is.
    using Answer = Callback<void(const Command&, Outcome, const Effects&)>;

    /// Makes the data directory if need be, and locks it. Throws if another process has the lock.
    Sequencer(transport::Loop& loop, Options options);
    Sequencer(const Sequencer&) = delete;
    Sequencer& operator=(const Sequencer&) = delete;
    /// Without `stop` first, this is as safe as a crash.
    ~Sequencer();

    /// Recovers the journal, and replays what is committed after the newest snapshot. Until it returns, the core can be
    /// queried and commands are refused. Throws if the journal is corrupt, and no peer can repair it. What `core()`
    /// lent before, such as its catalog, is no longer valid. `url` is where the cluster should say that this node is.
    void open(Listener& listener, std::string url = {});

    /// The command leaves at the end of this turn of the loop, or once the write in flight is done. One node's commands
    /// are applied in the order in which it took them, each once, through any failover; but not those of a session that
    /// another node has resumed.
    [[nodiscard]] Result<Ticket, SubmitError> submit(const Origin& origin, const Action& action) noexcept;

    /// For a command that has no request number. There is no answer if the node ends or goes out of sync first: the
    /// caller's time limit is its own.
    [[nodiscard]] SubmitError request(KeyId key, const Action& action, Answer answer);

    /// Calls `ready`, perhaps at once, when the core shows all that any node had answered before this call. That is
    /// never, on a node that is cut off for good.
    void after_read_barrier(std::function<void()> ready);

    /// What `submit` would answer now.
    [[nodiscard]] SubmitError refusal() const noexcept;

    /// False while it is out of sync, and from its start until it has first caught up with its cluster.
    [[nodiscard]] bool is_following() const noexcept;

    /// Refuses new commands, commits and applies those already taken, hands over if it leads others, syncs, and then
    /// calls `done`.
    void stop(std::function<void()> done);

    [[nodiscard]] Ticket last_submitted() const noexcept;
    /// Each command up to this one has been applied, or never will be.
    [[nodiscard]] Ticket last_settled() const noexcept;
    [[nodiscard]] Sequence last_applied() const noexcept;
    /// When it began to apply the latest batch, by the loop's clock.
    [[nodiscard]] Instant applying_since() const noexcept;
    /// The last command that would survive a power cut here. Readers go no further, nor beyond the last applied.
    [[nodiscard]] Sequence last_synced() const noexcept;
    [[nodiscard]] std::uint64_t epoch() const noexcept;
    [[nodiscard]] const Core& core() const noexcept;

    /// What the node goes by in place of the machine's clock, which may jump.
    [[nodiscard]] Timestamp now() const noexcept;
    /// The same, but for a node with a `ClockSource`.
    [[nodiscard]] Timestamp real_now() const noexcept;
    [[nodiscard]] const VenueClock& clock() const noexcept;
    /// Has it follow the machine's clock again, unless running nodes outvote that. Returns how far that has moved it.
    Duration accept_clock();

    [[nodiscard]] bool in_cluster() const noexcept;
    [[nodiscard]] bool leads() const noexcept;
    /// The origin of this node's own requests. A node of its own needs none.
    [[nodiscard]] SessionId own_session() const noexcept;
    [[nodiscard]] ClusterStatus cluster_status() const;

    /// Those that follow this journal. Add one before `open`.
    [[nodiscard]] Readers& readers() noexcept;

    void report(MetricsPage& page) const;

    class Engine;

private:
    std::unique_ptr<Replica> replica_;
    std::unique_ptr<Engine> engine_;
};

}  // namespace pitside::venue
