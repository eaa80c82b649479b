#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>

#include "pitside/base/overloaded.hpp"
#include "pitside/model/notation.hpp"
#include "pitside/protocol/native/codec.hpp"
#include "pitside/venue/history/backpressure.hpp"
#include "pitside/venue/history/export.hpp"
#include "pitside/venue/history/fair_queue.hpp"
#include "pitside/venue/history/movements.hpp"
#include "pitside/venue/history/search.hpp"
#include "pitside/venue/history/sqlite/database.hpp"
#include "pitside/venue/history/sqlite/store.hpp"
#include "pitside/venue/history/writer.hpp"

#include "tests/support/environment.hpp"
#include "tests/venue/history/recording.hpp"
#include "tests/venue/journal/random_script.hpp"

namespace pitside::venue::history {
namespace {

using namespace std::chrono_literals;

/// Equal records have equal bytes on the wire.
std::vector<std::string> bytes_of(const auto& records) {
    std::vector<std::string> all;
    for (const auto& record : records) {
        std::array<std::byte, native::max_encoded_size> buffer{};
        native::Writer writer{buffer.data()};
        writer.put(record);
        all.emplace_back(as_text({buffer.data(), writer.end()}));
    }
    return all;
}

bool is_seen(const Query& query, PastOrder& past) {
    const Order& order = past.order;
    if (query.pairs_only && order.other_leg == OrderNumber::none) return false;
    return order.account == query.account.id && (query.market == MarketId::none || query.market == order.market) &&
           order.id == query.id.value_or(order.id) && order.number == query.number.value_or(order.number) &&
           static_cast<std::uint64_t>(order.number) >= query.from_number;
}

bool is_seen(const Query& query, PastTrade& trade) {
    if (query.market != MarketId::none && query.market != trade.market) return false;
    if (trade.number < query.from_number) return false;
    if (query.account.id == AccountId::none) {
        trade.maker = {};
        trade.taker = {.order = trade.taker.order};
        return true;
    }
    if (trade.maker.account != query.account.id) trade.maker = {};
    if (trade.taker.account != query.account.id) trade.taker = {};
    if (query.number) return trade.maker.order == query.number || trade.taker.order == query.number;
    return trade.maker.account != AccountId::none || trade.taker.account != AccountId::none;
}

template <class Record>
std::vector<Record> plain_answer(const Query& query, std::vector<Record> all) {
    const Paging& paging = query.paging;
    if constexpr (std::same_as<Record, PastOrder>) {
        if (query.by_number) std::ranges::sort(all, {}, [](const PastOrder& past) { return past.order.number; });
    }
    if (paging.newest_first) std::ranges::reverse(all);
    std::vector<Record> found;
    for (Record& record : all) {
        const bool in_range = record.place > paging.after && (paging.before == Place{} || record.place < paging.before);
        if (in_range && record.place.seq <= query.as_of && found.size() < paging.limit && is_seen(query, record))
            found.push_back(record);
    }
    return found;
}

class Asker {
public:
    Asker(Recording& recording, std::uint64_t seed) : recording_{recording}, random_{seed} {}

    std::size_t below(std::size_t count) { return random_() % count; }

    template <class Record>
    void ask(const std::vector<Record>& all, const Tail<Record>& tail) {
        if (all.empty()) return;
        const Query query = query_about(all);
        const bool is_broken = below(8) == 0;
        const auto read = [&](const Selection& selection) -> Result<Page> {
            return is_broken ? Error{"broken"} : store_->read(selection);
        };
        const auto view = tail.view(query.account.id, query.market);
        const auto answer = search(query, view, {recording_.state->stored, recording_.core.catalog(), read});
        ++(answer ? answered : unanswered);
        if (answer) {
            ASSERT_EQ(bytes_of(*answer), bytes_of(plain_answer(query, all)));
        } else {
            const bool has_own_rows = std::ranges::any_of(all, [&](Record record) {
                const Sequence seq = record.place.seq;
                return seq <= view.horizon && (is_broken || seq > recording_.state->stored) &&
                       is_seen({.account = query.account, .market = query.market}, record);
            });
            ASSERT_TRUE(has_own_rows) << answer.error().cause;
        }
    }

