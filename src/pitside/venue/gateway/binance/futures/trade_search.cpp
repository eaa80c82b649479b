#include "pitside/venue/gateway/binance/futures/trade_search.hpp"

#include <set>

namespace pitside::venue::binance_gateway::futures {
namespace {

using history::PastLiquidation;
using history::PastPosting;

class TradeSearch : public std::enable_shared_from_this<TradeSearch> {
public:
    TradeSearch(const Call& call, MarketId market, Paging bounds, std::function<void(Call&, const AccountTrades&)> next)
        : market_{market}, bounds_{bounds}, next_{std::move(next)}, found_{call.account()} {}

    void read_trades(Call& call) {
        const auto take = [this, &catalog = call.core().catalog()](const PastTrade& trade) {
            if (catalog.market(trade.market)->is_perpetual()) found_.add(trade);
        };
        read<PastTrade>(call, own_query(call, market_, bounds_), take, &TradeSearch::note_orders);
    }

private:
    using Step = void (TradeSearch::*)(Call&);

    template <class Row>
    void read(Call& call, const history::Query& query, auto take, Step step) {
        const auto keep = [take](const Row& row) {
            take(row);
            return false;
        };
        RowSearch<Row>{query, SIZE_MAX, keep, then<Row>(step)}.start(call);
    }

    template <class Row>
    std::function<void(Call&, std::vector<Row>)> then(Step step) {
        return [self = shared_from_this(), step](Call& asked, const std::vector<Row>&) { (*self.*step)(asked); };
    }

    /// A trade with no fee may have no posting, so only its order tells its position side.
    void note_orders(Call& call) {
        for (const usdm::AccountTrade& trade : found_.trades) {
            if (trade.fee) continue;
            const auto open = call.core().order(trade.order);
            open ? void(sides_[trade.order] = open->position_side) : void(closed_orders_.insert(trade.order));
        }
        read_orders(call);
    }

    void read_orders(Call& call) {
        if (closed_orders_.empty()) {
            for (usdm::AccountTrade& trade : found_.trades) trade.position_side = sides_[trade.order];
            return read<PastLiquidation>(
                call, own_stored_query(call, market_, bounds_),
                [this](const PastLiquidation& row) { liquidations_.push_back(row); }, &TradeSearch::read_deleveragings);
        }
        history::Query query = own_query(call, market_, {});
        query.by_number = true;
        query.from_number = static_cast<std::uint64_t>(*closed_orders_.begin());
        ask_history(call, HistoryClient::Subject::orders, query,
                    [self = shared_from_this()](Call& asked, const HistoryClient::Answer& page) {
                        self->take_orders(page.orders);
                        self->read_orders(asked);
                    });
    }

    void take_orders(std::span<const PastOrder> page) {
        for (const PastOrder& past : page) {
            if (closed_orders_.contains(past.order.number)) sides_[past.order.number] = past.order.position_side;
        }
        const bool is_last = page.size() < Paging::max_limit;
        closed_orders_.erase(closed_orders_.begin(),
                             is_last ? closed_orders_.end() : closed_orders_.upper_bound(page.back().order.number));
    }

    /// What the book did not take of a liquidation is in the rows of other accounts, which follow its own.
    void read_deleveragings(Call& call) {
        while (!liquidations_.empty()) {
            const PastLiquidation own = liquidations_.front();
            liquidations_.pop_front();
            if (own.place <= last_read_) continue;
            found_.add(own);
            if (own.kind != PastLiquidation::Kind::liquidation) continue;
            const history::Query query{.paging = {own.place, commands_between(own.place, own.place).before},
                                       .from_number = own.place.seq};
            const auto ends = [this, account = own.account](const PastLiquidation& row) {
                return !take_following(row, account);
            };
            return RowSearch<PastLiquidation>{query, 1, ends, then<PastLiquidation>(&TradeSearch::read_deleveragings)}
                .start(call);
        }
        read<PastPosting>(
            call, own_stored_query(call, market_, bounds_), [this](const PastPosting& row) { found_.add(row); },
            &TradeSearch::finish);
    }

    /// False once the row begins another liquidation. These rows name no account, but the caller's are known.
    bool take_following(PastLiquidation row, AccountId account) {
        if (row.kind == PastLiquidation::Kind::liquidation) {
            found_.add(row);
            return false;
        }
        if (std::ranges::count(liquidations_, row.place, &PastLiquidation::place) != 0) row.account = account;
        found_.add(row);
        last_read_ = row.place;
        return true;
    }

    void finish(Call& call) {
        found_.settle();
        next_(call, found_);
    }

    MarketId market_;
    Paging bounds_;
    std::function<void(Call&, const AccountTrades&)> next_;
    AccountTrades found_;
    std::set<OrderNumber> closed_orders_;
    std::map<OrderNumber, PositionSide> sides_;
    /// The caller's rows that are still to be added.
    std::deque<PastLiquidation> liquidations_;
    Place last_read_;
};

}  // namespace

void find_trades(Call& call, MarketId market, Paging bounds, std::function<void(Call&, const AccountTrades&)> next) {
    std::make_shared<TradeSearch>(call, market, bounds, std::move(next))->read_trades(call);
}

}  // namespace pitside::venue::binance_gateway::futures
