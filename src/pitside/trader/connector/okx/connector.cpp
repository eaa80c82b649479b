#include <fmt/format.h>

#include <algorithm>

#include "pitside/trader/connector/link/json_connector.hpp"
#include "pitside/trader/connector/link/json_values.hpp"
#include "pitside/trader/connector/link/pending_calls.hpp"
#include "pitside/trader/connector/okx/reader.hpp"
#include "pitside/trader/connector/okx/writer.hpp"

namespace pitside::trader {
namespace {

/// An address may connect three times a second, and limits count in windows of two seconds, for each route apart.
constexpr std::chrono::seconds okx_limit_window{2};
constexpr std::chrono::milliseconds okx_dial_spacing{350};

/// Orders go over the private WebSocket, on which each connection also hears of them. Stops and queries go over REST.
class OkxConnector final : public JsonConnector {
public:
    OkxConnector(transport::Loop& loop, ConnectorOptions options)
        : JsonConnector{loop,
                        std::move(options),
                        {"/ws/v5/private", "ping", okx_dial_spacing, okx_limit_window, false}},
          writer_{options_.credentials},
          refresh_{loop, [this] { refresh(); }} {
        batch_.reserve(OkxWriter::max_batch);
        learn_clock();
        read_markets();
        connections_.open();
        await(loop, options_.url, [&] { return is_trading(); });
        refresh_.start_after(refresh_interval);
    }

    void send(std::span<const Request> requests) override {
        const Timestamp now = venue_time();
        const Instant instant = connections_.now();
        // Reported last, as a report may cause another call of this.
        std::vector<Request> unsent;
        for (const Request& request : requests) {
            if (request.kind == Request::Kind::inquire) {
                inquire(request);
            } else if (request.places() && refuses(1)) {
                unsent.push_back(request);
            } else if (request.terms.stop_price || (!request.places() && waiting_stops_.contains(request.order))) {
                send_stop(request);
            } else {
                add_to_batch(request, {now, instant}, unsent);
            }
        }
        send_batch({now, instant}, unsent);
        loop_.flush();
        for (const Request& request : unsent) report_failure(request, Reason::at_capacity, pass_on_);
    }

    void ask_for_balances() override {
        if (!is_trading() || std::exchange(reads_account_, true)) return;
        query("/api/v5/account/balance", [this](Json rows) { take_balances(rows); });
        if (lacks_orders_) {
            catch_up();
        } else if (!waiting_stops_.empty()) {
            list_stops();
        }
        recheck_funding();
    }

    void close() override {
        refresh_.cancel();
        JsonConnector::close();
    }

private:
    static constexpr Duration refresh_interval = std::chrono::minutes{1};
    static constexpr std::size_t rows_in_page = 100;
    static constexpr int max_pages = 1000;

    struct Call {
        Request request;
        Timestamp time{};
        /// Of a batch's first request. The others have the ids that follow.
        std::size_t batch_size = 0;
    };

    struct Moment {
        Timestamp venue_time{};
        Instant instant;
    };

    /// What takes all pages of a list, newest first.
    struct Listing {
        std::string target;
        /// The member of a row by which the next page is asked for.
        std::string_view cursor;
        std::function<void(Json rows)> take;
        /// Told whether the list was whole.
        std::function<void(bool)> done;
    };

    RestQueue::Make get(std::string target) {
        return [this, target = std::move(target)] { return writer_.get(target, venue_time(), hosts().simulated); };
    }

    /// For the constructor. It holds the rows in `data`.
    JsonDocument fetch_rows(std::string target) {
        JsonDocument answer = fetch(get(std::move(target)));
        if (answer["code"] == "0") return answer;
        throw std::runtime_error{printable(fmt::format("{}: {}", options_.url, answer["msg"].text()))};
    }

