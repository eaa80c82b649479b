#pragma once

#include <memory>

#include "pitside/transport/io/loop.hpp"
#include "pitside/transport/io/slots.hpp"

#include "tests/sim/world/network.hpp"

namespace pitside::sim {

using transport::ListenerId;
using transport::SocketHandler;
using transport::SocketId;

/// The sockets of one process, with the contract that `transport::Loop` gives them.
class Sockets {
public:
    /// `wake` asks for a turn.
    Sockets(World& world, Network& network, const Ip& ip, transport::LoopCounters& counters, std::function<void()> wake)
        : world_{world}, network_{network}, ip_{ip}, counters_{counters}, wake_{std::move(wake)} {}

    transport::IoResult<transport::Loop::Listening> listen(Address address, transport::Loop::Acceptor acceptor);
    void stop_listening(ListenerId id);
    SocketId connect(Address to, SocketHandler& handler);

    MutableBytes append(SocketId id, std::size_t size);
    [[nodiscard]] std::size_t queued_bytes(SocketId id) const noexcept;
    void set_paused(SocketId id, bool paused);
    void close(SocketId id, Duration linger);

    /// Hands the kernel as much as it takes of what is queued.
    void send_queued();

    /// Calls back for what has happened, and returns whether anything had.
    bool dispatch();

    enum class Ending : bool { closed, vanished };

    /// The process has ended: nothing is sent, and nobody is called, ever again.
    void end(Ending ending);

private:
    struct Socket {
        SocketId id;
        Endpoint* kernel = nullptr;
        /// Null once it is closed.
        SocketHandler* handler = nullptr;
        transport::ByteBuffer queue;
        bool connecting = false;
        bool appended = false;
        bool drained = false;
        bool paused = false;
        bool send_failed = false;
        bool end_reported = false;
        bool failure_reported = false;
        bool discarded = false;
    };

    struct Listener {
        Address address;
        transport::Loop::Acceptor acceptor;
    };

    Socket& add(Endpoint& kernel, SocketHandler& handler);
    [[nodiscard]] Socket* find_open(SocketId id) const noexcept;
    void send_queued(Socket& socket);
    void accept(ListenerId id, Endpoint& kernel);
    void dispatch(Socket& socket);
    void receive(Socket& socket);
    void report_end(Socket& socket);
    static void continue_closing(Socket& socket);
    static void discard(Socket& socket);

    World& world_;
    Network& network_;
    Ip ip_;
    transport::LoopCounters& counters_;
    std::function<void()> wake_;

    transport::Slots<SocketId, Socket> sockets_;
    transport::Slots<ListenerId, Listener> listeners_;
    std::deque<std::pair<ListenerId, Endpoint*>> unaccepted_;
    std::vector<std::byte> receive_buffer_;
    bool ended_ = false;
};

}  // namespace pitside::sim
