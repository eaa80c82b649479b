#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "pitside/base/log.hpp"
#include "pitside/protocol/auth/master_secret.hpp"
#include "pitside/trader/connector/native_session.hpp"
#include "pitside/trader/connector/native_terms.hpp"
#include "pitside/trader/orders/exact.hpp"

namespace pitside::trader {
namespace {

template <class Row>
void visit_rows(NativeSession::Rows rows, auto visit) {
    for (const native::Reply& row : rows.value_or(std::span<const native::Reply>{})) {
        if (const auto* const wanted = std::get_if<Row>(&row)) visit(*wanted);
    }
}

/// Each connection is a session of its own, and hears all of the account's events.
class NativeConnector final : public Connector, NativeSession::Owner {
public:
    NativeConnector(transport::Loop& loop, ConnectorOptions options)
        : loop_{loop},
          options_{std::move(options)},
          selector_{options_.connections},
          ping_timer_{loop, [this] { ping_all(); }},
          funding_timer_{loop, [this] { poll_funding(); }} {
        if (!auth::parse_api_key(options_.credentials.api_key)) {
            throw BadInput{"the API key is not one of a Pitside venue's, which are 16 hex digits"};
        }
        if (selector_.has_choice()) {
            routes_.emplace(loop, Routes::Settings{transport::split_urls(options_.url).or_throw<BadInput>(),
                                                   std::string{native::path}, options_.tls});
            ping_timer_.start_after(ConnectionSelector::ping_interval);
        }
        for (std::size_t number = 0; number < options_.connections; ++number) {
            sessions_.emplace_back(loop, options_, routes_ ? &*routes_ : nullptr, number, static_cast<Owner&>(*this));
        }
        read_markets();
        if (!trades_contracts()) return;
        const std::vector<native::Reply> accounts = fetch(native::GetAccounts{});
        const auto* const own = accounts.size() == 1 ? std::get_if<Account>(&accounts.front()) : nullptr;
        if (own != nullptr && own->position_mode == PositionMode::hedge)
            throw BadInput{std::string{hedge_mode_refusal}};
    }

    void start(ClientIds ids, ReportSink& reports) override {
        terms_.ids = ids;
        reports_ = &reports;
        if (selector_.any_up()) resume(true);
    }

    void send(std::span<const Request> requests) override {
        const Instant now = loop_.now();
        for (const Request& request : requests) {
            if (request.kind == Request::Kind::inquire) {
                inquire(request);
                continue;
            }
            const std::size_t connection = selector_.choose(request, now);
            selector_.note_sent(connection, request, now);
            if (!sessions_[connection].send(terms_.action_for(request), request, now)) {
                report_failure(request, Reason::at_capacity, pass_on_);
            }
        }
        for (NativeSession& session : sessions_) session.flush();
        loop_.flush();
    }

    void ask_for_balances() override {
        if (account_queries_ > 0) return;
        const auto read = [this](const native::Query& query, auto take) {
            ++account_queries_;
            ask(query, [this, take](Rows rows) {
                --account_queries_;
                if (rows && reports_ != nullptr) (this->*take)(rows);
            });
        };
        if (trades_spot()) read(native::GetBalances{}, &NativeConnector::take_balances);
        if (trades_contracts()) read(native::GetPositions{}, &NativeConnector::take_positions);
        if (lacks_orders_) ask_for_orders();
        recheck_funding();
    }

    void close() override {
        reports_ = nullptr;
        ping_timer_.cancel();
        funding_timer_.cancel();
        for (NativeSession& session : sessions_) session.log_out();
        loop_.run_until([&] { return std::ranges::none_of(sessions_, &NativeSession::is_up); },
                        std::chrono::seconds{2});
    }

    [[nodiscard]] std::span<const ConnectionStatus> connections() const noexcept override {
        return selector_.connections();
    }

private:
    using Rows = NativeSession::Rows;

    /// An order's state is asked for first. If it shows more fills than we have, they are paged from the history.
    struct Inquiry {
        OrderId id{};
        Order order;
        std::optional<CloseReason> closed;
        Lots counted;
    };

    void ask(const native::Query& query, std::function<void(Rows)> done) {
        sessions_[selector_.fastest(loop_.now())].ask(query, std::move(done));
    }

    /// For the constructor.
    std::vector<native::Reply> fetch(const native::Query& query) {
        while (true) {
            await(loop_, options_.url, [&] { return selector_.any_up(); });
            bool answered = false;
            std::optional<std::vector<native::Reply>> result;
            ask(query, [&](Rows rows) {
                answered = true;
                if (rows) result.emplace(rows->begin(), rows->end());
            });
            await(loop_, options_.url, [&] { return answered; });
            if (result) return *result;
        }
    }

