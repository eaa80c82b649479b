#pragma once

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <memory>
#include <new>

#include "pitside/base/function_ref.hpp"
#include "pitside/base/invariant.hpp"
#include "pitside/base/time.hpp"

// Two processes, each spinning on a core of its own.
namespace pitside::bench {

/// What both round-trip contestants of the size of a published quote carry.
struct QuoteSized {
    std::array<std::uint64_t, 16> words;
};

/// A value in memory that forked processes share.
template <class T>
auto make_shared_with_children() {
    void* const memory = ::mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc{};
    const auto unmap = [](T* value) { ::munmap(value, sizeof(T)); };
    return std::unique_ptr<T, decltype(unmap)>{new (memory) T{}, unmap};
}

class Pair {
public:
    /// The leader's nanoseconds a step: the median of as many batches as fit in `length`, so that a batch in which
    /// either was descheduled does not count. Throws if either process fails.
    [[nodiscard]] static double measure(Duration length, FunctionRef<void(Pair&)> leader,
                                        FunctionRef<void(Pair&)> follower);

    /// For the leader. Steps are numbered from 1.
    void lead(std::uint64_t batch, auto step) {
        for (std::uint64_t number = 1; start_batch(batch);) {
            for (const std::uint64_t end = number + batch; number != end; ++number) step(number);
        }
    }

    /// For the follower: calls `attempt` with the next number until the leader has finished.
    void follow(auto attempt) const {
        for (std::uint64_t number = 1; !finished_.load(std::memory_order_relaxed);) {
            while (attempt(number)) ++number;
        }
    }

private:
    static constexpr std::size_t most_batches = 1 << 16;

    bool start_batch(std::uint64_t batch);

    alignas(128) std::atomic<bool> finished_ = false;
    alignas(128) Duration length_{};
    Instant begun_;
    Instant batch_begun_;
    std::size_t batches_ = 0;
    std::array<double, most_batches> nanoseconds_{};
};

}  // namespace pitside::bench
