#pragma once

#include "pitside/transport/io/loop.hpp"
#include "pitside/venue/journal/readers.hpp"
#include "pitside/venue/journal/segments/scanner.hpp"
#include "pitside/venue/sequencer/sequencer.hpp"
#include "pitside/venue/sequencer/stage_times.hpp"
#include "pitside/venue/sequencer/venue_clock.hpp"

namespace pitside::venue {

class Snapshotter;

/// What every node has, in a cluster or not: a locked data directory, a core, and the readers of its journal.
struct Replica {
    Replica(transport::Loop& own_loop, Sequencer::Options given);

    /// Makes or syncs the journal, and starts the core from the newest good snapshot.
    [[nodiscard]] IoResult<> restore();

    /// Throws if the journal is another shard's.
    void check_shard(const Scanner& scanner) const;

    /// What a new journal begins with. Throws if the set-up is bad.
    [[nodiscard]] std::vector<Action> first_actions() const;

    /// For a journal that holds no command.
    void write_setup(std::uint64_t journal_id, std::span<const Action> actions) const;

    /// Stores a new secret for the command, and names it there. If that fails, the core will reject the command.
    [[nodiscard]] ChangeSecret with_new_secret(ChangeSecret change) const;

    void start_readers(Sequence published);

    /// A run of commands has been applied, and with it this node's up to `settled`. Their answers leave at once.
    void end_batch(Ticket settled);

    void report(MetricsPage& page) const;

    transport::Loop& loop;
    const Sequencer::Options options;
    const DataDirectory directory;
    const std::unique_ptr<transport::File> lock;
    const std::uint64_t table_seed;
    Core core;
    VenueClock clock{loop, options.uptime, core, options.clock};
    Readers readers;
    StageTimes stages{loop};
    Sequencer::Listener* listener = nullptr;
    const Snapshotter* snapshotter = nullptr;
};

/// Never zero.
[[nodiscard]] std::uint64_t random_id(transport::Loop& loop);

/// What to say when a write or a sync of the journal has failed.
[[nodiscard]] Error journal_failure(const IoError& error);

}  // namespace pitside::venue