    void read_markets() {
        const std::vector<native::Reply> rows = fetch(native::GetMarkets{});
        visit_rows<Asset>(rows, [&](const Asset& asset) { catalog_.put(asset); });
        visit_rows<Market>(rows, [&](const Market& market) { catalog_.put(market); });
        std::vector<std::string_view> names;
        // The default is the first spot market.
        for (const bool perpetuals : {false, true}) {
            for (const auto& [id, market] : catalog_.markets()) {
                if (market.is_perpetual() == perpetuals) names.push_back(market.name.view());
            }
        }
        for (const std::size_t place : choose_markets(options_.markets, names)) {
            const Market& market = *catalog_.market(names[place]);
            terms_.add(instruments_.emplace_back(instrument_of(market, catalog_)), market, catalog_);
        }
    }

    void resume(bool missed) {
        if (missed || lacks_orders_) ask_for_orders();
        reports_->on_connected(missed);
    }

    /// They show any order of ours that no log remembers.
    void ask_for_orders() {
        lacks_orders_ = false;
        ask(native::GetOrders{}, [this](Rows rows) {
            lacks_orders_ = !rows;
            visit_rows<Order>(rows, [&](const Order& order) { terms_.report(order, std::nullopt, pass_on_); });
        });
    }

    void inquire(const Request& request) {
        if (!inquiries_.insert(request.order).second) return;
        const ClientId id = terms_.ids.name(request.order);
        ask(has_history_ ? native::Query{native::FindOrder{.id = id}} : native::GetOrder{.id = id},
            [this, request](Rows rows) {
                inquiries_.erase(request.order);
                if (rows) take_state(request, *rows);
            });
    }

    void take_state(const Request& request, std::span<const native::Reply> rows) {
        if (rows.empty()) return pass_on_({.kind = Report::Kind::absent, .order = request.order});
        Inquiry inquiry{request.order};
        visit_rows<Order>(rows, [&](const Order& open) { inquiry.order = open; });
        visit_rows<PastOrder>(rows, [&](const PastOrder& past) { inquiry = {request.order, past.order, past.reason}; });
        if (inquiry.order.filled > request.filled && has_history_)
            return ask_for_trades(inquiry, {inquiry.order.created});
        terms_.report(inquiry.order, inquiry.closed, pass_on_);
    }

    void ask_for_trades(const Inquiry& inquiry, Place after) {
        inquiries_.insert(inquiry.id);
        ask(native::GetPastTrades{.market = inquiry.order.market, .paging = {after}}, [this, inquiry](Rows rows) {
            inquiries_.erase(inquiry.id);
            if (rows) take_trades(inquiry, *rows);
        });
    }

    void take_trades(Inquiry inquiry, std::span<const native::Reply> rows) {
        Place last;
        visit_rows<PastTrade>(rows, [&](const PastTrade& trade) {
            terms_.report(trade, inquiry.order.number, inquiry.counted, pass_on_);
            last = trade.place;
        });
        const bool more = rows.size() == Paging::max_limit && inquiry.counted < inquiry.order.filled;
        more ? ask_for_trades(inquiry, last) : terms_.report(inquiry.order, inquiry.closed, pass_on_);
    }

    void take_balances(Rows rows) {
        std::vector<ReportedBalance> balances;
        visit_rows<Balance>(rows, [&](const Balance& balance) {
            const Asset* const asset = catalog_.asset(balance.asset);
            if (asset == nullptr) return;
            const Decimal unit{1, asset->decimals};
            balances.push_back({std::string{asset->name.view()},
                                {amount_of(balance.free.count, unit), amount_of(balance.locked.count, unit)}});
        });
        reports_->on_balances(balances);
    }

    void take_positions(Rows rows) {
        std::vector<AccountPosition> positions;
        visit_rows<PerpetualPosition>(rows, [&](const PerpetualPosition& held) {
            if (const auto position = terms_.position(held)) positions.push_back(*position);
        });
        std::vector<MarginBalance> wallets;
        visit_rows<FuturesWallet>(rows, [&](const FuturesWallet& wallet) {
            const Asset* const asset = catalog_.asset(wallet.asset);
            if (asset == nullptr) return;
            const auto money = [&](Units amount) { return amount_of(amount.count, {1, asset->decimals}); };
            wallets.push_back({std::string{asset->name.view()}, money(wallet.balance), money(wallet.equity),
                               money(wallet.available)});
        });
        reports_->on_positions(positions, wallets);
    }

