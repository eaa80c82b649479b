#include <algorithm>

#include "pitside/base/overloaded.hpp"
#include "pitside/venue/core/admin.hpp"
#include "pitside/venue/core/auction/call.hpp"
#include "pitside/venue/core/clearing/perpetual/commands.hpp"
#include "pitside/venue/core/clearing/transfers.hpp"
#include "pitside/venue/core/core.hpp"
#include "pitside/venue/core/lookahead.hpp"
#include "pitside/venue/core/orders/mass_cancel.hpp"
#include "pitside/venue/core/orders/numbering.hpp"
#include "pitside/venue/core/orders/session_commands.hpp"
#include "pitside/venue/core/orders/trading.hpp"
#include "pitside/venue/core/settings.hpp"

namespace pitside::venue {
namespace core {
namespace {

[[gnu::noinline]] Outcome dispatch_rest(Shard& shard, const Action& action, const Hint& hint, SessionRecord* session) {
    return action.visit(Overloaded{
        [&](const Tick&) {
            advance_auctions(shard);
            close_next_slice(shard);
            return Outcome{};
        },
        [&](const PlaceOrder& command) { return place_any(shard, command, hint, session); },
        [&](const CancelOrder& command) { return cancel(shard, command, hint); },
        [&](const AmendOrder& command) { return amend(shard, command, hint); },
        [&](const CancelAll& command) { return cancel_all(shard, command); },
        [&](const ReplaceOrder& command) { return replace(shard, command, session); },
        [&](const PlacePair& command) { return place_pair(shard, command, session); },
        [&](const PlaceList& command) { return place_list(shard, command, session); },
        [&](const NoteSession&) {
            return session == nullptr || session->session.name.empty() ? Outcome{Reason::unknown_session} : Outcome{};
        },
        [&](const SessionCommand auto& command) {
            return Outcome{carry_out(shard, command, session ? session->session.id : SessionId{})};
        },
        [&](const auto& command) {
            const Why* const why = why_of(action);
            return Outcome{why == nullptr || is_valid(*why) ? carry_out(shard, command) : Reason::bad_name};
        },
    });
}

/// The two commands that make most of any flow are inlined into the loop.
Outcome dispatch(Shard& shard, const Action& action, const Hint& hint, SessionRecord* session) {
    if (action.is<CancelOrder>()) return cancel(shard, action.as<CancelOrder>(), hint);
    if (action.is<PlaceOrder>()) return place(shard, action.as<PlaceOrder>(), hint, session);
    return dispatch_rest(shard, action, hint, session);
}

[[gnu::noinline]] Outcome reject(Shard& shard, Outcome outcome) {
    shard.log.emit(Rejected{outcome.reason});
    return outcome;
}

/// For a command whose session is unknown, or whose request is not that session's next.
[[gnu::noinline]] Outcome answer_out_of_turn(Shard& shard, const SessionRecord* session, std::uint64_t request,
                                             Timestamp before) {
    // A repeat is no command, so orders that are due wait for the next.
    if (session != nullptr && request != 0 && request <= session->session.last_request) return session->recall(request);
    expire_orders(shard, before);
    return reject(shard, {session == nullptr ? Reason::unknown_session : Reason::request_gap});
}

Outcome apply_one(Shard& shard, const Command& command, const Hint& hint) {
    if (command.action.is<Checkpoint>()) [[unlikely]]
        shard.before_checkpoint = shard.checkpoint_now();
    shard.log.start(command.seq);
    shard.orders.recycle();
    const Timestamp before = std::exchange(shard.now, std::max(shard.now, command.time));

    const auto& [key, session_id, request] = command.origin;
    SessionRecord* session = nullptr;
    if (session_id != SessionId::none) {
        session = shard.sessions.find(session_id);
        if (session == nullptr || request != session->session.last_request + 1) [[unlikely]]
            return answer_out_of_turn(shard, session, request, before);
    }
    if (shard.orders.expiries.due(shard.now) != OrderRef::none) [[unlikely]]
        expire_orders(shard, before);

    const Outcome outcome =
        shard.keys.admit_caller(key) ? dispatch(shard, command.action, hint, session) : Outcome{Reason::unknown_key};
    // The command may have closed its own session.
    if (session != nullptr && shard.sessions.find(session_id) != nullptr) session->remember(outcome);
    if (outcome.reason != Reason::none) [[unlikely]]
        return reject(shard, outcome);
    return outcome;
}

}  // namespace
}  // namespace core

[[gnu::flatten]] void Core::apply(std::span<const Command> commands, Observer observer) noexcept {
    core::Shard& shard = *shard_;
    while (!commands.empty()) {
        const auto run = commands.first(std::min(commands.size(), core::Lookahead::length));
        commands = commands.subspan(run.size());
        const core::Lookahead ahead{shard, run};
        const auto* entry = ahead.entries();
        for (const Command& command : run) {
            const Outcome outcome = core::apply_one(shard, command, entry++->hint);
            if (shard.sessions.has_named()) [[unlikely]]
                core::number_messages(shard, command, outcome);
            observer(command, outcome, shard.log);
        }
    }
}

}  // namespace pitside::venue
