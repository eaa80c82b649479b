#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pitside/cli/command_line.hpp"
#include "pitside/trader/connector/native_client.hpp"

namespace pitside::cli {

/// How a client command finds a venue: a local one and its admin credentials by `--data`, or any by `--url` and a
/// token.
class VenueAddress {
public:
    VenueAddress() = default;
    VenueAddress(std::optional<std::string> data, std::optional<std::string> url, std::optional<std::string> token,
                 std::string ca_file)
        : data_{std::move(data)}, url_{std::move(url)}, token_{std::move(token)}, ca_file_{std::move(ca_file)} {}

    /// Adds `--data`, `--url`, `--token` and `--ca-file`.
    void declare(CommandLine& command);

    /// The URL, token and trust. Throws if they cannot be found.
    [[nodiscard]] trader::NativeClient::Options client_options() const;

    /// Calls an admin route, such as "status", and returns the body. With a `body` it is a POST. Throws unless the
    /// venue carried it out.
    [[nodiscard]] std::string call_admin(std::string_view route, std::optional<std::string> body = {}) const;

private:
    std::optional<std::string> data_;
    std::optional<std::string> url_;
    std::optional<std::string> token_;
    std::string ca_file_;
};

}  // namespace pitside::cli
