#include "pitside/cli/io_flags.hpp"

#include <fmt/core.h>

#include "pitside/base/text.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/protocol/settings/file.hpp"
#include "pitside/transport/io/dpdk/dpdk.hpp"

namespace pitside::cli {

void IoFlags::declare(CommandLine& command) {
    command.option("--io", "NAME", &io_, "auto, io_uring, epoll, or dpdk to bypass the kernel")
        .option("--dpdk-config", "FILE", &dpdk_config_, "For --io dpdk: the port, its address and its gateway")
        .flag("--spin", &spin_, "Never sleep; takes a whole core")
        .option("--cpu", "N", &cpu_, "Run on this core");
}

std::unique_ptr<transport::Loop> IoFlags::make_loop() const {
    if (bypasses_kernel() != dpdk_config_.has_value()) throw BadInput{"--io dpdk and --dpdk-config FILE go together"};
    transport::LoopSettings settings;
    if (cpu_) settings.cpu = static_cast<unsigned>(std::min<std::uint64_t>(*cpu_, UINT32_MAX));
    validate(settings).or_throw<BadInput>();
    if (bypasses_kernel()) return transport::dpdk::make_loop(read_dpdk_config(*dpdk_config_), settings).or_throw();

    const Result<transport::Backend> backend = transport::parse_backend(io_);
    if (!backend) throw BadInput{quote(io_) + " is no I/O back end; there are auto, io_uring, epoll and dpdk"};
    settings.backend = *backend;
    return transport::make_loop(settings).or_throw();
}

transport::dpdk::Settings read_dpdk_config(const std::string& path) {
    const std::string name = printable(path);
    const std::string text = read_small_file(path).or_throw<BadInput>();
    transport::dpdk::Settings settings;
    for (const protocol::SettingText& given : protocol::read_settings(text, name).or_throw<BadInput>()) {
        const Status read = given.shape == protocol::SettingText::Shape::single
                                ? settings.set(given.key, given.value)
                                : Error{fmt::format("{} must be one string or number", quote(given.key))};
        if (!read) throw BadInput{given.error(read.error().message).message};
    }
    if (const Status valid = validate(settings); !valid) throw BadInput{name + ": " + valid.error().message};
    return settings;
}

void report_io(const transport::Loop& loop, MetricsPage& page) {
    loop.report(page);
    if (const auto port = transport::dpdk::counters_of(loop)) port->report(page);
}

}  // namespace pitside::cli
