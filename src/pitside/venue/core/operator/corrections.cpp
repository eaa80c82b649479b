#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "pitside/venue/core/admin.hpp"
#include "pitside/venue/core/clearing/spot.hpp"
#include "pitside/venue/core/settings.hpp"

// Adjustments and busts, which move funds between accounts in one step.

namespace pitside::venue::core {
namespace {

/// Changes of free balances that are made together or not at all. Those of one balance count as their sum.
class Correction {
public:
    explicit Correction(Shard& shard) noexcept : shard_{shard} {}

    /// The account must exist.
    void add(const AdjustmentPart& part) noexcept {
        const auto is_same = [&](const AdjustmentPart& other) {
            return other.account == part.account && other.asset == part.asset;
        };
        const auto found = std::ranges::find_if(changes(), is_same);
        if (found == changes().end()) {
            changes_[count_++] = part;
        } else {
            found->amount += part.amount;
        }
    }

    [[nodiscard]] Reason check() noexcept {
        for (const AdjustmentPart& change : changes()) {
            if (sum_of(change.asset)) return Reason::unbalanced;
        }
        for (const auto& [id, asset, amount] : changes()) {
            AccountRecord& account = *shard_.ledger.accounts.find(id);
            if (account.settings.closed) return Reason::account_closed;
            if (account.holdings[asset].free + amount < Units{}) return Reason::insufficient_funds;
        }
        return Reason::none;
    }

    void make(FundsCause cause, const Name& reference) {
        for (const auto& [account, asset, amount] : changes()) {
            if (amount) move_funds(shard_, *shard_.ledger.accounts.find(account), asset, amount, reference, cause);
        }
    }

private:
    [[nodiscard]] std::span<AdjustmentPart> changes() noexcept { return std::span{changes_}.first(count_); }

    [[nodiscard]] Units sum_of(AssetId asset) noexcept {
        Units sum;
        for (const AdjustmentPart& change : changes()) sum += change.asset == asset ? change.amount : Units{};
        return sum;
    }

    Shard& shard_;
    std::array<AdjustmentPart, max_adjustment_parts> changes_{};
    std::size_t count_ = 0;
};

bool is_within_limits(Units amount) noexcept { return Range<Units>{-max_units, max_units}.contains(amount); }

Reason check_part(const Shard& shard, const AdjustmentPart& part) noexcept {
    if (shard.ledger.accounts.find(part.account) == nullptr) return Reason::unknown_account;
    if (shard.catalog.asset(part.asset) == nullptr) return Reason::unknown_asset;
    if (!part.amount) return Reason::bad_amount;
    return is_within_limits(part.amount) ? Reason::none : Reason::too_large;
}

/// Whether the market could have made the trade.
bool is_possible(const Shard& shard, const MarketRecord& market, const PastTrade& trade) noexcept {
    const auto is_sound = [&](const Party& party) {
        return shard.ledger.accounts.find(party.account) != nullptr && is_within_limits(party.fee) &&
               std::ranges::count(market.assets.values, party.fee_asset) != 0;
    };
    return Range<std::uint64_t>{1, market.last_trade}.contains(trade.number) && is_known(trade.taker_side) &&
           trade.price > Ticks{} && trade.qty > Lots{} && market.fits(trade.price, trade.qty) &&
           is_sound(trade.maker) && is_sound(trade.taker);
}

/// The latest trade up to this number that is not busted, or zero.
std::uint64_t standing_trade(const MarketRecord& market, std::uint64_t number) noexcept {
    auto busted = std::make_reverse_iterator(market.busted.upper_bound(number));
    for (; busted != market.busted.rend() && *busted == number; ++busted) --number;
    return number;
}

}  // namespace

Reason carry_out(Shard& shard, const Adjust& command) {
    if (command.parts.empty()) return Reason::bad_terms;
    if (!command.reference.empty() && !is_valid(command.reference)) return Reason::bad_name;
    Correction correction{shard};
    Digest digest;
    for (const AdjustmentPart& part : command.parts) {
        if (const Reason reason = check_part(shard, part); reason != Reason::none) return reason;
        correction.add(part);
        digest.add(part.account, part.asset).add(part.amount);
    }
    const Movement movement{.amount = {digest.value()}, .reference = command.reference};
    if (const auto answer = shard.references.check(movement)) return *answer;
    if (const Reason reason = correction.check(); reason != Reason::none) return reason;

    if (!command.reference.empty()) shard.references.remember(movement);
    correction.make(FundsCause::adjustment, command.reference);
    return Reason::none;
}

Reason carry_out(Shard& shard, const BustTrade& command) {
    const PastTrade& trade = command.trade;
    MarketRecord* const market = shard.markets.find(trade.market);
    if (market == nullptr) return Reason::unknown_market;
    if (market->perpetual != nullptr) return Reason::bad_terms;
    if (market->is_uncrossing(shard.now)) return Reason::uncrossing;
    if (!is_possible(shard, *market, trade)) return Reason::unknown_trade;
    if (market->busted.contains(trade.number)) return Reason::already_applied;
    if (market->busted.size() >= max_busts) return Reason::at_capacity;
    if (!Range<Ticks>{{}, max_ticks}.contains(command.previous_price)) return Reason::bad_price;
    const bool is_last = standing_trade(*market, market->last_trade) == trade.number;
    if (is_last && standing_trade(*market, trade.number - 1) != command.previous) return Reason::condition_unmet;

    Correction correction{shard};
    SpotClearing::visit_postings(*market, trade, trade.maker.account, trade.taker.account, [&](const Posting& posting) {
        correction.add({posting.account, posting.asset, -posting.amount});
    });
    if (const Reason reason = correction.check(); reason != Reason::none) return reason;

    market->busted.insert(trade.number);
    market->forget_recent_prices();
    if (is_last) {
        market->last_price = command.previous == 0 ? Ticks{} : command.previous_price;
        market->followed_price = {};
        market->configure(market->settings);
    }
    const auto next_seq = [&](const Party& party) { return ++shard.ledger.accounts.find(party.account)->last_event; };
    shard.log.emit(TradeBusted{next_seq(trade.maker), next_seq(trade.taker), trade, market->last_price, shard.now});
    correction.make(FundsCause::bust, Name{fmt::format("bust-{}-{}", market->settings.name.view(), trade.number)});
    return Reason::none;
}

}  // namespace pitside::venue::core