    void read_markets() {
        const JsonDocument config = fetch_rows("/api/v5/account/config");
        const std::array lists{fetch_rows("/api/v5/public/instruments?instType=SPOT"),
                               fetch_rows("/api/v5/public/instruments?instType=SWAP")};
        std::vector<Json> rows;
        std::vector<std::string_view> names;
        for (const JsonDocument& list : lists) {
            for (const Json row : list["data"]) {
                rows.push_back(row);
                names.push_back(row["instId"].text());
            }
        }
        // The account's mode is spot, futures, or one of two in which all assets are margin.
        const Json account = config["data"].at(0);
        const std::int64_t mode = account["acctLv"].integer().value_or(1);
        for (const std::size_t place : choose_markets(options_.markets, names)) {
            const Instrument& instrument = instruments_.emplace_back(reader_.add(rows[place]));
            const auto code = rows[place]["instIdCode"].count();
            if (!code) throw BadInput{fmt::format("{} cannot be traded: it has no instIdCode", quote(instrument.name))};
            writer_.add(instrument, *code, instrument.is_contract() || mode > 2 ? "cross" : "cash");
        }
        if (!trades_contracts()) return;
        if (mode == 1) throw BadInput{"the account is in OKX's spot mode, which has no swaps: set it to futures mode"};
        if (account["posMode"] != "net_mode") throw BadInput{std::string{hedge_mode_refusal}};
    }

    void set_ids(ClientIds ids) override { writer_.ids = reader_.ids = ids.alphanumeric(); }

    void read_clock() override {
        ask_for_time("/api/v5/public/time", [](Json body) { return body["data"].at(0)["ts"]; });
    }

    void refresh() {
        refresh_.start_after(refresh_interval);
        read_clock();
    }

    // Requests.

    /// Neighbours of one kind and for one connection leave as one message.
    void add_to_batch(const Request& request, Moment now, std::vector<Request>& unsent) {
        const Request sent = request.kind == Request::Kind::replace ? cancel_of(request) : request;
        const std::size_t connection = connections_.selector.choose(request, now.instant);
        if (!batch_.empty() && (batch_.front().kind != sent.kind || connection != batch_connection_ ||
                                batch_.size() == OkxWriter::max_batch)) {
            send_batch(now, unsent);
        }
        batch_connection_ = connection;
        originals_[batch_.size()] = &request;
        batch_.push_back(sent);
    }

    void send_batch(Moment now, std::vector<Request>& unsent) {
        if (batch_.empty()) return;
        const bool is_sent =
            connections_.send(batch_connection_, writer_.requests(calls_.next_id(), batch_, now.venue_time));
        std::size_t size = batch_.size();
        for (const Request* const request : std::span{originals_}.first(size)) {
            if (!is_sent) {
                unsent.push_back(*request);
                continue;
            }
            calls_.add(batch_connection_, now.instant, {*request, now.venue_time, std::exchange(size, 0)});
            connections_.selector.note_sent(batch_connection_, *request, now.instant);
        }
        batch_.clear();
    }

    void send_stop(const Request& request) {
        // What it triggers is a market order, or a plain limit order.
        const NewOrder& terms = request.terms;
        if (request.places() && terms.type == OrderType::limit && (terms.tif != TimeInForce::gtc || terms.post_only)) {
            return report_failure(request, Reason::bad_terms, pass_on_);
        }
        rest_.send(writer_.stop(request, venue_time(), hosts().simulated),
                   [this, request](const RestQueue::Answer& answer) {
                       const Json row = answer.body["data"].at(0);
                       if (row["sCode"] == "0") return take_stop_answer(request, row);
                       const OkxError error = take_error(row["sCode"] ? row : answer.body, request.places());
                       if (request.places() || error.kind != OkxError::Kind::rejected)
                           return report_error(request, error);
                       // It may have triggered. Its order's client id is not ours, so that is canceled by its number.
                       waiting_stops_.erase(request.order);
                       cancel_triggered(request);
                   });
    }

