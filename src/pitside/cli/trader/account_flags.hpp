#pragma once

#include "pitside/cli/command_line.hpp"
#include "pitside/trader/connector/connector.hpp"
#include "pitside/trader/feed/options.hpp"

namespace pitside::cli {

/// Where `trade` sends its orders, and as whom.
class AccountFlags {
public:
    void declare(CommandLine& command);

    /// Throws `BadInput` for an address off this machine without `--live`, before anything is dialled. For the local
    /// venue it may make the account a key.
    [[nodiscard]] trader::ConnectorOptions connector_options(std::span<const std::string> markets) const;

    [[nodiscard]] std::unique_ptr<trader::Connector> connect(transport::Loop& loop,
                                                             const trader::ConnectorOptions& options) const;

    /// That venue's feed of a kind, or with none the kind that goes with the connector.
    [[nodiscard]] feed::Options own_feed(const trader::ConnectorOptions& options, std::string_view kind = {}) const;

    [[nodiscard]] bool live() const noexcept { return live_; }
    [[nodiscard]] const std::string& ca_file() const noexcept { return ca_file_; }

private:
    /// Throws `BadInput`.
    [[nodiscard]] trader::ConnectorKind kind() const;
    [[nodiscard]] std::optional<trader::Credentials> given_credentials() const;
    [[nodiscard]] trader::Credentials local_credentials() const;
    [[nodiscard]] std::string data() const;

    std::string connector_ = "native";
    std::optional<std::string> data_;
    std::optional<std::string> account_;
    std::optional<std::string> url_;
    std::optional<std::string> credentials_file_;
    std::string ca_file_;
    std::uint64_t connections_ = 1;
    bool live_ = false;
    bool cancel_on_disconnect_ = false;
    bool keep_orders_ = false;
};

}  // namespace pitside::cli
