#include "pitside/load/connection.hpp"

#include <fmt/format.h>

#include "pitside/base/overloaded.hpp"
#include "pitside/base/text.hpp"

namespace pitside::loadgen {

Connection::Connection(transport::Loop& loop, Options options)
    : loop_{loop}, client_{loop, std::move(options), *this} {}

const native::Welcome& Connection::welcome() {
    wait_until([&] { return welcome_.has_value(); });
    return *welcome_;
}

void Connection::send(const Action& action) {
    wait_until([&] { return unanswered() < native::max_unanswered; });
    send_now(action);
}

void Connection::send_now(const Action& action) {
    const bool taken = client_.send(action).has_value();
    PITSIDE_INVARIANT(taken || ended_);
}

void Connection::carry_out(std::span<const Action> actions, std::string_view purpose) {
    struct FirstRejection final : Observer {
        void on_answer(const native::Answer& answer) override {
            if (reason == Reason::none) reason = answer.outcome.reason;
        }
        Reason reason{};
    } first;

    drain();
    Observer* const usual = std::exchange(observer_, &first);
    for (const Action& action : actions) send(action);
    drain();
    observer_ = usual;
    if (first.reason == Reason::none) return;
    throw std::runtime_error{fmt::format("the venue would not {}: {}", purpose, to_string(first.reason))};
}

void Connection::ask(const native::Query& query, RowVisitor visit) {
    check();
    visit_row_ = visit;
    awaited_query_ = client_.ask(query);
    wait_until([&] { return !visit_row_; });
}

void Connection::update(Catalog& catalog) {
    const Overloaded put{
        [&](const Asset& asset) { catalog.put(asset); },
        [&](const Market& market) { catalog.put(market); },
        [&](const Account& account) { catalog.put(account); },
        [](const auto&) {},
    };
    const auto put_row = [&](const native::Reply& row) { std::visit(put, row); };
    ask(native::GetMarkets{}, put_row);
    ask(native::GetAccounts{}, put_row);
}

void Connection::drain() {
    wait_until([&] { return unanswered() == 0; });
}

void Connection::logout() {
    client_.logout();
    wait_until([&] { return ended_; });
}

void Connection::check() const {
    if (failure_) throw std::runtime_error{failure_->message};
}

void Connection::wait_until(FunctionRef<bool()> done) {
    while (!failure_ && !done()) loop_.poll();
    check();
}

void Connection::on_ready(const native::Welcome& welcome) { welcome_ = welcome; }

void Connection::on_event(Sequence seq, const Event& event) {
    if (observer_ != nullptr) observer_->on_event(seq, event);
}

void Connection::on_public_trade(const native::PublicTrade& trade) {
    if (observer_ != nullptr) observer_->on_public_trade(trade);
}

void Connection::on_answer(std::uint64_t /*request*/, const native::Answer& answer) {
    if (observer_ != nullptr && !failure_) observer_->on_answer(answer);
}

void Connection::on_result(std::uint64_t query, std::span<const native::Reply> rows) {
    if (visit_row_ && query == awaited_query_) {
        for (const native::Reply& row : rows) (*visit_row_)(row);
        visit_row_.reset();
    } else if (observer_ != nullptr) {
        observer_->on_snapshot(rows);
    }
}

void Connection::on_refusal(std::uint64_t /*number*/, const native::Refusal& refusal) {
    if (!failure_) failure_ = Error{fmt::format("the venue refused: {}", printable(refusal.text))};
}

void Connection::on_interrupted(const Error& cause) {
    if (observer_ != nullptr) observer_->on_interrupted(cause);
}

void Connection::on_ended(const Status& status) {
    ended_ = true;
    if (!status && !failure_) failure_ = status.error();
}

std::unique_ptr<Connection> connect_for_events(transport::Loop& loop, Connection::Options options) {
    // Only a login tells which rights a token has. One that only reads leaves nothing in the journal.
    Connection::Options probing = options;
    probing.read_only = true;
    probing.scope = native::EventScope::none;
    Connection probe{loop, std::move(probing)};
    const Rights rights = probe.welcome().rights;
    probe.logout();

    options.scope = rights == Rights::admin ? native::EventScope::caused : native::EventScope::account;
    options.read_only = rights == Rights::read;
    return std::make_unique<Connection>(loop, std::move(options));
}

const Market& market_named(std::string_view name, const Catalog& catalog) {
    constexpr std::size_t most_listed = 20;
    if (const Market* market = catalog.market(name)) return *market;
    std::vector<std::string_view> names;
    for (const auto& [id, market] : catalog.markets()) names.push_back(market.name.view());
    std::string help = suggestion(name, names);
    if (help.empty() && !names.empty() && names.size() <= most_listed) {
        help = fmt::format("; it has: {}", fmt::join(names, ", "));
    }
    throw BadInput{fmt::format("the venue has no market {}{}", quote(name), help)};
}

void PendingEvents::add(Sequence seq, const Event& event) { pending_.emplace_back(seq, event); }

std::span<const Event> PendingEvents::take(const native::Answer& answer) {
    taken_.clear();
    for (; !pending_.empty() && pending_.front().first <= answer.seq; pending_.pop_front()) {
        if (pending_.front().first == answer.seq) taken_.push_back(pending_.front().second);
    }
    // Only a repeat's answer comes after the events of later commands. Any other has waited for its later slices.
    const bool changes_market =
        std::ranges::any_of(taken_, [](const Event& event) { return std::holds_alternative<MarketChanged>(event); });
    for (; !pending_.empty() && !answer.outcome.repeated; pending_.pop_front()) {
        const Event& event = pending_.front().second;
        const auto* const closed = std::get_if<Closed>(&event);
        if (changes_market || (closed != nullptr && closed->reason == CloseReason::canceled)) taken_.push_back(event);
    }
    if (answer.outcome.reason != Reason::none) taken_.emplace_back(Rejected{answer.outcome.reason});
    return taken_;
}

}  // namespace pitside::loadgen