    std::size_t answered = 0;
    std::size_t unanswered = 0;

private:
    template <class Record>
    Query query_about(const std::vector<Record>& all) {
        const auto bound = [&] {
            const Place place =
                all[below(2) == 0 ? below(all.size()) : all.size() - 1 - below(std::min<std::size_t>(20, all.size()))]
                    .place;
            return std::array{Place{}, Place{}, place, Place{place.time}}[below(4)];
        };
        Query query{.account = *recording_.core.catalog().account(static_cast<AccountId>(2 + below(4))),
                    .market = static_cast<MarketId>(below(3)),
                    .paging = {bound(), bound(), below(2) == 0, std::array<std::uint32_t, 3>{1, 5, 1000}[below(3)]}};
        if (below(4) == 0) query.as_of = recording_.core.seq() - below(recording_.core.seq());
        if constexpr (std::same_as<Record, PastOrder>) {
            const Order& order = all[below(all.size())].order;
            if (below(4) == 0) query.id = order.id;
            if (below(4) == 0) query.number = order.number;
            query.by_number = below(3) == 0;
            query.pairs_only = query.by_number && below(3) == 0;
            if (below(4) == 0) query.from_number = static_cast<std::uint64_t>(order.number);
        } else if (query.market != MarketId::none) {
            const PastTrade& trade = all[below(all.size())];
            if (below(3) == 0) query.from_number = trade.number;
            if (below(3) == 0) {
                query.account = {};
            } else if (below(3) == 0) {
                query.number = below(2) == 0 ? trade.maker.order : trade.taker.order;
            }
        }
        return query;
    }

