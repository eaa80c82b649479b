#include "pitside/venue/sequencer/replica.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/log.hpp"
#include "pitside/venue/core/rules.hpp"
#include "pitside/venue/journal/segments/segment_supply.hpp"
#include "pitside/venue/journal/snapshots/snapshot.hpp"
#include "pitside/venue/journal/snapshots/snapshotter.hpp"
#include "pitside/venue/sequencer/default_capacity.hpp"

namespace pitside::venue {
namespace {

Sequencer::Options checked(Sequencer::Options options) {
    const std::uint64_t size = options.journal.segment_bytes;
    if (size < JournalOptions::min_segment_bytes || size > JournalOptions::max_segment_bytes) {
        throw BadInput{fmt::format("a journal segment takes from {} to {} bytes, not {}",
                                   JournalOptions::min_segment_bytes, JournalOptions::max_segment_bytes, size)};
    }
    return options;
}

SegmentHeader first_segment(const Sequencer::Options& options, std::uint64_t journal_id) noexcept {
    return {.journal_id = journal_id, .size = first_segment_size(options.journal), .shard = options.shard};
}

/// A direct read would lock out a writer that goes through the cache, for as long as the disk takes.
DataDirectory for_readers(const DataDirectory& directory, const JournalOptions& options) {
    return options.durability == Durability::none ? directory.through_cache() : directory;
}

}  // namespace

Replica::Replica(transport::Loop& own_loop, Sequencer::Options given)
    : loop{own_loop},
      options{checked(std::move(given))},
      directory{loop.disk(), options.data.string()},
      lock{directory.claim().or_throw()},
      table_seed{random_id(loop)},
      core{{.shard = options.shard, .table_seed = table_seed}},
      readers{for_readers(directory, options.journal), table_seed} {}

IoResult<> Replica::restore() {
    auto synced = make_or_sync_journal(directory, first_segment(options, random_id(loop)), options.journal.durability);
    if (!synced) return synced;
    auto restored = restore_core(directory, newest_seq, table_seed);
    if (!restored) return restored.error();
    core = std::move(*restored);
    return {};
}

void Replica::check_shard(const Scanner& scanner) const {
    if (const std::uint64_t shard = scanner.segment().shard; shard != options.shard) {
        throw BadInput{fmt::format("{} holds shard {}, not {}", directory.root(), shard, options.shard)};
    }
}

std::vector<Action> Replica::first_actions() const {
    std::vector<Action> actions = options.setup ? options.setup() : std::vector<Action>{};
    actions.insert(actions.begin(), {RaiseRules{newest_rules}, default_capacity(core, options.memory)});
    return actions;
}

void Replica::write_setup(std::uint64_t journal_id, std::span<const Action> actions) const {
    write_first_segment(directory, first_segment(options, journal_id), std::max(clock.now(), Timestamp{}), actions)
        .or_throw();
}

ChangeSecret Replica::with_new_secret(ChangeSecret change) const {
    const auto generation = listener->add_master_secret();
    if (!generation) log::error("the master secret cannot be changed: " + generation.error().message);
    change.generation = generation ? *generation : 0;
    return change;
}

void Replica::start_readers(Sequence published) {
    if (options.retention.snapshot_bytes != 0) {
        auto consumer =
            std::make_unique<Snapshotter>(for_readers(directory, options.journal), options.retention, readers);
        snapshotter = consumer.get();
        readers.add("snapshots", std::move(consumer));
    }
    readers.publish(published);
    if (options.reader_threads) readers.start_threads();
}

void Replica::end_batch(Ticket settled) {
    stages.on_matched();
    listener->on_batch_end();
    loop.flush();
    stages.on_sent(settled);
}

void Replica::report(MetricsPage& page) const {
    page.gauge("pitside_applied_seq", "The last command committed and applied.", static_cast<double>(core.seq()));
    page.gauge("pitside_rules_version", "The version of the rules that is in force.", core.rules_version());
    clock.report(page);
    stages.report(page);
    if (snapshotter != nullptr) snapshotter->report(page);
    readers.report(page);
}

std::uint64_t random_id(transport::Loop& loop) {
    std::uint64_t number = 0;
    while (number == 0) loop.random_bytes(std::as_writable_bytes(std::span{&number, 1}));
    return number;
}

Error journal_failure(const IoError& error) {
    return {error.message + "; the journal cannot be trusted until a new start has recovered it"};
}

}  // namespace pitside::venue
