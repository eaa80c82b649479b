#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pitside/base/result.hpp"

namespace pitside::transport {

/// An http, https, ws or wss URL. Both clients take all four.
struct Url {
    bool tls = false;
    /// A name or an IP address, without brackets.
    std::string host;
    std::uint16_t port = 0;
    /// The path and the query. It starts with a slash.
    std::string target;

    [[nodiscard]] static Result<Url> parse(std::string_view text);

    /// As in a Host header: with the port, unless that is the scheme's own.
    [[nodiscard]] std::string authority() const;
};

/// 1 to 64 URLs with commas between, each of which `Url::parse` takes.
[[nodiscard]] Result<std::vector<std::string>> split_urls(std::string_view list);

/// The first value of `name` in "a=1&b=two+words", decoded.
[[nodiscard]] std::optional<std::string> query_value(std::string_view query, std::string_view name);

/// Decodes `%NN`, and `+` as a space. A malformed escape stays as it is.
[[nodiscard]] std::string query_decode(std::string_view text);
[[nodiscard]] std::string query_encode(std::string_view text);

}  // namespace pitside::transport
