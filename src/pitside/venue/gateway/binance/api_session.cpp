#include "pitside/venue/gateway/binance/api_session.hpp"

#include <fmt/core.h>

#include "pitside/protocol/binance/api_message.hpp"
#include "pitside/transport/http/url.hpp"
#include "pitside/venue/gateway/binance/methods/table.hpp"
#include "pitside/venue/gateway/binance/routes.hpp"
#include "pitside/venue/gateway/keyring.hpp"

namespace pitside::venue::binance_gateway {
namespace {

// At either of these, the session reads no further until it is below both.
constexpr std::size_t max_unanswered = 256;
constexpr std::size_t max_unsent_bytes = 256 * 1024;

constexpr std::size_t max_subscriptions = 1000;

class ApiCall final : public Call {
public:
    ApiCall(Context& shared, Parameters&& given, const transport::Address& from, std::shared_ptr<ApiSession> session,
            binance::MessageId&& id, bool returns_rate_limits)
        : Call{shared.shards, shared.services.thread_shares, std::move(given), from},
          context_{shared},
          session_{std::move(session)},
          id_{std::move(id)},
          returns_rate_limits_{parameters.flag("returnRateLimits").value_or(returns_rate_limits)} {
        parameters.dialect = session_->dialect();
    }

    ApiSession* session() noexcept override { return session_->is_open() ? session_.get() : nullptr; }

    void fail_until(const Limits::Excess& excess) override {
        const ClientClock& clock = context_.services.client_clock;
        Failure failure = excess.failure;
        JsonWriter json{failure.data};
        json.begin_object().field("serverTime", dialect().count(clock.at(shards.turn_time())));
        json.field("retryAfter", dialect().count(clock.at(excess.until))).end_object();
        fail(failure);
    }

private:
    [[nodiscard]] Limits& limits() const noexcept { return context_.product(dialect()).limits; }

    void identify_connection() override { session_->identify(key.account); }

    void respond(int code, int status, WriteJson content) override {
        session_->respond(context_.answer.write([&](JsonWriter& json) { write_answer(json, code, status, content); }));
    }

    /// The rest of the message is put around the result, where that lies.
    void respond_with(std::string&& result) override {
        std::size_t place = 0;
        const std::string_view rest = context_.answer.write([&](JsonWriter& json) {
            write_answer(json, 0, 200, [&](JsonWriter& around) { place = around.literal("").size(); });
        });
        limits().count_answer(client, result.size(), shards.turn_time());
        session_->respond(result.insert(0, rest.substr(0, place)).append(rest.substr(place)));
    }

    void write_answer(JsonWriter& json, int code, int status, WriteJson content) {
        id_.write(json.begin_object().key("id"));
        json.field("status", status);
        const std::size_t start = (status == 200 ? json.key("result") : json.key("error")).size();
        content(json);
        context_.count_answer(code, *this, json.size() - start);
        if (returns_rate_limits_) write_rate_limits(json);
        json.end_object();
    }

    void write_rate_limits(JsonWriter& json) const {
        const Timestamp now = shards.turn_time();
        json.key("rateLimits").begin_array();
        for (const Allowance& orders : limits().orders) {
            if (counts_orders_) orders.write(json, orders.spent(spender_of(key.account), now));
        }
        limits().weight.write(json, limits().weight.spent(client, now));
        json.end_array();
    }

    Context& context_;
    std::shared_ptr<ApiSession> session_;
    binance::MessageId id_;
    bool returns_rate_limits_;
};

/// Over this API, ccxt sends its own parameters beside those that it has made of them. Each is let pass only there.
void pass_over_ccxt_echoes(Parameters& parameters) {
    static constexpr auto echoes = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"clientOrderId", "newClientOrderId"},
        {"clientOrderId", "origClientOrderId"},
        {"triggerPrice", "stopPrice"},
        {"stopLossPrice", "stopPrice"},
        {"takeProfitPrice", "stopPrice"},
        {"trailingPercent", "trailingDelta"},
        {"cost", "quoteOrderQty"},
    });
