#include "pitside/venue/core/orders/numbering.hpp"

#include "pitside/base/overloaded.hpp"

namespace pitside::venue::core {
namespace {

void number_reports(Shard& shard) noexcept {
    const auto report_to = [&](AccountId account) {
        for (SessionRecord* const record : shard.sessions.named_of(account)) ++record->session.last_sent;
    };
    const auto report = [&](OrderRef order) { report_to(shard.owner_of(shard.orders[order]).account_id); };
    shard.log.visit(Overloaded{
        [&](const OneOf<OrderAccepted, OrderChanged> auto& step) { report(step.order); },
        [&](const OrderClosed& closed) {
            if (closed.reason != CloseReason::filled) report(closed.order);
        },
        [&](const Execution& execution) {
            report(execution.maker.order);
            report(execution.taker.order);
        },
        Ignore<OrderQueued, BookUpdate, Rejected>{},
        IgnoreNotices{},
    });
    AccountId liquidated{};
    for (const Notice& notice : shard.log.notices()) {
        if (const auto* const due = std::get_if<Liquidated>(&notice)) {
            liquidated = due->position.account;
        } else if (const auto* const other = std::get_if<Deleveraged>(&notice)) {
            report_to(other->account);
            report_to(liquidated);
        } else if (const auto* const settled = std::get_if<PositionSettled>(&notice)) {
            report_to(settled->account);
        } else if (const auto* const bust = std::get_if<TradeBusted>(&notice)) {
            report_to(bust->trade.maker.account);
            report_to(bust->trade.taker.account);
        }
    }
}

void take_note(Session& session, const NoteSession& note, Sequence seq) noexcept {
    if (note.reset) {
        session.last_sent = 0;
        session.numbered_since = seq;
    }
    session.last_sent += note.sent;
    session.last_received = note.last_received;
    session.cancel_on_disconnect = note.cancel_on_disconnect.value_or(session.cancel_on_disconnect);
}

}  // namespace

void number_messages(Shard& shard, const Command& command, Outcome outcome) noexcept {
    number_reports(shard);
    SessionRecord* const asker = shard.sessions.find(command.origin.session);
    if (asker == nullptr || asker->session.name.empty() || outcome.repeated || outcome.reason == Reason::request_gap)
        return;
    Session& session = asker->session;
    if (const auto* const note = command.action.get_if<NoteSession>()) {
        if (outcome.reason == Reason::none) take_note(session, *note, command.seq);
        return;
    }
    ++session.last_received;
    if (outcome.reason != Reason::none || command.action.is<CancelAll>()) ++session.last_sent;
}

}  // namespace pitside::venue::core
