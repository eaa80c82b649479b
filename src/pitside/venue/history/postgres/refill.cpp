#include <fmt/core.h>

#include "pitside/base/log.hpp"
#include "pitside/venue/history/postgres/store.hpp"
#include "pitside/venue/history/postgres/tables.hpp"
#include "pitside/venue/history/writer.hpp"
#include "pitside/venue/journal/journal_reader.hpp"
#include "pitside/venue/journal/segments/damage.hpp"
#include "pitside/venue/journal/snapshots/snapshot.hpp"

namespace pitside::venue::history::postgres {
namespace {

void copy_journal(const DataDirectory& directory, Core& core, Sequence until, Connection& connection,
                  FunctionRef<void(Sequence)> progress) {
    JournalReader journal = JournalReader::open(directory, core).or_throw();
    Recorder recorder;
    RowBatch batch;
    const auto record = [&](const Command& command, Outcome outcome, const Effects& effects) {
        recorder.record(core, command, outcome, effects);
    };
    for (bool more = true; more && connection.status(); progress(core.seq())) {
        more = journal.step({.seq = until}, record).or_throw();
        if (more && recorder.size() < RowBatch::full) continue;
        recorder.emit(core.catalog(), [&](Table table, Row& row) { batch.add(core.shard(), table, row); });
        recorder.clear();
        batch.write(connection);
    }
}

}  // namespace

Rebuilt refill(const DataDirectory& directory, const std::string& url, std::uint64_t table_seed,
               FunctionRef<void(Sequence)> progress) {
    Core core = restore_earliest_core(directory, 0, table_seed).or_throw();
    if (const auto damage = find_old_damage(directory, core.seq()).or_throw()) {
        log::warning(fmt::format("{}; the rows up to command {} stay as they are", damage->cause, damage->snapshot));
        core = read_snapshot(directory, damage->snapshot, table_seed).or_throw();
    }
    const ShardId shard = core.shard();
    const Cursor start = cursor_of(core);
    Connection connection{url, {}};
    prepare_to_write(connection);
    connection.execute("BEGIN");
    const Cursor end = lock_cursor(connection, shard);
    for (const Table table : placed_tables) {
        connection.run(
            fmt::format("DELETE FROM pitside.{} WHERE shard = $1 AND seq > $2 AND seq <= $3", to_string(table)),
            {shard, cells_of(start)[0], cells_of(end)[0]});
    }
    copy_journal(directory, core, end.seq, connection, progress);
    if (cursor_of(core) != end) {
        connection.fail(
            fmt::format("its cursor, at command {}, does not fit this journal; nothing was changed", end.seq));
    }

    const Cursor first_minute{.time = minute_of(start.time)};
    connection.run("DELETE FROM pitside.candles WHERE shard = $1 AND time >= $2", {shard, cells_of(first_minute)[1]});
    move_cursor(connection, shard, first_minute, end);
    connection.execute("COMMIT");
    Status{connection.status()}.or_throw();
    return {.copied_up_to = start.seq, .seq = end.seq};
}

}  // namespace pitside::venue::history::postgres
