#pragma once

#include "pitside/transport/http/message.hpp"
#include "pitside/venue/gateway/keyring.hpp"
#include "pitside/venue/shards/shards.hpp"

namespace pitside::venue {

/// What the path of each admin route starts with.
constexpr std::string_view admin_prefix = "/admin/v1/";

/// The key whose token the request bears, or else the answer that refuses it.
[[nodiscard]] Result<Key, transport::HttpResponse> caller_of(const transport::HttpRequest& request,
                                                             const Keyring& keyring);

/// The same for an admin.
[[nodiscard]] Result<Key, transport::HttpResponse> admin_of(const transport::HttpRequest& request,
                                                            const Keyring& keyring);

/// The shard that a request's query is for. Null on a front, if it names none.
[[nodiscard]] Result<const ServedShard*> shard_named(const Shards& shards, std::string_view query);

/// Gives `take` each parameter's name and decoded value, until it fails.
[[nodiscard]] Status visit_parameters(std::string_view query,
                                      FunctionRef<Status(std::string_view, const std::string&)> take);

}  // namespace pitside::venue
