#include "pitside/venue/gateway/fix/order_session.hpp"

#include "pitside/base/overloaded.hpp"
#include "pitside/venue/gateway/open_orders.hpp"
#include "pitside/venue/history/history.hpp"

namespace pitside::venue {
namespace {

namespace tag = fix::tag;
namespace type = fix::type;
using fix::BusinessReason;

constexpr std::size_t statuses_at_a_time = 256;

}  // namespace

FixOrderSession::FixOrderSession(FixContext& context, FixLink& link, const Key& key, const Name& name,
                                 bool is_drop_copy)
    : JournalledSession{context, link, key, name},
      is_drop_copy_{is_drop_copy},
      reader_{context.core().catalog(), key.account} {}

bool FixOrderSession::on_request(const fix::Message& request) {
    if (follows_mass_cancel_ && (!is_settled() || context_.core().is_canceling(key_.account))) return false;
    follows_mass_cancel_ = false;

    const std::string_view kind = request.type();
    const bool is_new = kind == type::new_order_single || kind == type::new_order_list;
    if (is_new || kind == type::order_cancel_request || kind == type::order_cancel_replace_request ||
        kind == type::order_mass_cancel_request) {
        if (!is_drop_copy_) return is_new ? take_order(request) : take_command(request);
        send_kept(fix::business_reject(request, BusinessReason::not_authorized, "a drop copy takes no orders"));
        return true;
    }
    if (must_rest()) return false;
    if (kind == type::order_status_request) return take_status_request(request);
    if (kind == type::order_mass_status_request) return take_mass_status_request(request);
    if (kind == type::security_status_request && request[tag::subscription_request_type] != "0") {
        send_kept(
            fix::business_reject(request, BusinessReason::unsupported_type, "only PITSIDE-MD takes subscriptions"));
    } else {
        answer_other(request);
    }
    return true;
}

/// With `PossResend`, the order may have come before under another number, and may have closed since.
bool FixOrderSession::take_order(const fix::Message& request) {
    if (request[tag::poss_resend] != "Y") return take_command(request);
    const auto found = find(OrderNumber::none, request.fields()[tag::cl_ord_id]);
    if (!found) return false;
    if (!*found) {
        send_kept(fix::business_reject(request, BusinessReason::unavailable, found->error().message));
    } else if (const std::optional<ReportedOrder>& earlier = **found) {
        send_statuses({*earlier}, {}, {});
    } else {
        return take_command(request);
    }
    return true;
}

bool FixOrderSession::take_command(const fix::Message& request) {
    const Core& core = context_.core();
    in_flight_.forget_through(last_answered());
    Action action;
    std::optional<OrdersInFlight::Terms> amended;
    fix::RequestReader::Fault fault;
    switch (request.type().front()) {
    case type::new_order_single.front(): fault = reader_.read_order(request, action); break;
    case type::order_cancel_request.front(): fault = reader_.read_cancel(request, action); break;
    case type::new_order_list.front(): fault = reader_.read_list(request, action); break;
    case type::order_mass_cancel_request.front(): fault = reader_.read_mass_cancel(request, action); break;
    default:
        const ClientId old_id{request[tag::orig_cl_ord_id]};
        std::optional<Order> open = core.order(key_.account, old_id);
        amended = open ? OrdersInFlight::Terms::of(*open) : in_flight_.find(old_id);
        if (open && open->other_leg != OrderNumber::none) amended = OrdersInFlight::Terms{};
        if (!open && amended) {
            if (!amended->is_whole) return false;
            open = amended->to_order();
        }
        fault = reader_.read_replace(request, open, action);
    }
    if (link_.share()->has_used_up_rejections() && !cancels_open_order(core, action) && must_rest()) return false;
    if (fault) {
        refuse(request, *fault);
        return true;
    }
    const std::size_t before = unanswered();
    const SubmitError error = submit(action);
    if (error == SubmitError::disk_full) {
        refuse(request, {Reason::at_capacity, "the venue's disk is full"});
        return true;
    }
    if (error != SubmitError::none) return false;
    follows_mass_cancel_ = action.is<CancelAll>() && context_.shard.mass_cancels().may_take_slices(action, before);
    remember(action, amended.value_or(OrdersInFlight::Terms{}));
    return true;
}

void FixOrderSession::remember(const Action& action, OrdersInFlight::Terms amended) {
    const std::uint64_t request = last_answered() + unanswered();
    const auto add = [&](const PlaceOrder& order) {
        in_flight_.add(request, order.id, OrdersInFlight::Terms::of(order));
    };
    const auto add_member = [&](const PlaceOrder& order) { in_flight_.add(request, order.id, {}); };
    action.visit(Overloaded{
        add,
        [&](const ReplaceOrder& replace) { add(replace.order); },
        [&](const AmendOrder& amend) { in_flight_.add(request, amend.new_id, amended); },
        [&](const PlacePair& pair) { std::ranges::for_each(std::array{pair.first, pair.second}, add_member); },
        [&](const PlaceList& list) {
            std::ranges::for_each(std::array{list.working, list.pending, list.other.value_or(list.pending)},
                                  add_member);
        },
        [](const auto&) {},
    });
}

/// An answer that would be too long for the journal gives way to a short one.
void FixOrderSession::refuse(const fix::Message& request, const fix::RequestFault& fault) {
    const auto open = context_.core().order(key_.account, ClientId{request[tag::orig_cl_ord_id]});
    const fix::Reply reply = fix::refuse(request, fault, next_origin(), open);
    send_kept(to_note(reply).empty() ? fix::business_reject(request, BusinessReason::other, fault.text) : reply);
}

std::optional<FixOrderSession::Found> FixOrderSession::find(OrderNumber number, std::string_view id) {
    if (!is_settled() || !link_.is_current()) return std::nullopt;
    const Core& core = context_.core();
    const ClientId client_id{number == OrderNumber::none ? id : ""};
    if (!query_) {
        if (number == OrderNumber::none && client_id.empty()) return Found{std::nullopt};
        const auto open = number == OrderNumber::none ? core.order(key_.account, client_id)
                                                      : find_open_order(core, key_.account, number);
        if (open) return Found{ReportedOrder{*open}};
        History* const history = context_.shard.history();
        if (history == nullptr) return Found{Error{"no such order is open, and this venue keeps no history"}};
        query_ = std::make_shared<history::PendingQuery>();
        query_->query.account = *core.catalog().account(key_.account);
        query_->query.paging = {.newest_first = true, .limit = 1};
        if (number == OrderNumber::none) {
            query_->query.id = client_id;
        } else {
            query_->query.number = number;
        }
        query_->on_answered = [&link = link_] { link.wake(); };
        history->ask(query_);
    }
    if (!query_->answer) return std::nullopt;
    const auto answer = std::move(*std::exchange(query_, nullptr)->answer);
    if (!answer) return Found{answer.error()};
    if (answer->orders.empty()) return Found{std::nullopt};
    return Found{ReportedOrder{answer->orders.front().order, answer->orders.front().reason}};
}

bool FixOrderSession::take_status_request(const fix::Message& request) {
    const auto found = find(fix::read_order_number(request[tag::order_id]), request[tag::cl_ord_id]);
    if (!found) return false;
    std::string fields =
        fix::fields_of([&](fix::Writer& ids) { ids.put_any(tag::ord_status_req_id, request[tag::ord_status_req_id]); });
    if (!*found) {
        send_kept(fix::business_reject(request, BusinessReason::unavailable, found->error().message));
    } else if (const std::optional<ReportedOrder>& order = **found) {
        send_statuses({*order}, std::move(fields), {});
    } else {
        send_no_order(request, fields);
    }
    return true;
}

/// It goes in slices, one for each commit.
bool FixOrderSession::take_mass_status_request(const fix::Message& request) {
    if (!is_settled() || !link_.is_current()) return false;
    if (!cursor_) {
        const Market* const market = context_.core().catalog().market(request[tag::symbol]);
        const bool is_for_one = request[tag::mass_status_req_type] == "1";
        if (is_for_one && market == nullptr) {
            send_kept(fix::business_reject(request, BusinessReason::unknown_security,
                                           fix::unknown_symbol(request[tag::symbol]).text));
            return true;
        }
        cursor_.emplace(context_.core(), key_.account, is_for_one ? market->id : MarketId::none);
    }
    std::vector<ReportedOrder> orders;
    const bool has_more = cursor_->advance(statuses_at_a_time, [&](const Order& order) { orders.push_back({order}); });
    std::string fields =
        fix::fields_of([&](fix::Writer& ids) { ids.put(tag::mass_status_req_id, request[tag::mass_status_req_id]); });
    std::string last =
        fix::fields_of([&](fix::Writer& flag) { flag.put(tag::last_rpt_requested, has_more ? 'N' : 'Y'); });
    if (!has_more) cursor_.reset();
    if (orders.empty() && !has_more) {
        send_no_order(request, fields + last);
    } else {
        send_statuses(std::move(orders), std::move(fields), std::move(last));
    }
    return !has_more;
}

void FixOrderSession::send_no_order(const fix::Message& request, std::string_view fields) {
    send_passing({{type::execution_report, fix::fields_of([&](fix::Writer& report) {
                       fix::put_no_order(report, request);
                       report.raw(fields);
                   })}});
}

}  // namespace pitside::venue
