// The queries for closed orders and past trades. The connection waits while another thread answers one.
#include <fmt/core.h>

#include <utility>

#include "pitside/venue/gateway/native/connection.hpp"
#include "pitside/venue/history/history.hpp"

namespace pitside::venue {

using history::Inquiry;
using native::RefusalCode;

void Connection::ask_history(std::uint64_t number, native::FindOrder query) {
    if (!may_see(number, query.account)) return;
    const Core& core = door_.sequencer_.core();
    history::Question question{.paging = {.newest_first = true, .limit = 1}};
    std::optional<Order> open;
    if (query.order == OrderNumber::none) {
        question.id = query.id;
        open = core.order(query.account, query.id);
    } else {
        question.number = query.order;
        std::size_t rows = 0;
        core.visit_orders(query.account, [&](const Order& order) {
            if (order.number == query.order) open = order;
            ++rows;
        });
        count_rows(rows);
    }
    if (!open) return inquire(number, query.account, {Inquiry::Subject::orders, question});
    outbox().put(number, *open);
    outbox().put(number, native::End{});
}

void Connection::ask_history(std::uint64_t number, native::GetPastOrders query) {
    if (!may_see(number, query.account)) return;
    inquire(number, query.account, {Inquiry::Subject::orders, {.market = query.market, .paging = query.paging}});
}

void Connection::ask_history(std::uint64_t number, native::GetPastTrades query) {
    if (!may_see(number, query.account)) return;
    inquire(number, query.account, {Inquiry::Subject::trades, {.market = query.market, .paging = query.paging}});
}

bool Connection::may_see(std::uint64_t number, AccountId& account) {
    const Status allowed = authorize(caller_, account);
    if (!allowed) refuse(number, {.code = RefusalCode::forbidden, .text = allowed.error().message});
    return static_cast<bool>(allowed);
}

void Connection::inquire(std::uint64_t number, AccountId account, Inquiry inquiry) {
    const Catalog& catalog = door_.sequencer_.core().catalog();
    history::Question& question = inquiry.question;
    if (door_.history_ == nullptr) {
        return refuse(number, {.code = RefusalCode::unsupported, .text = "this venue keeps no history"});
    }
    if (question.paging.limit > Paging::max_limit) {
        return refuse(number, {.code = RefusalCode::malformed,
                               .text = fmt::format("a page has at most {} rows", Paging::max_limit)});
    }
    if (question.market != MarketId::none && catalog.market(question.market) == nullptr) {
        return refuse(number, {.code = RefusalCode::unknown_market, .text = "there is no such market"});
    }
    if (catalog.account(account) == nullptr) return outbox().put(number, native::End{});

    question.account = *catalog.account(account);
    inquiry.on_answered = [&schedule = door_.schedule_] { schedule.wake_waiting(); };
    inquiry_ = std::make_shared<Inquiry>(std::move(inquiry));
    door_.history_->ask(inquiry_);
}

NativeLink::Progress Connection::collect_history(std::uint64_t number) {
    if (!inquiry_->answer) return Progress::wait;
    const auto inquiry = std::exchange(inquiry_, nullptr);
    const Result<Inquiry::Answer>& answer = *inquiry->answer;
    if (!answer) {
        refuse(number, {.code = RefusalCode::unavailable, .text = answer.error().message});
        return Progress::taken;
    }
    for (const PastOrder& order : answer->orders) outbox().put(number, order);
    for (const PastTrade& trade : answer->trades) outbox().put(number, trade);
    outbox().put(number, native::End{});
    count_rows(answer->orders.size() + answer->trades.size());
    return Progress::taken;
}

}  // namespace pitside::venue
