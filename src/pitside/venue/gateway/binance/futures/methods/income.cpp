#include "pitside/model/notation.hpp"
#include "pitside/venue/gateway/binance/futures/methods/table.hpp"
#include "pitside/venue/gateway/binance/futures/trade_search.hpp"
#include "pitside/venue/gateway/binance/methods/reading.hpp"
#include "pitside/venue/gateway/binance/slices.hpp"

namespace pitside::venue::binance_gateway::futures {
namespace {

using history::PastPosting;
using usdm::AccountTrade;

/// What `userTrades` asks for.
struct TradeQuery {
    Listing listing;
    std::optional<std::uint64_t> order;
    std::optional<std::uint64_t> from_id;
    Period period;
    std::size_t limit = 0;

    [[nodiscard]] bool starts_in_book() const noexcept { return from_id && *from_id < usdm::first_off_book_id; }
    [[nodiscard]] bool is_newest_first() const noexcept { return !starts_in_book() && !period.from; }

    /// Whole commands, which hold this page of trades in the book and the deleveragings that belong with it.
    [[nodiscard]] Paging bounds_around(std::span<const PastTrade> page) const noexcept {
        Paging bounds = period.paging(false, 0);
        if (page.empty()) return bounds;
        const Paging around = commands_between(page.front().place, page.back().place);
        const bool is_full = page.size() == limit;
        if (order || starts_in_book() || (is_full && is_newest_first())) bounds.after = around.after;
        if (order || (is_full && !is_newest_first())) bounds.before = around.before;
        return bounds;
    }

    [[nodiscard]] bool selects(const AccountTrade& trade) const noexcept {
        if (order && trade.order != OrderNumber{*order}) return false;
        return !from_id || (starts_in_book() ? trade.id : usdm::off_book_id(trade.place)) >= *from_id;
    }

    void answer(Call& call, std::vector<AccountTrade> trades) const {
        std::erase_if(trades, [&](const AccountTrade& each) { return !selects(each); });
        if (!from_id && !period.from && trades.size() > limit) {
            trades.erase(trades.begin(), trades.end() - static_cast<std::ptrdiff_t>(limit));
        }
        trades.resize(std::min(trades.size(), limit));
        answer_array(call, std::move(trades),
                     [market = listing](JsonWriter& json, Call& to, const AccountTrade& trade) {
                         usdm::OrderReports{json, market, to.dialect()}.traded(trade);
                     });
    }
};

/// Empty for a posting that is no income: one of another wallet, or between a wallet and a position's margin.
std::string_view income_type_of(const Posting& posting) noexcept {
    if (posting.wallet != Wallet::futures && posting.wallet != Wallet::margin) return "";
    switch (posting.kind) {
    case PostingKind::transfer: return "TRANSFER";
    case PostingKind::realised_profit: return "REALIZED_PNL";
    case PostingKind::funding: return "FUNDING_FEE";
    case PostingKind::fee: return "COMMISSION";
    case PostingKind::liquidation_fee:
    case PostingKind::shortfall: return "INSURANCE_CLEAR";
    default: return "";
    }
}

bool comes_of_trade(const PastPosting& row) noexcept {
    const PostingKind kind = row.posting.kind;
    return kind == PostingKind::realised_profit || kind == PostingKind::fee || kind == PostingKind::liquidation_fee;
}

void answer_income(Call& call, std::vector<PastPosting> rows, std::map<Place, std::uint64_t> trades) {
    answer_array(
        call, std::move(rows), [trades = std::move(trades)](JsonWriter& json, Call& to, const PastPosting& row) {
            const Catalog& catalog = to.core().catalog();
            const Posting& posting = row.posting;
            const Market* const market = catalog.market(posting.market);
            const Asset& asset = *catalog.asset(posting.asset);
            const auto trade = trades.find(row.place);
            const std::string trade_id = trade == trades.end() ? "" : std::to_string(trade->second);
            json.begin_object()
                .field("symbol", market == nullptr ? "" : binance::symbol_of(*market))
                .field("incomeType", income_type_of(posting))
                .field("income", binance::padded(posting.amount, asset))
                .field("asset", asset.name.view())
                .field("info", trade_id.empty() ? income_type_of(posting) : trade_id)
                .field("time", to.dialect().count(row.place.time))
                .field("tranId",
                       posting.kind == PostingKind::transfer ? transfer_id(row.place.seq) : usdm::row_id(row.place))
                .field("tradeId", trade_id)
                .end_object();
        });
}

/// As at Binance, a period with no start is the week before its end, so that no search goes through all of history.
history::Query postings_query(const Call& call, MarketId market, Period period, bool newest_first) {
    if (!period.from) period.from = period.to.value_or(call.shards.served.market_time()) - std::chrono::weeks{1};
    return own_stored_query(call, market, period.paging(newest_first, 0));
}

/// The rows of pages before the one that the parameter of this name asks for.
std::size_t read_skipped(Parameters& parameters, std::string_view name, std::size_t page_size) {
    constexpr std::uint64_t most_pages = 100;
    const std::uint64_t page = parameters.integer(name).value_or(1);
    if (page == 0 || page > most_pages) parameters.refuse(failures::invalid(name));
    return (std::clamp<std::uint64_t>(page, 1, most_pages) - 1) * page_size;
}

/// Of rows that are oldest first, drops the first so many that a search found.
void drop_found_first(std::vector<PastPosting>& rows, std::size_t count, bool newest_first) {
    const auto dropped = static_cast<std::ptrdiff_t>(std::min(count, rows.size()));
    newest_first ? rows.erase(rows.end() - dropped, rows.end()) : rows.erase(rows.begin(), rows.begin() + dropped);
}

/// The orders that the venue placed in each of some commands.
struct ForcedOrders {
    MarketId market{};
    std::optional<usdm::Cause> only;
    std::size_t limit = 0;
    std::deque<Place> commands;
    std::vector<ReportedOrder> orders;

