#include <gtest/gtest.h>

#include "pitside/protocol/native/codec.hpp"
#include "pitside/venue/core/snapshot/saved_state.hpp"

#include "tests/venue/core/operations/days.hpp"
#include "tests/venue/core/small_venue.hpp"

namespace pitside::test::small_venue {
namespace {

namespace stored = venue::core::saved;

constexpr AssetId x_id{1};
constexpr AssetId usd_id{2};

class Busts : public Venue {
protected:
    Busts() { given({SetMarket{xusd, {.maker_fee = Decimal{-1, 2}, .taker_fee = Decimal{1, 1}}}}); }

    PastTrade trade(std::int64_t qty, std::int64_t price) {
        given({sell(ann, "s", qty, price), buy(ben, "b", qty, price)});
        return past_of(std::get<Trade>(events.at(1)));
    }

    [[nodiscard]] std::string balances() const {
        return encoded(balances_of(core, AccountId::fees)) + encoded(balances_of(core, ann)) +
               encoded(balances_of(core, ben));
    }
};

TEST_F(Busts, GiveBackBothSidesAndTheirFeesOnce) {
    const std::string before = balances();
    const PastTrade bad = trade(100, 7);
    given({SetAccount{.account = Name{"ben"}, .frozen = true}, BustTrade{bad}});
    EXPECT_TRUE(balances() == before);
    core = venue::Core::restore({}, as_bytes(saved(core))).or_throw();
    EXPECT_EQ(run(BustTrade{bad}), "already_applied");
}

TEST_F(Busts, MoveNothingIfOneSideCannotPay) {
    const PastTrade bad = trade(100, 7);
    given({sell(ben, "all", 1001, 50)});
    const std::string before = balances();
    EXPECT_EQ(run(BustTrade{bad}), "insufficient_funds");
    EXPECT_TRUE(balances() == before);
    EXPECT_FALSE(core.is_busted(market, bad.number));
}

TEST_F(Busts, GiveTheBandTheLastPriceThatStands) {
    const PastTrade good = trade(1, 100);
    const PastTrade bad = trade(1, 500);
    const PastTrade worse = trade(1, 900);
    given({SetMarket{xusd, {.price_band = Decimal{1, 1}}}, BustTrade{bad}});
    EXPECT_EQ(run(buy(cat, "fair", 1, 100)), "outside_band");
    EXPECT_EQ(run(BustTrade{worse, bad.number, bad.price}), "condition_unmet");
    given({BustTrade{worse, good.number, good.price}});
    EXPECT_EQ(run(buy(cat, "fair", 1, 100)), "accepted fair");
    given({BustTrade{good}});
    EXPECT_EQ(core.last_price(market), Ticks{});
}

TEST_F(Busts, LeaveAStopToTheNextTradeEvenAtTheMendedPrice) {
    const PastTrade good = trade(1, 100);
    const PastTrade bad = trade(1, 500);
    given({sell(cat, "stop", 1, 200, {.stop_price = {300}})});
    EXPECT_EQ(run(BustTrade{bad, good.number, good.price}), "");
    trade(1, 100);
    EXPECT_TRUE(brief(events).ends_with("triggered stop"));
}

TEST_F(Busts, NeedATradeThatTheMarketHasMade) {
    PastTrade later = trade(1, 100);
    ++later.number;
    EXPECT_EQ(run(BustTrade{later}), "unknown_trade");
}

TEST_F(Busts, AreOnlySoManyInAMarket) {
    const PastTrade last = trade(1, 100);
    const std::string state = saved(core);
    std::string crowded;
    native::Reader reader{as_bytes(state).subspan(sizeof(std::uint32_t))};
    const auto put = [&](const auto& value) {
        std::array<std::byte, native::max_encoded_size> room;
        native::Writer writer{room.data()};
        writer.put(value);
        crowded += as_text({room.data(), writer.end()});
    };
    put(stored::version);
    for (stored::Record record; reader.get(record); put(record)) {
        if (auto* const entry = std::get_if<stored::MarketEntry>(&record)) entry->last_trade = 1'000'001;
        if (!std::holds_alternative<stored::End>(record)) continue;
        for (std::uint64_t number = 2; number <= 1'000'001; ++number)
            put(stored::Record{stored::Busted{market, number}});
    }
    core = venue::Core::restore({}, as_bytes(crowded)).or_throw();
    EXPECT_EQ(run(BustTrade{last}), "at_capacity");
}

class Adjustments : public Venue {
protected:
    std::string adjust(std::initializer_list<AdjustmentPart> parts, std::string_view reference = "") {
        Adjust command{.reference = Name{reference}};
        for (const AdjustmentPart& part : parts) command.parts.push_back(part);
        return run(command);
    }
};

TEST_F(Adjustments, MoveAllPartsOrNone) {
    EXPECT_EQ(adjust({{ann, x_id, {-5}}, {ben, usd_id, {5}}}), "unbalanced");
    EXPECT_EQ(adjust({{ben, x_id, {1001}}, {ann, x_id, {-1000}}, {ann, x_id, {-1}}}), "insufficient_funds");
    EXPECT_EQ(adjust({{ann, x_id, {-5}}, {stranger, x_id, {5}}}), "unknown_account");
    EXPECT_EQ(funds(ben, x), Funds(1000, 0));
    EXPECT_EQ(adjust({{ann, x_id, {-5}}, {ben, x_id, {3}}, {AccountId::fees, x_id, {2}}}), "");
    EXPECT_EQ(funds(ann, x), Funds(995, 0));
    EXPECT_EQ(funds(ben, x), Funds(1003, 0));
    EXPECT_EQ(funds(AccountId::fees, x), Funds(2, 0));
}

TEST_F(Adjustments, WithAReferenceMoveFundsOnce) {
    for (int time = 0; time < 2; ++time) EXPECT_EQ(adjust({{ann, x_id, {-5}}, {ben, x_id, {5}}}, "r"), "");
    EXPECT_EQ(adjust({{ann, x_id, {-6}}, {ben, x_id, {6}}}, "r"), "duplicate_reference");
    EXPECT_EQ(run(Deposit{Name{"ann"}, x, {5}, Name{"r"}}), "duplicate_reference");
    EXPECT_EQ(funds(ben, x), Funds(1005, 0));
}

}  // namespace
}  // namespace pitside::test::small_venue
