#pragma once

#include <memory>
#include <string>

#include "pitside/venue/cluster/etcd/store.hpp"
#include "pitside/venue/cluster/options.hpp"
#include "pitside/venue/node/config.hpp"

// From settings to what a node needs to join a cluster. Each throws `BadInput` if a file that they name will not do.
namespace pitside::venue {

[[nodiscard]] std::unique_ptr<etcd::Store> open_view_store(transport::Loop& loop, const Config& config);

[[nodiscard]] ClusterOptions cluster_options(const Config& config, ViewStore& store);

}  // namespace pitside::venue
