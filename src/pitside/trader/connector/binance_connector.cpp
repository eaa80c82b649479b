#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/log.hpp"
#include "pitside/protocol/binance/exchange_info.hpp"
#include "pitside/protocol/binance/failure.hpp"
#include "pitside/trader/connector/binance_reader.hpp"
#include "pitside/trader/connector/binance_writer.hpp"
#include "pitside/transport/io/random.hpp"
#include "pitside/transport/websocket/client_pool.hpp"

namespace pitside::trader {
namespace {

using binance::Json;

class BinanceConnector final : public Connector, transport::WebSocketHandler {
public:
    BinanceConnector(transport::Loop& loop, ConnectorOptions options)
        : loop_{loop},
          options_{std::move(options)},
          urls_{transport::split_urls(options_.url).or_throw<BadInput>()},
          writer_{options_.credentials},
          pool_{loop},
          redial_{loop, [this] { dial(); }},
          clock_check_{loop, [this] { ask_time(); }},
          login_deadline_{loop, [this] { hang_up("the login took too long"); }} {
        dial();
        await(loop, options_.url, [&] { return ready_; });
        call({Purpose::markets}, [](Stamp stamp) { return plain(stamp, "exchangeInfo"); });
        await(loop, options_.url, [&] { return !markets_.empty(); });

        std::vector<std::string_view> names;
        names.reserve(markets_.size());
        for (const AddMarket& market : markets_) names.push_back(market.market.view());
        for (const std::size_t place : choose_markets(options_.markets, names)) {
            instruments_.push_back(reader_.add(markets_[place]));
        }
    }

    void start(ClientIds ids, ReportSink& reports) override {
        writer_.ids = reader_.ids = ids;
        reports_ = &reports;
        if (ready_) resume();
    }

    void send(std::span<const Request> requests) override {
        for (const Request& request : requests) {
            const Instrument& instrument = instruments_[request.terms.instrument];
            const std::optional<Instant> until =
                request.places() ? std::max(held_until_, orders_held_until_) : held_until_;
            const bool held = until && loop_.now() < *until;
            if (held || !call({Purpose::request, request},
                              [&](Stamp stamp) { return writer_.request(stamp, request, instrument); })) {
                report_failure(request, Reason::at_capacity, pass_on_);
            }
        }
        loop_.flush();
    }

    void close() override {
        reports_ = nullptr;
        closing_ = true;
        redial_.cancel();
        pool_.close(connection_);
        loop_.run_until([&] { return !ready_; }, std::chrono::seconds{2});
    }

private:
    using Stamp = BinanceWriter::Stamp;

    enum class Purpose : std::uint8_t { time, log_on, subscribe, markets, open_orders, request, trades };

    struct Call {
        Purpose purpose{};
        Request request;
        std::uint64_t id = 0;
    };

    /// An inquiry whose order has more fills than we have.
    struct Paging {
        Report state;
        Lots counted;
    };

    static std::string plain(Stamp stamp, std::string_view method) {
        return fmt::format(R"({{"id":{},"method":"{}"}})", stamp.id, method);
    }

    void dial() {
        url_ = attempts_ > 0 && options_.next_url ? options_.next_url() : urls_[attempts_ % urls_.size()];
        ++attempts_;
        auto url = transport::Url::parse(url_);
        if (!url) return fail(url.error().message);
        if (url->target == "/") url->target = "/ws-api/v3";
        if (url->tls && !tls_) {
            auto tls = transport::TlsClientContext::create(options_.tls);
            if (!tls) return fail(tls.error().message);
            tls_ = *std::move(tls);
        }
        constexpr std::chrono::seconds patience{5};
        connection_ = pool_.connect(
            *url, *this,
            {.dial = {.connect_timeout = patience, .tls = tls_},
             .websocket = {.max_message_size = 64 << 20, .ping_interval = patience, .pong_timeout = patience}});
    }

    bool call(Call what, const auto& write) {
        what.id = ++last_id_;
        calls_[what.id % calls_.size()] = what;
        const Stamp stamp{what.id, loop_.wall_time() + clock_offset_};
        return pool_.send_text(connection_, write(stamp)) == transport::SendResult::queued;
    }

    void ask_time() {
        time_asked_ = loop_.wall_time();
        call({Purpose::time}, [](Stamp stamp) { return plain(stamp, "time"); });
        clock_check_.start_after(std::chrono::minutes{1});
    }

    void take_time(const Json& result) {
        const Timestamp now = loop_.wall_time();
        const std::int64_t milliseconds = result["serverTime"].integer().value_or(0);
        if (milliseconds <= 0 || milliseconds > INT64_MAX / 2'000'000) return hang_up("the venue gave no time");
        // The venue read its clock half-way through the round trip, give or take the other half.
        clock_offset_ = Timestamp{std::chrono::milliseconds{milliseconds}} - (time_asked_ + (now - time_asked_) / 2);
        if (ready_) return;
        if (!writer_.logs_on()) return subscribe();
        call({Purpose::log_on}, [&](Stamp stamp) { return writer_.log_on(stamp); });
    }

