#pragma once

#include <memory>
#include <optional>

#include "pitside/transport/io/dpdk/counters.hpp"
#include "pitside/transport/io/dpdk/settings.hpp"
#include "pitside/transport/io/loop.hpp"

// Kernel bypass. The build option PITSIDE_DPDK decides what stands behind this header: `present/` or `absent/`.
namespace pitside::transport::dpdk {

/// A loop whose connections leave by a DPDK port, with lwIP for their TCP. Listeners, connections to loopback, name
/// lookups and files stay with the kernel. A process can have one at a time, and the first one's `arguments` hold for
/// all that follow.
[[nodiscard]] Result<std::unique_ptr<Loop>> make_loop(const Settings& settings, const LoopSettings& loop_settings = {});

/// Nothing for a loop of another kind.
[[nodiscard]] std::optional<Counters> counters_of(const Loop& loop);

}  // namespace pitside::transport::dpdk
