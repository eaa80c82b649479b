#include "pitside/venue/core/orders/session_commands.hpp"

#include "pitside/venue/core/orders/mass_cancel.hpp"

namespace pitside::venue::core {
namespace {

SessionId if_of_node(Shard& shard, SessionId id) noexcept {
    const SessionRecord* const record = shard.sessions.find(id);
    return record != nullptr && record->session.of_node ? id : SessionId::none;
}

void disconnect(Shard& shard, SessionRecord& record, std::size_t& room) {
    cancel_orders(shard, record, room);
    record.session.node = SessionId::none;
}

void disconnect(Shard& shard, SessionRecord& record) {
    std::size_t room = shard.capacity.orders_in_a_slice();
    disconnect(shard, record, room);
}

}  // namespace

Reason carry_out(Shard& shard, const OpenSession& command, SessionId node) {
    const auto id = static_cast<SessionId>(shard.log.seq());
    if (!is_known(command.rights)) return Reason::bad_terms;
    if (command.account != AccountId::none && shard.ledger.accounts.find(command.account) == nullptr)
        return Reason::unknown_account;
    if (id == SessionId::none || shard.sessions.find(id) != nullptr) return Reason::duplicate_id;
    for (const SessionRecord* const other : shard.sessions.named_of(command.account)) {
        if (other->session.name == command.name) return Reason::duplicate_name;
    }
    // Clients must not be able to keep a node out.
    if (!command.of_node && shard.sessions.all().size() >= shard.capacity.sessions) return Reason::at_capacity;
    shard.sessions.open({.id = id,
                         .account = command.account,
                         .rights = command.rights,
                         .cancel_on_disconnect = command.cancel_on_disconnect,
                         .of_node = command.of_node,
                         .node = if_of_node(shard, node),
                         .name = command.name});
    return Reason::none;
}

Reason carry_out(Shard& shard, const DisconnectSession& command, SessionId node) {
    SessionRecord* const record = shard.sessions.find(command.session);
    if (record == nullptr) return Reason::unknown_session;
    const SessionId holder = record->session.node;
    if (node != SessionId::none && holder != SessionId::none && holder != node) return Reason::unknown_session;
    disconnect(shard, *record);
    return Reason::none;
}

Reason carry_out(Shard& shard, const CloseSession& command, SessionId node) {
    const Reason reason = carry_out(shard, DisconnectSession{command.session}, node);
    if (reason != Reason::none) return reason;
    if (if_of_node(shard, command.session) != SessionId::none) {
        std::size_t room = shard.capacity.orders_in_a_slice();
        for (const auto& [id, record] : shard.sessions.all()) {
            if (record.session.node == command.session) disconnect(shard, *shard.sessions.find(id), room);
        }
    }
    shard.sessions.close(command.session);
    return Reason::none;
}

Reason carry_out(Shard& shard, const ResumeSession& command, SessionId node) {
    SessionRecord* const record = shard.sessions.find(command.session);
    if (record == nullptr || record->session.of_node) return Reason::unknown_session;
    disconnect(shard, *record);
    record->session.node = if_of_node(shard, node);
    return Reason::none;
}

}  // namespace pitside::venue::core