    void take_stop_answer(const Request& request, Json row) {
        if (!request.places())
            return report_stop({.kind = Report::Kind::closed, .order = request.order, .closed = CloseReason::canceled});
        report_stop({Report::Kind::open, request.order, request.terms.instrument,
                     OrderNumber{row["algoId"].count().value_or(0)}});
    }

    void report_stop(const Report& report) {
        report.kind == Report::Kind::open ? void(waiting_stops_.insert(report.order))
                                          : void(waiting_stops_.erase(report.order));
        pass_on_(report);
    }

    void cancel_triggered(const Request& request) {
        const auto failed = [this, request] { report_failure(request, Reason::unknown_order, pass_on_); };
        if (request.number == OrderNumber::none) return failed();
        rest_.send(writer_.cancel_by_number(request, venue_time(), hosts().simulated),
                   [failed](const RestQueue::Answer& answer) {
                       if (answer.body["code"] != "0") failed();
                   });
    }

    /// Acts on what an error says of more than its own request. `source` has a `code` and `msg`, or an `sCode` and
    /// `sMsg`.
    OkxError take_error(Json source, bool of_order) {
        const bool is_row = static_cast<bool>(source["sCode"]);
        const Json code = source[is_row ? "sCode" : "code"];
        const OkxError error = OkxError::of(code);
        if (!code) return error;
        const std::string message = fmt::format("{} ({})", source[is_row ? "sMsg" : "msg"].text(), code.text());
        if (error.kind == OkxError::Kind::throttled) take_hold(of_order, okx_limit_window, message);
        if (error.kind == OkxError::Kind::stale_timestamp) read_clock();
        if (error.kind == OkxError::Kind::fatal) {
            fail(message);
        } else if (error.reason == Reason::none) {
            warn(message);
        }
        return error;
    }

    void report_error(const Request& request, OkxError error) {
        if (error.kind != OkxError::Kind::in_doubt) {
            return report_failure(request, error.reason == Reason::none ? Reason::cannot_trade : error.reason,
                                  pass_on_);
        }
        request.kind == Request::Kind::replace ? doubt_cancel_of(request) : report_doubt(request);
    }

    // The WebSocket.

    void on_open(std::size_t connection) override { connections_.send(connection, writer_.login(venue_time())); }

    void on_down(std::size_t connection, std::string_view cause) override {
        note_down(connections_, connection, cause);
        calls_.abandon(connection, [&](const Call& lost) { report_error(lost.request, {OkxError::Kind::in_doubt}); });
    }

    void on_message(std::size_t connection, std::string_view text) override {
        const Json json = parser_.parse(text);
        if (!json)
            return connections_.hang_up(connection, "a message could not be read: " + parser_.status().error().message);
        if (json["op"] || (json["id"] && json["event"] == "error")) return take_answers(connection, json);
        if (json["event"]) return take_notice(connection, json);
        const Json channel = json["arg"]["channel"];
        for (const Json row : json["data"]) {
            if (channel == "orders") take_update(row);
            // The push does not say which market was paid for.
            if (row["eventType"] == "funding_fee") expect_funding();
        }
    }

    void take_notice(std::size_t connection, Json notice) {
        const Json event = notice["event"];
        if (event == "login") {
            connections_.send(connection, R"({"op":"subscribe","args":[{"channel":"balance_and_position"},)"
                                          R"({"channel":"orders","instType":"ANY"}]})");
        } else if (event == "subscribe" && notice["arg"]["channel"] == "orders" && !connections_.is_up(connection)) {
            connections_.set_up(connection);
            note_up();
        } else if (event == "notice" || event == "channel-conn-count-error") {
            // The server is about to close for an upgrade, or has ended a subscription.
            connections_.hang_up(connection, event == "notice" ? notice["msg"].text() : event.text());
        } else if (event == "error") {
            (void)take_error(notice, false);
            if (!connections_.is_up(connection)) connections_.hang_up(connection, notice["msg"].text());
        }
    }

