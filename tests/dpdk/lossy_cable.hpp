#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

#include "pitside/base/descriptor.hpp"

namespace pitside::test {

/// A second way to the server, from the interface `lossy0`: a thread passes frames on, and loses one in a hundred
/// each way. It needs no netem in the kernel.
class LossyCable {
public:
    explicit LossyCable(std::uint32_t seed);

    [[nodiscard]] std::uint64_t passed() const noexcept { return passed_; }
    [[nodiscard]] std::uint64_t lost() const noexcept { return lost_; }

private:
    void carry(const std::stop_token& stop, std::uint32_t seed);

    Descriptor client_end_;
    Descriptor server_end_;
    std::atomic<std::uint64_t> passed_ = 0;
    std::atomic<std::uint64_t> lost_ = 0;
    std::jthread thread_;
};

}  // namespace pitside::test