    void subscribe() {
        call({Purpose::subscribe}, [&](Stamp stamp) { return writer_.subscribe(stamp); });
    }

    void become_ready() {
        ready_ = was_ready_ = true;
        login_deadline_.cancel();
        backoff_ = transport::Backoff{redial_backoff};
        if (reports_ == nullptr) return;
        log::info("connected to the venue again");
        resume();
    }

    /// The user stream cannot be resumed, so anything may have been missed.
    void resume() {
        for (InstrumentId id = 0; id < instruments_.size(); ++id) {
            call({Purpose::open_orders, {.terms = {id}}},
                 [&](Stamp stamp) { return writer_.open_orders(stamp, instruments_[id]); });
        }
        reports_->on_connected(true);
    }

    void on_open(transport::ConnectionId /*connection*/) override {
        login_deadline_.start_after(std::chrono::seconds{10});
        ask_time();
    }

    void on_message(transport::ConnectionId /*connection*/, const transport::Message& message) override {
        const auto json = Json::parse(message.text());
        if (!json) return hang_up("a message could not be read: " + json.error().message);
        if (const Json& event = (*json)["event"]; !event.is_null()) {
            if (event["e"].text == "executionReport") reader_.execution(event, pass_on_);
            if (event["e"].text == "eventStreamTerminated") hang_up("the user stream ended");
            return;
        }
        const auto id = static_cast<std::uint64_t>((*json)["id"].integer().value_or(0));
        const Call answered = calls_[id % calls_.size()];
        const std::int64_t status = (*json)["status"].integer().value_or(0);
        if (status == 401 && (id == 0 || ready_)) return fail((*json)["error"]["msg"].text);
        if (id == 0 || answered.id != id) return;
        status == 200 ? take_result(answered, (*json)["result"]) : take_error(answered, status, (*json)["error"]);
    }

    void take_result(const Call& answered, const Json& result) {
        switch (answered.purpose) {
        case Purpose::time: return take_time(result);
        case Purpose::log_on: return subscribe();
        case Purpose::subscribe: return become_ready();
        case Purpose::markets: return take_markets(result);
        case Purpose::open_orders: return take_open_orders(answered.request.terms.instrument, result);
        case Purpose::request: return take_answer(answered.request, result);
        case Purpose::trades: return take_trades(answered.request, result);
        }
    }

    void take_markets(const Json& result) {
        auto info = binance::ExchangeInfo::read(result);
        if (!info) return fail("exchangeInfo: " + info.error().message);
        markets_ = std::move(info->markets);
    }

    void take_open_orders(InstrumentId instrument, const Json& orders) {
        for (const Json& order : orders.items) {
            const auto id = reader_.ids.read(order["clientOrderId"].text);
            if (id) pass_on_(reader_.state(order, *id, instrument));
        }
    }

    /// The user stream says all this too, but it may be later.
    void take_answer(const Request& request, const Json& result) {
        const InstrumentId instrument = request.terms.instrument;
        if (request.kind == Request::Kind::reduce) return;
        if (request.kind == Request::Kind::replace) {
            pass_on_(reader_.state(result["cancelResponse"], request.replaced, instrument));
            return pass_on_(reader_.state(result["newOrderResponse"], request.order, instrument));
        }
        const Report state = reader_.state(result, request.order, instrument);
        if (request.kind != Request::Kind::inquire || state.filled <= request.filled) return pass_on_(state);
        if (pagings_.try_emplace(request.order, Paging{state}).second) ask_for_trades(request, state.number, 0);
    }

    void ask_for_trades(const Request& request, OrderNumber number, std::uint64_t from_trade) {
        const Instrument& instrument = instruments_[request.terms.instrument];
        if (!call({Purpose::trades, request},
                  [&](Stamp stamp) { return writer_.trades(stamp, instrument, number, from_trade); })) {
            pagings_.erase(request.order);
        }
    }

    void take_trades(const Request& request, const Json& rows) {
        auto entry = pagings_.extract(request.order);
        if (!entry) return;
        auto& [state, counted] = entry.mapped();
        for (const Json& row : rows.items) {
            const Report fill = reader_.trade(row, state.order, state.instrument, counted);
            counted = fill.filled;
            pass_on_(fill);
        }
        if (rows.items.size() < BinanceWriter::trades_in_page) return pass_on_(state);
        const OrderNumber number = state.number;
        pagings_.insert(std::move(entry));
        ask_for_trades(request, number, static_cast<std::uint64_t>(rows.items.back()["id"].integer().value_or(0)) + 1);
    }

    void take_error(const Call& answered, std::int64_t status, const Json& error) {
        const std::int64_t code = error["code"].integer().value_or(0);
        const bool throttled = status == 429 || status == 418;
        // Too many new orders is no reason to hold back a cancel.
        if (throttled) (code == too_many_orders ? orders_held_until_ : held_until_) = retry_time(error["data"]);
        if (code == bad_timestamp && ready_) ask_time();
        if (answered.purpose == Purpose::request) return take_failure(answered.request, status, error);
        if (answered.purpose == Purpose::trades) pagings_.erase(answered.request.order);
        if (ready_ && answered.purpose != Purpose::markets) return warn(error["msg"].text);
        const bool may_pass = !ready_ && (status >= 500 || throttled || code == bad_timestamp);
        may_pass ? hang_up(error["msg"].text) : fail(error["msg"].text);
    }

