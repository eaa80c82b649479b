#pragma once

#include "pitside/venue/core/core.hpp"
#include "pitside/venue/history/records.hpp"

namespace pitside::venue::history {

/// The row of a command that the core has just applied, if it is an operator's and was carried out. It has no `event`.
[[nodiscard]] std::optional<Operation> operation_of(const Core& core, const Command& command, Outcome outcome,
                                                    const Effects& effects);

/// All the records of a command that the core has just applied: those of its effects, and then its own.
template <class Keep>
void for_each_record(const Core& core, const Command& command, Outcome outcome, const Effects& effects, Keep keep) {
    const std::uint32_t next_event = for_each_record(core.seq(), effects, keep, core.time());
    if (command.action.is<PlaceOrder>() || command.action.is<AmendOrder>()) return;
    if (auto operation = operation_of(core, command, outcome, effects)) {
        operation->place.event = next_event;
        keep(*operation);
    }
}

}  // namespace pitside::venue::history
