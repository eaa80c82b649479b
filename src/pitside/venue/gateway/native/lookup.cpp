#include "pitside/venue/gateway/native/lookup.hpp"

#include "pitside/venue/core/order_cursor.hpp"
#include "pitside/venue/gateway/access.hpp"

namespace pitside::venue {
namespace {

Status authorize_scope(const Key& caller, AccountId& account, bool all) {
    return all ? authorize_admin(caller) : authorize(caller, account);
}

/// Visits a table's entries behind `last` while there is room, and returns whether any are left.
template <class Id, class Entry>
bool visit_from(const std::map<Id, Entry>& table, Id& last, const Rows& rows, const auto& visit) {
    auto next = table.upper_bound(last);
    for (; next != table.end() && rows.room() > 0; ++next) {
        last = next->first;
        visit(next->second);
    }
    return next != table.end();
}

template <class Id, class Entry>
bool put_from(const std::map<Id, Entry>& table, Id& last, Rows& rows) {
    return visit_from(table, last, rows, [&](const Entry& entry) { rows.put(entry); });
}

Lookup at_once(auto write) {
    return {[write](Rows& rows) {
        write(rows);
        return false;
    }};
}

/// `put(account, rows)` for the query's account, or for each in slices.
Result<Lookup> by_account(const Core& core, const Key& caller, auto query, auto put) {
    if (Status allowed = authorize_scope(caller, query.account, query.all); !allowed) return allowed.error();
    const auto put_or_skip = [put](AccountId account, Rows& rows) {
        const std::size_t before = rows.count();
        put(account, rows);
        if (rows.count() == before) rows.skip();
    };
    if (!query.all) return at_once([put_or_skip, query](Rows& rows) { put_or_skip(query.account, rows); });
    return Lookup{[&core, put_or_skip, last = AccountId{}](Rows& rows) mutable {
        return visit_from(core.catalog().accounts(), last, rows,
                          [&](const Account& account) { put_or_skip(account.id, rows); });
    }};
}

/// The best levels of both sides are read at the snapshot's moment, so that the book is never shown crossed. A deeper
/// level may be newer, which does no harm, as each update that follows gives a level's whole quantity.
class BookRows {
public:
    BookRows(const Core& core, MarketId market) noexcept : core_{core}, market_{market} {}

    bool operator()(Rows& rows) {
        if (!last_price_) {
            rows.put(native::BookSnapshot{market_, core_.last_book_update(market_)});
            core_.visit_levels(market_, Side::sell, Rows::slice, [&](const Level& ask) { best_asks_.push_back(ask); });
        }
        std::size_t count = 0;
        const auto put = [&](const Level& level) {
            rows.put(level);
            last_price_ = level.price;
            ++count;
        };
        core_.visit_levels(market_, side_, Rows::slice, put, last_price_);
        if (count < Rows::slice && std::exchange(side_, Side::sell) == Side::buy) {
            count = 0;
            std::ranges::for_each(best_asks_, put);
        }
        return count == Rows::slice;
    }

private:
    const Core& core_;
    MarketId market_;
    Side side_ = Side::buy;
    /// Nothing before the first slice.
    std::optional<Ticks> last_price_;
    std::vector<Level> best_asks_;
};

}  // namespace

/// An asset that is added between two slices still comes before any market that names it.
Result<Lookup> Lookup::start(const Core& core, const Key& /*caller*/, const native::GetMarkets&) {
    return Lookup{[&core, asset = AssetId{}, market = MarketId{}](Rows& rows) mutable {
        return put_from(core.catalog().assets(), asset, rows) || put_from(core.catalog().markets(), market, rows);
    }};
}

Result<Lookup> Lookup::start(const Core& core, const Key& caller, const native::GetAccounts&) {
    if (caller.rights != Rights::admin) {
        return at_once([&core, own = caller.account](Rows& rows) { rows.put(*core.catalog().account(own)); });
    }
    return Lookup{
        [&core, last = AccountId{}](Rows& rows) mutable { return put_from(core.catalog().accounts(), last, rows); }};
}

Result<Lookup> Lookup::start(const Core& core, const Key& caller, native::GetBalances query) {
    return by_account(core, caller, query, [&core](AccountId account, Rows& rows) {
        core.visit_balances(account, [&](const Balance& balance) { rows.put(balance); });
    });
}

Result<Lookup> Lookup::start(const Core& core, const Key& caller, native::GetPositions query) {
    return by_account(core, caller, query, [&core](AccountId account, Rows& rows) {
        core.perpetuals().visit_wallets(account, [&](const FuturesWallet& wallet) { rows.put(wallet); });
        core.perpetuals().visit_positions(account, [&](const PerpetualPosition& position) { rows.put(position); });
    });
}

Result<Lookup> Lookup::start(const Core& core, const Key& /*caller*/, const native::GetPerpetuals&) {
    return Lookup{[&core, last = MarketId{}](Rows& rows) mutable {
        const PerpetualsView perpetuals = core.perpetuals();
        const bool has_more = visit_from(core.catalog().markets(), last, rows, [&](const Market& market) {
            market.is_perpetual() ? rows.put(*perpetuals.mark(market.id)) : rows.skip();
            for (const MarginTier& tier : perpetuals.tiers(market.id)) rows.put(tier);
        });
        if (!has_more) perpetuals.visit_funds([&](const InsuranceFund& fund) { rows.put(fund); });
        return has_more;
    }};
}

Result<Lookup> Lookup::start(const Core& core, const Key& caller, native::GetMargin query) {
    if (Status allowed = authorize(caller, query.account); !allowed) return allowed.error();
    return at_once([&core, query](Rows& rows) {
        if (const auto settings = core.perpetuals().margin(query.account, query.market)) rows.put(*settings);
    });
}

Result<Lookup> Lookup::start(const Core& core, const Key& caller, native::GetOrders query) {
    if (Status allowed = authorize_scope(caller, query.account, query.all); !allowed) return allowed.error();
    const auto cursor =
        std::make_shared<OrderCursor>(core, query.all ? std::nullopt : std::optional{query.account}, query.market);
    return Lookup{
        [cursor](Rows& rows) { return cursor->advance(rows.room(), [&](const Order& order) { rows.put(order); }); }};
}

Result<Lookup> Lookup::start(const Core& core, const Key& caller, native::GetOrder query) {
    if (Status allowed = authorize(caller, query.account); !allowed) return allowed.error();
    return at_once([&core, query](Rows& rows) {
        if (const auto order = core.order(query.account, query.id)) rows.put(*order);
    });
}

Result<Lookup> Lookup::start(const Core& core, const Key& /*caller*/, const native::Subscribe& query) {
    return Lookup{[&core, query, book = BookRows{core, query.market}](Rows& rows) mutable {
        if (query.depth && book(rows)) return true;
        if (const auto indication = core.indication(query.market); indication && query.status) rows.put(*indication);
        return false;
    }};
}

}  // namespace pitside::venue
