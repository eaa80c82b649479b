#include "pitside/venue/core/clearing/ledger.hpp"

namespace pitside::venue::core {

[[gnu::noinline]] std::optional<Rate> AccountRecord::scheduled(MarketId market, WhichFee fee,
                                                               std::optional<Rate> own) const noexcept {
    if (const auto rate = rate_in(fees, market, fee)) return rate;
    if (own || tier == nullptr) return own;
    const auto rate = rate_in(*tier, market, fee);
    return rate ? rate : rate_in(*tier, MarketId::none, fee);
}

AccountMarketRef Ledger::find(AccountId account, MarketId market) const noexcept {
    return index_.find(tag_of(account, market),
                       [&](AccountMarketRef ref) { return pairs_[ref].is_of(account, market); });
}

AccountMarketRef Ledger::find_or_add(AccountId account, MarketRecord& market) {
    AccountRecord* const known = accounts.find(account);
    AccountRecord& owner = known == nullptr ? nobody_ : *known;
    const Market& settings = market.settings;
    if (const AccountMarketRef ref = find(owner.settings.id, settings.id); ref != AccountMarketRef::none) return ref;

    const AccountMarketRef ref = pairs_.acquire();
    pairs_[ref] = {.account_id = owner.settings.id,
                   .market_id = settings.id,
                   .account = &owner,
                   .market = &market,
                   .holdings = {{&owner.holdings[settings.base], &owner.holdings[settings.quote]}}};
    index_.insert(tag_of(owner.settings.id, settings.id), ref);
    return ref;
}

void Ledger::shorten_chain(AccountRecord& account) noexcept {
    for (AccountMarketRef* link = &account.markets; *link != AccountMarketRef::none;) {
        AccountMarket& pair = pairs_[*link];
        pair.is_chained = !pair.orders.empty();
        if (pair.is_chained) {
            link = &pair.next_of_account;
        } else {
            *link = pair.next_of_account;
        }
    }
}

}  // namespace pitside::venue::core
