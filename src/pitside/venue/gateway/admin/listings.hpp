#pragma once

#include <string_view>

#include "pitside/transport/http/message.hpp"
#include "pitside/venue/shards/shards.hpp"

namespace pitside::venue {

/// The answer to `GET /admin/v1/NAME?QUERY`, for one shard, or if that is null for all. `mode` is for the status.
[[nodiscard]] transport::HttpResponse list(const Shards& shards, const ServedShard* only, std::string_view mode,
                                           std::string_view name, std::string_view query);

}  // namespace pitside::venue
