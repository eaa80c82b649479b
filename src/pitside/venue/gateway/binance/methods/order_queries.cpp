#include "pitside/venue/gateway/binance/methods/orders.hpp"
#include "pitside/venue/gateway/binance/methods/reading.hpp"
#include "pitside/venue/gateway/binance/methods/table.hpp"
#include "pitside/venue/gateway/binance/slices.hpp"

namespace pitside::venue::binance_gateway {
namespace {

void write_order(JsonWriter& json, const Call& call, const ReportedOrder& state) {
    std::vector<PreventedMatch> matches;
    if (state.closed == CloseReason::self_trade)
        matches = call.shards.of(state.order.number).recent.last_matches(state.order);
    OrderReports{json, call.shards.listing_of(state.order), call.dialect(), {}, matches}.queried(state);
}

/// A trade does not say whether its order was in a list, so the account's lists are looked up afterwards.
struct OwnTrades {
    struct Entry {
        PastTrade trade;
        bool as_maker = false;

        [[nodiscard]] OrderNumber order() const noexcept { return (as_maker ? trade.maker : trade.taker).order; }
    };

    Listing listing;
    std::vector<Entry> entries;
    /// For each order that traded, or -1.
    std::map<OrderNumber, std::int64_t> lists;

    void add(const Call& call, const history::Query& query, const PastTrade& trade) {
        for (const bool as_maker : {true, false}) {
            const Party& party = as_maker ? trade.maker : trade.taker;
            if (party.account != call.account() || party.order != query.number.value_or(party.order)) continue;
            entries.push_back({trade, as_maker});
            const auto open = call.core().order(party.order);
            lists.emplace(party.order, open ? binance::list_id_of(*open) : -1);
        }
    }

    static void find_lists(Call& call, const std::shared_ptr<OwnTrades>& self, OrderNumber from) {
        history::Query query = own_question(call);
        query.from_number = static_cast<std::uint64_t>(from);
        query.by_number = query.pairs_only = true;
        ask_history(call, HistoryClient::Subject::orders, query,
                    [self](Call& asked, const HistoryClient::Answer& page) {
                        for (const PastOrder& past : page.orders) {
                            const auto found = self->lists.find(past.order.number);
                            if (found != self->lists.end()) found->second = binance::list_id_of(past.order);
                        }
                        const auto next = page.orders.size() < Paging::max_limit
                                              ? self->lists.end()
                                              : self->lists.upper_bound(page.orders.back().order.number);
                        next == self->lists.end() ? self->answer(asked) : find_lists(asked, self, next->first);
                    });
    }