#pragma GCC unroll 8
    for (const auto& [echo, made] : echoes) {
        if (parameters.has(echo) && parameters.has(made)) parameters.text(echo);
    }
    if (parameters.peek("type") == "LIMIT_MAKER" || parameters.peek("postOnly") == "false") parameters.text("postOnly");
}

/// Null if the call has failed, or its connection has gone.
ApiSession* sound_session(Call& call) {
    if (!call.parameters_are_sound()) return nullptr;
    if (call.session() == nullptr) call.fail(failures::unavailable("the connection is closing"));
    return call.session();
}

void answer_subscription(Call& call, ApiSession& session, const Key& key, bool by_logon) {
    const auto id = session.subscribe(key, by_logon);
    if (!id) return call.fail(id.error());
    call.answer([&](JsonWriter& json) { json.begin_object().field("subscriptionId", *id).end_object(); });
}

}  // namespace

void serve_api(Context& context, transport::Server& server, const transport::ServerRequest& request) {
    // On loopback, only its requests will tell whose it is.
    const bool is_known = context.is_strict || !request.peer.is_loopback();
    const auto dialect =
        may_upgrade(context, server, request, is_known ? std::optional{spender_of(request.peer)} : std::nullopt);
    if (dialect) context.sockets.accept(std::make_shared<ApiSession>(context, server, request, *dialect), request.id);
}

ApiSession::ApiSession(Context& context, transport::Server& server, const transport::ServerRequest& request,
                       Dialect dialect)
    : ClientSocket{context.sockets, server, dialect},
      context_{context},
      peer_{request.peer},
      returns_rate_limits_{transport::query_value(request.query(), "returnRateLimits") != "false"},
      connected_{context.services.client_clock.now()} {}

void ApiSession::on_message(transport::ConnectionId, const transport::Message& message) {
    const Instant began = context_.services.loop.now();
    auto [id, name, parameters] = binance::ApiMessage::parse(message.text());
    const auto call = make_recycled<ApiCall>(context_, parameters ? std::move(*parameters) : Parameters{}, peer_,
                                             std::static_pointer_cast<ApiSession>(shared_from_this()), std::move(id),
                                             returns_rate_limits_);
    ++unanswered_;
    const Method* const method = find_method(name, dialect());
    if (!parameters) {
        call->fail(parameters.error());
    } else if (method == nullptr || (dialect().is_strict && method->at_binance == AtBinance::absent)) {
        call->fail(context_.lacks("the method " + quote(name), 400));
    } else if (dialect().is_strict && method->at_binance == AtBinance::retired) {
        call->fail({-1016, "This service is no longer available.", 410});
    } else {
        if (!dialect().is_strict) pass_over_ccxt_echoes(call->parameters);
        dispatch(context_, *method, call, call->parameters.text("apiKey").value_or(""), began);
    }
    call->share().charge(began);
    pace();
}

void ApiSession::respond(std::string_view message) {
    --unanswered_;
    send(message);
    pace();
}

void ApiSession::on_check_begun(KeyId key, bool reads_on) {
    ++checks_;
    checked_key_ = key;
    awaits_checks_ = awaits_checks_ || !reads_on;
}

void ApiSession::on_check_ended() {
    if (--checks_ == 0) awaits_checks_ = false;
    pace();
}

void ApiSession::pace() {
    const bool has_room = unanswered_ < max_unanswered && !awaits_checks_ && unsent_bytes() < max_unsent_bytes;
    if (std::exchange(is_reading_, has_room) != has_room) has_room ? release() : hold();
}

void ApiSession::on_gone() { unsubscribe(std::nullopt); }

void ApiSession::send_private(std::string_view subscription, std::string_view event) {
    send_json([&](JsonWriter& json) {
        json.begin_object().key("subscriptionId").literal(subscription).key("event").literal(event).end_object();
    });
}

void ApiSession::log_on(KeyId key) {
    if (key != key_) log_out();
    key_ = key;
    logged_on_ = context_.services.client_clock.now();
}

