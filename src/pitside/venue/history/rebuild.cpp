#include "pitside/venue/history/rebuild.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "pitside/base/log.hpp"
#include "pitside/venue/history/audit/busts.hpp"
#include "pitside/venue/history/sqlite/store.hpp"
#include "pitside/venue/history/writer.hpp"
#include "pitside/venue/journal/journal_reader.hpp"
#include "pitside/venue/journal/manifest.hpp"
#include "pitside/venue/journal/segments/damage.hpp"
#include "pitside/venue/journal/segments/recovery.hpp"
#include "pitside/venue/journal/snapshots/snapshot.hpp"

namespace pitside::venue::history {
namespace {

constexpr std::size_t rows_in_a_copy = 16'384;

/// Carries over the rows from the new store's cursor up to a snapshot, and leaves the cursor there.
class Salvage {
public:
    Salvage(const Core& core, Store& to)
        : catalog_{core.catalog()}, start_{to.cursor().or_throw()}, end_{cursor_of(core)}, to_{to} {}

    /// Returns why rows are lost, or nothing.
    std::string run(const StoreOpener& open_old) && {
        if (auto from = open_old(Store::Access::read, {})) {
            for (const Table table : all_tables) copy(**from, table);
        } else {
            gap_ = from.error().message;
        }
        remake_last_candles();
        to_.append(start_, end_, [&](RowSink sink) { last_minute_.emit(catalog_, sink); }).or_throw();
        return std::move(gap_);
    }

private:
    void copy(Store& from, Table table) {
        // The last minute's candles may hold later trades, so they are made again.
        Selection selection{.table = table,
                            .before = table == Table::candles ? key_at(table, minute_of(end_.time))
                                                              : key_of(Place{end_.time, end_.seq + 1}),
                            .limit = rows_in_a_copy};
        if (start_.seq != 0) {
            selection.after = table == Table::candles ? key_at(table, minute_of(start_.time))
                                                      : key_of(Place{start_.time, start_.seq, UINT32_MAX});
        }
        while (true) {
            auto page = from.read(selection);
            if (!page) return void(gap_ = page.error().message);
            if (page->cursor.seq < end_.seq) gap_ = fmt::format("the old store ends with command {}", page->cursor.seq);
            if (page->rows.empty()) return;
            selection.after = key_of(table, page->rows.back());
            const auto produce = [&](RowSink sink) {
                for (Row& row : page->rows) sink(table, row);
            };
            to_.append(start_, start_, produce).or_throw();
        }
    }

    void remake_last_candles() {
        foresee_busts(to_, end_.seq, last_minute_);
        const Row before_the_minute = key_of(Place{minute_of(end_.time) - Duration{1}, newest_seq});
        for (Scan scan{to_, {.table = Table::trades, .after = before_the_minute}}; scan.peek() != nullptr; scan.pop()) {
            const Row& row = *scan.peek();
            ValuedTrade trade;
            if (decode(row, catalog_, {}, trade)) {
                last_minute_.add_to_candle(catalog_, trade);
            } else {
                gap_ = fmt::format("a trade of command {} is damaged in the old store", place_of(row).seq);
            }
        }
    }