    void answer(Call& call) {
        answer_array(call, std::move(entries),
                     [market = listing, list_ids = std::move(lists)](JsonWriter& json, Call& to, const Entry& entry) {
                         OrderReports{json, market, to.dialect(), {}}.traded(entry.trade, entry.as_maker,
                                                                             list_ids.at(entry.order()));
                     });
    }
};

}  // namespace

void query_order(Call& call) {
    const auto listing = read_listing(call);
    if (!listing) return;
    OrderName name = OrderName::read(call.parameters, "orderId", "origClientOrderId");
    name.market = listing->market.id;
    if (!call.parameters_are_sound()) return;
    find_order(call, name, [name](Call& found, const std::optional<ReportedOrder>& state) {
        if (!state) return found.fail(failures::no_such_order());
        if (name.id && *name.id != state->order.id) return found.fail(failures::wrong_client_id());
        found.answer([&](JsonWriter& json) { write_order(json, found, *state); });
    });
}

void open_orders(Call& call) {
    const MarketId only = read_optional_market(call);
    if (!call.parameters_are_sound()) return;
    list_open_orders(
        call, only, [](const Order&) { return true; },
        [](Call& listed, std::deque<ReportedOrder> orders) { answer_array(listed, std::move(orders), write_order); });
}

void all_orders(Call& call) {
    const auto listing = read_listing(call);
    if (!listing) return;
    const auto from_id = call.parameters.integer("orderId");
    const Period period = Period::read_day(call.parameters);
    const std::size_t limit = call.parameters.limit(500, 1000);
    if (!call.parameters_are_sound()) return;

    history::Query query = own_question(call);
    query.market = listing->market.id;
    query.by_number = !period.is_given();
    query.from_number = query.by_number ? from_id.value_or(0) : 0;
    query.paging = period.paging(query.by_number ? !from_id : !period.from, limit);
    gather_orders(call, query,
                  [](Call& found, const std::vector<ReportedOrder>& page) { answer_array(found, page, write_order); });
}

void own_trades(Call& call) {
    const auto listing = read_listing(call);
    if (!listing) return;
    const auto order = call.parameters.integer("orderId");
    const auto from_id = call.parameters.integer("fromId");
    const Period period = Period::read_day(call.parameters);
    const std::size_t limit = call.parameters.limit(500, 1000);
    if ((order || from_id) && period.is_given()) call.parameters.refuse(failures::bad_combination());
    if (!call.parameters_are_sound()) return;

    history::Query query = own_question(call);
    query.market = listing->market.id;
    query.paging = period.paging(!from_id && !period.from, limit);
    query.from_number = from_id.value_or(0);
    if (order) query.number = OrderNumber{*order};
    ask_history(
        call, HistoryClient::Subject::trades, query, [listing, query](Call& asked, const HistoryClient::Answer& found) {
            std::vector<PastTrade> trades = found.trades;
            if (query.paging.newest_first) std::ranges::reverse(trades);
            const auto own = std::make_shared<OwnTrades>(OwnTrades{*listing});
            for (const PastTrade& trade : trades) own->add(asked, query, trade);
            own->lists.empty() ? own->answer(asked) : OwnTrades::find_lists(asked, own, own->lists.begin()->first);
        });
}

void amendments(Call& call) {
    const auto listing = read_listing(call);
    if (!listing) return;
    const auto order = call.parameters.integer(call.parameters.required("orderId"));
    const std::uint64_t from = call.parameters.integer("fromExecutionId").value_or(0);
    const std::size_t limit = call.parameters.limit(500, 1000);
    if (!call.parameters_are_sound()) return;
    find_order(
        call, {OrderNumber{*order}, {}, listing->market.id},
        [listing = *listing, from, limit](Call& found, const auto& state) {
            if (!state) return found.fail(failures::no_such_order());
            auto rows =
                found.shard_state().recent.amendments(found.account(), state->order.number, state->order.created);
            std::erase_if(rows, [&](const binance::Amendment& each) { return each.execution < from; });
            rows.resize(std::min(rows.size(), limit));
            answer_array(found, std::move(rows), [listing](JsonWriter& json, Call& to, const binance::Amendment& each) {
                OrderReports{json, listing, to.dialect(), {}}.amendment(each);
            });
        });
}

void prevented_matches(Call& call) {
    const auto listing = read_listing(call);
    if (!listing) return;
    Parameters& parameters = call.parameters;
    const auto id = parameters.integer("preventedMatchId");
    const auto order = parameters.integer("orderId");
    const auto from = parameters.integer("fromPreventedMatchId");
    const std::size_t limit = parameters.limit(500, 1000);
    if (!id && !order) parameters.refuse(failures::missing_both("preventedMatchId", "orderId"));
    if (id && (order || from)) parameters.refuse(failures::bad_combination());
    if (!call.parameters_are_sound()) return;
    auto rows = call.shard_state().recent.matches([&, account = call.account()](const PreventedMatch& match) {
        if (match.account != account || match.market != listing->market.id) return false;
        if (id) return match.id == *id;
        return match.id >= from.value_or(0) &&
               (match.taker == OrderNumber{*order} || match.maker == OrderNumber{*order});
    });
    rows.resize(std::min(rows.size(), limit));
    answer_array(call, std::move(rows), [market = *listing](JsonWriter& json, Call& to, const PreventedMatch& match) {
        OrderReports{json, market, to.dialect(), {}}.prevented_match(match);
    });
}

}  // namespace pitside::venue::binance_gateway
