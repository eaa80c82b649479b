#pragma once

#include <string>
#include <vector>

#include "pitside/base/descriptor.hpp"
#include "pitside/base/result.hpp"

namespace pitside::bench {

/// Moves this process, which must have no other thread yet, to a network of its own. There it may make and break links
/// without being root, and without touching the machine's.
[[nodiscard]] Status enter_own_network();

/// Where a process runs, and its addresses there.
struct Place {
    /// A descriptor of its network namespace, or -1 for the benchmark's own.
    int network = -1;
    std::string client_host = "127.0.0.1";
    /// Towards etcd and the other nodes.
    std::string peer_host = "127.0.0.1";
};

/// A network namespace for each node, with two links: one to a bridge that joins it to etcd and the other nodes, and
/// one for its clients. So a node that is cut off from the bridge can still be asked what it thinks.
class BridgedNetwork {
public:
    /// Only after `enter_own_network`, and only once. Throws if the kernel or `ip` will not do it.
    explicit BridgedNetwork(std::size_t nodes);

    /// For etcd and followers: on the bridge itself.
    [[nodiscard]] static Place hub();
    [[nodiscard]] std::vector<Place> places() const;

    /// Packets then vanish both ways, and neither end is told.
    static void cut_off(std::size_t node);
    static void reconnect(std::size_t node);

private:
    std::vector<Descriptor> namespaces_;
};

}  // namespace pitside::bench