    const Catalog& catalog_;
    Cursor start_;
    Cursor end_;
    Store& to_;
    Recorder last_minute_;
    std::string gap_;
};

/// The minute in which the journal begins cannot be made again if its first trades have been pruned. It was long over
/// by then, so the old store has its candles whole.
void keep_first_candles(const StoreOpener& open_old, Store& to, Timestamp minute) {
    const auto old = open_old(Store::Access::read, {});
    if (!old) return;
    auto page = (*old)->read({.table = Table::candles,
                              .after = key_at(Table::candles, minute),
                              .before = key_at(Table::candles, minute + Duration{1}),
                              .limit = SIZE_MAX});
    if (!page || page->kept_from <= minute) return;
    const Cursor cursor = to.cursor().or_throw();
    to.append(cursor, cursor, [&](RowSink sink) {
          for (Row& candle : page->rows) sink(Table::candles, candle);
      }).or_throw();
}

/// Null if a venue is running.
std::unique_ptr<transport::File> claim_unless_served(const DataDirectory& directory) {
    auto claim = directory.claim();
    if (!claim && claim.error().code == EWOULDBLOCK) return nullptr;
    auto lock = std::move(claim).or_throw();
    // What a killed venue wrote may be only in the page cache.
    make_or_sync_journal(directory, {}).or_throw();
    return lock;
}

std::unique_ptr<transport::File> exclude_other_rebuilds(const DataDirectory& directory) {
    auto file =
        directory.open(directory.path("history.lock"), {.access = transport::OpenOptions::Access::create}).or_throw();
    if (!file->lock())
        throw std::runtime_error{fmt::format("the history in {} is being rebuilt already", directory.root())};
    return file;
}

/// Beside a venue, it goes only as far as the manifest says is synced, and leaves the rest to that venue.
void fill(const DataDirectory& directory, Core& core, const StoreOpener& open, const Until& until, bool is_served,
          FunctionRef<void(Sequence)> progress) {
    JournalReader journal = JournalReader::open(directory, core).or_throw();
    const auto state = std::make_shared<WriterState>();
    Writer writer{open, state};
    writer.resume().or_throw();
    writer.on_start(core);
    const auto store = [&](bool caught_up) {
        writer.take({.core = core, .caught_up = caught_up});
        writer.store({}).or_throw();
    };

    JournalPosition synced;
    const auto may_go_on = [&] {
        if (!is_served || journal.scanner().position() < synced) return true;
        synced = read_manifest(directory).or_throw().value_or(Manifest{}).synced;
        return journal.scanner().position() < synced;
    };
    const auto record = [&](const Command& command, Outcome outcome, const Effects& effects) {
        writer.on_applied(core, command, outcome, effects);
    };
    while (may_go_on() && journal.step(until, record).or_throw()) {
        store(false);
        progress(core.seq());
    }
    if (journal.at_end()) {
        const venue::Tail tail = examine_tail(journal.scanner()).or_throw();
        if (is_corrupt(tail.ending)) throw std::runtime_error{tail.description};
    }
    state->hurry = true;
    store(true);
}

}  // namespace

Rebuilt rebuild(const DataDirectory& directory, const RebuildOptions& options, FunctionRef<void(Sequence)> progress) {
    const auto rebuild_lock = exclude_other_rebuilds(directory);
    const auto venue_lock = claim_unless_served(directory);
    const std::string path = directory.path(sqlite::file_name);
    const std::string draft = path + ".draft";
    const StoreOpener open_draft = sqlite::store_at(draft);
    sqlite::remove_store(draft).or_throw();

    Core core = restore_earliest_core(directory, 0, options.table_seed).or_throw();
    Rebuilt rebuilt{.copied_up_to = core.seq(), .handed_over = !venue_lock};
    std::vector<Timestamp> joins;
    const auto salvage = [&](const std::string& why) {
        joins.push_back(minute_of(core.time()));
        std::string gap = Salvage{core, *open_draft(Store::Access::write, {}).or_throw()}.run(sqlite::store_at(path));
        if (gap.empty()) return;
        if (!options.allow_gap) {
            throw std::runtime_error{
                fmt::format("{}, and the old store cannot stand in for it ({}). Nothing was changed; --allow-gap goes "
                            "on without those rows",
                            why, gap)};
        }
        rebuilt.gap = std::move(gap);
    };
    try {
        if (core.seq() != 0) salvage(fmt::format("the journal is deleted up to command {}", core.seq()));
        if (const auto damage = find_old_damage(directory, core.seq()).or_throw()) {
            if (damage->last_sound > core.seq()) {
                fill(directory, core, open_draft, {.seq = damage->last_sound}, false, progress);
            }
            core = read_snapshot(directory, damage->snapshot, options.table_seed).or_throw();
            const std::string why = fmt::format("the journal cannot be read from command {} to {} ({})",
                                                damage->last_sound + 1, damage->snapshot, damage->cause);
            salvage(why);
            log::warning(why + "; those rows are as the old store had them, unchecked");
        }
        fill(directory, core, open_draft, {}, rebuilt.handed_over, progress);
        for (const Timestamp minute : joins) {
            keep_first_candles(sqlite::store_at(path), *open_draft(Store::Access::write, {}).or_throw(), minute);
        }
        sqlite::hand_over(draft, path).or_throw();
    } catch (const std::exception&) {
        (void)sqlite::remove_store(draft);
        throw;
    }
    if (venue_lock) sqlite::store_at(path)(Store::Access::write, {}).or_throw();
    rebuilt.seq = core.seq();
    return rebuilt;
}

}  // namespace pitside::venue::history
