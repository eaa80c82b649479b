#include "pitside/model/client_id.hpp"
#include "pitside/protocol/binance/futures/order_reports.hpp"
#include "pitside/venue/gateway/binance/futures/countdowns.hpp"
#include "pitside/venue/gateway/binance/futures/methods/reply.hpp"
#include "pitside/venue/gateway/binance/futures/methods/table.hpp"
#include "pitside/venue/gateway/binance/methods/reading.hpp"
#include "pitside/venue/gateway/binance/methods/target.hpp"

namespace pitside::venue::binance_gateway::futures {
namespace {

constexpr std::size_t most_cancels_in_a_batch = 10;
constexpr std::chrono::days longest_countdown{365};

Failure unknown_order() { return usdm::failure_of(Reason::unknown_order, binance::Attempt::cancel); }

/// An algo order that has not triggered is no order yet.
void cancel_named(Call& call, const Listing& listing, const OrderName& name, const Reply& reply) {
    const auto answer = [listing, reply](Call& canceled, const Result<Applied, Failure>& done) {
        if (!done) return reply.fail(canceled, done.error());
        const ReportedOrder state = order_after(canceled.core(), *done->effects, done->outcome.order);
        reply.answer(canceled,
                     [&](JsonWriter& json) { usdm::OrderReports{json, listing, canceled.dialect()}.changed(state); });
    };
    Target{name}.resolve(call, listing.market.id, binance::Attempt::cancel,
                         [answer, reply](Call& found, const Result<CancelOrder, Failure>& cancel) {
                             if (!cancel) return reply.fail(found, cancel.error());
                             const auto order = found.core().order(cancel->account, cancel->id);
                             if (order && order->waiting) return reply.fail(found, unknown_order());
                             submit(found, *cancel, binance::Attempt::cancel, answer);
                         });
}

/// Nothing if the item can name no order.
std::optional<OrderName> name_in(Json item, bool is_number) {
    if (!is_number) {
        const ClientId id{item.text()};
        return is_valid(id) ? std::optional{OrderName{{}, id}} : std::nullopt;
    }
    const auto number = item.count();
    return number ? std::optional{OrderName{OrderNumber{*number}}} : std::nullopt;
}

void cancel_listed(Call& call, bool (*wanted)(const Order&)) {
    const auto listing = read_listing(call);
    if (!listing || !call.parameters_are_sound()) return;
    const auto cancel = [](Call& listed, const std::deque<ReportedOrder>& orders) {
        std::vector<CancelOrder> cancels;
        cancels.reserve(orders.size());
        for (const ReportedOrder& each : orders) cancels.push_back(cancel_of(each.order));
        const ServedShard& shard = listed.shard_state().shard;
        cancel_each(shard, listed.shards.served.key_on(shard, listed.key.id), std::move(cancels),
                    [held = listed.shared_from_this()](const std::optional<Failure>& failure) {
                        failure ? held->fail(*failure)
                                : answer_done(*held, "The operation of cancel all open order is done.");
                    });
    };
    after_read_barrier(call, [market = listing->market.id, wanted, cancel](Call& current) {
        list_open_orders(current, market, wanted, cancel);
    });
}

}  // namespace

void cancel_order(Call& call) {
    const auto listing = read_listing(call);
    if (!listing) return;
    const OrderName name = OrderName::read(call.parameters, "orderId", "origClientOrderId");
    if (call.parameters_are_sound()) cancel_named(call, *listing, name, {});
}

void cancel_orders(Call& call) {
    const auto listing = read_listing(call);
    if (!listing) return;
    // Binance takes these names in any letter case, and ccxt sends them in lower case.
    constexpr auto names = std::to_array<std::string_view>(
        {"orderIdList", "orderidlist", "origClientOrderIdList", "origclientorderidlist"});
    const auto* const sent =
        std::ranges::find_if(names, [&](std::string_view name) { return call.parameters.has(name); });
    if (sent == names.end()) return call.fail(failures::missing_both(names[2], names[0]));
    const auto items = read_batch(call, *sent, most_cancels_in_a_batch, {-4032, "Exceed maximum cancel order size."});
    if (!items) return;
    const std::vector<Reply> replies = Reply::for_batch(items->root().size());
    for (auto reply = replies.begin(); const Json item : items->root()) {
        if (call.is_answered()) return;
        const auto name = name_in(item, sent < &names[2]);
        name ? cancel_named(call, *listing, *name, *reply) : reply->fail(call, failures::invalid(*sent));
        ++reply;
    }
}

void cancel_algo_order(Call& call) {
    const OrderName name = OrderName::read(call.parameters, "algoId", "clientAlgoId");
    if (!call.parameters_are_sound()) return;
    after_read_barrier(call, [name](Call& current) {
        const Core& core = current.core();
        const auto order = name.number ? current.open_order(*name.number) : core.order(current.account(), *name.id);
        if (!order || !order->waiting || !core.catalog().market(order->market)->is_perpetual()) {
            return current.fail(unknown_order());
        }
        submit(current, cancel_of(*order), binance::Attempt::cancel,
               [number = order->number, id = order->id](Call& canceled, const Result<Applied, Failure>& done) {
                   if (!done) return canceled.fail(done.error());
                   canceled.answer([&](JsonWriter& json) {
                       json.begin_object().field("algoId", static_cast<std::uint64_t>(number));
                       json.field("clientAlgoId", id.view()).field("code", "200").field("msg", "success").end_object();
                   });
               });
    });
}

void cancel_open_orders(Call& call) {
    cancel_listed(call, [](const Order& order) { return !order.waiting; });
}

void cancel_open_algo_orders(Call& call) {
    cancel_listed(call, [](const Order& order) { return order.waiting; });
}

void count_down(Call& call, Countdowns& countdowns) {
    const auto listing = read_listing(call);
    if (!listing) return;
    const std::chrono::milliseconds left{
        call.parameters.integer(call.parameters.required("countdownTime")).value_or(0)};
    if (left > longest_countdown) call.parameters.refuse(failures::invalid("countdownTime"));
    if (!call.parameters_are_sound()) return;
    countdowns.set({&call.shard_state().shard, call.account(), listing->market.id}, call.key.id, left);
    call.answer([&](JsonWriter& json) {
        json.begin_object().field("symbol", listing->symbol());
        json.field("countdownTime", std::to_string(left.count())).end_object();
    });
}

}  // namespace pitside::venue::binance_gateway::futures
