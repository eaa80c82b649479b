#pragma once

#include <string>

#include "pitside/protocol/auth/master_secret.hpp"
#include "pitside/transport/io/loop.hpp"
#include "pitside/venue/journal/data_directory.hpp"

// The two files of a data directory by which a local command reaches its node as the admin.
namespace pitside::venue {

[[nodiscard]] Result<auth::MasterSecret> read_secret(const DataDirectory& data);

/// Makes it on the first start, readable by its owner alone.
[[nodiscard]] Result<auth::MasterSecret> read_or_make_secret(const DataDirectory& data, transport::Loop& loop);

[[nodiscard]] Status write_secret(const DataDirectory& data, const auth::MasterSecret& secret);

/// The URL that lets an admin in. It is there only while a node runs, or after a crash.
[[nodiscard]] Result<std::string> read_address(const DataDirectory& data);
[[nodiscard]] Status write_address(const DataDirectory& data, const std::string& url);
void remove_address(const DataDirectory& data);

}  // namespace pitside::venue
