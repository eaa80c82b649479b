#include "pitside/venue/gateway/admin/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "pitside/base/measure.hpp"
#include "pitside/venue/core/order_cursor.hpp"
#include "pitside/venue/gateway/admin/account_names.hpp"
#include "pitside/venue/gateway/admin/caller.hpp"

namespace pitside::venue {
namespace {

using Take = RowSource::Take;

constexpr std::uint64_t max_rows = 10'000;

/// A step for each entry of a catalog's table, or only for the one with that id. No entry is ever removed.
template <class Id, class Entry>
RowSource each_of(const std::map<Id, Entry>& table, std::optional<Id> only, const auto& visit) {
    return {[&table, only, visit, next = only ? table.find(*only) : table.begin()](Take take) mutable {
        if (next == table.end()) return false;
        visit((next++)->second, take);
        return !only;
    }};
}

constexpr auto as_it_is = [](const auto& entry, Take take) { take(entry); };

RowSource list_assets(const Core& core, const RowSelection& /*selection*/) {
    return each_of(core.catalog().assets(), {}, as_it_is);
}

RowSource each_market(const Core& core, const RowSelection& selection, const auto& visit) {
    const auto only = selection.market == MarketId::none ? std::nullopt : std::optional{selection.market};
    return each_of(core.catalog().markets(), only, visit);
}

RowSource list_markets(const Core& core, const RowSelection& selection) {
    return each_market(core, selection, as_it_is);
}

RowSource list_tiers(const Core& core, const RowSelection& selection) {
    return each_market(core, selection, [&core](const Market& market, Take take) {
        for (const MarginTier& tier : core.perpetuals().tiers(market.id)) take(tier);
    });
}

RowSource list_marks(const Core& core, const RowSelection& selection) {
    return each_market(core, selection, [&core](const Market& market, Take take) {
        if (const auto mark = core.perpetuals().mark(market.id)) take(*mark);
    });
}

RowSource list_indexes(const Core& core, const RowSelection& selection) {
    return each_market(core, selection, [&core](const Market& market, Take take) {
        const IndexState* const index = core.perpetuals().index(market.id);
        if (index != nullptr && index->price.mantissa != 0) take(PostedIndex{market.id, index->price, index->time});
    });
}

RowSource list_positions(const Core& core, const RowSelection& selection) {
    return each_of(core.catalog().accounts(), selection.account,
                   [&core, only = selection.market](const Account& account, Take take) {
                       core.perpetuals().visit_positions(account.id, [&](const PerpetualPosition& position) {
                           if (only == MarketId::none || only == position.market) take(position);
                       });
                   });
}

RowSource list_wallets(const Core& core, const RowSelection& selection) {
    return each_of(core.catalog().accounts(), selection.account, [&core](const Account& account, Take take) {
        core.perpetuals().visit_wallets(account.id, [&](const FuturesWallet& wallet) { take(wallet); });
    });
}

RowSource list_insurance(const Core& core, const RowSelection& /*selection*/) {
    return {[&core](Take take) {
        core.perpetuals().visit_funds([&](const InsuranceFund& fund) { take(fund); });
        return false;
    }};
}

RowSource list_auctions(const Core& core, const RowSelection& selection) {
    return each_market(core, selection, [&core](const Market& market, Take take) {
        if (const auto indication = core.indication(market.id)) take(*indication);
    });
}

/// The tiers' come first, unless one account's are asked for.
RowSource list_fees(const Core& core, const RowSelection& selection) {
    return each_of(core.catalog().accounts(), selection.account, [&core, selection](const Account& account, Take take) {
        const auto if_wanted = [&](const FeeRule& rule) {
            if (selection.market == MarketId::none || selection.market == rule.market) take(rule);
        };
        if (!selection.account && account.id == AccountId::fees) core.visit_fee_rules(AccountId::none, if_wanted);
        core.visit_fee_rules(account.id, if_wanted);
    });
}

bool holds_ignoring_case(std::string_view text, std::string_view part) noexcept {
    for (; text.size() >= part.size(); text.remove_prefix(1)) {
        if (equal_ignoring_case(text.substr(0, part.size()), part)) return true;
    }
    return false;
}

/// The one whose whole name is searched for comes first, however many others hold it.
RowSource list_accounts(const Core& core, const RowSelection& selection) {
    const Account* exact = core.catalog().account(selection.search);
    if (exact != nullptr && selection.account.value_or(exact->id) != exact->id) exact = nullptr;
    const auto if_it_matches = [exact, search = selection.search](const Account& account, Take take) {
        if (&account != exact && holds_ignoring_case(account.name.view(), search)) take(account);
    };
    return {[exact, rest = each_of(core.catalog().accounts(), selection.account, if_it_matches)](Take take) mutable {
        if (exact != nullptr) take(*std::exchange(exact, nullptr));
        return rest.step(take);
    }};
}

RowSource list_balances(const Core& core, const RowSelection& selection) {
    return each_of(core.catalog().accounts(), selection.account, [&core](const Account& account, Take take) {
        core.visit_balances(account.id, [&](const Balance& balance) { take(balance); });
    });
}

RowSource list_orders(const Core& core, const RowSelection& selection) {
    return {[cursor = std::make_shared<OrderCursor>(core, selection.account, selection.market)](Take take) {
                return cursor->advance(1, [&](const Order& order) { take(order); });
            },
            core.open_order_count(selection.account, selection.market)};
}

RowSource list_keys(const Core& core, const RowSelection& selection) {
    return {[&core, account = selection.account, last = KeyId::none](Take take) mutable {
        const std::optional<Key> key = core.key_after(last);
        if (!key) return false;
        last = key->id;
        if (account.value_or(key->account) == key->account) take(*key);
        return true;
    }};
}

RowSource list_transfers(const Core& core, const RowSelection& selection) {
    return {[&core, account = selection.account](Take take) {
        for (const auto& [other, channel] : core.channels()) {
            for (const ShardTransfer& transfer : channel.unsettled) {
                if (!account || core.catalog().account(*account)->name == transfer.account) take(transfer);
            }
        }
        return false;
    }};
}

struct NamedSource {
    std::string_view name;
    RowSourceMaker make;
};

constexpr auto row_sources = std::to_array<NamedSource>({{"assets", list_assets},
                                                         {"markets", list_markets},
                                                         {"accounts", list_accounts},
                                                         {"balances", list_balances},
                                                         {"orders", list_orders},
                                                         {"auctions", list_auctions},
                                                         {"fees", list_fees},
                                                         {"keys", list_keys},
                                                         {"transfers", list_transfers},
                                                         {"tiers", list_tiers},
                                                         {"marks", list_marks},
                                                         {"indexes", list_indexes},
                                                         {"positions", list_positions},
                                                         {"risks", list_risks},
                                                         {"wallets", list_wallets},
                                                         {"insurance", list_insurance}});

Status select(RowSelection& selection, std::string_view name, const std::string& value, const Catalog& catalog,
              const Shards& shards) {
    if (name == "account") {
        const Account* const account = catalog.account(value);
        if (account == nullptr) return Error{no_such_account(shards, value)};
        selection.account = account->id;
        return {};
    }
    if (name == "market") {
        const Market* const market = catalog.market(value);
        if (market == nullptr) return Error{"there is no market " + quote(value)};
        selection.market = market->id;
        return {};
    }
    if (name == "search") selection.search = value;
    if (name == "search" || name == "shard") return {};
    if (name != "offset" && name != "limit") {
        return Error{fmt::format("unknown parameter {}; there are account, market, search, shard, offset and limit",
                                 quote(name))};
    }
    const auto count = parse_count(value);
    if (!count) return Error{fmt::format("{}: {}", name, count.error().message)};
    (name == "offset" ? selection.offset : selection.limit) = *count;
    return selection.limit <= max_rows ? Status{} : Error{fmt::format("limit may be at most {}", max_rows)};
}

}  // namespace

Result<RowSelection> parse_selection(std::string_view query, const Catalog& catalog, const Shards& shards) {
    RowSelection selection;
    const Status read = visit_parameters(query, [&](std::string_view name, const std::string& value) {
        return select(selection, name, value, catalog, shards);
    });
    if (!read) return read.error();
    return selection;
}

RowSourceMaker find_row_source(std::string_view name) noexcept {
    const auto* const found = std::ranges::find(row_sources, name, &NamedSource::name);
    return found == row_sources.end() ? nullptr : found->make;
}

}  // namespace pitside::venue
