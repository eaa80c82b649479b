#pragma once

#include "pitside/venue/core/shard.hpp"

namespace pitside::venue::core {

/// Numbers the messages of named sessions, after each command. A gateway can thus make any of them again from the
/// journal, with its number, on any node. A session is sent, in this order:
///
/// 1. one message for each step of an order of its account, but for the close that follows a last fill, and one
///    for each of its sides in a bust, a deleveraging or the settlement of a delisted market;
/// 2. for a `NoteSession` of its own, as many as that says;
/// 3. for any other command of its own, one if that is rejected or is a `CancelAll`.
///
/// Each of its commands but a `NoteSession` stands for the client's next message.
void number_messages(Shard& shard, const Command& command, Outcome outcome) noexcept;

}  // namespace pitside::venue::core