    static void go_on(Call& call, const std::shared_ptr<ForcedOrders>& self) {
        if (self->commands.empty()) return self->answer(call);
        const Place command = self->commands.front();
        std::erase_if(self->commands, [&](const Place& each) { return each.seq == command.seq; });
        const Paging bounds = commands_between(command, command);
        const auto is_forced = [self](const PastOrder& past) {
            return past.order.id.empty() && self->is_wanted(usdm::Cause::liquidation);
        };
        const auto add_off_book = [self](Call& asked, const AccountTrades& found) {
            for (const AccountTrade& trade : found.trades) {
                if (!trade.is_off_book() || !self->is_wanted(trade.cause)) continue;
                self->orders.push_back(usdm::forced_order(trade, Listing::of(asked.core().catalog(), trade.market)));
            }
            go_on(asked, self);
        };
        const auto add = [self, bounds, add_off_book](Call& asked, const std::vector<PastOrder>& in_book) {
            for (const PastOrder& past : in_book) self->orders.push_back({past.order, past.reason});
            find_trades(asked, self->market, bounds, add_off_book);
        };
        RowSearch<PastOrder>{own_query(call, self->market, bounds), SIZE_MAX, is_forced, add}.start(call);
    }

    [[nodiscard]] bool is_wanted(usdm::Cause cause) const noexcept { return cause == only.value_or(cause); }

