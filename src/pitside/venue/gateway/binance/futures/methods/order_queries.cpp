#include <map>

#include "pitside/protocol/binance/futures/order_reports.hpp"
#include "pitside/protocol/binance/futures/terms.hpp"
#include "pitside/venue/gateway/binance/futures/methods/table.hpp"
#include "pitside/venue/gateway/binance/futures/rows.hpp"
#include "pitside/venue/gateway/binance/methods/reading.hpp"
#include "pitside/venue/gateway/binance/slices.hpp"

namespace pitside::venue::binance_gateway::futures {
namespace {

/// One of the two ways to look at orders. An algo order that has triggered is seen both ways.
struct OrderView {
    std::string_view number_name;
    std::string_view id_name;
    bool (*shows)(const Order&) = nullptr;
    bool (*shows_as_open)(const Order&) = nullptr;
    void (usdm::OrderReports::*report)(const ReportedOrder&) = nullptr;

    void operator()(JsonWriter& json, const Call& call, const ReportedOrder& state) const {
        const Listing listing = Listing::of(call.core().catalog(), state.order.market);
        (usdm::OrderReports{json, listing, call.dialect()}.*report)(state);
    }
};

constexpr bool is_working(const Order& order) noexcept { return !order.waiting; }

constexpr OrderView as_orders{"orderId", "origClientOrderId", is_working, is_working, &usdm::OrderReports::queried};
constexpr OrderView as_algo_orders{"algoId", "clientAlgoId", [](const Order& order) { return usdm::is_algo(order); },
                                   [](const Order& order) { return order.waiting; }, &usdm::OrderReports::algo};

void answer_order(Call& call, const OrderView& view, bool must_be_open) {
    OrderName name = OrderName::read(call.parameters, view.number_name, view.id_name);
    name.market = read_optional_market(call);
    if (!call.parameters_are_sound()) return;
    find_order(call, name, [&view, must_be_open](Call& found, const std::optional<ReportedOrder>& state) {
        if (!state || !view.shows(state->order) || (must_be_open && state->closed) ||
            !found.core().catalog().market(state->order.market)->is_perpetual()) {
            return found.fail(failures::no_such_order());
        }
        found.answer([&](JsonWriter& json) { view(json, found, *state); });
    });
}

void answer_open_orders(Call& call, const OrderView& view, std::optional<std::uint64_t> only) {
    const MarketId market = read_optional_market(call);
    if (!call.parameters_are_sound()) return;
    list_open_orders(call, market, view.shows_as_open, [&view, only](Call& listed, std::deque<ReportedOrder> orders) {
        if (only)
            std::erase_if(orders, [&](const ReportedOrder& each) { return each.order.number != OrderNumber{*only}; });
        answer_array(listed, std::move(orders), view);
    });
}

/// The first or the last so many of the open and closed orders that it is given, by their numbers.
class OrderPage {
public:
    OrderPage(std::size_t limit, bool keeps_last) noexcept : limit_{limit}, keeps_last_{keeps_last} {}

    void put(const ReportedOrder& state) {
        orders_[state.order.number] = state;
        if (orders_.size() > limit_) orders_.erase(keeps_last_ ? orders_.begin() : std::prev(orders_.end()));
    }

    [[nodiscard]] std::vector<ReportedOrder> rows() const {
        std::vector<ReportedOrder> all;
        all.reserve(orders_.size());
        for (const auto& [number, state] : orders_) all.push_back(state);
        return all;
    }

private:
    std::size_t limit_;
    bool keeps_last_;
    std::map<OrderNumber, ReportedOrder> orders_;
};

void answer_all_orders(Call& call, const OrderView& view) {
    const MarketId market = read_optional_market(call);
    const auto from_id = call.parameters.integer(view.number_name);
    const Period period = Period::read_week(call.parameters);
    const std::size_t limit = call.parameters.limit(500, 1000);
    if (!call.parameters_are_sound()) return;

    history::Query query = own_query(call, market, period.paging(!from_id && !period.from, limit));
    query.by_number = from_id.has_value();
    query.from_number = from_id.value_or(0);
    const auto page = std::make_shared<OrderPage>(limit, query.paging.newest_first);
    const auto add_open = [page, query, period, &view](const Order& order) {
        if (view.shows(order) && query.selects(order) && period.holds(order.updated)) page->put({order});
        return true;
    };
    const auto is_wanted = [&view, &catalog = call.core().catalog()](const PastOrder& past) {
        return view.shows(past.order) && catalog.market(past.order.market)->is_perpetual();
    };
    const auto answer = [page, &view](Call& asked, const std::vector<PastOrder>& closed) {
        for (const PastOrder& past : closed) page->put({past.order, past.reason});
        answer_array(asked, page->rows(), view);
    };
    // The open ones come first, so that an order which closes meanwhile is seen twice rather than never.
    scan_open_orders(call, market, add_open,
                     [=](Call& scanned) { RowSearch<PastOrder>{query, limit, is_wanted, answer}.start(scanned); });
}

}  // namespace

void query_order(Call& call) {
    call.parameters.required("symbol");
    answer_order(call, as_orders, false);
}

void query_open_order(Call& call) {
    call.parameters.required("symbol");
    answer_order(call, as_orders, true);
}

void query_algo_order(Call& call) { answer_order(call, as_algo_orders, false); }
void open_orders(Call& call) { answer_open_orders(call, as_orders, {}); }
void open_algo_orders(Call& call) { answer_open_orders(call, as_algo_orders, call.parameters.integer("algoId")); }
void all_orders(Call& call) { answer_all_orders(call, as_orders); }
void all_algo_orders(Call& call) { answer_all_orders(call, as_algo_orders); }

}  // namespace pitside::venue::binance_gateway::futures
