#pragma once

#include <map>
#include <optional>
#include <utility>

#include "pitside/model/account.hpp"
#include "pitside/model/reason.hpp"
#include "pitside/venue/core/clearing/fee_schedule.hpp"
#include "pitside/venue/core/containers/keyed_hash.hpp"
#include "pitside/venue/core/containers/pool.hpp"
#include "pitside/venue/core/containers/registry.hpp"
#include "pitside/venue/core/market_record.hpp"

namespace pitside::venue::core {

/// What one account has of one asset.
struct alignas(64) Holding {
    Units free;
    Units locked;
    /// The value of the account's open orders in markets quoted in this asset.
    Units open_notional;
    /// Zero is no limit.
    Units max_open_notional;

    /// A cap never stands in the way of a command that adds nothing to what is open.
    [[nodiscard]] Reason check_open_notional(Int128 added) const noexcept {
        const bool is_over = max_open_notional && added > 0 && open_notional.count + added > max_open_notional.count;
        return is_over ? Reason::open_notional_limit : Reason::none;
    }
};

enum class AccountMarketRef : std::uint32_t { none };

/// All that an order reads or writes is in the first cache line.
struct alignas(64) AccountRecord {
    explicit AccountRecord(const Account& account) noexcept { configure(account); }

    void configure(const Account& account) noexcept {
        settings = account;
        max_open_orders = account.max_open_orders;
        maker_fee = account.maker_fee;
        taker_fee = account.taker_fee;
        position_mode = account.position_mode;
        may_trade = !account.frozen && !account.closed && account.id != AccountId::fees;
        has_fee_schedule = tier != nullptr || !fees.empty();
    }

    [[nodiscard]] Rate maker_rate(const Market& market) const noexcept {
        return (has_fee_schedule ? scheduled(market.id, &FeeRule::maker_fee, maker_fee) : maker_fee)
            .value_or(market.maker_fee);
    }

    [[nodiscard]] Rate taker_rate(const Market& market) const noexcept {
        return (has_fee_schedule ? scheduled(market.id, &FeeRule::taker_fee, taker_fee) : taker_fee)
            .value_or(market.taker_fee);
    }

    /// The account's rate in the market, or else its `own` in all, its tier's in the market, or its tier's in all.
    [[nodiscard]] std::optional<Rate> scheduled(MarketId market, WhichFee fee, std::optional<Rate> own) const noexcept;

    /// Counts the account's private events.
    std::uint64_t last_event = 0;
    std::uint32_t open_orders = 0;
    std::uint32_t max_open_orders = 0;
    std::optional<Rate> maker_fee;
    std::optional<Rate> taker_fee;
    bool may_trade = false;
    bool has_fee_schedule = false;
    PositionMode position_mode{};
    /// The first of a chain, which has at least the markets in which the account has orders.
    AccountMarketRef markets{};

    Account settings;
    // After a change of either, `configure` it again.
    const FeeSchedule* tier = nullptr;
    FeeSchedule fees;
    /// Until then it has used up its `search_rate`.
    Timestamp searches_again_at{};
    /// None is ever removed, so pointers to them last.
    std::map<AssetId, Holding> holdings;
};

/// One account in one market: all that an order needs, one step away.
struct alignas(64) AccountMarket {
    AccountId account_id{};
    MarketId market_id{};
    AccountRecord* account = nullptr;
    MarketRecord* market = nullptr;
    EachOf<Leg, Holding*> holdings;
    /// Oldest first, waiting stops included.
    OrderList orders;
    EachOf<Side, std::uint32_t> open_orders;
    AccountMarketRef next_of_account{};
    bool is_chained = false;

    [[nodiscard]] bool is_of(AccountId owner, MarketId id) const noexcept {
        return account_id == owner && market_id == id;
    }
    [[nodiscard]] std::uint32_t open_order_count() const noexcept {
        return open_orders[Side::buy] + open_orders[Side::sell];
    }
};

static_assert(sizeof(AccountMarket) == 64);

/// The accounts and their funds.
class Ledger {
public:
    explicit Ledger(const KeyedHash& hasher) noexcept : hasher_{hasher} {}

    Registry<AccountId, AccountRecord> accounts;
    /// What all spot balances together have of each asset.
    std::map<AssetId, Units> supply;
    /// None is ever removed.
    std::map<std::string, FeeSchedule, std::less<>> fee_tiers;

    [[nodiscard]] AccountMarket& operator[](AccountMarketRef ref) noexcept { return pairs_[ref]; }
    [[nodiscard]] const AccountMarket& operator[](AccountMarketRef ref) const noexcept { return pairs_[ref]; }

    [[nodiscard]] Tag tag_of(AccountId account, MarketId market) const noexcept {
        return hasher_(static_cast<std::uint64_t>(market) << 32 | static_cast<std::uint64_t>(account));
    }

    [[nodiscard]] const RefTable<AccountMarketRef>& index() const noexcept { return index_; }

    /// `none` if the account has never placed an order there.
    [[nodiscard]] AccountMarketRef find(AccountId account, MarketId market) const noexcept;

    /// Adding one may move the others. An account that does not exist is given that of an account with no funds, so
    /// that its order meets the checks in their usual order.
    [[nodiscard]] AccountMarketRef find_or_add(AccountId account, MarketRecord& market);

    /// Before an order joins the pair's list.
    void chain(AccountMarket& pair, AccountMarketRef ref) noexcept {
        if (!pair.is_chained) [[unlikely]] {
            pair.is_chained = true;
            pair.next_of_account = std::exchange(pair.account->markets, ref);
        }
    }

    /// Takes the markets with no orders out of the account's chain, so that the next walk does not pay for them.
    void shorten_chain(AccountRecord& account) noexcept;

    /// Calls `visit(ref)` for each market in which the account has orders, in no useful order.
    void visit_markets(const AccountRecord& account, auto visit) const {
        for (AccountMarketRef ref = account.markets; ref != AccountMarketRef::none; ref = pairs_[ref].next_of_account) {
            if (!pairs_[ref].orders.empty()) visit(ref);
        }
    }

private:
    const KeyedHash& hasher_;
    Pool<AccountMarket, AccountMarketRef> pairs_;
    RefTable<AccountMarketRef> index_;
    AccountRecord nobody_{Account{}};
};

[[nodiscard]] inline Balance describe(AccountId account, AssetId asset, const Holding& holding) noexcept {
    return {account, asset, holding.free, holding.locked, holding.max_open_notional};
}

}  // namespace pitside::venue::core
