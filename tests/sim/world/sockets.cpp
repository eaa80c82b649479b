#include "tests/sim/world/sockets.hpp"

#include <cerrno>

namespace pitside::sim {
namespace {

/// Holds a new socket's place while the acceptor, which may use the socket, picks its handler.
struct Nobody final : SocketHandler {
    void on_data(MutableBytes /*bytes*/) override {}
    void on_end(int /*error*/) override {}
} nobody;

}  // namespace

transport::IoResult<transport::Loop::Listening> Sockets::listen(Address address, transport::Loop::Acceptor acceptor) {
    if (address.port == 0) address.port = network_.pick_port();
    const Address bound{.ip = ip_, .port = address.port};
    const ListenerId id = listeners_.insert(std::make_unique<Listener>(Listener{bound, std::move(acceptor)}));
    const auto on_call = [this, id](Endpoint& kernel) {
        unaccepted_.emplace_back(id, &kernel);
        wake_();
    };
    if (!ended_ && network_.listen(bound, on_call)) return transport::Loop::Listening{id, address};
    listeners_.remove(id);
    return transport::io_error(EADDRINUSE, "cannot listen on " + to_string(address));
}

void Sockets::stop_listening(ListenerId id) {
    const auto listener = listeners_.remove(id);
    if (listener && !ended_) network_.stop_listening(listener->address);
}

SocketId Sockets::connect(Address to, SocketHandler& handler) {
    if (ended_) return {};
    if (to.is_loopback()) to = {.ip = ip_, .port = to.port};
    Socket& socket = add(network_.connect(ip_, to), handler);
    socket.connecting = true;
    return socket.id;
}

MutableBytes Sockets::append(SocketId id, std::size_t size) {
    Socket* const socket = find_open(id);
    if (socket == nullptr || socket->send_failed) return {};
    socket->appended = true;
    wake_();
    return socket->queue.extend(size);
}

std::size_t Sockets::queued_bytes(SocketId id) const noexcept {
    const Socket* const socket = find_open(id);
    return socket == nullptr ? 0 : socket->queue.size();
}

void Sockets::set_paused(SocketId id, bool paused) {
    Socket* const socket = find_open(id);
    if (socket == nullptr) return;
    socket->paused = paused;
    wake_();
}

void Sockets::close(SocketId id, Duration linger) {
    Socket* const socket = find_open(id);
    if (socket == nullptr) return;
    socket->handler = nullptr;
    if (linger <= Duration{} || (socket->connecting && socket->queue.empty())) return discard(*socket);
    world_.after(linger, [this, id] {
        if (Socket* const lingering = sockets_.find(id)) discard(*lingering);
    });
    wake_();
}

void Sockets::send_queued() {
    sockets_.for_each([this](Socket& socket) { send_queued(socket); });
}

bool Sockets::dispatch() {
    const std::uint64_t before = counters_.completions;
    for (; !unaccepted_.empty() && !ended_; unaccepted_.pop_front()) {
        accept(unaccepted_.front().first, *unaccepted_.front().second);
    }
    sockets_.for_each([this](Socket& socket) {
        socket.handler != nullptr ? dispatch(socket) : continue_closing(socket);
        if (socket.discarded) sockets_.remove(socket.id);
    });
    return counters_.completions != before;
}

void Sockets::end(Ending ending) {
    ended_ = true;
    const auto let_go = [ending](Endpoint& kernel) { ending == Ending::closed ? kernel.close() : kernel.vanish(); };
    listeners_.for_each([this](const Listener& listener) { network_.stop_listening(listener.address); });
    for (const auto& [listener, kernel] : unaccepted_) let_go(*kernel);
    sockets_.for_each([&](Socket& socket) {
        socket.handler = nullptr;
        if (!std::exchange(socket.discarded, true)) let_go(*socket.kernel);
    });
}

Sockets::Socket& Sockets::add(Endpoint& kernel, SocketHandler& handler) {
    const SocketId id = sockets_.insert(std::make_unique<Socket>());
    kernel.watch(wake_);
    return *sockets_.find(id) = {id, &kernel, &handler};
}

Sockets::Socket* Sockets::find_open(SocketId id) const noexcept {
    Socket* const socket = sockets_.find(id);
    return socket != nullptr && socket->handler != nullptr ? socket : nullptr;
}

void Sockets::send_queued(Socket& socket) {
    if (socket.appended && socket.handler != nullptr) socket.handler->on_sending();
    socket.appended = false;
    if (socket.discarded || socket.queue.empty()) return;

    socket.send_failed = socket.kernel->error() != 0;
    const std::size_t sent = socket.kernel->write(socket.queue.bytes());
    counters_.bytes_sent += sent;
    socket.queue.drop_front(socket.send_failed ? socket.queue.size() : sent);
    socket.drained = socket.queue.empty() && !socket.send_failed;
}

void Sockets::accept(ListenerId id, Endpoint& kernel) {
    const Listener* const listener = listeners_.find(id);
    if (listener == nullptr) return kernel.close();
    ++counters_.completions;
    Socket& socket = add(kernel, nobody);
    const auto acceptor = listener->acceptor;  // it may stop its own listener
    SocketHandler* const handler = acceptor(socket.id, kernel.peer_address());
    if (handler == nullptr) close(socket.id, {});
    if (socket.handler != nullptr) socket.handler = handler;
}

void Sockets::dispatch(Socket& socket) {
    if (socket.connecting && socket.kernel->connected()) {
        socket.connecting = false;
        ++counters_.completions;
        socket.handler->on_connected();
    }
    if (std::exchange(socket.drained, false) && socket.handler != nullptr && socket.queue.empty()) {
        ++counters_.completions;
        socket.handler->on_drained();
    }
    if (socket.handler != nullptr && !socket.paused) receive(socket);
    if (socket.handler != nullptr && !socket.failure_reported) report_end(socket);
}

void Sockets::receive(Socket& socket) {
    Bytes bytes = socket.kernel->received();
    if (bytes.empty()) return;
    if (world_.chance().percent(network_.options().split_percent)) {
        bytes = bytes.first(world_.chance().spread(1, bytes.size()));
        wake_();
    }
    receive_buffer_.assign(bytes.begin(), bytes.end());
    socket.kernel->consume(bytes.size());
    ++counters_.completions;
    counters_.bytes_received += bytes.size();
    socket.handler->on_data(receive_buffer_);
    // Whoever kept the borrowed bytes is to find rubbish.
    std::ranges::fill(receive_buffer_, std::byte{0xdd});
}

void Sockets::report_end(Socket& socket) {
    const Endpoint& kernel = *socket.kernel;
    const bool all_read = (kernel.peer_finished() || kernel.error() != 0) && kernel.received().empty() &&
                          !socket.paused && !socket.end_reported;
    if (!all_read && !(socket.send_failed && (socket.paused || socket.end_reported))) return;
    socket.end_reported = true;
    socket.failure_reported = socket.send_failed || !kernel.peer_finished();
    ++counters_.completions;
    socket.handler->on_end(socket.failure_reported ? kernel.error() : 0);
}

void Sockets::continue_closing(Socket& socket) {
    if (socket.discarded) return;
    Endpoint& kernel = *socket.kernel;
    kernel.consume(kernel.received().size());
    if (socket.queue.empty()) kernel.finish();
    if (kernel.error() != 0 || (kernel.peer_finished() && socket.queue.empty())) discard(socket);
}

void Sockets::discard(Socket& socket) {
    if (!std::exchange(socket.discarded, true)) socket.kernel->close();
}

}  // namespace pitside::sim
