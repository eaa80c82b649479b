#include "pitside/venue/history/sqlite/store.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "pitside/transport/io/disk.hpp"
#include "pitside/venue/history/audit/busts.hpp"
#include "pitside/venue/history/recorder.hpp"
#include "pitside/venue/history/sqlite/appender.hpp"
#include "pitside/venue/history/sqlite/checkpointer.hpp"
#include "pitside/venue/history/sqlite/migration.hpp"
#include "pitside/venue/history/sqlite/select.hpp"

namespace pitside::venue::history::sqlite {
namespace {

// Every commit is synced, as the journal is let go on the strength of the cursor. Some systems' SQLite would fill each
// page that is freed with zeros.
constexpr std::string_view writer_settings =
    "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -{}; "
    "PRAGMA wal_autocheckpoint = 1024; PRAGMA journal_size_limit = 67108864; PRAGMA secure_delete = OFF;";

std::string successor_of(const std::string& path) { return path + ".rebuilt"; }

bool is_missing(const std::string& path) noexcept { return ::access(path.c_str(), F_OK) != 0 && errno == ENOENT; }

Status remove_file(const std::string& path) {
    const auto removed = transport::system_disk().remove(path);
    return removed || removed.error().code == ENOENT ? Status{} : Error{removed.error().message};
}

Status sync_folder_of(const std::string& path) {
    const auto synced = transport::system_disk().sync_directory(std::filesystem::absolute(path).parent_path());
    return synced ? Status{} : Error{synced.error().message};
}

Status rename_file(const std::string& from, const std::string& to) {
    if (const auto renamed = transport::system_disk().rename(from, to); !renamed) return Error{renamed.error().message};
    return sync_folder_of(to);
}

/// A log that has outlived its database would ruin the next one of that name.
Status clear_the_way(const std::string& path) {
    const bool has_successor = !is_missing(successor_of(path));
    if (!has_successor && !is_missing(path)) return {};
    if (Status removed = remove_store(path); !removed || !has_successor) return removed;
    return rename_file(successor_of(path), path);
}

/// Deletes what `Pruning` names, once a minute. It spares what a restarted node finds its candles by: each market's
/// first trade, and in its first minute everything.
class AccountPruner {
public:
    explicit AccountPruner(Pruning terms) noexcept : terms_{std::move(terms)} {}

    [[nodiscard]] bool is_on() const noexcept { return !terms_.accounts.empty(); }

    void run(Database& database, Timestamp now) {
        if (!is_on() || now < next_run_) return;
        if (std::exchange(next_run_, now + std::chrono::minutes{1}) == Timestamp{}) return;
        const std::int64_t until = (now - terms_.after).time_since_epoch().count();
        const Row span{std::exchange(done_until_, until), until};
        delete_rows(database, Table::orders, span, "account IN named");
        delete_rows(database, Table::trades, span, "maker_account IN named AND taker_account IN named AND number > 1");
        database.run("DELETE FROM order_terms WHERE NOT EXISTS (SELECT * FROM order_rows WHERE row = order_terms.row)");
        database.run(
            "DELETE FROM postings WHERE time >= ?1 AND time < ?2 AND seq IN (SELECT seq FROM postings WHERE time >= ?1 "
            "AND time < ?2 GROUP BY seq HAVING min(account GLOB ?3 OR account = 'fees') AND max(account GLOB ?3))",
            {span[0], span[1], terms_.accounts});
    }

private:
    void delete_rows(Database& database, Table table, const Row& span, std::string_view condition) const {
        const std::string rows = table_name(table, "rows");
        const std::string times = table_name(table, "times") + " WHERE time >= ?1 AND time < ?2";
        database.run(
            fmt::format("WITH named AS (SELECT id FROM account_names WHERE name GLOB ?3) DELETE FROM {0} WHERE "
                        "row BETWEEN (SELECT min(first_row) FROM {1}) AND (SELECT max(last_row) FROM {1}) AND {2}",
                        rows, times, condition),
            {span[0], span[1], terms_.accounts});
        database.run(
            fmt::format("DELETE FROM {} AND NOT EXISTS (SELECT * FROM {} WHERE row BETWEEN first_row AND last_row)",
                        times, rows),
            span);
    }