    void take_update(Json order) {
        if (const auto forced = reader_.forced_close(order)) return report_forced_close(*forced);
        if (const auto stop = reader_.ids.read(order["algoClOrdId"].text())) waiting_stops_.erase(*stop);
        reader_.update(order, pass_on_);
    }

    void take_answers(std::size_t connection, Json message) {
        const std::uint64_t first = message["id"].count().value_or(0);
        for (std::size_t index = 0, size = 1; index < size; ++index) {
            const auto answered = calls_.take(first + index, connection);
            if (!answered) continue;
            if (index == 0) size = answered->call.batch_size;
            connections_.selector.note_answer(connection, answered->sent, connections_.now());
            const Json row = message["data"].at(index);
            take_answer(answered->call, row["sCode"] ? row : message);
        }
    }

    /// Success only means that the request was taken. The `orders` channel says what it did.
    void take_answer(const Call& answered, Json row) {
        const Request& request = answered.request;
        if (row["sCode"] != "0") {
            const bool of_order = request.kind == Request::Kind::place || request.kind == Request::Kind::reduce;
            return report_error(request, take_error(row, of_order));
        }
        if (request.kind == Request::Kind::replace) return place_successor(request, answered.time);
        if (request.kind != Request::Kind::place) return;
        pass_on_({Report::Kind::open, request.order, request.terms.instrument,
                  OrderNumber{row["ordId"].count().value_or(0)}});
    }

    // Queries.

    /// `take` is given the rows, or nothing if the query failed. If the venue lacks the order that is asked about, it
    /// is reported absent.
    void query(std::string target, std::function<void(Json rows)> take, OrderId asked_about = OrderId::none) {
        rest_.ask(get(std::move(target)), [this, take = std::move(take), asked_about](const RestQueue::Answer& answer) {
            if (answer.body["code"] == "0") return take(answer.body["data"]);
            if (!answer.body["code"]) warn(answer.problem);
            const bool is_absent = take_error(answer.body, false).reason == Reason::unknown_order;
            take(answer.body[""]);
            if (is_absent) pass_on_({.kind = Report::Kind::absent, .order = asked_about});
        });
    }

    void list(const Listing& listing, std::string_view after = {}, int page = 1) {
        const std::string cursor = after.empty() ? "" : "&after=" + transport::query_encode(after);
        query(listing.target + cursor, [this, listing, page](Json rows) {
            listing.take(rows);
            const Json last = rows.at(rows_in_page - 1)[listing.cursor];
            last&& page < max_pages ? list(listing, last.text(), page + 1) : listing.done(rows && !last);
        });
    }

    void catch_up() override {
        lacks_orders_ = false;
        const auto take = [this](Json orders) {
            for (const Json order : orders) {
                if (const auto report = reader_.state(order)) pass_on_(*report);
            }
        };
        list(
            {"/api/v5/trade/orders-pending?limit=100", "ordId", take, [this](bool whole) { lacks_orders_ |= !whole; }});
        list_stops();
    }

    /// This socket tells nothing of a stop that was canceled, or failed when it triggered. One that is gone is asked
    /// about.
    void list_stops() {
        const auto gone = std::make_shared<std::set<OrderId>>(waiting_stops_);
        const auto take = [this, gone](Json stops) {
            for (const Json stop : stops) {
                const auto report = reader_.stop(stop);
                if (report) gone->erase(report->order);
                if (report) report_stop(*report);
            }
        };
        const auto done = [this, gone](bool whole) {
            lacks_orders_ |= !whole;
            if (!whole) return;
            for (const OrderId order : *gone) report_stop({Report::Kind::in_doubt, order});
        };
        list({"/api/v5/trade/orders-algo-pending?ordType=conditional", "algoId", take, done});
    }

