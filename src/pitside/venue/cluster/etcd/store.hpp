#pragma once

#include <set>
#include <string>

#include "pitside/venue/cluster/etcd/api.hpp"
#include "pitside/venue/cluster/etcd/client.hpp"
#include "pitside/venue/cluster/view.hpp"

namespace pitside::venue::etcd {

/// Keeps the view at /pitside/CLUSTER/view, and each registration at /pitside/CLUSTER/nodes/NAME. Every call is one
/// transaction, which ends by reading them all.
class Store final : public ViewStore {
public:
    Store(transport::Loop& loop, Options options, std::string_view cluster);

    void read(Done done) override;
    void swap(std::uint64_t revision, const View& view, Done done) override;
    void enrol(const Registration& registration, Done done) override;

    /// Removes a registration, if it is there.
    void forget(std::string_view name, Done done);

private:
    void transact(const std::optional<Write>& write, Done done);
    [[nodiscard]] Result<ViewReading> reading_of(const std::string& answer);

    std::string folder_;
    std::string view_key_;
    std::string nodes_folder_;
    std::set<std::string> warned_of_;
    Client client_;
};

}  // namespace pitside::venue::etcd
