#include "pitside/venue/gateway/admin/caller.hpp"

#include <fmt/core.h>

#include "pitside/base/measure.hpp"
#include "pitside/base/text.hpp"
#include "pitside/transport/http/url.hpp"
#include "pitside/venue/gateway/access.hpp"
#include "pitside/venue/gateway/admin/responses.hpp"

namespace pitside::venue {

Result<Key, transport::HttpResponse> caller_of(const transport::HttpRequest& request, const Keyring& keyring) {
    constexpr std::string_view bearer = "Bearer ";
    const std::string_view credentials = request.header("Authorization").value_or("");
    const Result<Key> key = equal_ignoring_case(credentials.substr(0, bearer.size()), bearer)
                                ? keyring.authenticate(credentials.substr(bearer.size()))
                                : Error{"send a token in the header Authorization: Bearer TOKEN"};
    if (!key) {
        transport::HttpResponse refusal = failure(401, "bad_token", key.error().message);
        refusal.headers.push_back({"WWW-Authenticate", "Bearer"});
        return refusal;
    }
    return *key;
}

Result<Key, transport::HttpResponse> admin_of(const transport::HttpRequest& request, const Keyring& keyring) {
    auto key = caller_of(request, keyring);
    if (const Status allowed = key ? authorize_admin(*key) : Status{}; !allowed) {
        return failure(403, "forbidden", allowed.error().message);
    }
    return key;
}

Result<const ServedShard*> shard_named(const Shards& shards, std::string_view query) {
    const auto text = transport::query_value(query, "shard");
    const auto number = parse_count(text.value_or(std::to_string(shards.home().number())));
    if (!number) return Error{"shard: " + number.error().message};
    const ServedShard* const shard = shards.find(*number);
    if (shard == nullptr) return Error{fmt::format("this node does not serve shard {}", *number)};
    return text || !shards.are_several() ? shard : nullptr;
}

Status visit_parameters(std::string_view query, FunctionRef<Status(std::string_view, const std::string&)> take) {
    while (!query.empty()) {
        const std::string_view parameter = query.substr(0, query.find('&'));
        const std::string_view name = parameter.substr(0, parameter.find('='));
        if (Status taken = take(name, transport::query_value(parameter, name).value_or("")); !taken) return taken;
        query.remove_prefix(std::min(parameter.size() + 1, query.size()));
    }
    return {};
}

}  // namespace pitside::venue
