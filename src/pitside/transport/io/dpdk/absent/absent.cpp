#include "pitside/transport/io/dpdk/dpdk.hpp"

namespace pitside::transport::dpdk {

Result<std::unique_ptr<Loop>> make_loop(const Settings& /*settings*/, const LoopSettings& /*loop_settings*/) {
    return Error{"this program was built without DPDK; build it with `PITSIDE_DPDK=ON ./run build`"};
}

std::optional<Counters> counters_of(const Loop& /*loop*/) { return std::nullopt; }

}  // namespace pitside::transport::dpdk
