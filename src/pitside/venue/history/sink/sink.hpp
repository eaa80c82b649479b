#pragma once

#include <atomic>
#include <stop_token>

#include "pitside/base/metrics.hpp"
#include "pitside/venue/history/kafka/access.hpp"

namespace pitside::venue::history::sink {

/// What a sink has done. Any thread may read it.
struct Tally {
    std::atomic<std::uint64_t> messages = 0;
    std::atomic<std::uint64_t> rows = 0;
    std::atomic<std::uint64_t> duplicates = 0;
    std::atomic<std::uint64_t> set_aside = 0;
    std::atomic<std::uint64_t> failures = 0;
    std::atomic<std::int64_t> lag = 0;
    std::atomic<std::size_t> partitions = 0;
    std::atomic<bool> stalled = true;

    void report(MetricsPage& page) const {
        page.counter("pitside_sink_messages_total", "Messages whose offsets are stored.", messages);
        page.counter("pitside_sink_rows_total", "Orders, trades and transfers stored.", rows);
        page.counter("pitside_sink_duplicates_total", "Rows that were there already.", duplicates);
        page.counter("pitside_sink_set_aside_total", "Messages that were unreadable, or gone from the topic.",
                     set_aside);
        page.counter("pitside_sink_failures_total", "How often the sink has had to start again.", failures);
        page.gauge("pitside_sink_lag_messages", "Messages of its partitions that are yet to be read.",
                   static_cast<double>(lag));
        page.gauge("pitside_sink_partitions", "Partitions that this sink reads.", static_cast<double>(partitions));
        page.gauge("pitside_sink_stalled", "1 while Kafka or PostgreSQL cannot be used.", stalled ? 1 : 0);
    }
};

/// Copies a topic into the PostgreSQL database at `url` until it is stopped, and waits for either while it is away.
void run(const kafka::Access& access, const std::string& url, Tally& tally, const std::stop_token& stop);

}  // namespace pitside::venue::history::sink