    void take_failure(const Request& request, std::int64_t status, const Json& error) {
        const std::int64_t code = error["code"].integer().value_or(0);
        if (request.kind == Request::Kind::inquire) {
            if (code != no_such_order) return warn(error["msg"].text);
            return pass_on_({.kind = Report::Kind::absent, .order = request.order});
        }
        if (status >= 500 || std::ranges::count(unknown_fates, code) > 0) {
            if (request.replaced != OrderId::none)
                pass_on_({.kind = Report::Kind::in_doubt, .order = request.replaced});
            return pass_on_({.kind = Report::Kind::in_doubt, .order = request.order});
        }
        // Of a replacement, each half has an answer of its own.
        const Json& halves = error["data"];
        if (halves["cancelResult"].text == "SUCCESS") {
            pass_on_(reader_.state(halves["cancelResponse"], request.replaced, request.terms.instrument));
            return report_failure({.order = request.order}, reason_in(halves["newOrderResponse"]), pass_on_);
        }
        const Json& cause = halves["cancelResult"].text == "FAILURE" ? halves["cancelResponse"] : error;
        report_failure(request, reason_in(cause), pass_on_);
    }

    Reason reason_in(const Json& error) {
        const Reason reason = binance::reason_of(error["msg"].text);
        if (reason != Reason::none) return reason;
        warn(error["msg"].text);
        return Reason::cannot_trade;
    }

    /// Whoever goes on after a 429 is banned.
    [[nodiscard]] Instant retry_time(const Json& data) const {
        const std::int64_t until = data["retryAfter"].integer().value_or(0);
        const std::int64_t wait = until - std::min(until, data["serverTime"].integer().value_or(until));
        constexpr std::int64_t three_days = 3 * 86'400'000;
        return loop_.now() + std::chrono::milliseconds{std::clamp<std::int64_t>(wait, 1000, three_days)};
    }

    void warn(const std::string& message) {
        if (std::exchange(last_warning_, message) != message) log::warning("the venue says: " + message);
    }

    void fail(std::string_view cause) { failure_ = Error{printable(fmt::format("{}: {}", url_, cause))}; }

    void hang_up(std::string_view cause) {
        pool_.close(connection_, transport::CloseCode::going_away, cause);
        lose(cause);
    }

    void lose(std::string_view cause) {
        login_deadline_.cancel();
        clock_check_.cancel();
        pagings_.clear();
        if (!std::exchange(ready_, false) || reports_ == nullptr) return;
        log::warning(fmt::format("lost the venue: {}: {}", url_, cause));
        reports_->on_disconnected();
    }

    void on_close(transport::ConnectionId /*connection*/, const transport::Closure& closure) override {
        lose(closure.reason);
        if (closing_) return;
        if (!was_ready_ && attempts_ >= urls_.size()) return fail(closure.reason);
        const std::uint64_t random = transport::random_value(loop_);
        redial_.start_at(std::max(loop_.now() + backoff_.next({}, {}, random), held_until_.value_or(Instant{})));
    }

    static constexpr std::int64_t too_many_orders = -1015;
    static constexpr std::int64_t bad_timestamp = -1021;
    static constexpr std::int64_t no_such_order = -2013;
    static constexpr std::array<std::int64_t, 3> unknown_fates{-1000, -1006, -1007};

    /// Binance allows 300 connections in five minutes.
    static constexpr transport::BackoffOptions redial_backoff{.first = std::chrono::milliseconds{20},
                                                              .longest = std::chrono::seconds{3}};

    transport::Loop& loop_;
    ConnectorOptions options_;
    std::vector<std::string> urls_;
    std::string url_;
    std::size_t attempts_ = 0;
    std::optional<transport::TlsClientContext> tls_;
    BinanceWriter writer_;
    BinanceReader reader_;
    std::vector<AddMarket> markets_;
    ReportSink* reports_ = nullptr;
    std::function<void(const Report&)> pass_on_ = [this](const Report& report) {
        if (reports_ != nullptr) reports_->on_report(report);
    };

    /// By id. An answer that comes after so many later calls is dropped, and the trader asks about its order.
    std::vector<Call> calls_{8192};
    std::uint64_t last_id_ = 0;
    std::map<OrderId, Paging> pagings_;
    Timestamp time_asked_{};
    Duration clock_offset_{};
    std::optional<Instant> held_until_;
    std::optional<Instant> orders_held_until_;
    std::string last_warning_;
    bool ready_ = false;
    bool was_ready_ = false;
    bool closing_ = false;

    transport::ClientPool pool_;
    transport::ConnectionId connection_;
    transport::Backoff backoff_{redial_backoff};
    transport::Timer redial_;
    transport::Timer clock_check_;
    transport::Timer login_deadline_;
};

}  // namespace

std::unique_ptr<Connector> connect_binance(transport::Loop& loop, ConnectorOptions options) {
    return std::make_unique<BinanceConnector>(loop, std::move(options));
}

}  // namespace pitside::trader
