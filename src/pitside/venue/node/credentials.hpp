#pragma once

#include <string>

#include "pitside/protocol/auth/master_secrets.hpp"
#include "pitside/transport/io/loop.hpp"
#include "pitside/venue/journal/data_directory.hpp"

// The files of a data directory by which a local command reaches its node as the admin.
namespace pitside::venue {

constexpr std::string_view secret_file = "secret";
/// Tells the venue's secret from a damaged one, or another venue's.
constexpr std::string_view secret_check_file = "secret-check";
/// Once the secret has been changed in place: it and its neighbours, by generation.
constexpr std::string_view generations_file = "secrets";

[[nodiscard]] Result<auth::MasterSecret> read_secret(const DataDirectory& data);

/// The same, unless it is not the one that the venue last had.
[[nodiscard]] Result<auth::MasterSecret> read_checked_secret(const DataDirectory& data);

/// For a start. It makes a missing one only if the journal holds no key that needs the old.
[[nodiscard]] Result<auth::MasterSecret> read_or_make_secret(const DataDirectory& data, transport::Loop& loop);

// Each replaces the secret, by a file that its owner alone can read.
[[nodiscard]] Result<auth::MasterSecret> make_secret(const DataDirectory& data, transport::Loop& loop);
[[nodiscard]] Status write_secret(const DataDirectory& data, const auth::MasterSecret& secret);

/// With no file, there are none.
[[nodiscard]] Result<auth::MasterSecrets::Generations> read_generations(const DataDirectory& data);
[[nodiscard]] Status write_generations(const DataDirectory& data, const auth::MasterSecrets::Generations& generations);

[[nodiscard]] auth::MasterSecret random_secret(transport::Loop& loop);

/// The URL that lets an admin in. It is there only while a node runs, or after a crash.
[[nodiscard]] Result<std::string> read_address(const DataDirectory& data);
[[nodiscard]] Status write_address(const DataDirectory& data, const std::string& url);
void remove_address(const DataDirectory& data);

}  // namespace pitside::venue
