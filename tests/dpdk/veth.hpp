#pragma once

#include <fcntl.h>
#include <sched.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "pitside/base/descriptor.hpp"
#include "pitside/transport/io/dpdk/settings.hpp"

// The two networks of scripts/veth.sh. A process begins in the client's.
namespace pitside::test::veth {

inline constexpr transport::Address server{.ip = {192, 0, 2, 1}};

/// Each throws outside the script, so that nothing can be done to the machine's own interfaces.
inline const Descriptor& server_network() {
    static const Descriptor network{::open("/run/netns/server", O_RDONLY | O_CLOEXEC)};
    if (!network || std::getenv("PITSIDE_VETH") == nullptr) throw std::runtime_error{"run this under scripts/veth.sh"};
    return network;
}

/// The first call must come before any thread has left it.
inline const Descriptor& client_network() {
    static const Descriptor network{::open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)};
    server_network();
    return network;
}

/// Keeps this thread in a network. Sockets made meanwhile stay there.
class Visit {
public:
    explicit Visit(const Descriptor& network) {
        if (::setns(network.get(), CLONE_NEWNET) != 0) throw std::runtime_error{"cannot enter a network namespace"};
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { ::setns(home_.get(), CLONE_NEWNET); }

private:
    Descriptor home_{::open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)};
};

inline void run_for_client(const std::string& command) {
    const Visit visit{client_network()};
    // NOLINTNEXTLINE(bugprone-command-processor): the commands are our own
    if (std::system(command.c_str()) != 0) throw std::runtime_error{command + " failed"};
}

/// DPDK as 192.0.2.2.
inline transport::dpdk::Settings settings_for(const std::string& interface = "dpdk0") {
    transport::dpdk::Settings settings;
    settings.set("port", "net_af_packet0,framecnt=2048,iface=" + interface).or_throw();
    settings.set("address", "192.0.2.2/24").or_throw();
    settings.set("arguments", "--no-huge -m 64").or_throw();
    return settings;
}

}  // namespace pitside::test::veth
