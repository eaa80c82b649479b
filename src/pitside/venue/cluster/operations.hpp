#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pitside/venue/cluster/view.hpp"

// What an operator may do to a view. Each gives the view to swap in, or says why not. One that is done already gives
// the view unchanged, so it is safe to repeat after a swap whose answer was lost.
namespace pitside::venue::operations {

/// The name of a cluster or a node: letters, digits, '.', '_' and '-'.
[[nodiscard]] Result<std::string> parse_name(std::string_view text);

/// Without it, `min_in_sync` follows the number of nodes for as long as it is the default for that number.
using Minimum = std::optional<std::uint64_t>;

[[nodiscard]] Result<View> found(std::uint64_t cluster_id, const std::vector<std::string>& nodes, Minimum minimum);
[[nodiscard]] Result<View> add(View view, const std::string& name, Minimum minimum);
[[nodiscard]] Result<View> remove(View view, const std::string& name, Minimum minimum);
[[nodiscard]] Result<View> set_minimum(View view, std::uint64_t minimum);

/// Asks the primary to hand over. Without a name, to the member that follows it in the list of nodes.
[[nodiscard]] Result<View> hand_over(View view, const std::optional<std::string>& name);

/// Makes a member the primary, without asking the present one.
[[nodiscard]] Result<View> promote(const ViewReading& reading, const std::string& name);

/// Makes any registered node the primary and the only member, whatever it lacks.
[[nodiscard]] Result<View> promote_by_force(const ViewReading& reading, const std::string& name);

/// Null if it has none.
[[nodiscard]] const Registration* registration_of(const ViewReading& reading, std::string_view name);

/// Whether the node of that name is in the set with the data directory that it last started with.
[[nodiscard]] bool is_in_sync(const ViewReading& reading, std::string_view name);

}  // namespace pitside::venue::operations
