#pragma once

#include "pitside/venue/gateway/admin/operation.hpp"

// The routes about the master secret. A front's is that of shard 0, as its keys are.
namespace pitside::venue {

/// `op` is `change_secret` or `retire_secret`.
[[nodiscard]] ReadOperation read_secret_op(script::Reader& reader, std::string_view op, std::string_view body,
                                           const Shards& shards);

/// Which generations work, and for how long.
[[nodiscard]] transport::HttpResponse describe_secret(const Core& core);

/// The same as a sentence.
[[nodiscard]] std::string secret_text(const Core& core);

}  // namespace pitside::venue
