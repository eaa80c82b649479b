#pragma once

#include <string>
#include <string_view>

#include "pitside/base/json_writer.hpp"
#include "pitside/model/reason.hpp"

// Binance's errors. Clients tell them apart by their exact wording as well as by their codes.
namespace pitside::binance {

struct Failure {
    int code = 0;
    std::string message;
    /// Of HTTP, which the WebSocket API uses too.
    int status = 400;
    /// More to say, as JSON.
    std::string data;
    /// Of a command that the core has rejected.
    Reason reason{};

    void write(JsonWriter& json) const;
};

namespace failures {

[[nodiscard]] Failure fate_unknown();
[[nodiscard]] Failure busy();
/// The request was not carried out, and may be sent again.
[[nodiscard]] Failure unavailable(std::string_view cause);
[[nodiscard]] Failure unsupported(std::string_view what, int status = 400);

[[nodiscard]] Failure malformed_key();
[[nodiscard]] Failure rejected_key();
[[nodiscard]] Failure bad_signature();

[[nodiscard]] Failure missing(std::string_view parameter);
[[nodiscard]] Failure missing_both(std::string_view one, std::string_view other);
[[nodiscard]] Failure illegal(std::string_view parameter, std::string_view legal_range);
[[nodiscard]] Failure invalid(std::string_view parameter);
[[nodiscard]] Failure not_required(std::string_view parameter);
[[nodiscard]] Failure bad_combination();
[[nodiscard]] Failure filter(std::string_view name);

[[nodiscard]] Failure no_such_order();
[[nodiscard]] Failure wrong_client_id();
[[nodiscard]] Failure no_such_listen_key();

}  // namespace failures

/// What a rejected command was for. The value is its error code.
enum class Attempt : std::int16_t { place = -2010, cancel = -2011, amend = -2038 };

[[nodiscard]] Failure failure_of(Reason reason, Attempt attempt);

/// The way back, for a client. It is `none` for an error that is not about the order.
[[nodiscard]] Reason reason_of(std::string_view message) noexcept;

}  // namespace pitside::binance