    Pruning terms_;
    Timestamp next_run_{};
    std::int64_t done_until_ = 0;
};

template <class Record>
void add_all(Appender& appender, std::span<const Record> records, const Catalog& catalog) {
    for (std::size_t index = 0; index < records.size(); ++index) {
        if (index + records_ahead < records.size()) prefetch_record(&records[index + records_ahead]);
        appender.add(records[index], catalog);
    }
}

class SqliteStore final : public Store {
public:
    SqliteStore(const std::string& path, Access access, Interrupt interrupt, const HistoryOptions& options)
        : path_{path},
          access_{access},
          database_{path, access, std::move(interrupt)},
          pruner_{options.pruning},
          keep_{options.keep},
          cache_bytes_{options.cache_bytes} {}

    Status open() {
        const bool is_new = database_.integer("SELECT count(*) FROM sqlite_schema") == 0;
        if (!is_new || access_ == Access::read) check_version(is_new);
        if (access_ == Access::write) database_.execute(fmt::format(writer_settings, cache_bytes_ >> 10));
        if (is_new)
            database_.execute("BEGIN IMMEDIATE;" + create_plain_tables() + create_added_tables() +
                              create_narrow_tables() + create_views());
        return database_.finish();
    }

    Result<Page> read(const Selection& selection) override {
        database_.run("BEGIN");
        Page page{read_cursor()};
        if (is_outdated_) check_version(false);
        if (!is_plain_) page.kept_from = Timestamp{Duration{database_.integer("SELECT kept_from FROM retention")}};
        if (selection.limit != 0 && !(is_outdated_ && is_added(selection.table))) {
            page.rows = select(selection);
        }
        if (const Status finished = database_.finish(); !finished) return finished.error();
        return page;
    }

    Status append(const Cursor& from, const Cursor& to, FunctionRef<void(RowSink)> produce) override {
        return transact(
            from, to, [&](Appender& appender) { produce([&](Table table, Row& row) { appender.add(table, row); }); },
            [](Appender&) {});
    }

    Status append_recorded(const Cursor& from, const Cursor& to, const Recorder& recorder,
                           const Catalog& catalog) override {
        std::set<Row> spoiled;
        const auto add_rows = [&](Appender& appender) {
            add_all(appender, recorder.orders(), catalog);
            add_all(appender, recorder.trades(), catalog);
            recorder.emit_others(catalog, [&](Table table, Row& row) {
                appender.add(table, row);
                if (table == Table::busts) spoiled.insert(candle_key_of(row));
            });
        };
        return transact(from, to, add_rows, [&](Appender& appender) {
            for (const Row& key : spoiled) mend_candle(key, catalog, appender);
        });
    }

    [[nodiscard]] bool is_outdated() const noexcept override { return is_outdated_; }

    bool superseded() override {
        return database_.moved() || (access_ == Access::write && !is_missing(successor_of(path_)));
    }

private:
    Status transact(const Cursor& from, const Cursor& to, FunctionRef<void(Appender&)> add_rows,
                    FunctionRef<void(Appender&)> mend) {
        if (const Status migrated = is_outdated_ ? migrate(database_) : Status{}; !migrated) return migrated.error();
        is_outdated_ = is_plain_ = false;
        if (!checkpointer_) {
            checkpointer_.emplace(path_);
            database_.take_over_checkpoints();
        }
        database_.run("BEGIN IMMEDIATE");
        if (read_cursor() != from) database_.fail("something else has moved its cursor");
        if (!database_.failed()) {
            Appender& appender = appender_ ? *appender_ : appender_.emplace(database_);
            appender.begin();
            add_rows(appender);
            appender.finish(pruner_.is_on());
            mend(appender);
            prune(appender, to.time);
        }
        database_.run("UPDATE progress SET seq = ?, time = ?, hash = ?", cells_of(to));
        Status finished = database_.finish();
        finished ? checkpointer_->after_commit(database_) : appender_.reset();
        return finished;
    }

