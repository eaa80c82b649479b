#pragma once

#include <gtest/gtest.h>

#include <array>
#include <map>
#include <set>

#include "pitside/base/overloaded.hpp"

#include "tests/venue/core/inspection.hpp"

namespace pitside::test {

using Levels = std::map<std::pair<Side, Ticks>, Lots>;

/// Knows only the events, as a client does, and checks the core against them.
class Auditor {
public:
    void follow(std::span<const Event> events) {
        const auto number = [&](AccountId account, std::uint64_t seq) { EXPECT_EQ(seq, ++account_seqs_[account]); };
        const Overloaded note{
            [&](const Trade& trade) {
                EXPECT_EQ(trade.number, ++trades_[trade.market]);
                for (const Fill& fill : {trade.maker, trade.taker}) number(fill.account, fill.account_seq);
            },
            [&](const BookUpdate& update) {
                EXPECT_EQ(update.number, ++updates_[update.market]);
                const auto [side, price, qty] = update.level;
                EXPECT_NE(std::exchange(books_[update.market][{side, price}], qty), qty);
                if (!qty) books_[update.market].erase({side, price});
            },
            [&](const FundsMoved& moved) {
                number(moved.balance.account, moved.account_seq);
                if (moved.cause == FundsCause::external) supply_[moved.balance.asset] += moved.amount;
            },
            [&](const MarketChanged& changed) {
                if (changed.market.state == MarketState::auction) calls_.insert(changed.market.id);
                if (changed.market.state == MarketState::trading) calls_.erase(changed.market.id);
            },
            [&](const FundsTransferred& moved) { number(moved.balance.account, moved.account_seq); },
            [&](const MarginChanged& changed) { number(changed.settings.account, changed.account_seq); },
            [&](const TradeBusted& busted) {
                number(busted.trade.maker.account, busted.maker_seq);
                number(busted.trade.taker.account, busted.taker_seq);
            },
            [&](const OneOf<Deleveraged, PositionSettled> auto& closed) { number(closed.account, closed.account_seq); },
            [&](const OneOf<PositionChanged, Liquidated> auto& event) {
                number(event.position.account, event.account_seq);
            },
            [&](const auto& event) {
                if constexpr (requires { event.order; }) number(event.order.account, event.account_seq);
            },
        };
        for (const Event& event : events) std::visit(note, event);
    }

    void check(const venue::Core& core) {
        std::map<AssetId, Units> unseen = supply_;
        for (const auto& [id, account] : core.catalog().accounts()) {
            EXPECT_EQ(core.last_account_seq(id), account_seqs_[id]);
            for (const Balance& balance : balances_of(core, id)) {
                EXPECT_TRUE(balance.free >= Units{} && balance.locked >= Units{});
                unseen[balance.asset] -= balance.free + balance.locked;
            }
        }
        check_perpetuals(core, unseen);
        for (const auto& [asset, amount] : unseen) EXPECT_FALSE(amount) << "funds are not conserved";
        for (const auto& [id, market] : core.catalog().markets()) check_book(core, id);
    }

    const Levels& book(MarketId market) { return books_[market]; }

private:
    static void check_perpetuals(const venue::Core& core, std::map<AssetId, Units>& unseen) {
        const venue::PerpetualsView view = core.perpetuals();
        std::map<MarketId, std::array<Lots, 2>> sides;
        view.visit_funds([&](const InsuranceFund& fund) { unseen[fund.asset] -= fund.balance; });
        for (const auto& [id, account] : core.catalog().accounts()) {
            view.visit_wallets(id, [&](const FuturesWallet& wallet) { unseen[wallet.asset] -= wallet.balance; });
            view.visit_positions(id, [&](const PerpetualPosition& held) {
                unseen[core.catalog().market(held.market)->quote] -= held.margin + held.unrealised_profit;
                sides[held.market][held.qty < Lots{} ? 1 : 0] += std::max(held.qty, -held.qty);
            });
        }
        view.visit_marks([&](const MarkPrice& mark) {
            for (const Lots total : sides[mark.market])
                EXPECT_EQ(total, mark.open_interest) << "longs and shorts differ";
        });
    }

    void check_book(const venue::Core& core, MarketId market) {
        Levels levels;
        for (const Side side : {Side::buy, Side::sell}) {
            core.visit_levels(market, side, SIZE_MAX,
                              [&](const Level& level) { levels[{side, level.price}] = level.qty; });
        }
        EXPECT_TRUE(levels == books_[market]) << "the updates do not add up to the book";
        EXPECT_EQ(core.last_book_update(market), updates_[market]);
        if (calls_.contains(market)) return;
        const auto best_ask = levels.lower_bound({Side::sell, Ticks{}});
        if (best_ask == levels.begin() || best_ask == levels.end()) return;
        EXPECT_TRUE(std::prev(best_ask)->first.second < best_ask->first.second) << "the book is crossed";
    }

    std::map<AccountId, std::uint64_t> account_seqs_;
    std::map<MarketId, std::uint64_t> trades_;
    std::map<MarketId, std::uint64_t> updates_;
    std::map<MarketId, Levels> books_;
    std::map<AssetId, Units> supply_;
    /// The markets that have not traded since their call began.
    std::set<MarketId> calls_;
};

}  // namespace pitside::test
