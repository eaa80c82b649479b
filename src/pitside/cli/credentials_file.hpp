#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "pitside/base/log.hpp"
#include "pitside/base/text.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/protocol/json/json.hpp"
#include "pitside/trader/connector/connector.hpp"

// A key, as `pitside key --json` prints it. No error shows any of its text. Each throws `BadInput`.
namespace pitside::cli {

[[nodiscard]] inline trader::Credentials credentials_in(const JsonDocument& key) {
    return {std::string{key["api_key"].text()}, std::string{key["secret"].text()},
            std::string{key["passphrase"].text()}};
}

[[nodiscard]] inline trader::Credentials read_credentials(const std::string& path) {
    const auto json = JsonDocument::parse(read_small_file(path).or_throw<BadInput>());
    if (!json || (*json)["api_key"].text().empty() || (*json)["secret"].text().empty()) {
        throw BadInput{fmt::format(R"({} must be a JSON object with "api_key" and "secret", in UTF-8, as )"
                                   "`pitside key ACCOUNT --json` prints",
                                   printable(path))};
    }
    using std::filesystem::perms;
    if ((std::filesystem::status(path).permissions() & perms::others_read) != perms::none) {
        log::warning(fmt::format("any user can read {0}: chmod 600 {0}", path));
    }
    return credentials_in(*json);
}

[[nodiscard]] inline std::optional<trader::Credentials> credentials_in_environment() {
    const char* const key = std::getenv("PITSIDE_API_KEY");
    const char* const secret = std::getenv("PITSIDE_API_SECRET");
    if (key == nullptr && secret == nullptr) return std::nullopt;
    if (key == nullptr || secret == nullptr) throw BadInput{"set both PITSIDE_API_KEY and PITSIDE_API_SECRET"};
    const char* const passphrase = std::getenv("PITSIDE_API_PASSPHRASE");
    return trader::Credentials{key, secret, passphrase != nullptr ? passphrase : ""};
}

}  // namespace pitside::cli
