#include <algorithm>

#include "pitside/trader/connector/binance/connector.hpp"

namespace pitside::trader {
namespace {

/// Everything goes over the WebSocket API, and each connection subscribes to the user stream.
class BinanceSpotConnector final : public BinanceConnector {
public:
    BinanceSpotConnector(transport::Loop& loop, ConnectorOptions options)
        : BinanceConnector{loop, std::move(options), "/ws-api/v3", true}, refresh_{loop, [this] { refresh(); }} {
        connections_.open();
        await(loop, options_.url, [&] { return is_trading(); });
        ask({Purpose::prices});
        ask({Purpose::markets});
        await(loop, options_.url, [&] { return exchange_info_.has_value(); });
        const JsonDocument info = JsonDocument::parse(*std::exchange(exchange_info_, std::nullopt)).or_throw();
        for (const AddMarket& market : BinanceReader::markets(info["symbols"], options_.markets)) {
            instruments_.push_back(reader_.add(market));
        }
        reader_.prices.read_markets(info["symbols"]);
        loop.run_until([&] { return priced_; }, std::chrono::seconds{5});
        // Binance's own asset for fees is kept fresh before the first fill.
        for (const Instrument& instrument : instruments_) (void)reader_.prices.price("BNB", instrument.quote);
        refresh_.start_after(refresh_interval);
    }

    void ask_for_balances() override {
        if (is_trading() && !is_waiting(Purpose::balances)) ask({Purpose::balances});
    }

    void close() override {
        refresh_.cancel();
        BinanceConnector::close();
    }

private:
    static constexpr Duration refresh_interval = std::chrono::minutes{1};
    static constexpr std::int64_t order_archived = -2026;

    /// An inquiry whose order has more fills than we have.
    struct Paging {
        Report state;
        Lots counted;
        /// The first of the page that is awaited.
        std::uint64_t next_trade = 0;
    };

    std::string_view text_of(const Call& what, Stamp stamp) override {
        const auto instrument = [&]() -> const Instrument& { return instruments_[what.request.terms.instrument]; };
        switch (what.purpose) {
        case Purpose::time: return writer_.plain(stamp, "time");
        case Purpose::log_on: return writer_.log_on(stamp);
        case Purpose::subscribe: return writer_.subscribe(stamp);
        case Purpose::markets: return writer_.plain(stamp, "exchangeInfo");
        case Purpose::prices:
            return writer_.prices(stamp, what.from == 0 ? std::string_view{} : fee_symbols_[what.from - 1]);
        case Purpose::order_counts: return writer_.order_counts(stamp);
        case Purpose::balances: return writer_.balances(stamp);
        case Purpose::open_orders: return writer_.open_orders(stamp, instrument());
        case Purpose::trades: return writer_.trades(stamp, instrument(), what.request.number, what.from);
        case Purpose::request:
        case Purpose::stop: break;
        }
        return writer_.request(stamp, what.request, instrument());
    }

    void read_clock() override { ask({Purpose::time}); }

    /// The clock, and the prices of the assets that fees are paid in.
    void refresh() {
        refresh_.start_after(refresh_interval);
        if (!is_trading() || is_waiting(Purpose::time) || is_waiting(Purpose::prices)) return;
        read_clock();
        for (std::string& symbol : reader_.prices.symbols_in_use()) {
            if (std::ranges::count(fee_symbols_, symbol) == 0) fee_symbols_.push_back(std::move(symbol));
        }
        for (std::uint64_t place = 1; place <= fee_symbols_.size(); ++place) ask({Purpose::prices, {}, place});
    }

    void catch_up() override {
        ask({Purpose::order_counts});
        for (InstrumentId id = 0; id < instruments_.size(); ++id) ask({Purpose::open_orders, {.terms = {id}}});
    }

    void on_open(std::size_t connection) override { ask({.purpose = Purpose::time, .connection = connection}); }

    void take_event(std::size_t connection, Json event) override {
        if (event["e"] == "executionReport") reader_.execution(event, pass_on_);
        if (event["e"] == "eventStreamTerminated") connections_.hang_up(connection, "the user stream ended");
        if (event["e"] == "serverShutdown") connections_.hang_up(connection, "the server is about to shut down");
    }

    void take_result(const Call& answered, Json result) override {
        switch (answered.purpose) {
        case Purpose::time: return take_time(answered, result);
        case Purpose::log_on: return ask({.purpose = Purpose::subscribe, .connection = answered.connection});
        case Purpose::subscribe: connections_.set_up(answered.connection.value_or(0)); return note_up();
        case Purpose::markets: return take_markets(answered, result);
        case Purpose::prices: priced_ = true; return reader_.prices.read_prices(result);
        case Purpose::order_counts: return limits_.read(result, answered.receipt, venue_time());
        case Purpose::balances: return take_balances(result);
        case Purpose::open_orders: return take_open_orders(answered.request.terms.instrument, result);
        case Purpose::trades: return take_trades(answered, result);
        case Purpose::request:
        case Purpose::stop: return take_answer(answered.request, result);
        }
    }

