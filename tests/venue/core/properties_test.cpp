#include <gtest/gtest.h>

#include <cstring>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "pitside/base/overloaded.hpp"
#include "pitside/venue/core/rules.hpp"

#include "tests/support/allocations.hpp"
#include "tests/support/environment.hpp"
#include "tests/venue/core/auditor.hpp"
#include "tests/venue/core/inspection.hpp"
#include "tests/venue/core/operations/days.hpp"
#include "tests/venue/core/perpetual/scripts.hpp"
#include "tests/venue/core/random_script.hpp"
#include "tests/venue/core/reference.hpp"

namespace pitside::test {
namespace {

using venue::Core;

void expect_same_state(const Core& core, const Reference& reference, Auditor& auditor) {
    auditor.check(core);
    for (const auto& [id, account] : core.catalog().accounts()) {
        EXPECT_TRUE(encoded(orders_of(core, id)) == encoded(reference.orders(id))) << account.name.view();
        EXPECT_TRUE(encoded(balances_of(core, id)) == encoded(reference.balances(id))) << account.name.view();
    }
    for (const auto& [id, market] : core.catalog().markets()) {
        EXPECT_TRUE(encoded(orders_of(core, id)) == encoded(reference.orders(id))) << market.name.view();
        EXPECT_TRUE(auditor.book(id) == reference.shown(id)) << market.name.view();
    }
}

/// Adds the first word of each event's brief to `seen`.
void compare_with_reference(std::uint64_t seed, std::set<std::string>& seen, Int128 scale = 1) {
    Core core{{.table_seed = seed}};
    Reference reference;
    Auditor auditor;
    for (const Command& command : random_script(seed, 200, scale)) {
        std::vector<Event> events = events_of(core, {&command, 1});
        auditor.follow(events);
        std::erase_if(events, [&](const Event& event) {
            const std::string text = brief({&event, 1});
            seen.insert(text.substr(0, text.find(' ')));
            return text.empty();
        });
        const std::vector<Event> expected = reference.apply(command);
        ASSERT_TRUE(encoded(events) == encoded(expected))
            << "seed " << seed << ", command " << command.seq << "\n     core: " << brief(events)
            << "\nreference: " << brief(expected);
        if (command.seq % 20 == 0) expect_same_state(core, reference, auditor);
        ASSERT_FALSE(testing::Test::HasFailure()) << "seed " << seed << ", command " << command.seq;
    }
}

TEST(RandomScripts, GiveWhatThePlainReferenceGives) {
    std::set<std::string> seen;
    for (std::uint64_t seed = 1; seed <= (long_form() ? 10'000 : 60) && !HasFailure(); ++seed) {
        compare_with_reference(seed, seen);
    }
    for (const char* word :
         {"trade",      "amended",        "triggered",    "decremented",        "filled",
          "canceled",   "expired",        "self_trade",   "insufficient_funds", "duplicate_id",
          "would_take", "would_trigger",  "halted",       "cancel_only",        "account_frozen",
          "qty_limit",  "notional_limit", "outside_band", "too_many_orders",    "open_notional_limit"}) {
        EXPECT_TRUE(seen.contains(word)) << "no script led to " << word;
    }
}

// The core reckons small orders in 64 bits. At these scales, orders on both sides of that bound meet.
TEST(RandomScripts, GiveWhatThePlainReferenceGivesWithLargeAmounts) {
    std::set<std::string> seen;
    for (std::uint64_t seed = 1; seed <= (long_form() ? 2000 : 30) && !HasFailure(); ++seed) {
        compare_with_reference(seed, seen, Int128{1} << (48 + seed % 8));
    }
    EXPECT_TRUE(seen.contains("trade"));
}

TEST(RandomScripts, DoNotDependOnTableSeedOrBatching) {
    const std::vector<Command> script = random_script(7, long_form() ? 500'000 : 10'000);
    Core whole{{.table_seed = 1}};
    Core singly{{.table_seed = 2}};
    const std::string events = encoded(events_of(whole, script));
    std::string single_events;
    for (const Command& command : script) single_events += encoded(events_of(singly, {&command, 1}));
    EXPECT_TRUE(events == single_events);
    EXPECT_TRUE(saved(whole) == saved(singly));
}

// Journals hold these hashes. If one changes, the change needs a new version of the rules.
TEST(RunningHash, NeverChanges) {
    Core core{{}};
    EXPECT_EQ(core.hash(), 0x243f6a8885a308d3U);
    std::vector<Command> script = random_script(1, 5000);
    for (const Action& action : {Action{AddKey{KeyId{77}, Name{"é"}, Rights::trade}}, Action{RevokeKey{KeyId{77}}}}) {
        script.push_back({script.size() + 1, script.back().time, {}, action});
    }
    std::set<std::size_t> kinds;
    for (const Event& event : events_of(core, script)) kinds.insert(event.index());
    EXPECT_EQ(core.hash(), 0xa253d4b0529a8814U);

    Core futures{{}};
    for (const Event& event : events_of(futures, perpetual::random_script(1, 5000))) kinds.insert(event.index());
    EXPECT_EQ(futures.hash(), 0xcd7e2a02ceb9c16fU);

    std::uint64_t days = 0;
    for (std::uint64_t seed = 1; seed <= 12; ++seed) {
        Core operated{{}};
        for (const Event& event : events_of(operated, operators_day(seed, 400))) kinds.insert(event.index());
        days ^= operated.hash();
    }
    EXPECT_EQ(days, 0xc93ea1edfb1a56dbU);
    EXPECT_EQ(kinds.size(), std::variant_size_v<Event>);
}

TEST(WarmCore, AllocatesNothing) {
    const std::vector<Command> script = random_script(3, 60'000);
    const auto ignore = [](const Command&, Outcome, const venue::Effects&) {};
    Core core{{}};
    core.apply(std::span{script}.first(50'000), ignore);
    const std::uint64_t before = allocations();
    core.apply(std::span{script}.subspan(50'000), ignore);
    EXPECT_EQ(allocations(), before);
}

/// Spoils fields with the values that lie at the edges of their types.
class Vandal {
public:
    explicit Vandal(std::uint64_t seed) : dice_{seed} {}

    template <class T>
    void spoil(T& value) {
        if constexpr (requires { value.fields(); }) {
            std::apply([&](auto&... field) { ((dice_.one_in(5) ? spoil(field) : void()), ...); }, value.fields());
        } else if constexpr (requires { value.has_value(); }) {
            spoil(value.emplace());
        } else if constexpr (requires { value.full(); }) {
            while (!value.full() && dice_.one_in(2)) spoil(value.push_back({}));
        } else if constexpr (requires { value.view(); }) {
            value = T{std::string(dice_.between(0, T::capacity), static_cast<char>(dice_.next()))};
        } else if constexpr (std::same_as<T, Decimal>) {
            spoil(value.mantissa);
            value.scale = static_cast<std::uint8_t>(dice_.one_in(2) ? 0 : dice_.next());
        } else if constexpr (std::same_as<T, bool>) {
            value = !value;
        } else {
            const Uint128 near_power = (Uint128{1} << dice_.between(0, 8 * sizeof value - 1)) + dice_.between(-2, 1);
            const Uint128 near_top = (Uint128{1} << (8 * sizeof value - 1)) + dice_.between(-3, 1);
            const Uint128 bits = std::array{near_power, near_power, -near_power, near_top}[dice_.between(0, 3)];
            std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
        }
    }

    void spoil(Command& command) {
        if (dice_.one_in(12)) {
            const std::array<Action, 18> others{AddAsset{Symbol{"Z"}},
                                                AddMarket{Symbol{"YUSD"}, Symbol{"Y"}, Symbol{"USD"}, {1}, {1}},
                                                SetCapacity{},
                                                AddKey{KeyId{9}, Name{"a"}},
                                                RevokeKey{},
                                                OpenSession{},
                                                CloseSession{},
                                                ResumeSession{},
                                                OpenSession{.account = AccountId{2}, .name = Name{"n"}},
                                                NoteSession{},
                                                Checkpoint{},
                                                RaiseRules{},
                                                Deposit{Name{"a"}, Symbol{"X"}, {Int128{1} << 98}},
                                                Deposit{Name{"b"}, Symbol{"USD"}, {Int128{1} << 98}},
                                                SendFunds{Name{"a"}, Symbol{"X"}, {1}, 1, ClientId{"t"}},
                                                ReceiveFunds{{1, 0, 1, Name{"b"}, Symbol{"X"}, {1}}},
                                                SettleFunds{1, 1},
                                                SetMarket{Symbol{"XUSD"}}};
            command.action = others[dice_.next() % others.size()];
        }
        if (dice_.one_in(2)) command.action.visit([this](auto& action) { spoil(action); });
        if (dice_.one_in(50)) spoil(command.origin);
        if (dice_.one_in(500)) spoil(command.time);
    }

private:
    Dice dice_;
};

// The sanitizers turn any overflow here into a failure.
TEST(HostileValues, GiveEventsOrARejectionThatChangesNothing) {
    for (std::uint64_t seed = 1; seed <= (long_form() ? 9000 : 120) && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        std::vector<Command> script = seed % 3 == 0 ? random_script(seed / 3, 600)
                                      : seed % 3 == 1
                                          ? operators_day(seed, 600)
                                          : perpetual::random_script(seed, 600, {.scale = Int128{1} << seed % 70});
        Vandal vandal{seed};
        for (Command& command : std::span{script}.subspan(20)) {
            command.origin = {};
            vandal.spoil(command);
        }
        Core core{{}};
        Auditor auditor;
        core.apply(script, [&](const Command&, Outcome outcome, const venue::Effects& effects) {
            const std::span<const Event> events = effects.events();
            auditor.follow(events);
            if (outcome.reason == Reason::none || outcome.repeated) return;
            EXPECT_EQ(std::get<Rejected>(events.back()).reason, outcome.reason);
            for (const Event& event : events.first(events.size() - 1)) {
                const auto* closed = std::get_if<Closed>(&event);
                EXPECT_TRUE(closed != nullptr ? closed->reason == CloseReason::expired
                                              : std::holds_alternative<BookUpdate>(event));
            }
        });
        auditor.check(core);
        const auto restored = Core::restore({}, as_bytes(saved(core)));
        ASSERT_TRUE(restored) << restored.error().message;
        auditor.check(*restored);
    }
}

TEST(SavedState, RestoredAtAnyPointGivesTheSameLaterEvents) {
    for (std::uint64_t seed = 1; seed <= (long_form() ? 1000 : 12); ++seed) {
        Core steady{{.shard = 3}};
        Core restarted{{.shard = 3}};
        for (const Command& command : random_script(seed, 200)) {
            SCOPED_TRACE(testing::Message{} << "seed " << seed << ", command " << command.seq);
            const std::string bytes = saved(restarted);
            ASSERT_TRUE(bytes == saved(steady));
            restarted = Core::restore({.shard = 3, .table_seed = command.seq}, as_bytes(bytes)).or_throw();
            ASSERT_TRUE(encoded(events_of(restarted, {&command, 1})) == encoded(events_of(steady, {&command, 1})));
        }
        for (const auto& [id, account] : steady.catalog().accounts()) {
            EXPECT_TRUE(encoded(balances_of(restarted, id)) == encoded(balances_of(steady, id)));
        }
    }
}

TEST(SlicedCancels, KeepTheBooksAndFundsRightAndSurviveARestoreAtAnyPoint) {
    int unfinished = 0;
    for (std::uint64_t seed = 1; seed <= (long_form() ? 1000 : 20) && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        std::vector<Command> script = random_script(seed, 300);
        // In the place of two commands, as a session's id is its command's number.
        script[20] = {script[20].seq, script[20].time, {}, RaiseRules{venue::rules_of_shares}};
        script[21] = {script[21].seq, script[21].time, {}, SetCapacity{.cancel_slice = 1}};
        Core steady{{}};
        Core restarted{{}};
        Auditor auditor;
        const auto apply = [&](const Command& command) {
            restarted = Core::restore({}, as_bytes(saved(restarted))).or_throw();
            const std::vector<Event> events = events_of(steady, {&command, 1});
            EXPECT_TRUE(encoded(events_of(restarted, {&command, 1})) == encoded(events)) << command.seq;
            auditor.follow(events);
            auditor.check(steady);
            unfinished += steady.is_closing_orders() ? 1 : 0;
        };
        for (const Command& command : script) apply(command);
        for (auto left = steady.open_order_count() + 1; left != 0; --left)
            apply({steady.seq() + 1, steady.time(), {}, Tick{}});
        EXPECT_FALSE(steady.is_closing_orders());
    }
    EXPECT_GT(unfinished, 100);
}

class StoredState : public testing::Test {
protected:
    StoredState() {
        script.insert(script.begin() + stop - 2,
                      {{stop - 1, script[stop - 2].time, {}, AddKey{KeyId{77}, Name{"a"}, Rights::trade}},
                       {stop, script[stop - 2].time, {}, Deposit{Name{"a"}, Symbol{"X"}, {5}, Name{"wire 1"}}}});
        for (std::size_t index = stop; index < script.size(); ++index) script[index].seq = index + 1;
        static_cast<void>(events_of(core, std::span{script}.first(stop)));
    }

    [[nodiscard]] std::span<const Command> later() const { return std::span{script}.subspan(stop); }

    static constexpr Sequence stop = 120;
    std::vector<Command> script = random_script(2, 160);
    Core core{{}};
};

TEST_F(StoredState, OfVersion1StillLoads) {
    std::ostringstream file;
    file << std::ifstream{"tests/venue/core/saved_state_v1.bin", std::ios::binary}.rdbuf();
    Core restored = Core::restore({}, as_bytes(file.view())).or_throw();
    EXPECT_TRUE(saved(restored) == saved(core));
    EXPECT_TRUE(encoded(events_of(restored, later())) == encoded(events_of(core, later())));
}

TEST_F(StoredState, IsRefusedIfCutShortOrOfAnotherShardOrVersion) {
    std::string bytes = saved(core);
    for (std::size_t size = 0; size < bytes.size(); size += long_form() ? 1 : 13) {
        EXPECT_FALSE(Core::restore({}, as_bytes(bytes).first(size))) << size;
    }
    EXPECT_FALSE(Core::restore({}, as_bytes(bytes + '\0')));
    EXPECT_FALSE(Core::restore({.shard = 1}, as_bytes(bytes)));
    bytes[0] = 2;
    EXPECT_EQ(Core::restore({}, as_bytes(bytes)).error().message,
              "the saved state has version 2, and this release reads 1");
}

void expect_refused_or_safe_if_damaged(const std::string& sound, std::span<const Command> later) {
    Dice dice{1};
    int refused = 0;
    for (int trial = 0; trial < (long_form() ? 50'000 : 600); ++trial) {
        std::string bytes = sound;
        char& victim = bytes[dice.next() % bytes.size()];
        victim = static_cast<char>(victim ^ 1 << dice.between(0, 7));
        auto restored = Core::restore({}, as_bytes(bytes));
        refused += restored ? 0 : 1;
        if (!restored) continue;
        restored->apply(later, [](const Command&, Outcome, const venue::Effects&) {});
        const auto again = Core::restore({}, as_bytes(saved(*restored)));
        ASSERT_TRUE(again) << "trial " << trial << ": " << again.error().message;
    }
    EXPECT_GT(refused, 0);
}

TEST_F(StoredState, IsRefusedOrSafeToRunIfDamaged) { expect_refused_or_safe_if_damaged(saved(core), later()); }

TEST(StoredCalls, AreRefusedOrSafeToRunIfDamaged) {
    const std::vector<Command> script = operators_day(3, 400);
    Core core{{}};
    std::span<const Command> later = script;
    for (; !later.empty() && (core.seq() < 250 || !core.indication(MarketId{1})); later = later.subspan(1))
        static_cast<void>(events_of(core, later.first(1)));
    ASSERT_GT(later.size(), 40);
    expect_refused_or_safe_if_damaged(saved(core), later.first(40));
}

TEST(StoredPerpetuals, AreRefusedOrSafeToRunIfDamaged) {
    const std::vector<Command> script = perpetual::random_script(2, 160);
    Core core{{}};
    static_cast<void>(events_of(core, std::span{script}.first(150)));
    expect_refused_or_safe_if_damaged(saved(core), std::span{script}.subspan(150));
}

}  // namespace
}  // namespace pitside::test
