#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pitside/base/bytes.hpp"
#include "pitside/base/time.hpp"
#include "pitside/transport/http/url.hpp"

namespace pitside::bench {

/// What a client is to do. bench/peers/src/lib.rs has the twin of this file.
struct Job {
    transport::Url url;
    std::string ca_file;
    /// Sent on each connection, if not empty.
    std::string subscribe;
    unsigned connections = 1;
    /// It ends after this many over all connections; or if that is zero, after `duration`.
    std::uint64_t messages = 0;
    /// The first of them, which are not timed. At least 1.
    std::uint64_t warm_up = 1;
    Duration duration{};
    /// Each message begins with the time at which it was due to be sent.
    bool stamped = false;
    bool spin = false;
};

struct Outcome {
    std::uint64_t messages = 0;
    std::uint64_t checksum = 0;
    /// The thread's own, in user space and in the kernel, since the warm-up.
    Duration cpu{};
    std::vector<Duration> latencies;
};

/// How long anything waits for a party that has gone quiet.
constexpr std::chrono::seconds patience{20};

/// A stamp is sixteen hexadecimal digits, written `a` to `p`, of monotonic nanoseconds.
constexpr std::size_t stamp_size = 16;
void write_stamp(Instant due, char* to) noexcept;
[[nodiscard]] Instant read_stamp(Bytes payload) noexcept;

[[nodiscard]] Duration thread_cpu_time() noexcept;

/// Reads every byte, and can be summed over messages in any order.
[[nodiscard]] std::uint64_t checksum_of(Bytes payload) noexcept;

/// The work that every client does with a message.
class Tally {
public:
    explicit Tally(const Job& job);

    void take(Bytes payload) {
        if (job_.stamped && outcome_.messages >= job_.warm_up) {
            const Instant now = std::chrono::steady_clock::now();
            outcome_.latencies.push_back(now - read_stamp(payload));
        }
        outcome_.checksum += checksum_of(payload);
        if (++outcome_.messages == job_.warm_up) cpu_at_start_ = thread_cpu_time();
    }

    [[nodiscard]] bool done() const noexcept {
        return job_.messages == 0 ? std::chrono::steady_clock::now() >= deadline_ : outcome_.messages >= job_.messages;
    }

    [[nodiscard]] Outcome finish();

private:
    const Job& job_;
    Instant deadline_;
    Duration cpu_at_start_{};
    Outcome outcome_;
};

}  // namespace pitside::bench
