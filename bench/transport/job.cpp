#include "bench/transport/job.hpp"

#include <ctime>

namespace pitside::bench {

void write_stamp(Instant due, char* to) noexcept {
    std::int64_t nanoseconds = due.time_since_epoch().count();
    for (std::size_t digit = stamp_size; digit-- > 0; nanoseconds >>= 4) {
        to[digit] = static_cast<char>('a' + (nanoseconds & 15));
    }
}

Instant read_stamp(Bytes payload) noexcept {
    std::int64_t nanoseconds = 0;
    for (const char digit : as_text(payload.first(stamp_size))) nanoseconds = nanoseconds << 4 | (digit - 'a');
    return Instant{Duration{nanoseconds}};
}

Duration thread_cpu_time() noexcept {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds{time.tv_sec} + Duration{time.tv_nsec};
}

// In vectors, as the Rust compiler makes of the twin's plain loop.
std::uint64_t checksum_of(Bytes payload) noexcept {
    using Words = std::uint64_t __attribute__((vector_size(16)));
    Words even{};
    Words odd{};
    const std::byte* at = payload.data();
    const std::byte* const end = at + payload.size();
    for (; end - at >= 32; at += 32) {
        even += load<Words>(at);
        odd += load<Words>(at + 16);
    }
    even += odd;
    std::uint64_t sum = payload.size() + even[0] + even[1];
    for (; end - at >= 8; at += 8) sum += load<std::uint64_t>(at);
    for (; at != end; ++at) sum += std::to_integer<std::uint64_t>(*at);
    return sum;
}

Tally::Tally(const Job& job) : job_{job}, deadline_{std::chrono::steady_clock::now() + job.duration} {
    // Filled and emptied, so that no page is first touched during the run.
    if (job.stamped) outcome_.latencies.assign(job.messages, Duration{1});
    outcome_.latencies.clear();
}

Outcome Tally::finish() {
    outcome_.cpu = thread_cpu_time() - cpu_at_start_;
    return std::move(outcome_);
}

}  // namespace pitside::bench
