#pragma once

#include <string>

#include "pitside/model/catalog.hpp"
#include "pitside/model/command.hpp"

namespace pitside::venue::history {

/// A command as it is stored, which needs no catalog: in ids, ticks and lots, and without the fields that are zero.
[[nodiscard]] std::string to_json(const Command& command);

/// In the order script's word, where it has one.
[[nodiscard]] std::string_view op_of(const Action& action) noexcept;

/// The fields of an action that was carried out, with names and decimals, but for its `why`. History stores this text,
/// so it must stay the same in every release.
[[nodiscard]] std::string details_of(const Action& action, const Catalog& catalog);

}  // namespace pitside::venue::history
