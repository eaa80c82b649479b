#pragma once

#include "pitside/cli/command_line.hpp"
#include "pitside/transport/io/dpdk/settings.hpp"
#include "pitside/transport/io/loop.hpp"

namespace pitside::cli {

/// The flags that choose a client's loop.
class IoFlags {
public:
    void declare(CommandLine& command);

    [[nodiscard]] bool bypasses_kernel() const noexcept { return io_ == "dpdk"; }
    [[nodiscard]] transport::Wait wait() const noexcept {
        return spin_ ? transport::Wait::spin : transport::Wait::block;
    }

    /// Throws, and `BadInput` if a flag or the file is at fault.
    [[nodiscard]] std::unique_ptr<transport::Loop> make_loop() const;

private:
    std::string io_ = "auto";
    std::optional<std::string> dpdk_config_;
    std::optional<std::uint64_t> cpu_;
    bool spin_ = false;
};

/// The file that `--dpdk-config` names. Throws `BadInput`.
[[nodiscard]] transport::dpdk::Settings read_dpdk_config(const std::string& path);

/// The loop's counters, and its port's if it has one.
void report_io(const transport::Loop& loop, MetricsPage& page);

}  // namespace pitside::cli