    void mend_candle(const Row& key, const Catalog& catalog, Appender& appender) {
        const auto read_page = [this](const Selection& selection) -> Result<Page> {
            return Page{.rows = select(selection)};
        };
        const auto candle = remake_candle(read_page, catalog, key);
        if (!candle) return database_.fail(candle.error().message);
        if (!*candle) return;
        database_.run("DELETE FROM candles WHERE time = ? AND market = ?", key);
        if ((*candle)->trades == 0) return;
        Row row;
        encode(**candle, catalog, row);
        appender.add(Table::candles, row);
    }

    std::vector<Row> select(const Selection& selection) {
        return (is_narrow(selection.table) && !is_plain_ ? select_narrow : select_plain)(database_, selection);
    }

    /// Whole minutes go, so that a candle has all of its trades or none.
    void prune(Appender& appender, Timestamp now) {
        pruner_.run(database_, now);
        if (keep_ == Duration{}) return;
        const Timestamp kept_from = minute_of(now - keep_);
        database_.run("UPDATE retention SET kept_from = ?1 WHERE kept_from < ?1",
                      {kept_from.time_since_epoch().count()});
        appender.prune(kept_from);
    }

    void check_version(bool is_new) {
        if (is_new) return database_.fail("it is empty; `pitside history rebuild` fills it");
        if (database_.integer("PRAGMA application_id") != application_id) {
            return database_.fail("it is no history of Pitside's; `pitside history rebuild` replaces it");
        }
        const std::int64_t version = database_.integer("PRAGMA user_version");
        is_plain_ = version == plain_layout_version;
        is_outdated_ = version >= plain_layout_version && version < layout_version;
        if (version == layout_version || is_outdated_) return;
        database_.fail(fmt::format("its schema has version {}, and this release knows only {} to {}", version,
                                   plain_layout_version, layout_version));
    }

    Cursor read_cursor() {
        const std::vector<Row> rows = database_.run("SELECT seq, time, hash FROM progress LIMIT 2");
        if (rows.size() != 1 || integer_of(rows[0][0]) < 0 || integer_of(rows[0][1]) < 0) {
            database_.fail_as_damaged("it has no sound cursor");
            return {};
        }
        return cursor_in(rows);
    }

    std::string path_;
    Access access_;
    Database database_;
    bool is_outdated_ = false;
    bool is_plain_ = false;
    std::optional<Appender> appender_;
    std::optional<Checkpointer> checkpointer_;
    AccountPruner pruner_;
    Duration keep_;
    std::uint64_t cache_bytes_;
};

}  // namespace

StoreOpener store_at(std::string path, HistoryOptions options) {
    return [path = std::move(path), options = std::move(options)](
               Store::Access access, Store::Interrupt interrupt) -> Result<std::unique_ptr<Store>> {
        if (access == Store::Access::read && is_missing(path)) {
            return Error{fmt::format("there is no {}; `pitside history rebuild` makes it from the journal", path)};
        }
        if (const Status clear = access == Store::Access::write ? clear_the_way(path) : Status{}; !clear) {
            return clear.error();
        }
        auto store = std::make_unique<SqliteStore>(path, access, std::move(interrupt), options);
        if (const Status opened = store->open(); !opened) return opened.error();
        return std::unique_ptr<Store>{std::move(store)};
    };
}

Status hand_over(const std::string& finished, const std::string& path) {
    if (!is_missing(finished + "-wal")) {
        return Error{fmt::format("{} could not take in its log: the disk is full, or something has it open", finished)};
    }
    return rename_file(finished, successor_of(path));
}

Status copy_store(const std::string& path, const std::string& to, Store::Interrupt interrupt) {
    Database database{path, Store::Access::read, std::move(interrupt)};
    database.run("VACUUM INTO ?", {to.starts_with('/') ? to : "./" + to});
    return database.finish();
}

Status remove_store(const std::string& path) {
    for (const char* const suffix : {"", "-wal", "-shm", "-journal"}) {
        if (Status removed = remove_file(path + suffix); !removed) return removed;
    }
    return sync_folder_of(path);
}

}  // namespace pitside::venue::history::sqlite