    void take_balances(Json rows) {
        reads_account_ = rows && trades_contracts();
        if (!rows || reports_ == nullptr) return;
        const Json details = rows.at(0)["details"];
        if (trades_spot()) reports_->on_balances(OkxReader::balances(details));
        if (!trades_contracts()) return;
        query("/api/v5/account/positions?instType=SWAP", [this, wallets = OkxReader::wallets(details)](Json positions) {
            reads_account_ = false;
            if (positions && reports_ != nullptr) reports_->on_positions(reader_.positions(positions), wallets);
        });
    }

    void read_funding(Timestamp after) override {
        const auto payments = std::make_shared<std::vector<FundingPayment>>();
        const auto take = [this, payments](Json bills) {
            std::ranges::copy(reader_.funding(bills), std::back_inserter(*payments));
        };
        const auto done = [this, payments](bool whole) {
            std::ranges::reverse(*payments);
            if (whole) report_funding(*payments);
        };
        list({fmt::format("/api/v5/account/bills?type=8&begin={}", std::string_view{Digits{after}}), "billId", take,
              done});
    }

    void inquire(const Request& request) {
        if (!inquiries_.insert(request.order).second) return;
        const std::string id{writer_.ids.name(request.order).view()};
        if (!request.terms.stop_price) return ask_for_order(request, "clOrdId=" + id);
        const auto take = [this, request](Json rows) {
            const Json stop = rows.at(0);
            const Json order = stop["ordIdList"].at(0) ? stop["ordIdList"].at(0) : stop["ordId"];
            if (const auto number = order.count()) return ask_for_order(request, fmt::format("ordId={}", *number));
            inquiries_.erase(request.order);
            if (const auto report = reader_.stop(stop)) report_stop(*report);
        };
        query("/api/v5/trade/order-algo?algoClOrdId=" + id, take, request.order);
    }

    void ask_for_order(const Request& request, std::string_view which) {
        const auto take = [this, request](Json rows) {
            const auto state = reader_.state(rows.at(0));
            if (!state) return void(inquiries_.erase(request.order));
            state->filled > request.filled ? ask_for_fills(*state, time_in(rows.at(0)["cTime"]))
                                           : report_inquiry({}, *state);
        };
        const std::string market = transport::query_encode(instruments_[request.terms.instrument].name);
        query(fmt::format("/api/v5/trade/order?instId={}&{}", market, which), take, request.order);
    }

    void ask_for_fills(const Report& state, Timestamp created) {
        const auto fills = std::make_shared<std::vector<OwnFill>>();
        const auto take = [this, fills, state](Json rows) {
            for (const Json row : rows) fills->push_back(reader_.fill(row, state.instrument));
        };
        const auto done = [this, fills, state](bool whole) {
            std::ranges::reverse(*fills);
            whole ? report_inquiry(*fills, state) : void(inquiries_.erase(state.order));
        };
        // The first has three days of fills. The second has three months, and a lower rate limit.
        const std::string_view route = venue_time() - created < std::chrono::days{2} ? "fills" : "fills-history";
        const Instrument& instrument = instruments_[state.instrument];
        list({fmt::format("/api/v5/trade/{}?instType={}&instId={}&ordId={}", route,
                          instrument.is_contract() ? "SWAP" : "SPOT", transport::query_encode(instrument.name),
                          fmt::underlying(state.number)),
              "billId", take, done});
    }

    OkxWriter writer_;
    OkxReader reader_;
    JsonParser parser_;
    PendingCalls<Call> calls_;
    /// Within `send`: what goes into the next message, and the requests that it stands for.
    std::vector<Request> batch_;
    std::array<const Request*, OkxWriter::max_batch> originals_{};
    std::size_t batch_connection_ = 0;
    std::set<OrderId> waiting_stops_;
    bool reads_account_ = false;
    bool lacks_orders_ = false;
    transport::Timer refresh_;
};

}  // namespace

std::unique_ptr<Connector> connect_okx(transport::Loop& loop, ConnectorOptions options) {
    return std::make_unique<OkxConnector>(loop, std::move(options));
}

}  // namespace pitside::trader
