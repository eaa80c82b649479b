#pragma once

#include <string>

#include "pitside/venue/cluster/view.hpp"

// The values that a cluster keeps in etcd: JSON with a version. A reader passes over members that it does not know.
namespace pitside::venue::etcd {

[[nodiscard]] std::string to_json(const View& view);
[[nodiscard]] std::string to_json(const Registration& registration);

[[nodiscard]] Result<View> parse_view(const std::string& json);
[[nodiscard]] Result<Registration> parse_registration(const std::string& json);

}  // namespace pitside::venue::etcd
