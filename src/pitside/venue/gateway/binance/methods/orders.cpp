#include "pitside/venue/gateway/binance/methods/orders.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/venue/core/order_cursor.hpp"
#include "pitside/venue/gateway/binance/slices.hpp"

namespace pitside::venue::binance_gateway {
namespace {

constexpr std::size_t orders_in_a_step = 32;

OrderNumber number_of(const ReportedOrder& state) noexcept { return state.order.number; }

bool is_asked_for(const history::Query& query, const Order& order) noexcept {
    const Paging& paging = query.paging;
    return query.selects(order) && order.updated >= paging.after.time &&
           (paging.before == Place{} || order.updated < paging.before.time);
}

/// Those that the query would give first, in no order.
void keep_one_page(std::vector<ReportedOrder>& orders, const history::Query& query) {
    if (orders.size() <= query.paging.limit) return;
    const auto rank = [&](const ReportedOrder& each) {
        return std::pair{query.by_number ? Timestamp{} : each.order.updated, each.order.number};
    };
    const auto end = orders.begin() + query.paging.limit;
    std::ranges::nth_element(orders, end, [&](const ReportedOrder& a, const ReportedOrder& b) {
        return query.paging.newest_first ? rank(b) < rank(a) : rank(a) < rank(b);
    });
    orders.erase(end, orders.end());
}

/// The shard of the call's `symbol`, or with none all of them.
std::vector<ShardState*> shards_asked(Call& call) {
    if (call.dialect().is_futures || call.parameters.has("symbol")) return {&call.shard_state()};
    std::vector<ShardState*> shard_states;
    for (ShardState& shard_state : call.shards) shard_states.push_back(&shard_state);
    return shard_states;
}

/// One shard after another, each adding to the page.
struct Gathering {
    history::Query query;
    std::vector<ShardState*> shards_left;
    std::function<void(Call&, const std::vector<ReportedOrder>&)> next;
    std::vector<ReportedOrder> page;

    static void go_on(Call& call, const std::shared_ptr<Gathering>& self) {
        if (self->shards_left.empty()) return self->next(call, self->page);
        if (!call.move_to(*self->shards_left.back())) return;
        self->shards_left.pop_back();
        self->query.account = call.account_settings();
        // The open ones come first, so that an order which closes meanwhile is seen twice rather than never.
        const auto add = [self](const Order& order) {
            self->add_open(order);
            return true;
        };
        scan_open_orders(call, self->query.market, add, [self](Call& scanned) {
            ask_history(scanned, HistoryClient::Subject::orders, self->query,
                        [self](Call& asked, const HistoryClient::Answer& found) {
                            self->add_closed(found.orders);
                            go_on(asked, self);
                        });
        });
    }

    void add_open(const Order& order) {
        if (!is_asked_for(query, order)) return;
        page.push_back({order});
        if (page.size() == std::size_t{2} * query.paging.limit) keep_one_page(page, query);
    }

    void add_closed(std::span<const PastOrder> closed) {
        for (const PastOrder& past : closed) page.push_back({past.order, past.reason});
        std::ranges::sort(page, {},
                          [](const ReportedOrder& each) { return std::pair{each.order.number, !each.closed}; });
        page.erase(std::ranges::unique(page, {}, number_of).begin(), page.end());
        keep_one_page(page, query);
        std::ranges::sort(page, {}, number_of);
    }
};

/// The same for a list that has no pages.
struct OpenOrderList {
    MarketId market{};
    bool (*wanted)(const Order&) = nullptr;
    std::vector<ShardState*> shards_left;
    std::function<void(Call&, std::deque<ReportedOrder>)> next;
    std::deque<ReportedOrder> orders;

    static void go_on(Call& call, const std::shared_ptr<OpenOrderList>& self) {
        if (self->orders.size() > max_listed) {
            return call.fail(failures::unsupported(
                fmt::format("a list of more than {} open orders; allOrders has pages", max_listed)));
        }
        if (self->shards_left.empty()) return self->next(call, std::move(self->orders));
        if (!call.move_to(*self->shards_left.front())) return;
        self->shards_left.erase(self->shards_left.begin());
        const auto add = [self](const Order& order) {
            if (self->wanted(order)) self->orders.push_back({order});
            return self->orders.size() <= max_listed;
        };
        scan_open_orders(call, self->market, add, [self](Call& scanned) { go_on(scanned, self); });
    }
};

}  // namespace

OrderName OrderName::read(Parameters& parameters, std::string_view number_name, std::string_view id_name) {
    if (!parameters.has(number_name) && !parameters.has(id_name)) {
        parameters.refuse(failures::missing_both(id_name, number_name));
    }
    const auto given = parameters.integer(number_name);
    return {given ? std::optional{OrderNumber{*given}} : std::nullopt, parameters.client_id(id_name)};
}

history::Query own_question(const Call& call) { return {call.account_settings()}; }

void find_order(Call& call, const OrderName& name, std::function<void(Call&, const std::optional<ReportedOrder>&)> next,
                Next otherwise) {
    const bool goes_by_number = name.number && !call.dialect().is_futures && name.market == MarketId::none;
    ShardState& shard_state = goes_by_number ? call.shards.of(*name.number) : call.shard_state();
    if (&shard_state != &call.shard_state() && !call.move_to(shard_state)) return;
    history::Query query = own_question(call);
    query.market = name.market;
    const AccountId account = call.account();
    const auto open =
        name.number ? call.open_order(*name.number) : call.core().order(account, name.id.value_or(ClientId{}));
    if (open && is_asked_for(query, *open)) return next(call, ReportedOrder{*open});
    query.paging = {.newest_first = true, .limit = 1};
    query.number = name.number;
    if (!name.number) query.id = name.id;
    const auto take = [next = std::move(next)](Call& asked, const HistoryClient::Answer& found) {
        if (found.orders.empty()) return next(asked, std::nullopt);
        next(asked, ReportedOrder{found.orders.front().order, found.orders.front().reason});
    };
    ask_history(call, HistoryClient::Subject::orders, query, take, std::move(otherwise));
}

void gather_orders(Call& call, const history::Query& query,
                   std::function<void(Call&, const std::vector<ReportedOrder>&)> next) {
    Gathering::go_on(call, std::make_shared<Gathering>(Gathering{query, shards_asked(call), std::move(next)}));
}

void scan_open_orders(Call& call, MarketId market, std::function<bool(const Order&)> visit, Next next) {
    const auto cursor = std::make_shared<OrderCursor>(call.core(), call.account(), market);
    const auto step = [cursor, &catalog = call.core().catalog(), visit = std::move(visit)](Call& asked) {
        bool wants_more = true;
        const bool has_more = cursor->advance(orders_in_a_step, [&](const Order& order) {
            if (catalog.market(order.market)->is_perpetual() == asked.dialect().is_futures)
                wants_more = wants_more && visit(order);
        });
        return has_more && wants_more;
    };
    in_slices(call, step, std::move(next));
}

void list_open_orders(Call& call, MarketId market, bool (*wanted)(const Order&),
                      std::function<void(Call&, std::deque<ReportedOrder>)> next) {
    OpenOrderList::go_on(
        call, std::make_shared<OpenOrderList>(OpenOrderList{market, wanted, shards_asked(call), std::move(next)}));
}

}  // namespace pitside::venue::binance_gateway
