#include "pitside/venue/gateway/fix/reports.hpp"

#include "pitside/base/overloaded.hpp"
#include "pitside/venue/gateway/order_reports.hpp"

namespace pitside::venue {
namespace {

using fix::ExecType;

ExecType exec_type_of(const OrderReport& report) noexcept {
    switch (report.kind) {
    case OrderReport::Kind::accepted: return ExecType::accepted;
    case OrderReport::Kind::amended: return ExecType::replaced;
    case OrderReport::Kind::triggered: return ExecType::triggered;
    case OrderReport::Kind::decremented: return ExecType::restated;
    case OrderReport::Kind::traded: return ExecType::trade;
    case OrderReport::Kind::closed: break;
    }
    return report.state.closed == CloseReason::expired ? ExecType::expired : ExecType::canceled;
}

/// Gives the step the ids of the request that caused it. Returns whether the request needs no further report.
bool name_request(fix::OrderStep& step, const Action& action, Outcome outcome) noexcept {
    const Order& order = step.state.order;
    const auto name = [&](const ClientId& request_id, const ClientId& old_id) {
        if (request_id.empty()) return;
        step.request_id = &request_id;
        step.old_id = &old_id;
    };
    if (const auto* const replace = action.get_if<ReplaceOrder>()) {
        // Only then do the two orders read as one with a running `CumQty`.
        if (replace->only_if.filled != Filled::not_at_all) return true;
        const bool is_old =
            step.type == ExecType::canceled && order.id == replace->old_id && order.account == replace->order.account;
        if (!is_old && order.number != outcome.order) return false;
        step.type = is_old ? ExecType::pending_replace : ExecType::replaced;
        name(replace->order.id, replace->old_id);
        return !is_old;
    }
    if (order.number != outcome.order) return false;
    if (const auto* const cancel = action.get_if<CancelOrder>()) name(cancel->request_id, cancel->id);
    if (const auto* const amend = action.get_if<AmendOrder>()) name(amend->new_id, amend->id);
    return true;
}

}  // namespace

void ReportAudience::add(AccountId account, ReportRecipient& recipient) {
    const auto index = static_cast<std::size_t>(account);
    if (recipients_.size() <= index) recipients_.resize(index + 1);
    recipients_[index].push_back(&recipient);
    ++count_;
}

void ReportAudience::remove(AccountId account, ReportRecipient& recipient) {
    if (!of(account).empty()) count_ -= std::erase(recipients_[static_cast<std::size_t>(account)], &recipient);
}

std::span<ReportRecipient* const> ReportAudience::of(AccountId account) const noexcept {
    const auto index = static_cast<std::size_t>(account);
    return index < recipients_.size() ? recipients_[index] : std::span<ReportRecipient* const>{};
}

void ReportAudience::tell(AccountId account, auto write) {
    for (ReportRecipient* const recipient : of(account)) {
        fix::Writer report = recipient->begin_message(fix::type::execution_report);
        write(report);
        fix::Framer::finish(report);
    }
}

void ReportAudience::report_any(const Core& core, const Command& command, Outcome outcome, const Effects& effects) {
    if (!writer_) writer_.emplace(core.catalog());
    bool is_answered = outcome.reason != Reason::none || command.action.is<PlaceOrder>();
    const auto is_wanted = [this](AccountId account) { return !of(account).empty(); };
    visit_order_reports(effects, is_wanted, [&](const OrderReport& report) {
        if (report.kind == OrderReport::Kind::closed && report.state.closed == CloseReason::filled) return;
        fix::OrderStep step{exec_type_of(report), report.state, report.account_seq, report.trade};
        if (!is_answered) is_answered = name_request(step, command.action, outcome);
        const AccountId account = report.state.order.account;
        tell(account, [&](fix::Writer& fields) { writer_->put(fields, step); });
        for (ReportRecipient* const recipient : of(account)) recipient->on_order_changed(report.state);
    });
    if (!effects.notices().empty()) report_notices(core, effects);
}

void ReportAudience::report_notices(const Core& core, const Effects& effects) {
    std::uint64_t index = 0;
    const auto force = [&](AccountId account, PositionSide position_side, Side side, const auto& trade,
                           std::string_view cause) {
        const fix::ForcedTrade forced{account,   trade.market, side,       position_side, trade.price,
                                      trade.qty, core.time(),  core.seq(), ++index,       cause};
        tell(account, [&](fix::Writer& fields) { writer_->put(fields, forced); });
    };
    PerpetualPosition liquidated;
    for (const Notice& notice : effects.notices()) {
        if (const auto* const due = std::get_if<Liquidated>(&notice)) {
            liquidated = due->position;
        } else if (const auto* const other = std::get_if<Deleveraged>(&notice)) {
            const Side closing = liquidated.qty > Lots{} ? Side::sell : Side::buy;
            force(other->account, other->position_side, opposite(closing), *other, "deleveraging");
            force(liquidated.account, liquidated.side, closing, *other, "liquidation");
        } else if (const auto* const settled = std::get_if<PositionSettled>(&notice)) {
            force(settled->account, settled->position_side, settled->side, *settled, "delisting");
        } else if (const auto* const bust = std::get_if<TradeBusted>(&notice)) {
            for (const Party* const party : {&bust->trade.maker, &bust->trade.taker}) {
                tell(party->account, [&](fix::Writer& fields) {
                    writer_->put_bust(fields, *bust, party == &bust->trade.maker, core.order(party->order));
                });
            }
        }
    }
}

void send_answer(ReportRecipient& asker, const Core& core, const Command& command, Outcome outcome) {
    if (outcome.repeated || outcome.reason == Reason::request_gap) return;
    if (outcome.reason == Reason::none && !command.action.is<CancelAll>()) return;
    const std::optional<Order> open = command.action.visit(Overloaded{
        [&](const OneOf<CancelOrder, AmendOrder> auto& change) { return core.order(change.account, change.id); },
        [&](const ReplaceOrder& replace) { return core.order(replace.order.account, replace.old_id); },
        [](const auto&) { return std::optional<Order>{}; },
    });
    const fix::Reply reply = fix::ReportWriter{core.catalog()}.answer(command, outcome.reason, open);
    fix::Framer::finish(asker.begin_message(reply.type).raw(reply.fields));
}

decltype(NoteSession::message) to_note(const fix::Reply& reply) {
    PITSIDE_INVARIANT(reply.type.size() == 1);
    return decltype(NoteSession::message){std::string{reply.type} + reply.fields};
}

fix::Reply from_note(const NoteSession& note) {
    const std::string_view text = note.message.view();
    return {text.substr(0, 1), std::string{text.substr(1)}};
}

}  // namespace pitside::venue
