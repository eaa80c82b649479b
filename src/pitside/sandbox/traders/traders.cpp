#include "pitside/sandbox/traders/traders.hpp"

#include <set>

#include "pitside/sandbox/perpetuals/contracts.hpp"

namespace pitside::sandbox {
namespace {

constexpr std::chrono::seconds top_up_interval{10};

/// What each of their accounts is given of an asset, whenever it has less than a tenth of that.
constexpr double crowd_dollars = 1e10;

}  // namespace

Traders::Traders(Desk& desk, Marks& marks, std::span<const MarketModel> models) : desk_{desk}, worth_{desk.catalog()} {
    for (const MarketModel& model : models) crowds_.emplace_back(desk, marks, model, desk.now());
    for (Crowd& crowd : crowds_) {
        const Market* const twin = twin_of(*desk.catalog().market(crowd.market()), desk.catalog());
        const auto found = twin == nullptr ? crowds_.end() : std::ranges::find(crowds_, twin->id, &Crowd::market);
        if (found != crowds_.end()) crowd.pair_with(*found);
    }
}

void Traders::top_up(Timestamp now) {
    if (now < next_top_up_) return;
    next_top_up_ = now + top_up_interval;
    const Catalog& catalog = desk_.catalog();
    std::set<std::pair<AssetId, Wallet>> needed;
    for (const Crowd& crowd : crowds_) {
        const Market& market = *catalog.market(crowd.market());
        needed.emplace(market.quote, market.is_perpetual() ? Wallet::futures : Wallet::spot);
        if (!market.is_perpetual()) needed.emplace(market.base, Wallet::spot);
    }
    for (const auto& [asset, wallet] : needed) {
        for (const Name& account : {maker_account, taker_account}) {
            top_up(*catalog.account(account.view()), *catalog.asset(asset), wallet);
        }
    }
}

void Traders::top_up(const Account& account, const Asset& asset, Wallet wallet) {
    const bool is_spot = wallet == Wallet::spot;
    const venue::Core& core = desk_.core();
    const Units held = is_spot ? core.balance(account.id, asset.id).free : futures_equity(core, account.id, asset.id);
    const Decimal amount = worth_.amount_of(asset, crowd_dollars);
    if (approximately({held.count, asset.decimals}) >= approximately(amount) / 10) return;
    is_spot ? desk_.send(Deposit{account.name, asset.name, amount})
            : desk_.send_all(futures_deposit(account, asset, amount));
}

}  // namespace pitside::sandbox
