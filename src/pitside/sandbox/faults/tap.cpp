#include "pitside/sandbox/faults/tap.hpp"

#include <algorithm>

#include "pitside/protocol/json/json.hpp"
#include "pitside/protocol/native/messages.hpp"
#include "pitside/sandbox/faults/wire.hpp"
#include "pitside/transport/http/url.hpp"

namespace pitside::sandbox {
namespace {

using transport::ConnectionId;

/// A connection whose request gets no answer is cut after this, by when its client has given up.
constexpr Duration unanswered_time = std::chrono::minutes{1};

std::optional<Fault> hit_either(Faults& faults, FaultKind one, FaultKind other, const FaultTarget& target) {
    auto fault = faults.hit(one, target);
    return fault ? fault : faults.hit(other, target);
}

}  // namespace

FaultTap::FaultTap(transport::Loop& loop, transport::Server& server, Faults& faults, Venue& venue)
    : loop_{loop}, server_{server}, faults_{faults}, venue_{venue}, held_{loop, server} {
    server.set_tap(*this);
}

void FaultTap::drop_websockets() {
    for (const auto& [connection, client] : clients_) {
        const bool is_open = client.upgraded && server_.is_open(connection);
        if (is_open && faults_.hit(FaultKind::drop, client.target)) server_.cut(connection);
    }
}

void FaultTap::forget() {
    held_.clear();
    clients_.clear();
}

void FaultTap::on_request(const transport::ServerRequest& request, FunctionRef<void()> route) {
    const ConnectionId connection = request.id.connection;
    const Gateway gateway = gateway_at(request.path());
    if (gateway == Gateway::none) {
        clients_.erase(connection);
        return route();
    }
    const bool is_page = transport::query_value(request.query(), "client") == "page";
    const FaultTarget target{account_of(request), std::string{is_page ? page_path : request.path()}};
    Client& client = clients_[connection] = {.gateway = gateway, .target = target};
    if (faults_.hit(FaultKind::drop, target)) return server_.cut(connection);
    if (gateway == Gateway::native) return route();

    if (const auto fault = hit_either(faults_, FaultKind::rate_limit, FaultKind::server_error, target)) {
        const wire::ErrorReply refusal{*fault, loop_.now(), loop_.wall_time()};
        server_.respond(request.id, wire::to_response(refusal.failure, refusal.retry_after));
    } else if (gateway == Gateway::rest) {
        if (wire::changes_orders(request)) doom(client, "");
        with_skew(target, route);
    } else {
        route();
    }
}

bool FaultTap::on_response(transport::RequestId request, transport::HttpResponse& response) {
    Client* const client = find(request.connection);
    if (client == nullptr || held_.releasing()) return true;
    if (const auto doomed = client->doomed.extract("")) {
        if (doomed.mapped() == FaultKind::no_answer) {
            held_.cut_after(unanswered_time, request.connection);
            return false;
        }
        response = wire::to_response(binance::failures::fate_unknown());
    }
    const auto delay = faults_.hit(FaultKind::delay, client->target);
    if (delay) held_.respond_after(delay->by, request, std::move(response));
    return !delay;
}

void FaultTap::on_upgrade(transport::RequestId request) {
    if (Client* const client = find(request.connection)) client->upgraded = true;
}

void FaultTap::on_message(ConnectionId connection, const transport::Message& message, FunctionRef<void()> deliver) {
    Client* const client = find(connection);
    if (client != nullptr && client->gateway == Gateway::api)
        return on_api_message(connection, *client, message.text(), deliver);
    if (client != nullptr && client->gateway == Gateway::native) {
        if (const auto token = wire::login_token(message.payload)) {
            client->target.account = venue_.account_of_token(*token);
            if (faults_.hit(FaultKind::drop, client->target)) return server_.cut(connection);
        }
    }
    deliver();
}

void FaultTap::on_api_message(ConnectionId connection, Client& client, std::string_view text,
                              FunctionRef<void()> deliver) {
    if (faults_.all().empty() && client.target.account != AccountId::none) return deliver();
    const auto parsed = JsonDocument::parse(text);
    if (!parsed) return deliver();
    const Json request = parsed->root();
    if (const Json key = request["params"]["apiKey"]) {
        client.target.account = venue_.account_of_key(key.text());
    }

    if (faults_.hit(FaultKind::drop, client.target)) return server_.cut(connection);
    if (const auto fault = hit_either(faults_, FaultKind::rate_limit, FaultKind::server_error, client.target)) {
        const wire::ErrorReply refusal{*fault, loop_.now(), loop_.wall_time()};
        return answer(connection, refusal.failure, request["id"].to_text());
    }
    if (wire::changes_orders(request["method"].text())) doom(client, request["id"].to_text());
    with_skew(client.target, deliver);
}

bool FaultTap::on_send(ConnectionId connection, transport::MessageType type, Bytes payload) {
    Client* const client = find(connection);
    if (client == nullptr || held_.releasing()) return true;
    if (withholds(connection, *client, as_text(payload))) return false;

    const auto delay = faults_.hit(FaultKind::delay, client->target);
    if (!delay && !held_.holds(connection)) return true;
    held_.send_after(delay ? delay->by : Duration{}, connection, type, payload);
    return false;
}

bool FaultTap::withholds(ConnectionId connection, Client& client, std::string_view text) {
    if (client.gateway == Gateway::native) return false;
    if (client.gateway == Gateway::streams || !wire::is_answer(text)) {
        if (faults_.all().empty()) return false;
        return faults_.hit(FaultKind::silence, client.target) ||
               (wire::is_depth_update(text) && faults_.hit(FaultKind::depth_gap, client.target));
    }
    const auto found =
        std::ranges::find_if(client.doomed, [&](const auto& doomed) { return wire::is_answer_to(text, doomed.first); });
    if (found == client.doomed.end()) return false;
    if (const auto doomed = client.doomed.extract(found); doomed.mapped() == FaultKind::timeout) {
        answer(connection, binance::failures::fate_unknown(), doomed.key());
    }
    return true;
}

void FaultTap::answer(ConnectionId connection, const binance::Failure& failure, std::string_view id) {
    const transport::SendResult sent = server_.send_text(connection, wire::to_answer(failure, id));
    if (sent != transport::SendResult::queued) server_.cut(connection);
}

void FaultTap::doom(Client& client, std::string id) {
    constexpr std::size_t most_doomed = 1024;
    if (client.doomed.size() == most_doomed) return;
    if (const auto fault = hit_either(faults_, FaultKind::timeout, FaultKind::no_answer, client.target)) {
        client.doomed[std::move(id)] = fault->kind;
    }
}

void FaultTap::with_skew(const FaultTarget& target, FunctionRef<void()> serve) {
    const auto skew = faults_.hit(FaultKind::clock_skew, target);
    if (skew) venue_.skew_clock(skew->by);
    serve();
    if (skew) venue_.skew_clock(faults_.standing_skew());
}

FaultTap::Gateway FaultTap::gateway_at(std::string_view path) noexcept {
    if (wire::starts_with_any(path, {"/api/", "/fapi/", "/futures/data/", "/sapi/"})) return Gateway::rest;
    if (wire::starts_with_any(path, {"/ws-api/", "/ws-fapi/"})) return Gateway::api;
    if (wire::starts_with_any(path, {"/ws", "/stream", "/public/", "/market/", "/private/", "/fstream/"}))
        return Gateway::streams;
    return path == native::path ? Gateway::native : Gateway::none;
}

FaultTap::Client* FaultTap::find(ConnectionId connection) noexcept {
    const auto found = clients_.find(connection);
    return found == clients_.end() ? nullptr : &found->second;
}

AccountId FaultTap::account_of(const transport::ServerRequest& request) const {
    if (const auto key = request.header("X-MBX-APIKEY")) return venue_.account_of_key(*key);
    return request.upgrade ? venue_.account_streamed_by(request) : AccountId::none;
}

}  // namespace pitside::sandbox
