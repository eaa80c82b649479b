#include "bench/failover/network.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <fstream>

#include "pitside/transport/http/message.hpp"
#include "pitside/transport/io/io_error.hpp"

#include "bench/support/process.hpp"

namespace pitside::bench {
namespace {

void check_call(bool succeeded, std::string_view what) {
    if (!succeeded) throw std::runtime_error{transport::io_error(errno, what).message};
}

void write_own(const char* name, const std::string& text) {
    std::ofstream file{fmt::format("/proc/self/{}", name)};
    check_call((file << text << std::flush).good(), fmt::format("cannot write {}", name));
}

void raise_loopback() {
    const Descriptor socket{::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    ifreq request{.ifr_ifrn = {"lo"}};
    request.ifr_flags = IFF_UP;
    check_call(::ioctl(socket.get(), SIOCSIFFLAGS, &request) == 0, "cannot bring loopback up");
}

Descriptor present_network() { return Descriptor{::open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)}; }

Descriptor make_network() {
    const Descriptor home = present_network();
    check_call(::unshare(CLONE_NEWNET) == 0, "cannot make a network namespace");
    Descriptor made = present_network();
    check_call(::setns(home.get(), CLONE_NEWNET) == 0, "cannot leave a network namespace");
    return made;
}

void ip(const std::string& arguments, int network = -1) {
    std::vector<std::string> command{"ip"};
    for (const std::string_view word : transport::split_items(arguments, ' ')) command.emplace_back(word);
    Process::run(command, {.network = network});
}

void raise_link(std::string_view name, std::string_view host, int network = -1) {
    ip(fmt::format("address add {}/24 dev {}", host, name), network);
    ip(fmt::format("link set {} up", name), network);
}

/// Whether the kernel lets this user be root of a network. A child tries, as there is no way back from a failure.
Status try_own_network() {
    if (Process{{"unshare", "--map-root-user", "--net", "true"}, {}}.wait()) return {};
    return Error{"this system gives no user namespaces"};
}

}  // namespace

Status enter_own_network() {
    if (Status allowed = try_own_network(); !allowed) return allowed;
    const uid_t user = ::geteuid();
    const gid_t group = ::getegid();
    check_call(::unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0, "cannot make a user namespace");
    write_own("setgroups", "deny");
    write_own("uid_map", fmt::format("0 {} 1", user));
    write_own("gid_map", fmt::format("0 {} 1", group));
    raise_loopback();
    return {};
}

BridgedNetwork::BridgedNetwork(std::size_t nodes) {
    while (namespaces_.size() < nodes) namespaces_.push_back(make_network());
    // With an address of its own, or it would take that of a port, and change it when the port is cut off.
    ip("link add peers address 02:00:00:00:00:01 type bridge");
    raise_link("peers", hub().peer_host);
    for (std::size_t node = 0; const Place& place : places()) {
        const std::string inside = fmt::format("netns /proc/{}/fd/{}", ::getpid(), place.network);
        ip(fmt::format("link add peer{} up master peers type veth peer name peer {}", node, inside));
        raise_link("peer", place.peer_host, place.network);
        ip(fmt::format("link add client{} type veth peer name client {}", node, inside));
        raise_link("client", place.client_host, place.network);
        raise_link(fmt::format("client{}", node), fmt::format("10.1.{}.1", node));
        ++node;
    }
}

Place BridgedNetwork::hub() { return {.peer_host = "10.0.0.1"}; }

std::vector<Place> BridgedNetwork::places() const {
    std::vector<Place> all;
    all.reserve(namespaces_.size());
    for (const Descriptor& network : namespaces_) {
        all.push_back({network.get(), fmt::format("10.1.{}.2", all.size()), fmt::format("10.0.0.{}", all.size() + 2)});
    }
    return all;
}

void BridgedNetwork::cut_off(std::size_t node) { ip(fmt::format("link set peer{} nomaster", node)); }

void BridgedNetwork::reconnect(std::size_t node) { ip(fmt::format("link set peer{} master peers", node)); }

}  // namespace pitside::bench
