#include <fmt/format.h>

#include <algorithm>

#include "pitside/protocol/binance/dialect.hpp"
#include "pitside/protocol/binance/futures/failures.hpp"
#include "pitside/trader/connector/binance/connector.hpp"
#include "pitside/trader/connector/link/json_values.hpp"

namespace pitside::trader {
namespace {

/// The futures' user stream, which has connections of its own. With several order connections it has two.
class FuturesUserStream final : ConnectionSet::Listener {
public:
    struct Callbacks {
        std::function<void(Json)> on_event;
        std::function<void()> on_up;
        std::function<void(std::size_t, std::string_view)> on_down;
        /// The listen key may have expired.
        std::function<void()> on_closed;
    };

    FuturesUserStream(transport::Loop& loop, const ConnectorOptions& options, std::string_view listen_key,
                      Callbacks callbacks)
        : connections{loop, settings_of(options, listen_key), *this}, callbacks_{std::move(callbacks)} {
        connections.open();
    }

    [[nodiscard]] static std::string path_of(std::string_view listen_key) {
        return "/private/ws?listenKey=" + transport::query_encode(listen_key);
    }

    ConnectionSet connections;

private:
    static ConnectionSet::Settings settings_of(const ConnectorOptions& options, std::string_view listen_key) {
        std::vector<std::string> urls = transport::split_urls(options.url).or_throw<BadInput>();
        for (std::string& url : urls) url = hosts_of(*transport::Url::parse(url)).stream_url;
        return {
            {urls, path_of(listen_key), options.tls}, std::min<std::size_t>(options.connections, 2), options.next_url};
    }

    void on_open(std::size_t connection) override {
        connections.set_up(connection);
        callbacks_.on_up();
    }

    void on_message(std::size_t connection, std::string_view text) override {
        const Json json = parser_.parse(text);
        if (!json) return connections.hang_up(connection, "a message could not be read");
        if (json["e"] == "listenKeyExpired") return connections.hang_up(connection, "the listen key expired");
        callbacks_.on_event(json);
    }

    void on_down(std::size_t connection, std::string_view cause) override { callbacks_.on_down(connection, cause); }

    std::optional<Duration> on_closed(std::size_t /*connection*/, const transport::Closure& closure) override {
        callbacks_.on_closed();
        return closure.retry_after;
    }

    Callbacks callbacks_;
    JsonParser parser_;
};

/// Orders go over the WebSocket API, and queries over REST. A stop is an "algo order" until it triggers, and then an
/// ordinary one with the same client id.
class BinanceFuturesConnector final : public BinanceConnector {
public:
    BinanceFuturesConnector(transport::Loop& loop, ConnectorOptions options)
        : BinanceConnector{loop, std::move(options), "/ws-fapi/v1", false}, refresh_{loop, [this] { refresh(); }} {
        learn_clock();
        const JsonDocument info = fetch([] { return transport::HttpRequest{.target = "/fapi/v1/exchangeInfo"}; });
        for (const AddMarket& market : BinanceReader::perpetuals(info["symbols"], options_.markets)) {
            instruments_.push_back(reader_.add(market, InstrumentKind::linear));
        }
        limits_.read(info["rateLimits"], {}, venue_time());
        reader_.prices.read_markets(info["symbols"]);
        if (fetch(signed_get("/fapi/v1/positionSide/dual", ""))["dualSidePosition"] == "true") {
            throw BadInput{std::string{hedge_mode_refusal}};
        }
        listen_key_ = fetch([this] { return writer_.listen_key(); })["listenKey"].text();
        stream_.emplace(
            loop, options_, listen_key_,
            FuturesUserStream::Callbacks{[this](Json event) { take_user_event(event); }, [this] { note_up(); },
                                         [this](std::size_t connection, std::string_view cause) {
                                             note_down(stream_->connections, connection, cause);
                                         },
                                         [this] { renew_listen_key(); }});
        connections_.open();
        await(loop, options_.url, [&] { return is_trading(); });
        read_prices();
        refresh_.start_after(refresh_interval);
    }

    void ask_for_balances() override {
        if (!is_trading() || std::exchange(reads_account_, true)) return;
        rest_.ask(signed_get("/fapi/v3/balance", ""), [this](const Answer& balances) {
            reads_account_ = succeeded(balances);
            if (reads_account_) read_positions(BinanceReader::wallets(balances.body));
        });
        if (lacks_orders_) catch_up();
        recheck_funding();
    }

    void close() override {
        refresh_.cancel();
        BinanceConnector::close();
        stream_->connections.close();
    }

private:
    using Answer = RestQueue::Answer;

    static constexpr Duration refresh_interval = std::chrono::minutes{1};
    static constexpr std::size_t rows_in_page = 1000;

    RestQueue::Make signed_get(std::string_view path, std::string query) {
        return [this, path, query = std::move(query)] { return writer_.signed_get(path, query, venue_time()); };
    }

