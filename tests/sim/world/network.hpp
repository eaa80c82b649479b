#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <set>
#include <vector>

#include "pitside/transport/io/address.hpp"
#include "pitside/transport/io/byte_buffer.hpp"

#include "tests/sim/world/world.hpp"

namespace pitside::sim {

using transport::Address;
using Ip = decltype(Address::ip);

struct NetworkOptions {
    /// The longest that a packet takes, unless it is lost and has to be sent again.
    Duration latency = 100us;
    unsigned loss_percent = 0;
    /// How often a send is cut into packets, or a read takes only part of what has come.
    unsigned split_percent = 0;
    /// How much a connection holds, each way, that has been sent and not read.
    std::size_t window = 1 << 16;
};

class Network;

/// The kernel's end of a TCP connection. It lasts as long as the network.
class Endpoint {
public:
    Endpoint(Network& network, const Address& address) : network_{network}, address_{address} {}

    [[nodiscard]] const Address& peer_address() const noexcept { return peer_->address_; }
    [[nodiscard]] bool connected() const noexcept { return connected_; }
    [[nodiscard]] bool peer_finished() const noexcept { return peer_finished_; }
    /// An `errno` value, once the connection is broken.
    [[nodiscard]] int error() const noexcept { return error_; }

    /// Called whenever it may be worth a look.
    void watch(std::function<void()> changed) { changed_ = std::move(changed); }

    /// Returns how much there was room for.
    std::size_t write(Bytes bytes);
    [[nodiscard]] Bytes received() const noexcept { return received_.bytes(); }
    void consume(std::size_t count);

    /// Sends no more.
    void finish();
    /// With input unread, that resets the connection.
    void close();
    /// The machine has lost power. The peer finds out only by sending, once the machine is back.
    void vanish();

private:
    friend Network;

    enum class Kind : std::uint8_t { call, answer, data, finish, reset };

    struct Packet {
        Kind kind{};
        std::vector<std::byte> bytes;
        Instant due;
    };

    void send(Kind kind, Bytes bytes = {});
    void deliver_next();
    void receive(const Packet& packet);
    void fail(int error);
    void drop_sent_after(std::size_t kept);
    void notify() const;

    Network& network_;
    Address address_;
    Endpoint* peer_ = nullptr;
    std::function<void()> changed_;

    std::list<Packet> sent_;  // and not yet delivered, oldest first
    std::size_t bytes_in_flight_ = 0;
    bool delivery_due_ = false;
    transport::ByteBuffer received_;

    bool connected_ = false;
    bool finished_ = false;
    bool peer_finished_ = false;
    bool closed_ = false;
    int error_ = 0;
};

/// TCP between machines: bytes come in order, but late and in pieces, or the connection breaks.
class Network {
public:
    using Acceptor = std::function<void(Endpoint&)>;

    Network(World& world, const NetworkOptions& options) : world_{world}, options_{options} {}

    [[nodiscard]] const NetworkOptions& options() const noexcept { return options_; }

    /// False if the address is taken.
    [[nodiscard]] bool listen(const Address& address, Acceptor acceptor);
    void stop_listening(const Address& address) { listeners_.erase(address); }
    [[nodiscard]] Endpoint& connect(const Ip& from, const Address& to);
    [[nodiscard]] std::uint16_t pick_port() noexcept { return ++last_port_; }

    /// Packets for a machine that is unreachable are sent again until it is back.
    void set_reachable(const Ip& machine, bool reachable);

    /// The same for the packets of one machine to another, and not for those that come back.
    void set_severed(const Ip& from, const Ip& to, bool severed);

    /// Each packet takes up to this much longer.
    void set_delay(Duration delay) noexcept { delay_ = delay; }

    /// Resets one end of an open connection, if there is one. The other end may not hear of it until it sends.
    void break_a_connection();

private:
    friend Endpoint;

    [[nodiscard]] Duration draw_latency() noexcept;
    [[nodiscard]] bool passes(const Address& from, const Address& to) const noexcept {
        return !unreachable_.contains(to.ip) && !severed_.contains({from.ip, to.ip});
    }

    World& world_;
    NetworkOptions options_;
    std::deque<Endpoint> endpoints_;
    std::map<Address, Acceptor> listeners_;
    std::set<Ip> unreachable_;
    std::set<std::pair<Ip, Ip>> severed_;
    Duration delay_{};
    std::uint16_t last_port_ = 32767;
};

}  // namespace pitside::sim
