#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "pitside/base/metrics.hpp"
#include "pitside/base/result.hpp"
#include "pitside/venue/core/core.hpp"
#include "pitside/venue/journal/options.hpp"

namespace pitside::transport {
class Loop;
}

namespace pitside::venue {

class Readers;

/// Why a command was not taken. It is then in no journal, and may be submitted again. A node is adrift while it
/// cannot follow its cluster: its core is then out of date, and no door may show it.
enum class Refusal : std::uint8_t { none, backlog_full, disk_full, stopped, adrift };

/// Puts commands in order, commits them to the journal, and only then applies them to its core. Everything here runs
/// on the loop's thread.
class Sequencer {
public:
    /// Any of these may call `submit`. None is called from within `submit`.
    class Listener {
    public:
        /// Each command, once it is committed and applied; also each one that `open` replays.
        virtual void on_applied(const Command& command, Outcome outcome, std::span<const Event> events) = 0;

        /// The last command of a committed batch has been applied: the moment to flush replies.
        virtual void on_batch_end() {}

        /// `refusal()` has changed: to `none` once there is room again, or to `disk_full`.
        virtual void on_room_changed() {}

        /// A write or sync failed, or the core disagrees with a checkpoint. Nothing more is committed, and the
        /// process must end.
        virtual void on_halt(const Error& error) = 0;

    protected:
        ~Listener() = default;
    };

    struct Options {
        std::filesystem::path data = "pitside-data";
        JournalOptions journal;
        RetentionOptions retention;
        /// Without threads, the owner steps `readers()`.
        bool reader_threads = true;
        std::uint8_t shard = 0;
        /// Called only if the journal holds no command. A crash leaves all of its actions in the journal, or none.
        /// They have the root key as their origin. If it throws, nothing is written.
        std::function<std::vector<Action>()> setup;
    };

    /// Makes the data directory if need be, and locks it. Throws if another process has the lock.
    Sequencer(transport::Loop& loop, Options options);
    Sequencer(const Sequencer&) = delete;
    Sequencer& operator=(const Sequencer&) = delete;
    /// Without `stop` first, this is as safe as a crash.
    ~Sequencer();

    /// Recovers the journal, and replays what follows the newest snapshot. Until it returns, the core can be queried
    /// and commands are refused. Throws if the journal is corrupt. What `core()` lent before, such as its catalog, is
    /// no longer valid.
    void open(Listener& listener);

    /// Gives the command its sequence number and time. It is written at the end of this turn of the loop, or once the
    /// write in flight is done.
    [[nodiscard]] Result<Sequence, Refusal> submit(const Origin& origin, const Action& action) noexcept;

    /// Told of the one command, before the listener is.
    using Answer = std::function<void(const Command&, Outcome, std::span<const Event>)>;

    /// For a command that has no request number. It is applied exactly once, through any failover, unless the node
    /// ends or is cut off for good: the caller's time limit is its own.
    [[nodiscard]] Refusal request(KeyId key, const Action& action, Answer answer);

    /// Calls `ready`, perhaps at once, when the core shows all that any node had answered before this call. That is
    /// never, on a node that is cut off for good.
    void when_current(std::function<void()> ready);

    /// What `submit` would answer now.
    [[nodiscard]] Refusal refusal() const noexcept;

    /// Refuses new commands, commits and applies those already taken, syncs, and then calls `done`.
    void stop(std::function<void()> done);

    [[nodiscard]] Sequence last_submitted() const noexcept;
    [[nodiscard]] Sequence last_applied() const noexcept;
    /// The last command that would survive a power cut. Readers follow the journal up to here.
    [[nodiscard]] Sequence last_synced() const noexcept;
    [[nodiscard]] std::uint64_t epoch() const noexcept;
    [[nodiscard]] const Core& core() const noexcept;

    /// Those that follow this journal. Add one before `open`.
    [[nodiscard]] Readers& readers() noexcept;

    void report(MetricsPage& page) const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace pitside::venue