    void take_time(const Call& answered, Json result) {
        const bool is_set = set_clock(result["serverTime"], venue_time() - answered.receipt.time);
        if (!answered.connection) return;
        if (!is_set) return connections_.hang_up(*answered.connection, "the venue gave no time");
        ask({.purpose = writer_.logs_on() ? Purpose::log_on : Purpose::subscribe, .connection = answered.connection});
    }

    void take_markets(const Call& answered, Json result) {
        limits_.read(result["rateLimits"], answered.receipt, venue_time());
        exchange_info_ = result.to_text();
    }

    void take_balances(Json account) {
        if (reports_ != nullptr) reports_->on_balances(BinanceReader::balances(account));
    }

    void take_open_orders(InstrumentId instrument, Json orders) {
        for (const Json order : orders) {
            const auto id = reader_.ids.read(order["clientOrderId"].text());
            if (id) pass_on_(reader_.state(order, *id, instrument));
        }
    }

    /// The user stream says all this too, but it may be later.
    void take_answer(const Request& request, Json result) {
        const InstrumentId instrument = request.terms.instrument;
        if (request.kind == Request::Kind::reduce) return;
        if (request.kind == Request::Kind::replace) {
            pass_on_(reader_.state(result["cancelResponse"], request.replaced, instrument));
            return pass_on_(reader_.state(result["newOrderResponse"], request.order, instrument));
        }
        const Report state = reader_.state(result, request.order, instrument);
        if (request.kind != Request::Kind::inquire || state.filled <= request.filled) return pass_on_(state);
        // An earlier try may have lost its answer.
        pagings_[request.order] = {state};
        ask_for_trades(request, state.number, 0);
    }

    void ask_for_trades(Request request, OrderNumber number, std::uint64_t from_trade) {
        request.number = number;
        pagings_[request.order].next_trade = from_trade;
        ask({Purpose::trades, request, from_trade});
    }

    void take_trades(const Call& answered, Json rows) {
        const Request& request = answered.request;
        const auto found = pagings_.find(request.order);
        if (found == pagings_.end() || found->second.next_trade != answered.from) return;
        auto entry = pagings_.extract(found);
        auto& [state, counted, next_trade] = entry.mapped();
        for (const Json row : rows) {
            const Report fill = reader_.trade(row, state.order, state.instrument, counted);
            counted = fill.filled;
            pass_on_(fill);
        }
        if (rows.size() < BinanceWriter::trades_in_page) return pass_on_(state);
        const OrderNumber number = state.number;
        pagings_.insert(std::move(entry));
        ask_for_trades(request, number, rows.at(rows.size() - 1)["id"].count().value_or(0) + 1);
    }

    void take_loss(const Call& lost) override {
        if (lost.is_request()) report_doubt(lost.request);
        if (lost.purpose == Purpose::trades) pagings_.erase(lost.request.order);
        if (lost.purpose == Purpose::prices) priced_ = true;
    }

    void take_rejection(const Call& answered, Json error) override {
        const Request& request = answered.request;
        if (request.kind == Request::Kind::inquire) {
            const std::int64_t code = error["code"].integer().value_or(0);
            // Binance archives only an order that closed with no fill.
            if (code == order_archived) {
                return pass_on_(
                    {.kind = Report::Kind::closed, .order = request.order, .closed = CloseReason::canceled});
            }
            if (code != no_such_order) return warn(error["msg"].text());
            return pass_on_({.kind = Report::Kind::absent, .order = request.order});
        }
        // Of a replacement, each half has an answer of its own.
        const Json halves = error["data"];
        if (halves["cancelResult"].text() == "SUCCESS") {
            pass_on_(reader_.state(halves["cancelResponse"], request.replaced, request.terms.instrument));
            return report_failure({.order = request.order}, reason_in(halves["newOrderResponse"]), pass_on_);
        }
        const Json cause = halves["cancelResult"].text() == "FAILURE" ? halves["cancelResponse"] : error;
        report_failure(request, reason_in(cause), pass_on_);
    }

    /// Of `exchangeInfo`, once it has come. It is emptied when the markets are chosen.
    std::optional<std::string> exchange_info_;
    std::vector<std::string> fee_symbols_;
    bool priced_ = false;
    std::map<OrderId, Paging> pagings_;
    transport::Timer refresh_;
};

}  // namespace

std::unique_ptr<Connector> connect_binance(transport::Loop& loop, ConnectorOptions options) {
    return std::make_unique<BinanceSpotConnector>(loop, std::move(options));
}

}  // namespace pitside::trader