    [[nodiscard]] std::string symbol_query(InstrumentId instrument) const {
        return fmt::format("symbol={}&", transport::query_encode(instruments_[instrument].name));
    }

    bool succeeded(const Answer& answer) {
        if (answer.status == 200) return true;
        if (answer.body["code"].integer() == bad_timestamp) read_clock();
        answer.status == 401 ? fail(answer.problem) : warn(answer.problem);
        return false;
    }

    [[nodiscard]] bool can_trade() const override {
        return JsonConnector::can_trade() && stream_ && stream_->connections.selector.any_up();
    }

    void read_clock() override {
        ask_for_time("/fapi/v1/time", [](Json body) { return body["serverTime"]; });
    }

    /// Asking for the key also keeps it alive.
    void renew_listen_key() {
        if (std::exchange(renews_key_, true)) return;
        rest_.ask([this] { return writer_.listen_key(); },
                  [this](const Answer& answer) {
                      renews_key_ = false;
                      if (!succeeded(answer) || answer.body["listenKey"] == listen_key_) return;
                      listen_key_ = answer.body["listenKey"].text();
                      stream_->connections.set_path(FuturesUserStream::path_of(listen_key_));
                      stream_->connections.hang_up_all("the listen key has changed");
                  });
    }

    /// For fees that are paid in BNB.
    void read_prices() {
        rest_.ask([] { return transport::HttpRequest{.target = "/fapi/v1/ticker/price"}; },
                  [this](const Answer& answer) { reader_.prices.read_prices(answer.body); });
    }

    void refresh() {
        refresh_.start_after(refresh_interval);
        read_clock();
        renew_listen_key();
        read_prices();
    }

    void catch_up() override {
        lacks_orders_ = false;
        for (InstrumentId instrument = 0; instrument < instruments_.size(); ++instrument) {
            rest_.ask(signed_get("/fapi/v1/openOrders", symbol_query(instrument)), [=, this](const Answer& answer) {
                lacks_orders_ |= !succeeded(answer);
                for (const Json order : answer.body) {
                    const auto id = reader_.ids.read(order["clientOrderId"].text());
                    if (id) pass_on_(reader_.state(order, *id, instrument));
                }
            });
            rest_.ask(signed_get("/fapi/v1/openAlgoOrders", symbol_query(instrument)), [this](const Answer& answer) {
                lacks_orders_ |= !succeeded(answer);
                for (const Json algo : answer.body) {
                    const auto report = reader_.stop(algo);
                    if (report) listed_stops_.insert(report->order);
                    if (report) pass_on_(*report);
                }
            });
        }
    }

    void read_positions(std::vector<MarginBalance> wallets) {
        rest_.ask(signed_get("/fapi/v3/positionRisk", ""), [this, wallets = std::move(wallets)](const Answer& answer) {
            reads_account_ = false;
            if (succeeded(answer) && reports_ != nullptr)
                reports_->on_positions(reader_.positions(answer.body), wallets);
        });
    }

    void read_funding(Timestamp after) override {
        const std::string query = fmt::format("incomeType=FUNDING_FEE&limit={}&startTime={}&", rows_in_page,
                                              binance::milliseconds_of(after) + 1);
        rest_.ask(signed_get("/fapi/v1/income", query), [this, after](const Answer& answer) {
            if (!succeeded(answer)) return;
            report_funding(reader_.funding(answer.body));
            // The next page begins with the last one's final moment, which other markets may share.
            const Timestamp last = time_in(answer.body.at(rows_in_page - 1)["time"]) - std::chrono::milliseconds{1};
            if (last > after) read_funding(last);
        });
    }

    void inquire(const Request& request) {
        if (!inquiries_.insert(request.order).second) return;
        const ClientId id = writer_.ids.name(request.order);
        if (!request.terms.stop_price) return ask_for_order(request, fmt::format("origClientOrderId={}&", id.view()));
        rest_.ask(signed_get("/fapi/v1/algoOrder", fmt::format("clientAlgoId={}&", id.view())),
                  [this, request](const Answer& answer) {
                      if (!has_order(request, answer)) return;
                      if (const std::int64_t number = answer.body["actualOrderId"].integer().value_or(0); number != 0) {
                          return ask_for_order(request, fmt::format("orderId={}&", number));
                      }
                      inquiries_.erase(request.order);
                      if (const auto report = reader_.stop(answer.body)) pass_on_(*report);
                  });
    }

    /// If not, the inquiry is over.
    bool has_order(const Request& request, const Answer& answer) {
        const bool is_absent = answer.body["code"].integer() == no_such_order;
        if (!is_absent && succeeded(answer)) return true;
        inquiries_.erase(request.order);
        if (is_absent) pass_on_({.kind = Report::Kind::absent, .order = request.order});
        return false;
    }