    void answer(Call& call) {
        orders.resize(std::min(orders.size(), limit));
        answer_array(call, std::move(orders), [](JsonWriter& json, Call& to, const ReportedOrder& state) {
            usdm::OrderReports{json, Listing::of(to.core().catalog(), state.order.market), to.dialect()}.queried(state);
        });
    }
};

}  // namespace

void own_trades(Call& call) {
    const auto listing = read_listing(call);
    if (!listing) return;
    Parameters& parameters = call.parameters;
    const TradeQuery asked{*listing, parameters.integer("orderId"), parameters.integer("fromId"),
                           Period::read_week(parameters), parameters.limit(500, 1000)};
    if (asked.from_id && asked.period.is_given()) parameters.refuse(failures::bad_combination());
    if (!call.parameters_are_sound()) return;

    history::Query query = own_query(call, listing->market.id, asked.period.paging(asked.is_newest_first(), 0));
    if (asked.starts_in_book()) query.from_number = *asked.from_id;
    if (asked.order) query.number = OrderNumber{*asked.order};
    const auto settle = [asked](Call& paged, const std::vector<PastTrade>& page) {
        const bool is_of_book = asked.starts_in_book() || (asked.order && *asked.order < usdm::first_off_book_id);
        if (page.empty() && is_of_book) return empty_list(paged);
        find_trades(paged, asked.listing.market.id, asked.bounds_around(page),
                    [asked](Call& found, const AccountTrades& all) { asked.answer(found, all.trades); });
    };
    RowSearch<PastTrade>{query, asked.limit, {}, settle}.start(call);
}

void income(Call& call) {
    const MarketId market = read_optional_market(call);
    const std::string type{call.parameters.text("incomeType").value_or("")};
    const Period period = Period::read(call.parameters);
    const std::size_t limit = call.parameters.limit(100, 1000);
    const std::size_t skipped = read_skipped(call.parameters, "page", limit);
    if (!call.parameters_are_sound()) return;

    const auto is_wanted = [type](const PastPosting& row) {
        const std::string_view own = income_type_of(row.posting);
        return !own.empty() && (type.empty() || own == type);
    };
    const auto add_trades = [market, skipped, newest_first = !period.from](Call& asked, std::vector<PastPosting> rows) {
        drop_found_first(rows, skipped, newest_first);
        if (std::ranges::none_of(rows, comes_of_trade)) return answer_income(asked, std::move(rows), {});
        find_trades(asked, market, commands_between(rows.front().place, rows.back().place),
                    [rows](Call& found, const AccountTrades& trades) { answer_income(found, rows, trades.sources); });
    };
    const history::Query query = postings_query(call, market, period, !period.from);
    RowSearch<PastPosting>{query, skipped + limit, is_wanted, add_trades}.start(call);
}

void forced_orders(Call& call) {
    using history::PastLiquidation;
    constexpr auto types = std::to_array<std::string_view>({"LIQUIDATION", "ADL"});
    ForcedOrders forced{read_optional_market(call)};
    const auto type = call.parameters.choice("autoCloseType", types);
    const Period period = Period::read(call.parameters);
    forced.limit = call.parameters.limit(50, 100);
    if (!call.parameters_are_sound()) return;

    if (type) forced.only = *type == 0 ? usdm::Cause::liquidation : usdm::Cause::deleveraging;
    const auto is_wanted = [type](const PastLiquidation& row) {
        return !type || static_cast<std::size_t>(row.kind) == *type;
    };
    const auto list = [forced](Call& asked, const std::vector<PastLiquidation>& rows) {
        const auto self = std::make_shared<ForcedOrders>(forced);
        for (const PastLiquidation& row : rows) self->commands.push_back(row.place);
        ForcedOrders::go_on(asked, self);
    };
    const history::Query query = own_stored_query(call, forced.market, period.paging(!period.from, 0));
    RowSearch<PastLiquidation>{query, forced.limit, is_wanted, list}.start(call);
}

void wallet_transfers(Call& call) {
    if (!call.move_to(call.shards.of_perpetuals())) return;
    Parameters& parameters = call.parameters;
    const std::string type{parameters.text(parameters.required("type")).value_or("")};
    const Period period = Period::read(parameters);
    const std::size_t size = std::clamp<std::uint64_t>(parameters.integer("size").value_or(10), 1, 100);
    const std::size_t skipped = read_skipped(parameters, "current", size);
    if (parameters.fault()) return call.fail(*parameters.fault());

    const auto is_wanted = [type](const PastPosting& row) {
        const Posting& posting = row.posting;
        return posting.kind == PostingKind::transfer && posting.wallet == Wallet::futures &&
               type == (posting.amount > Units{} ? to_futures : from_futures);
    };
    const auto answer = [type, skipped, size](Call& asked, const std::vector<PastPosting>& rows) {
        asked.answer([&](JsonWriter& json) {
            json.begin_object().field("total", rows.size()).key("rows").begin_array();
            for (std::size_t place = skipped; place < std::min(rows.size(), skipped + size); ++place) {
                const auto& [when, posting] = rows[rows.size() - 1 - place];
                const Asset& asset = *asked.core().catalog().asset(posting.asset);
                json.begin_object().field("asset", asset.name.view()).field("type", type).field("status", "CONFIRMED");
                json.field("amount", to_string(std::max(posting.amount, -posting.amount), asset));
                json.field("tranId", transfer_id(when.seq))
                    .field("timestamp", asked.dialect().count(when.time))
                    .end_object();
            }
            json.end_array().end_object();
        });
    };
    if (type != to_futures && type != from_futures) return answer(call, {});
    RowSearch<PastPosting>{postings_query(call, {}, period, true), SIZE_MAX, is_wanted, answer}.start(call);
}

}  // namespace pitside::venue::binance_gateway::futures