    /// The event has no time, by which the trader tells a repeat, so the payment is read from the history.
    void take_funding(Sequence seq, const PositionChanged& change) {
        const auto payment = terms_.funding(change.position.market, change.amount, loop_.wall_time());
        if (!payment || !change.amount || seq <= last_funding_seq_) return;
        last_funding_seq_ = seq;
        if (!has_history_) return report_funding({&*payment, 1});
        unrecorded_funding_.push_back(*payment);
        await_funding(std::chrono::milliseconds{50});
    }

    void await_funding(Duration wait) {
        funding_wait_ = std::min<Duration>(wait, std::chrono::seconds{10});
        funding_timer_.start_after(funding_wait_);
    }

    void poll_funding() {
        await_funding(2 * funding_wait_);
        expect_funding();
    }

    void read_funding(Timestamp after) override {
        if (has_history_) read_funding_after({after});
    }

    void read_funding_after(Place after) {
        ask(native::GetPastFunding{.paging = {after}}, [this](Rows rows) {
            Place last;
            visit_rows<native::PastPayment>(rows, [&](const native::PastPayment& past) {
                last = past.place;
                if (const auto payment = terms_.funding(past.market, past.amount, last.time))
                    report_funding({&*payment, 1});
            });
            if (last.seq >= last_funding_seq_) {
                funding_timer_.cancel();
                unrecorded_funding_.clear();
            }
            if (rows && rows->size() == Paging::max_limit) read_funding_after(last);
        });
    }

    void ping(std::size_t connection) {
        if (selector_.has_choice() && selector_.note_ping(connection, loop_.now())) sessions_[connection].ping();
    }

    void ping_all() {
        ping_timer_.start_after(ConnectionSelector::ping_interval);
        for (std::size_t connection = 0; connection < sessions_.size(); ++connection) ping(connection);
    }

    void on_up(std::size_t connection, bool missed) override {
        const bool was_connected = selector_.any_up();
        selector_.set_up(connection, sessions_[connection].url(), loop_.now());
        ping(connection);
        if (was_connected || reports_ == nullptr) return;
        log::info("connected to the venue again");
        resume(missed);
    }

    void on_down(std::size_t connection, const Error& cause) override {
        selector_.set_down(connection);
        if (reports_ == nullptr) return;
        log::warning(fmt::format("lost {}: {}", selector_.any_up() ? "a connection" : "the venue", cause.message));
        if (!selector_.any_up()) return reports_->on_disconnected();
        sessions_[connection].visit_unanswered([&](const Request& request) { report_doubt(request); });
        if (!selector_.is_covered(connection)) resume(true);
    }

    void on_event(Sequence seq, const Event& event) override {
        terms_.report(event, pass_on_);
        std::optional<ForcedClose> forced;
        if (const auto* const change = std::get_if<PositionChanged>(&event)) {
            if (change->cause == PositionCause::funding) take_funding(seq, *change);
        } else if (const auto* const due = std::get_if<Liquidated>(&event)) {
            forced = terms_.forced_close(due->position.market, FillCause::liquidation, due->mark);
        } else if (const auto* const taken = std::get_if<Deleveraged>(&event)) {
            forced = terms_.forced_close(taken->market, FillCause::deleveraging, taken->price);
        }
        if (forced) report_forced_close(*forced);
    }

    void on_answer(std::size_t connection, const Request& request, Instant sent, Reason reason) override {
        if (selector_.has_choice()) selector_.note_answer(connection, sent, loop_.now());
        if (reason != Reason::none) report_failure(request, reason, pass_on_);
    }

    void on_pong(std::size_t connection) override { selector_.note_pong(connection, loop_.now()); }

    void on_no_history() override {
        if (!std::exchange(has_history_, false)) return;
        log::warning(
            "the venue keeps no history, so a fill or a payment that was missed cannot be added to the position");
        funding_timer_.cancel();
        report_funding(std::exchange(unrecorded_funding_, {}));
    }

    void on_failure(const Error& cause) override { failure_ = cause; }

    transport::Loop& loop_;
    ConnectorOptions options_;
    Catalog catalog_;
    NativeTerms terms_;
    ConnectionSelector selector_;
    std::optional<Routes> routes_;
    std::set<OrderId> inquiries_;
    /// For balances and positions, unanswered.
    int account_queries_ = 0;
    Sequence last_funding_seq_ = 0;
    /// What events have told of and the history has not, in case the venue turns out to keep none.
    std::vector<FundingPayment> unrecorded_funding_;
    Duration funding_wait_{};
    bool lacks_orders_ = false;
    bool has_history_ = true;
    transport::Timer ping_timer_;
    transport::Timer funding_timer_;
    std::deque<NativeSession> sessions_;
};

}  // namespace

std::unique_ptr<Connector> connect_native(transport::Loop& loop, ConnectorOptions options) {
    return std::make_unique<NativeConnector>(loop, std::move(options));
}

}  // namespace pitside::trader
