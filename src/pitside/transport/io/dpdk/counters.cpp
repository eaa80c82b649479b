#include "pitside/transport/io/dpdk/counters.hpp"

#include "pitside/base/metrics.hpp"

namespace pitside::transport::dpdk {

void Counters::report(MetricsPage& page) const {
    page.counter("pitside_dpdk_received_packets_total", "Packets taken from the port.", packets_received);
    page.counter("pitside_dpdk_sent_packets_total", "Packets given to the port.", packets_sent);
    page.counter("pitside_dpdk_copied_packets_total", "Packets copied to spare the pool.", packets_copied);
    for (const auto& [reason, count] : {std::pair{"ring_full", ring_full},
                                        {"no_buffer", no_buffer},
                                        {"damaged", damaged},
                                        {"not_ours", not_ours},
                                        {"not_sent", not_sent}}) {
        page.counter("pitside_dpdk_dropped_packets_total", "Packets dropped.", count, {{"reason", reason}});
    }
    page.gauge("pitside_dpdk_buffers", "Packet buffers in all.", buffers);
    page.gauge("pitside_dpdk_free_buffers", "Packet buffers in the pool.", free_buffers);
}

}  // namespace pitside::transport::dpdk
