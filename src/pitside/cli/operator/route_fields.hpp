#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "pitside/base/json_writer.hpp"
#include "pitside/transport/http/url.hpp"

namespace pitside::cli {

/// What a command's arguments and flags give to an admin route. Those with no value are left out.
using RouteFields = std::map<std::string_view, std::optional<std::string>>;

[[nodiscard]] inline std::string route_with_query(std::string route, const RouteFields& fields) {
    char separator = '?';
    for (const auto& [field, value] : fields) {
        if (!value) continue;
        route.append(1, std::exchange(separator, '&'))
            .append(field)
            .append("=")
            .append(transport::query_encode(*value));
    }
    return route;
}

[[nodiscard]] inline std::string body_of(const RouteFields& fields) {
    std::string body;
    JsonWriter json{body};
    json.begin_object();
    for (const auto& [field, value] : fields) {
        if (value) json.field(field, *value);
    }
    json.end_object();
    return body;
}

}  // namespace pitside::cli
