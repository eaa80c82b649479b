#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "pitside/venue/history/sqlite/lists.hpp"
#include "pitside/venue/history/sqlite/schema.hpp"

#include "tests/venue/history/recording.hpp"

namespace pitside::venue::history::sqlite {
namespace {

using namespace std::chrono_literals;

void play(Recording& recording, int commands) {
    recording.set_up_two_markets();
    test::RandomScript script{3};
    for (int count = 0; count < commands; ++count) {
        recording.now += count % 3 == 0 ? 1s : 0s;
        recording.apply(script.next(recording.now));
        if (count % 100 == 0) recording.commit();
    }
    recording.commit();
}

/// What each list gives for each account.
std::vector<std::vector<Row>> listed_rows(Store& store) {
    std::vector<std::vector<Row>> pages;
    const auto read = [&](Selection selection) {
        selection.limit = SIZE_MAX;
        pages.push_back(store.read(selection).or_throw().rows);
    };
    for (const std::string account : {"a", "b", "c"}) {
        read({.table = Table::trades, .account = account, .market = "BTCUSD", .from_number = 7});
        read({.table = Table::orders, .account = account, .by_number = true, .pairs_only = true});
        read({.table = Table::orders, .account = account, .by_number = true});
        const std::vector<Row> orders{pages.back().begin(), pages.back().end()};
        for (std::size_t index = 0; index < orders.size(); index += orders.size() / 8 + 1) {
            const auto cell = [&](std::string_view name) { return orders[index][column_index(Table::orders, name)]; };
            read({.table = Table::orders, .account = account, .id = std::string{text_of(cell("id"))}});
            read({.table = Table::trades,
                  .account = account,
                  .number = static_cast<OrderNumber>(integer_of(cell("number")))});
        }
    }
    return pages;
}

TEST(NarrowRows, ReadBackAsTheirTextWhetherTheyCameAsRecordsOrAsText) {
    Recording recording;
    play(recording, 2000);
    Recorder recorder;
    for (const PastOrder& order : recording.orders)
        recorder.record(recording.core.catalog(), std::array{Record{order}});
    for (const PastTrade& trade : recording.trades)
        recorder.record(recording.core.catalog(), std::array{Record{trade}});
    std::map<Table, std::vector<Row>> text;
    recorder.emit(recording.core.catalog(), [&](Table table, Row& row) { text[table].push_back(row); });

    Recording twin;
    twin.store(Store::Access::write)
        ->append({}, {}, [&](RowSink sink) { recorder.emit(recording.core.catalog(), sink); })
        .or_throw();
    for (const Recording* const each : {&recording, &twin}) {
        Database database{each->path, Store::Access::read, {}};
        for (const Table table : narrow_tables) {
            EXPECT_GT(text[table].size(), 100);
            EXPECT_EQ(each->rows(table), text[table]);
            EXPECT_EQ(database.run(fmt::format("SELECT * FROM {}", to_string(table))), text[table]);
        }
    }
    EXPECT_EQ(listed_rows(*twin.store()), listed_rows(*recording.store()));
}

TEST(NarrowRows, KeepAnyAmountExact) {
    Recording recording;
    recording.set_up_two_markets();
    recording.trade(2, 100, 1);
    recording.commit();
    Row trade = recording.rows(Table::trades).front();
    std::vector<Row> amounts{{"0"}};
    const auto produce = [&](RowSink sink) {
        for (const Int128 digits :
             {Int128{1}, Int128{1200}, (Int128{1} << 58) - 1, Int128{1} << 58, Int128{1} << 100}) {
            for (std::uint8_t scale = 0; scale <= 38; ++scale) {
                for (const int sign : {1, -1}) {
                    trade[1] = integer_of(trade[1]) + 1;
                    amounts.push_back(
                        {trade[column_index(Table::trades, "maker_fee")] = to_string(Decimal{sign * digits, scale})});
                    sink(Table::trades, trade);
                }
            }
        }
    };
    recording.store(Store::Access::write)->append(cursor_of(recording.core), {}, produce).or_throw();
    EXPECT_EQ(Database(recording.path, Store::Access::read, {}).run("SELECT maker_fee FROM trades"), amounts);
}

TEST(Views, CompareValuesOfAnotherTypeAsATableDoes) {
    Recording recording;
    play(recording, 200);
    Database database{recording.path, Store::Access::read, {}};
    const auto count = [&](std::string_view rows) {
        return database.integer(fmt::format("SELECT count(*) FROM {}", rows));
    };
    EXPECT_EQ(count("trades WHERE number = '1'"), 1);
    EXPECT_GT(count("balance_movements WHERE trade = '1'"), 0);
    EXPECT_GT(count("orders WHERE id = 7"), 0);
    EXPECT_GT(count("orders WHERE qty = 7 AND post_only = '0'"), 0);
}

TEST(Views, ReadOnlyTheRowsOfTheTimesThatAreAskedFor) {
    Recording recording;
    Database database{recording.path, Store::Access::read, {}};
    for (const std::string_view view : {"orders", "trades", "balance_movements"}) {
        for (const Row& step : database.run(fmt::format("EXPLAIN QUERY PLAN SELECT * FROM {} WHERE time > 5", view))) {
            EXPECT_THAT(std::string{text_of(step.back())},
                        testing::Not(testing::MatchesRegex("SCAN ([trn]|transfers)( .*)?")))
                << view;
        }
    }
    for (const Row& step : database.run("EXPLAIN QUERY PLAN SELECT * FROM trades ORDER BY time DESC LIMIT 10")) {
        EXPECT_THAT(std::string{text_of(step.back())}, testing::Not(testing::HasSubstr("ORDER BY")));
    }
    EXPECT_TRUE(database.finish());
}

TEST(ListBlock, HoldsStepsOfEverySize) {
    BlockEncoder block;
    std::vector<ListEntry> entries;
    for (int bits = 0; bits < 63; ++bits) {
        const std::int64_t size = std::int64_t{1} << bits;
        entries.insert(entries.end(), {{size - 1, size, size >> 3}, {size, 0, 0}, {size, size - 1, 1}});
    }
    for (const ListEntry& entry : entries) block.add(entry.key, entry.rank, entry.row);
    std::vector<ListEntry> decoded;
    ASSERT_TRUE(decode_block(block.bytes(), decoded));
    EXPECT_TRUE(decoded == entries);
}

std::vector<ListEntry> first_kept(std::span<const ListEntry> range, RowRange kept, bool backwards, std::size_t limit) {
    std::vector<ListEntry> found;
    for (std::size_t index = 0; index < range.size() && found.size() < limit; ++index) {
        const ListEntry& entry = range[backwards ? range.size() - 1 - index : index];
        if (kept.holds(entry.row)) found.push_back(entry);
    }
    return found;
}

TEST(Lists, FindWhatASortedVectorDoesWhileRunsAreMergedAndDropped) {
    Recording recording;
    Database database{recording.path, Store::Access::write, {}};
    std::mt19937_64 random{1};
    const auto below = [&](std::int64_t count) {
        return static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(count));
    };
    const auto any_entry = [&](std::int64_t row) {
        const auto list = below(2) == 0 ? List::of_account : List::by_id;
        return ListEntry{list_key(list, below(5), below(3)), list == List::by_id ? below(std::int64_t{1} << 32) : 0,
                         row};
    };
    ListWriter writer{database, Table::orders};
    std::vector<ListEntry> all;
    RowRange kept{1, 0};
    int merges_under_way = 0;
    for (int commit = 0; commit < (test::long_form() ? 400 : 40); ++commit) {
        database.run("BEGIN");
        const std::ptrdiff_t earlier = std::ssize(all);
        for (std::int64_t count = commit % 4 == 0 ? 1 + below(5) : 5000 + below(2000); count > 0; --count) {
            const ListEntry& entry = all.emplace_back(any_entry(++kept.last));
            writer.add(entry.key, entry.rank, entry.row);
        }
        std::sort(all.begin() + earlier, all.end());
        merge_halves(all, earlier, std::less{});
        if (commit >= 25) kept.first = kept.last - 60'000;
        writer.flush(kept.last, [&](std::int64_t row) { return kept.holds(row); });
        writer.drop_before(kept.first);
        merges_under_way += database.integer("SELECT count(merges_into) > 0 FROM list_runs") != 0 ? 1 : 0;

        for (int query = 0; query < 10; ++query) {
            const auto [least, most] = std::minmax({any_entry(below(kept.last)), any_entry(below(kept.last))});
            const bool backwards = below(2) == 0;
            const std::size_t limit = std::array<std::size_t, 3>{1, 300, 3000}[below(3)];
            const std::vector<ListEntry> expected = first_kept(
                {std::ranges::lower_bound(all, least), std::ranges::upper_bound(all, most)}, kept, backwards, limit);
            ASSERT_TRUE(ListReader(database, Table::orders).find(least, most, kept, backwards, limit) == expected)
                << commit;
        }
        database.finish().or_throw();
    }
    EXPECT_GT(merges_under_way, 0);
    EXPECT_LT(database.integer("SELECT count(*) FROM list_runs"), 24);
    EXPECT_LT(database.integer("SELECT sum(entries) FROM list_runs"), 2 * 60'000);
}

TEST(Lists, FindTheLegsOfPairsByNumberAndByTheirPairId) {
    Recording recording;
    recording.set_up_two_markets();
    PlacePair pair{test::bid("limit", 90), test::bid("stop", 111)};
    pair.second.stop_price = {110};
    for (const std::string_view id : {"x", "y", "", "x"}) {
        pair.id = ClientId{id};
        ASSERT_EQ(recording.apply(pair).reason, Reason::none);
        recording.apply(test::bid("single", 90));
        recording.apply(CancelAll{pair.first.account});
        recording.commit();
    }
    const auto numbers = [&](std::optional<std::string> pair_id) {
        const Selection legs{.table = Table::orders,
                             .account = "a",
                             .by_number = true,
                             .pairs_only = true,
                             .pair_id = std::move(pair_id),
                             .newest_first = true,
                             .limit = 5};
        const Page page = recording.store()->read(legs).or_throw();
        std::vector<std::int64_t> found;
        found.reserve(page.rows.size());
        for (const Row& row : page.rows) found.push_back(integer_of(row[column_index(Table::orders, "number")]));
        return found;
    };
    EXPECT_THAT(numbers({}), testing::ElementsAre(11, 10, 8, 7, 5));
    EXPECT_THAT(numbers("x"), testing::ElementsAre(11, 10, 2, 1));
    EXPECT_THAT(numbers("y"), testing::ElementsAre(5, 4));
    EXPECT_THAT(numbers("z"), testing::IsEmpty());
}

TEST(Lists, ThatAreDamagedFailAQueryAndSayWhatMendsThem) {
    Recording recording;
    play(recording, 200);
    Database{recording.path, Store::Access::write, {}}.execute("UPDATE list_blocks SET entries = x''");
    const auto page = recording.store()->read({.table = Table::orders, .account = "a", .limit = 10});
    ASSERT_FALSE(page);
    EXPECT_THAT(page.error().message, testing::HasSubstr("a list is damaged; `pitside history rebuild`"));
}

TEST(Keep, DeletesOldOrdersAndTradesAndLetsTheFileLevelOff) {
    Recording recording;
    recording.open = store_at(recording.path, {.keep = 10min});
    recording.restart();
    recording.set_up_two_markets();
    const std::size_t transfers = (recording.commit(), recording.rows(Table::transfers).size());
    const auto trade_for = [&](int minutes) {
        for (; minutes > 0; --minutes) {
            recording.now += 1min;
            for (int count = 0; count < 100; ++count)
                recording.trade(2, 100, 1, count % 2 == 0 ? Side::buy : Side::sell);
            recording.commit();
        }
        return Database{recording.path, Store::Access::read, {}}.integer("PRAGMA page_count");
    };
    const std::int64_t pages = trade_for(30);
    EXPECT_LE(trade_for(60), pages + pages / 10);

    const Page page = recording.store()->read({.table = Table::trades, .account = "a", .limit = SIZE_MAX}).or_throw();
    EXPECT_EQ(page.kept_from, recording.now - 10min);
    EXPECT_EQ(page.rows.size(), 1100);
    EXPECT_EQ(page.rows, recording.rows(Table::trades));
    EXPECT_EQ(recording.rows(Table::orders).size(), 2200);
    EXPECT_EQ(recording.rows(Table::candles).size(), 90);
    EXPECT_EQ(recording.rows(Table::transfers).size(), transfers);

    recording.now += 1h;
    recording.apply(Tick{});
    recording.commit();
    EXPECT_THAT(recording.rows(Table::orders), testing::IsEmpty());
    trade_for(1);
    EXPECT_EQ(recording.store()->read({.table = Table::orders, .account = "a", .limit = SIZE_MAX})->rows.size(), 100);
}

TEST(Migration, CutShortAnywhereLeavesEveryRowReadableAndGoesOn) {
    Recording recording;
    play(recording, 4000);
    const auto listed = listed_rows(*recording.store());
    const std::string path = recording.folder.path() / "plain.sqlite";
    Database plain{path, Store::Access::write, {}};
    plain.execute("PRAGMA journal_mode = WAL; PRAGMA user_version = 2;" + create_plain_tables());
    plain.execute("ALTER TABLE transfers DROP COLUMN kind; ALTER TABLE candles DROP COLUMN busted");
    plain.run("ATTACH ? AS narrow", {recording.path});
    plain.execute(
        "CREATE TABLE orders AS SELECT * FROM narrow.orders; CREATE TABLE trades AS SELECT * FROM narrow.trades;"
        "DETACH narrow; CREATE TABLE own AS SELECT 7; CREATE VIEW own_view AS SELECT count(*) FROM trades");
    plain.finish().or_throw();

    int cuts = 0;
    for (bool is_done = false; !is_done; ++cuts) {
        ASSERT_LT(cuts, 1000);
        int asked = 0;
        const auto store = store_at(path)(Store::Access::write, [&] { return ++asked > cuts; }).or_throw();
        is_done = static_cast<bool>(store->append({}, {}, [](RowSink) {}));
        const auto reader = store_at(path)(Store::Access::read, {}).or_throw();
        EXPECT_EQ(reader->is_outdated(), !is_done);
        for (const Table table : narrow_tables) {
            ASSERT_EQ(reader->read({.table = table, .limit = SIZE_MAX})->rows, recording.rows(table));
        }
        ASSERT_EQ(listed_rows(*reader), listed);
    }
    EXPECT_GT(cuts, 2);
    EXPECT_EQ(plain.integer("SELECT * FROM own"), 7);
    EXPECT_EQ(plain.integer("SELECT * FROM own_view"), recording.trades.size());
}

}  // namespace
}  // namespace pitside::venue::history::sqlite
