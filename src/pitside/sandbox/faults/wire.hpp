#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pitside/protocol/binance/failure.hpp"
#include "pitside/sandbox/faults/faults.hpp"
#include "pitside/transport/http/message.hpp"

// What faults need to know of the gateways' messages.
namespace pitside::sandbox::wire {

[[nodiscard]] bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) noexcept;

/// Whether it places, amends or cancels an order.
[[nodiscard]] bool changes_orders(const transport::HttpRequest& request) noexcept;
[[nodiscard]] bool changes_orders(std::string_view api_method) noexcept;

[[nodiscard]] bool is_depth_update(std::string_view message) noexcept;

/// Whether a message of the WebSocket API is an answer; or the answer to the request with this id, which is JSON.
[[nodiscard]] bool is_answer(std::string_view message) noexcept;
[[nodiscard]] bool is_answer_to(std::string_view message, std::string_view id);

/// The token, if a native frame starts with a login.
[[nodiscard]] std::optional<std::string_view> login_token(Bytes frame) noexcept;

/// What a `rate_limit` or a `server_error` answers.
struct ErrorReply {
    ErrorReply(const Fault& fault, Instant now, Timestamp wall_time);

    binance::Failure failure;
    /// Zero if it is no rate limit.
    std::chrono::seconds retry_after{};
};

[[nodiscard]] transport::HttpResponse to_response(const binance::Failure& failure,
                                                  std::chrono::seconds retry_after = {});
[[nodiscard]] std::string to_answer(const binance::Failure& failure, std::string_view id);

}  // namespace pitside::sandbox::wire
