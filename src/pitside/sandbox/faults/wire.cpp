#include "pitside/sandbox/faults/wire.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/protocol/native/framing.hpp"

namespace pitside::sandbox::wire {
namespace {

constexpr std::string_view answer_start = R"({"id":)";

}  // namespace

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) noexcept {
    return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool changes_orders(const transport::HttpRequest& request) noexcept {
    const std::string_view path = request.path();
    return request.method != "GET" && !path.ends_with("/test") &&
           starts_with_any(path, {"/api/v3/order", "/api/v3/openOrders", "/fapi/v1/order", "/fapi/v1/batchOrders",
                                  "/fapi/v1/allOpenOrders", "/fapi/v1/algo"});
}

bool changes_orders(std::string_view api_method) noexcept {
    if (api_method.starts_with("v3/")) api_method.remove_prefix(3);
    if (api_method == "order.amendments") return false;
    return starts_with_any(api_method,
                           {"order.place", "order.cancel", "order.amend", "order.modify", "algoOrder.place",
                            "algoOrder.cancel", "orderList.place", "orderList.cancel", "openOrders.cancelAll"});
}

bool is_depth_update(std::string_view message) noexcept {
    return message.find(R"("e":"depthUpdate")") != std::string_view::npos;
}

bool is_answer(std::string_view message) noexcept { return message.starts_with(answer_start); }

bool is_answer_to(std::string_view message, std::string_view id) {
    return message.starts_with(fmt::format("{}{},", answer_start, id));
}

std::optional<std::string_view> login_token(Bytes frame) noexcept {
    const auto message = native::first_message(frame);
    if (!message || message->type != native::type_of<native::Login>()) return std::nullopt;
    native::Query query;
    if (native::decode(*message, query) != native::DecodeFault::none) return std::nullopt;
    return std::get<native::Login>(query).token;
}

ErrorReply::ErrorReply(const Fault& fault, Instant now, Timestamp wall_time) {
    using std::chrono::milliseconds;
    using std::chrono::seconds;
    if (fault.kind == FaultKind::server_error) {
        failure = binance::failures::unavailable("a fault was switched on");
        failure.status = static_cast<int>(fault.status);
        return;
    }
    retry_after = std::max(std::chrono::ceil<seconds>(fault.until.value_or(now) - now), seconds{1});
    failure = {-1003, "Too many requests queued.", 429};
    const Duration server_time = wall_time.time_since_epoch();
    JsonWriter json{failure.data};
    json.begin_object().field("serverTime", server_time / milliseconds{1});
    json.field("retryAfter", (server_time + retry_after) / milliseconds{1}).end_object();
}

transport::HttpResponse to_response(const binance::Failure& failure, std::chrono::seconds retry_after) {
    std::string body;
    JsonWriter json{body};
    failure.write(json);
    transport::HttpResponse response = transport::HttpResponse::json(failure.status, std::move(body));
    if (retry_after.count() > 0) response.headers.push_back({"Retry-After", std::to_string(retry_after.count())});
    return response;
}

std::string to_answer(const binance::Failure& failure, std::string_view id) {
    std::string text;
    JsonWriter json{text};
    failure.write(json.begin_object().key("id").literal(id).field("status", failure.status).key("error"));
    json.end_object();
    return text;
}

}  // namespace pitside::sandbox::wire
