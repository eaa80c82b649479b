#include "tests/dpdk/lossy_cable.hpp"

#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netinet/in.h>
#include <poll.h>

#include <array>
#include <random>
#include <system_error>

#include "tests/dpdk/veth.hpp"

namespace pitside::test {
namespace {

Descriptor plug_into(const char* interface) {
    const veth::Visit visit{veth::client_network()};
    Descriptor socket{::socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    const sockaddr_ll address{AF_PACKET, htons(ETH_P_ALL), static_cast<int>(::if_nametoindex(interface))};
    const int on = 1;
    if (::setsockopt(socket.get(), SOL_PACKET, PACKET_IGNORE_OUTGOING, &on, sizeof on) != 0 ||
        ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        throw std::system_error{errno, std::generic_category(), interface};
    }
    return socket;
}

}  // namespace

LossyCable::LossyCable(std::uint32_t seed) {
    // With one hardware address for both ways, the server need not learn which is in use.
    veth::run_for_client("ip link set dpdk0 address 02:00:00:00:00:02");
    veth::run_for_client("ip link add lossy0 address 02:00:00:00:00:02 up type veth peer name lossy1");
    veth::run_for_client("ip link set lossy1 up");
    client_end_ = plug_into("lossy1");
    server_end_ = plug_into("dpdk0");
    thread_ = std::jthread{[this, seed](const std::stop_token& stop) { carry(stop, seed); }};
}

void LossyCable::carry(const std::stop_token& stop, std::uint32_t seed) {
    std::mt19937 chance{seed};
    std::array<pollfd, 2> ends{{{client_end_.get(), POLLIN}, {server_end_.get(), POLLIN}}};
    std::array<char, ETH_FRAME_LEN> frame{};
    while (!stop.stop_requested()) {
        ::poll(ends.data(), ends.size(), 50);
        for (const std::size_t from : {0, 1}) {
            const ssize_t size = ::recv(ends[from].fd, frame.data(), frame.size(), 0);
            if (size <= 0) continue;
            const bool lose = chance() % 100 == 0;
            ++(lose ? lost_ : passed_);
            if (!lose) ::send(ends[1 - from].fd, frame.data(), size, 0);
        }
    }
}

}  // namespace pitside::test