    Recording& recording_;
    std::unique_ptr<Store> store_ = recording_.store();
    std::mt19937_64 random_;
};

TEST(Search, IsRightAtAnyLagOrElseLacksRowsOfItsOwnAccountAndMarket) {
    for (std::uint64_t seed = 1; seed <= (test::long_form() ? 300 : 3); ++seed) {
        SCOPED_TRACE(seed);
        Recording recording;
        recording.set_up_two_markets();
        test::RandomScript script{seed};
        Asker asker{recording, seed};
        for (int step = 0; step < 600 && !HasFailure(); ++step) {
            recording.now += std::array<Duration, 4>{0s, 0s, 5ms, 2s}[asker.below(4)];
            Action action = script.next(recording.now);
            if (auto* const order = action.get_if<PlaceOrder>())
                order->market = static_cast<MarketId>(1 + asker.below(2));
            recording.apply(action);
            if (asker.below(step < 300 ? 4 : 60) == 0) recording.commit();
            asker.ask(recording.orders, recording.order_tail);
            asker.ask(recording.trades, recording.trade_tail);
        }
        EXPECT_GT(asker.answered, 300);
        EXPECT_GT(asker.unanswered, 0);
    }
}

TEST(Tail, KeepsWhatAViewHoldsAndNoMoreThanItsCapacity) {
    Tail<PastOrder> tail{160};
    Sequence seq = 0;
    const auto add = [&](int count) {
        while (count-- > 0) tail.add({.place = {.seq = ++seq}});
    };
    const auto check = [](const TailView<PastOrder>& view, Sequence last) {
        Sequence expected = view.horizon;
        for (const auto& run : view.runs) {
            for (const PastOrder& order : run) EXPECT_EQ(order.place.seq, ++expected);
        }
        EXPECT_EQ(expected, last);
        EXPECT_GE(last - view.horizon, 160);
        EXPECT_LE(last - view.horizon, 170);
    };
    add(205);
    const auto early = tail.view({}, {});
    add(1000);
    check(early, 205);
    check(tail.view({}, {}), 1205);
}

TEST(FairQueue, GivesTheNextTurnToTheAccountThatHasUsedTheLeastTime) {
    FairQueue<char> queue;
    const auto account_of = [](char item) { return static_cast<AccountId>(item); };
    const auto push = [&](std::string_view items) {
        for (const char item : items) queue.push(account_of(item), item);
    };
    const auto serve = [&](std::size_t count) {
        std::string served;
        while (served.size() < count) {
            served += queue.pop();
            queue.charge(account_of(served.back()), served.back() == 'H' ? 10ms : 4ms);
        }
        return served;
    };
    push("HHHHHHHH");
    EXPECT_EQ(serve(5), "HHHHH");
    // It comes in at once, but has saved up nothing by being idle.
    push("llllllll");
    EXPECT_EQ(serve(11), "lllHllHlllH");
    EXPECT_TRUE(queue.empty());
}

/// How many commands each client gets through in a second at a rate of 10,000, if it wants one in each such interval.
std::vector<int> sent_under_backpressure(const std::vector<Duration>& intervals, int position_changes = 0) {
    Backpressure backpressure;
    std::vector<Backpressure::Client> clients(intervals.size());
    std::vector<int> sent(intervals.size());
    for (Duration time{}; time < 1s; time += 10us) {
        const Instant now = Instant{1h} + time;
        for (std::size_t index = 0; index < clients.size(); ++index) {
            if (time % intervals[index] != Duration{} || clients[index].next_allowed() > now) continue;
            backpressure.count(clients[index], 100us, now);
            ++sent[index];
            for (int count = 0; count < position_changes; ++count) backpressure.count_position_change();
        }
    }
    return sent;
}

TEST(Backpressure, HoldsAllToItsRateAndSparesThoseBelowAnEqualPart) {
    const auto about = [](int count) { return testing::AllOf(testing::Ge(count * 0.95), testing::Le(count * 1.1)); };
    EXPECT_THAT(sent_under_backpressure({10us}), testing::ElementsAre(about(10'000)));
    EXPECT_THAT(sent_under_backpressure({10us}, 2), testing::ElementsAre(about(2000)));
    EXPECT_THAT(sent_under_backpressure({200us, 500us, 500us}), testing::ElementsAre(5000, 2000, 2000));
    const std::vector<int> mixed = sent_under_backpressure({10us, 10us, 1ms});
    EXPECT_THAT(mixed, testing::ElementsAre(testing::Ge(3333), testing::Ge(3333), 1000));
    EXPECT_THAT(mixed[0] + mixed[1], about(9000));
    EXPECT_THAT(sent_under_backpressure(std::vector<Duration>(20, 1ms)), testing::Each(about(500)));
}

TEST(Candles, GoOnThroughARestartInTheMiddleOfAMinute) {
    Recording recording;
    recording.set_up_two_markets();
    recording.trade(2, 100, 2);
    recording.trade(2, 105, 1, Side::sell);
    recording.commit();
    recording.restart();
    recording.now += 60s - 1ns;
    recording.trade(2, 98, 3);
    recording.now += 1ns;
    recording.trade(2, 99, 1);
    recording.commit();
    recording.now += 2min;
    recording.apply(Tick{});
    recording.commit();
    recording.restart();
    recording.trade(2, 101, 1, Side::sell);
    recording.commit();
    const std::vector<std::string> expected{"2031-04-09T14:30:00.000000000Z,BTCUSD,100,105,98,98,6,599,5,494,1,3,",
                                            "2031-04-09T14:31:00.000000000Z,BTCUSD,99,99,99,99,1,99,1,99,4,1,",
                                            "2031-04-09T14:33:00.000000000Z,BTCUSD,101,101,101,101,1,101,0,0,5,1,"};
    EXPECT_EQ(recording.lines(Listing::candles), expected);
}

TEST(Amounts, StayExactWhereATickTimesALotHasMoreDigitsThanFit) {
    Recording recording;
    const auto decimal = [](std::string_view text) { return *Decimal::parse(text); };
    recording.apply(AddAsset{Symbol{"B"}, 18});
    recording.apply(AddAsset{Symbol{"Q"}, 18});
    // 2^80 / 10^24 and 5^27 / 10^18
    const AddMarket market{Symbol{"BQ"}, Symbol{"B"}, Symbol{"Q"}, decimal("1.208925819614629174706176"),
                           decimal("7.450580596923828125")};
    ASSERT_EQ(recording.apply(market).reason, Reason::none);
    recording.apply(Deposit{Name{"a"}, Symbol{"B"}, decimal("999999999999.999999999999999999")});
    recording.apply(Deposit{Name{"b"}, Symbol{"Q"}, decimal("999999999999.999999999999999999")});
    recording.trade(2, 1000, 1'000'001);
    recording.commit();
    EXPECT_EQ(recording.lines(Listing::trades).at(0).substr(30),
              ",7,1,BQ,1,B,Q,buy,1208.925819614629174706176,7450588.047504425048828125,9007208261.940246740992,"
              "a,1,x,Q,0,b,2,x,B,0");
    EXPECT_EQ(recording.lines(Listing::balances).at(0).substr(30),
              ",4,1,a,B,999999999999.999999999999999999,deposit,,,");
}

TEST(Store, TakesNothingOfAnAppendFromAStaleCursorOrWithARowThatItHas) {
    Recording recording;
    recording.set_up_two_markets();
    recording.commit();
    const auto store = recording.store(Store::Access::write);
    const Page before = store->read({.table = Table::transfers, .limit = 100}).or_throw();
    const auto append = [&](const Cursor& from, std::vector<Row> rows) {
        return static_cast<bool>(store->append(from, {.seq = 99}, [&](RowSink sink) {
            for (Row& row : rows) sink(Table::transfers, row);
        }));
    };
    Row fresh = before.rows.back();
    fresh[1] = 99;

    EXPECT_FALSE(append({}, {fresh}));
    EXPECT_FALSE(append(before.cursor, {fresh, before.rows.front()}));
    const Page after = store->read({.table = Table::transfers, .limit = 100}).or_throw();
    EXPECT_EQ(after.cursor, before.cursor);
    EXPECT_EQ(after.rows, before.rows);
    EXPECT_TRUE(append(before.cursor, {fresh}));
}

TEST(Movements, OfRowsAndOfTheViewAreThePostingsOfTheCore) {
    Recording recording;
    recording.set_up_two_markets();
    test::RandomScript script{1};
    for (int count = 0; count < 2000; ++count) recording.apply(script.next(recording.now));
    for (const Side side : {Side::buy, Side::sell}) {
        for (const std::uint32_t account : {2U, 3U}) {
            recording.apply(PlaceOrder{.account = AccountId{account},
                                       .market = MarketId{2},  // whose makers get a rebate
                                       .id = ClientId{"rebate"},
                                       .side = account == 2 ? side : opposite(side),
                                       .price = {2000},
                                       .qty = {10}});
        }
    }
    recording.commit();
    ASSERT_EQ(recording.trades.back().market, MarketId{2});
    ASSERT_LT(recording.trades.back().maker.fee, Units{});

    const Catalog& catalog = recording.core.catalog();
    std::multiset<std::string> posted;
    for (const auto& [seq, posting] : recording.postings) {
        if (posting.kind == PostingKind::hold) continue;
        const Asset& asset = *catalog.asset(posting.asset);
        posted.insert(fmt::format("{} {} {} {} {}", seq, catalog.account(posting.account)->name.view(),
                                  asset.name.view(), to_string(posting.amount, asset), to_string(posting.kind)));
    }
    std::multiset<std::string> moved;
    const auto note = [&](const Row& row) {
        moved.insert(fmt::format("{} {} {} {} {}", integer_of(row[1]), text_of(row[3]), text_of(row[4]),
                                 text_of(row[5]), text_of(row[6])));
    };
    for (const Table table : {Table::trades, Table::transfers}) {
        const Page page = recording.store()->read({.table = table, .limit = SIZE_MAX}).or_throw();
        for (const Row& row : page.rows) {
            visit_movements(table, row, [&](const Movement& movement) { note(row_of(movement, table, row)); });
        }
    }
    EXPECT_EQ(moved, posted);

    moved.clear();
    sqlite::Database database{recording.path, Store::Access::read, {}};
    for (const Row& row : database.run("SELECT * FROM balance_movements")) note(row);
    EXPECT_EQ(moved, posted);
}

TEST(Records, HaveThePlacesOfTheirEvents) {
    Core core{{}};
    std::vector<Action> actions = test::market_setup();
    test::RandomScript script{2};
    while (actions.size() < 2000) actions.push_back(script.next({}));
    std::vector<std::pair<Sequence, std::uint32_t>> of_events;
    std::vector<std::pair<Sequence, std::uint32_t>> of_records;
    for (const Action& action : actions) {
        const Command command{core.seq() + 1, {}, {}, action};
        core.apply({&command, 1}, [&](const Command&, Outcome, const Effects& effects) {
            for_each_record(command.seq, effects, [&](const auto& record) {
                const Place place = place_of(Record{record});
                of_records.emplace_back(place.seq, place.event);
            });
            const auto is_kept = []<class Kind>(const Kind&) {
                return OneOf<Kind, Accepted, Amended, Triggered, Decremented, Closed, Trade, FundsMoved>;
            };
            for (std::uint32_t index = 0; index < effects.events().size(); ++index) {
                if (std::visit(is_kept, effects.events()[index])) of_events.emplace_back(command.seq, index);
            }
        });
    }
    EXPECT_GT(of_events.size(), 1000);
    EXPECT_EQ(of_records, of_events);
}

TEST(Writer, RefusesTheStoreOfAnotherJournal) {
    Recording first;
    Recording second;
    first.apply(AddAsset{Symbol{"A"}, 8});
    second.apply(AddAsset{Symbol{"B"}, 8});
    first.commit();

    Writer writer{first.open, second.state};
    EXPECT_EQ(writer.resume().or_throw(), 1);
    writer.on_start(second.core);
    writer.take({.core = second.core});
    const auto stored = writer.store({});
    ASSERT_FALSE(stored);
    EXPECT_NE(stored.error().message.find("another journal"), std::string::npos);
    EXPECT_TRUE(second.state->stalled);
    EXPECT_EQ(second.state->stored, 0);
    EXPECT_FALSE(writer.resume());
}

TEST(Pruning, TakesOnlyOldRowsOfTheNamedAccountsAndKeepsEveryCandle) {
    Recording recording;
    recording.open = sqlite::store_at(recording.path, {.pruning = {"[ab]", 1h}});
    recording.restart();
    recording.set_up_two_markets();
    const auto trade_and_wait = [&](std::uint32_t account, Duration wait) {
        recording.trade(account, 100, 1);
        recording.commit();
        recording.now += wait;
    };
    trade_and_wait(2, 1min);  // the market's first
    trade_and_wait(2, 1min);  // forgotten
    trade_and_wait(3, 2h);    // b with c
    trade_and_wait(2, 1min);  // recent

    const auto count = [&](Table table) { return recording.store()->read({.table = table, .limit = 99})->rows.size(); };
    EXPECT_EQ(count(Table::trades), 3);
    EXPECT_EQ(count(Table::orders), 3);  // c's, and the two recent ones
    EXPECT_EQ(count(Table::candles), 4);
}

}  // namespace
}  // namespace pitside::venue::history