void ApiSession::log_out() {
    key_ = KeyId::none;
    end_subscriptions([](const Subscription& each) { return each.by_logon; });
}

void ApiSession::write_status(JsonWriter& json) const {
    json.begin_object();
    if (context_.services.keyring.find(key_)) {
        json.field("apiKey", auth::api_key_of(key_)).field("authorizedSince", dialect().count(logged_on_));
    } else {
        json.key("apiKey").null().key("authorizedSince").null();
    }
    json.field("connectedSince", dialect().count(connected_)).field("returnRateLimits", returns_rate_limits_);
    json.field("serverTime", dialect().count(context_.services.client_clock.now()));
    json.field("userDataStream", !subscriptions_.empty()).end_object();
}

Result<std::uint64_t, Failure> ApiSession::subscribe(const Key& key, bool by_logon) {
    if (std::ranges::find(subscriptions_, key.account, &Subscription::account) != subscriptions_.end()) {
        return Failure{-2035, "User Data Stream subscription already active."};
    }
    if (subscriptions_.size() == max_subscriptions) {
        return Failure{-1191, fmt::format("Too many subscriptions. Connection may create up to '{}' subscriptions at a "
                                          "time.",
                                          max_subscriptions)};
    }
    subscriptions_.push_back({next_subscription_, key.account, by_logon});
    context_.product(dialect()).subscribers.subscribe(key, *this, std::to_string(next_subscription_));
    return next_subscription_++;
}

bool ApiSession::unsubscribe(std::optional<std::uint64_t> id) {
    return end_subscriptions([&](const Subscription& each) { return each.id == id.value_or(each.id); });
}

bool ApiSession::end_subscriptions(FunctionRef<bool(const Subscription&)> unwanted) {
    for (const Subscription& each : subscriptions_) {
        if (!unwanted(each)) continue;
        const std::string name = std::to_string(each.id);
        context_.product(dialect()).subscribers.unsubscribe(each.account, *this, name);
        send_private(name, fmt::format(R"({{"e":"eventStreamTerminated","E":{}}})",
                                       dialect().count(context_.services.shards.now())));
    }
    return std::erase_if(subscriptions_, unwanted) != 0;
}

void ApiSession::write_subscriptions(JsonWriter& json) const {
    json.begin_array();
    for (const Subscription& each : subscriptions_) json.begin_object().field("subscriptionId", each.id).end_object();
    json.end_array();
}

void log_on(Call& call) {
    ApiSession* const session = sound_session(call);
    if (session == nullptr) return;
    if (call.dialect().is_strict && call.key.public_key.empty()) {
        return call.fail({-2028, "HMAC-SHA-256 API key is not supported."});
    }
    session->log_on(call.key.id);
    session_status(call);
}

void log_out(Call& call) {
    ApiSession* const session = sound_session(call);
    if (session == nullptr) return;
    session->log_out();
    session_status(call);
}

void session_status(Call& call) {
    if (const auto* const session = sound_session(call))
        call.answer([&](JsonWriter& json) { session->write_status(json); });
}

void list_subscriptions(Call& call) {
    const ApiSession* const session = sound_session(call);
    if (session != nullptr) call.answer([&](JsonWriter& json) { session->write_subscriptions(json); });
}

void subscribe_session(Call& call) {
    ApiSession* const session = sound_session(call);
    if (session == nullptr) return;
    const auto key = call.shards.home().core().key(session->key());
    if (!key) return call.fail(Failure{-1002, "You are not authorized to execute this request.", 401});
    answer_subscription(call, *session, *key, true);
}

void subscribe_signed(Call& call) {
    if (ApiSession* const session = sound_session(call)) answer_subscription(call, *session, call.key, false);
}

void unsubscribe(Call& call) {
    const auto id = call.parameters.integer("subscriptionId");
    ApiSession* const session = sound_session(call);
    if (session == nullptr) return;
    if (!session->unsubscribe(id)) return call.fail(Failure{-2036, "User Data Stream subscription not active."});
    call.answer([](JsonWriter& json) { json.literal("{}"); });
}

}  // namespace pitside::venue::binance_gateway
