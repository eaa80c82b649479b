// The queries for closed orders and past trades. The connection waits while another thread answers one.
#include <fmt/core.h>

#include <utility>

#include "pitside/venue/gateway/native/connection.hpp"
#include "pitside/venue/gateway/open_orders.hpp"
#include "pitside/venue/history/history.hpp"

namespace pitside::venue {

using history::PendingQuery;
using native::RefusalCode;

void Connection::ask_history(std::uint64_t number, native::FindOrder query) {
    if (!may_see(number, query.account)) return;
    const Core& core = gateway_.sequencer_.core();
    history::Query wanted{.paging = {.newest_first = true, .limit = 1}};
    std::optional<Order> open;
    if (query.order == OrderNumber::none) {
        wanted.id = query.id;
        open = core.order(query.account, query.id);
    } else {
        wanted.number = query.order;
        open = find_open_order(core, query.account, query.order);
    }
    if (!open) return ask_store(number, query.account, {PendingQuery::Subject::orders, wanted});
    outbox().put(number, *open);
    count_rows(1);
    outbox().put(number, native::End{});
}

void Connection::ask_history(std::uint64_t number, native::GetPastOrders query) {
    if (!may_see(number, query.account)) return;
    ask_store(number, query.account, {PendingQuery::Subject::orders, {.market = query.market, .paging = query.paging}});
}

void Connection::ask_history(std::uint64_t number, native::GetPastTrades query) {
    if (!may_see(number, query.account)) return;
    ask_store(number, query.account, {PendingQuery::Subject::trades, {.market = query.market, .paging = query.paging}});
}

void Connection::ask_history(std::uint64_t number, native::GetPastFunding query) {
    if (!may_see(number, query.account)) return;
    if (query.paging.limit == 0) query.paging.limit = Paging::max_limit;
    ask_store(number, query.account,
              {PendingQuery::Subject::postings,
               {.market = query.market, .paging = query.paging, .kind = PostingKind::funding}});
}

bool Connection::may_see(std::uint64_t number, AccountId& account) {
    const Status allowed = authorize(caller_, account);
    if (!allowed) refuse(number, {.code = RefusalCode::forbidden, .text = allowed.error().message});
    return static_cast<bool>(allowed);
}

void Connection::ask_store(std::uint64_t number, AccountId account, PendingQuery pending) {
    const Catalog& catalog = gateway_.sequencer_.core().catalog();
    history::Query& wanted = pending.query;
    if (gateway_.history_ == nullptr) {
        return refuse(number, {.code = RefusalCode::unsupported, .text = "this venue keeps no history"});
    }
    if (wanted.paging.limit > Paging::max_limit) {
        return refuse(number, {.code = RefusalCode::malformed,
                               .text = fmt::format("a page has at most {} rows", Paging::max_limit)});
    }
    if (wanted.market != MarketId::none && catalog.market(wanted.market) == nullptr) {
        return refuse(number, {.code = RefusalCode::unknown_market, .text = "there is no such market"});
    }
    if (catalog.account(account) == nullptr) return outbox().put(number, native::End{});

    wanted.account = *catalog.account(account);
    pending.on_answered = [&schedule = gateway_.schedule_] { schedule.wake_waiting(); };
    pending_ = std::make_shared<PendingQuery>(std::move(pending));
    gateway_.history_->ask(pending_);
}

NativeLink::Progress Connection::collect_history(std::uint64_t number) {
    if (!pending_->answer) return Progress::wait;
    const auto pending = std::exchange(pending_, nullptr);
    const Result<PendingQuery::Answer>& answer = *pending->answer;
    if (!answer) {
        refuse(number, {.code = RefusalCode::unavailable, .text = answer.error().message});
        return Progress::taken;
    }
    for (const PastOrder& order : answer->orders) outbox().put(number, order);
    for (const PastTrade& trade : answer->trades) outbox().put(number, trade);
    for (const auto& [place, posting] : answer->postings) {
        if (posting.wallet == Wallet::insurance) continue;
        outbox().put(number, native::PastPayment{place, posting.market, posting.position_side, posting.amount});
    }
    outbox().put(number, native::End{});
    count_rows(answer->orders.size() + answer->trades.size() + answer->postings.size());
    return Progress::taken;
}

}  // namespace pitside::venue
