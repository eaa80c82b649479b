#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

#include "tests/support/environment.hpp"
#include "tests/venue/core/random_script.hpp"
#include "tests/venue/core/small_venue.hpp"

namespace pitside::test::small_venue {
namespace {

/// The rules of an auction as the manual has them, with no thought for speed.
class PlainAuction {
public:
    /// Returns the brief of what happens.
    std::string enter(const PlaceOrder& order) {
        const std::string id{order.id.view()};
        const auto meets = [&](const PlaceOrder& own) {
            return own.account == order.account && own.side != order.side && reaches(order, own.price);
        };
        if (std::ranges::any_of(orders_, meets)) return fmt::format("accepted {0}; self_trade {0}", id);
        orders_.push_back(order);
        return "accepted " + id;
    }

    void cancel(const ClientId& id) {
        std::erase_if(orders_, [&](const PlaceOrder& order) { return order.id == id; });
    }

    /// Tries every price.
    [[nodiscard]] Indication indication(Ticks last, Ticks step, Ticks highest) const {
        Indication best{market};
        const auto key = [&](const Indication& each) {
            return std::tuple{-each.qty.count, std::abs(each.imbalance.count), std::abs((each.price - last).count)};
        };
        for (Ticks price{1}; price <= highest; price += {1}) {
            if (price.count % step.count != 0 && std::ranges::count(orders_, price, &PlaceOrder::price) == 0) continue;
            const Lots bought = wanted(Side::buy, price);
            const Lots sold = wanted(Side::sell, price);
            const Indication here{market, price, std::min(bought, sold), bought - sold};
            if (here.qty && key(here) < key(best)) best = here;
        }
        return best;
    }

    /// Each trade, as "buy sell quantity".
    [[nodiscard]] std::vector<std::string> trades(Ticks price) const {
        std::vector<PlaceOrder> buys = queue(Side::buy, price);
        std::vector<PlaceOrder> sells = queue(Side::sell, price);
        std::vector<std::string> all;
        for (auto buy = buys.begin(), sell = sells.begin(); buy != buys.end() && sell != sells.end();) {
            const Lots qty = std::min(buy->qty, sell->qty);
            all.push_back(fmt::format("{} {} {}", buy->id.view(), sell->id.view(), qty.count));
            buy->qty -= qty;
            sell->qty -= qty;
            if (!buy->qty) ++buy;
            if (!sell->qty) ++sell;
        }
        return all;
    }

private:
    static bool reaches(const PlaceOrder& order, Ticks price) {
        return order.side == Side::buy ? order.price >= price : order.price <= price;
    }

    [[nodiscard]] std::vector<PlaceOrder> queue(Side side, Ticks price) const {
        std::multimap<Ticks, PlaceOrder> best_first;
        for (const PlaceOrder& order : orders_) {
            if (order.side == side && reaches(order, price))
                best_first.emplace(side == Side::buy ? -order.price : order.price, order);
        }
        std::vector<PlaceOrder> all;
        all.reserve(best_first.size());
        for (const auto& [rank, order] : best_first) all.push_back(order);
        return all;
    }

    [[nodiscard]] Lots wanted(Side side, Ticks price) const {
        Lots sum;
        for (const PlaceOrder& order : orders_) sum += order.side == side && reaches(order, price) ? order.qty : Lots{};
        return sum;
    }

    /// Oldest first.
    std::vector<PlaceOrder> orders_;
};

class SeededBooks : public Venue {
protected:
    static constexpr std::int64_t highest = 60;

    /// Returns whether anything traded.
    bool compare(std::uint64_t seed) {
        Dice dice{seed};
        core = venue::Core::restore({}, as_bytes(start_)).or_throw();
        if (!dice.one_in(4)) trade_at(dice.between(1, highest));
        const Ticks last = core.last_price(market);
        given({SetCapacity{.cancel_slice = static_cast<std::uint32_t>(dice.between(0, 2))},
               SetMarket{xusd, {.state = MarketState::auction}}});

        PlainAuction plain;
        fill_book(dice, plain);
        const Ticks step{dice.one_in(3) ? dice.between(2, 7) : 1};
        const Indication expected = plain.indication(last, step, {highest});
        given({SetMarket{xusd, {.state = MarketState::trading, .price_step = Decimal{step.count}}}});
        EXPECT_TRUE(std::get<IndicationChanged>(events.at(0)).indication == expected);
        EXPECT_EQ(all_trades_at(expected.price), plain.trades(expected.price));
        EXPECT_EQ(core.last_price(market), expected.qty ? expected.price : last);
        return static_cast<bool>(expected.qty);
    }

private:
    void fill_book(Dice& dice, PlainAuction& plain) {
        const std::int64_t spacing = dice.between(1, 6);
        const std::int64_t largest = dice.one_in(2) ? 2 : 9;
        for (std::int64_t left = dice.between(0, 24); left > 0; --left) {
            const auto account = static_cast<AccountId>(dice.between(2, 4));
            // One account mostly buys and one mostly sells, or few orders would outlast the check of self-trades.
            const bool buys = dice.one_in(10) != (account == cat ? dice.one_in(2) : account == ann);
            const std::int64_t qty = dice.between(1, largest);
            const std::int64_t price = dice.between(1, 10) * spacing;
            const PlaceOrder next = order(buys ? Side::buy : Side::sell, account, std::to_string(left), qty, price,
                                          {.display_qty = {dice.one_in(5) ? 1 : 0}});
            EXPECT_EQ(run(next), plain.enter(next));
            if (!dice.one_in(6)) continue;
            const ClientId gone{std::to_string(left + dice.between(0, 3))};
            for (const AccountId owner : {ann, ben, cat}) run(CancelOrder{owner, gone});
            plain.cancel(gone);
        }
    }

    std::vector<std::string> all_trades_at(Ticks price) {
        std::vector<std::string> all;
        for (bool more = true; more; more = core.is_closing_orders() && (run(Tick{}), true)) {
            for (const Event& event : events) {
                const auto* const trade = std::get_if<Trade>(&event);
                if (trade == nullptr) continue;
                EXPECT_EQ(trade->price, price);
                const Fill& buy = trade->taker_side == Side::buy ? trade->taker : trade->maker;
                const Fill& sell = trade->taker_side == Side::buy ? trade->maker : trade->taker;
                all.push_back(fmt::format("{} {} {}", buy.id.view(), sell.id.view(), trade->qty.count));
            }
        }
        return all;
    }

    std::string start_ = saved(core);
};

TEST_F(SeededBooks, UncrossAsAPlainReferenceThatTriesEveryPrice) {
    const std::uint64_t seeds = long_form() ? 100'000 : 10'000;
    std::uint64_t traded = 0;
    for (std::uint64_t seed = 1; seed <= seeds && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        traded += compare(seed) ? 1 : 0;
    }
    EXPECT_GT(traded, seeds / 2);
}

}  // namespace
}  // namespace pitside::test::small_venue
