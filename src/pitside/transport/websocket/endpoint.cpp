#include "pitside/transport/websocket/endpoint.hpp"

#include "pitside/transport/websocket/session.hpp"

namespace pitside::transport {
namespace {

SendResult send_on(Session* session, Opcode opcode, Bytes payload) {
    return session ? session->send(opcode, payload) : SendResult::not_open;
}

}  // namespace

SendResult WebSocketEndpoint::send(ConnectionId connection, MessageType type, Bytes payload) {
    if (diverts_ && diverts_(connection, type, payload)) return SendResult::queued;
    return send_on(find_session(connection), static_cast<Opcode>(type), payload);
}

SendResult WebSocketEndpoint::ping(ConnectionId connection, Bytes payload) {
    return send_on(find_session(connection), Opcode::ping, payload);
}

SendResult WebSocketEndpoint::pong(ConnectionId connection, Bytes payload) {
    return send_on(find_session(connection), Opcode::pong, payload);
}

void WebSocketEndpoint::close(ConnectionId connection, CloseCode code, std::string_view reason) {
    stop_connecting(connection);
    if (Session* const session = find_session(connection)) session->close(code, reason);
}

void WebSocketEndpoint::pause(ConnectionId connection) {
    if (Session* const session = find_session(connection)) session->pause();
}

void WebSocketEndpoint::resume(ConnectionId connection) {
    if (Session* const session = find_session(connection)) session->resume();
}

bool WebSocketEndpoint::is_open(ConnectionId connection) const noexcept {
    const Session* const session = find_session(connection);
    return session && session->is_open();
}

std::size_t WebSocketEndpoint::queued_bytes(ConnectionId connection) const noexcept {
    const Session* const session = find_session(connection);
    return session ? session->queued_bytes() : 0;
}

}  // namespace pitside::transport