    void ask_for_order(const Request& request, const std::string& which) {
        rest_.ask(signed_get("/fapi/v1/order", which + symbol_query(request.terms.instrument)),
                  [this, request](const Answer& answer) {
                      if (!has_order(request, answer)) return;
                      const Report state = reader_.state(answer.body, request.order, request.terms.instrument);
                      state.filled > request.filled ? ask_for_trades(state, {}, 0) : report_inquiry({}, state);
                  });
    }

    void ask_for_trades(const Report& state, std::vector<OwnFill> earlier, std::uint64_t from_trade) {
        const std::string query = fmt::format("{}orderId={}&fromId={}&limit={}&", symbol_query(state.instrument),
                                              fmt::underlying(state.number), from_trade, rows_in_page);
        rest_.ask(signed_get("/fapi/v1/userTrades", query),
                  [this, state, earlier = std::move(earlier)](const Answer& answer) {
                      if (!succeeded(answer)) return void(inquiries_.erase(state.order));
                      std::vector<OwnFill> fills = earlier;
                      for (const Json row : answer.body) fills.push_back(reader_.futures_trade(row, state.instrument));
                      const auto last = answer.body.at(rows_in_page - 1)["id"].count();
                      last ? ask_for_trades(state, std::move(fills), *last + 1) : report_inquiry(fills, state);
                  });
    }

    std::optional<Purpose> purpose_of(const Request& request) override {
        if (request.kind == Request::Kind::inquire) {
            inquire(request);
            return std::nullopt;
        }
        const bool is_stop = request.terms.stop_price || (!request.places() && listed_stops_.contains(request.order));
        return is_stop ? Purpose::stop : Purpose::request;
    }

    /// A new order or a change counts as an order, and anything else by weight.
    [[nodiscard]] BinanceLimits::Cost cost_of(const Call& what) const noexcept override {
        const Request::Kind kind = what.request.kind;
        const bool is_order = what.is_request() && (kind == Request::Kind::place || kind == Request::Kind::reduce);
        return is_order ? BinanceLimits::Cost{0, 1} : BinanceLimits::Cost{1};
    }

    std::string_view text_of(const Call& what, Stamp stamp) override {
        if (!what.is_request()) return writer_.log_on(stamp);
        const Request& request = what.request;
        return writer_.futures_request(stamp, request.kind == Request::Kind::replace ? cancel_of(request) : request,
                                       instruments_[request.terms.instrument], what.purpose == Purpose::stop);
    }

    void on_open(std::size_t connection) override {
        const Call login{.purpose = Purpose::log_on, .connection = connection};
        writer_.logs_on() ? ask(login) : take_login(connection);
    }

    void take_login(std::size_t connection) {
        connections_.set_up(connection);
        note_up();
    }

    void take_user_event(Json event) {
        if (event["e"] == "ORDER_TRADE_UPDATE") {
            const auto forced = reader_.forced_close(event["o"]);
            forced ? report_forced_close(*forced) : reader_.execution(event["o"], pass_on_);
        } else if (event["e"] == "ALGO_UPDATE") {
            if (const auto report = reader_.stop(event["o"])) pass_on_(*report);
        } else if (event["e"] == "ACCOUNT_UPDATE" && event["a"]["m"] == "FUNDING_FEE") {
            // The event does not say which market a cross wallet paid for.
            expect_funding();
        }
    }

    void take_result(const Call& answered, Json result) override {
        const Request& request = answered.request;
        if (answered.connection) return take_login(*answered.connection);
        if (answered.purpose == Purpose::stop) {
            if (const auto report = request.places() ? reader_.stop(result) : std::nullopt) pass_on_(*report);
            return;
        }
        const bool replaces = request.kind == Request::Kind::replace;
        if (replaces) place_successor(request, answered.receipt.time);
        pass_on_(reader_.state(result, replaces ? request.replaced : request.order, request.terms.instrument));
    }

    void take_loss(const Call& lost) override {
        if (!lost.is_request()) return;
        lost.request.kind == Request::Kind::replace ? doubt_cancel_of(lost.request) : report_doubt(lost.request);
    }

    void take_rejection(const Call& answered, Json error) override {
        const Request& request = answered.request;
        // The stop may have triggered.
        const bool tries_order = answered.purpose == Purpose::stop && !request.places() && hold() == Duration{};
        if (tries_order && call({Purpose::request, request})) return;
        const Reason reason = binance::futures::reason_of(static_cast<int>(error["code"].integer().value_or(0)));
        report_failure(request, reason != Reason::none ? reason : reason_in(error), pass_on_);
    }

    std::string listen_key_;
    /// Those that the venue listed as open. One that no log remembers is canceled with no word of its terms.
    std::set<OrderId> listed_stops_;
    bool reads_account_ = false;
    bool renews_key_ = false;
    bool lacks_orders_ = false;
    transport::Timer refresh_;
    std::optional<FuturesUserStream> stream_;
};

}  // namespace

std::unique_ptr<Connector> connect_binance_futures(transport::Loop& loop, ConnectorOptions options) {
    return std::make_unique<BinanceFuturesConnector>(loop, std::move(options));
}

}  // namespace pitside::trader
