#include "bench/core/exchange_core.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <cstddef>
#include <memory>
#include <system_error>

#include "pitside/base/bytes.hpp"
#include "pitside/base/descriptor.hpp"

#include "bench/support/process.hpp"

namespace pitside::bench {
namespace {

// Steps.java and Executions.java rely on these.
static_assert(sizeof(Step) == 32 && offsetof(Step, account) == 24 && offsetof(Step, op) == 30);
static_assert(sizeof(Execution) == 32);

std::vector<std::string> java_command(const std::string& part, std::size_t markets) {
    return {"java",
            // The collector for throughput, on a heap that is touched beforehand, in huge pages as the core's are.
            "-XX:+UseParallelGC", "-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "-XX:+UseTransparentHugePages",
            // The pipeline's threads would starve a compiler that worked in the background.
            part == "pipeline" ? "-XX:-BackgroundCompilation" : "-XX:+BackgroundCompilation",
            // Standard output carries the answers.
            "-Xlog:disable", "-XX:+DisplayVMOutputToStderr", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            // Its libraries were written for Java 8.
            "--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED", "--add-opens=java.base/jdk.internal.ref=ALL-UNNAMED",
            "-classpath", fmt::format("{0}/classes:{0}/dependency/*", PITSIDE_EXCHANGE_CORE_BUILD), "Main", part,
            std::to_string(markets), std::to_string(account_count), std::to_string(batch_size)};
}

class ExchangeCore {
public:
    ExchangeCore(const std::string& part, std::size_t markets) {
        std::array<int, 2> ends{};
        if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
            throw std::system_error{errno, std::generic_category(), "socketpair"};
        }
        channel_ = Descriptor{ends[0]};
        const Descriptor theirs{ends[1]};
        java_.emplace(java_command(part, markets), Process::Options{.input = theirs.get(), .output = theirs.get()});
    }

    Duration run(std::span<const Step> steps, std::vector<Execution>& executions) {
        const std::vector<Step> sent = without_idle_amends(steps);
        const std::array count{sent.size()};
        java_->signal(SIGCONT);
        send(std::as_bytes(std::span{count}));
        send(std::as_bytes(std::span{sent}));

        std::array<std::int64_t, 2> header{};
        receive(std::as_writable_bytes(std::span{header}));
        const auto [nanoseconds, trades] = header;
        executions.resize(executions.size() + trades);
        receive(std::as_writable_bytes(std::span{executions}.last(trades)));
        java_->signal(SIGSTOP);  // or its spinning threads would run in the others' turns
        return Duration{nanoseconds};
    }

private:
    /// A move to the price that an order has already loses its place there, but not here. So those are spared it.
    std::vector<Step> without_idle_amends(std::span<const Step> steps) {
        std::vector<Step> kept;
        kept.reserve(steps.size());
        for (const Step& step : steps) {
            if (step.id >= prices_.size()) prices_.resize(2 * step.id);
            const bool same_price = std::exchange(prices_[step.id], step.price) == step.price;
            if (step.op != Op::amend || !same_price) kept.push_back(step);
        }
        return kept;
    }

    void send(Bytes bytes) const {
        while (!bytes.empty())
            bytes = bytes.subspan(moved(::send(channel_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL)));
    }

    void receive(MutableBytes room) const {
        while (!room.empty()) room = room.subspan(moved(::recv(channel_.get(), room.data(), room.size(), 0)));
    }

    static std::size_t moved(ssize_t bytes) {
        if (bytes <= 0) throw std::runtime_error{"exchange-core's JVM has ended"};
        return bytes;
    }

    Descriptor channel_;
    std::optional<Process> java_;
    /// By order id.
    std::vector<std::int64_t> prices_;
};

}  // namespace

Status build_exchange_core() {
    Process maven{{"mvn", "--batch-mode", "--quiet", "--file", PITSIDE_EXCHANGE_CORE_POM,
                   fmt::format("-Doutput={}", PITSIDE_EXCHANGE_CORE_BUILD), "compile"},
                  {}};
    return maven.wait() ? Status{} : Error{"mvn failed"};
}

Contestant exchange_core_contestant(const std::string& part, std::size_t markets) {
    return std::bind_front(&ExchangeCore::run, std::make_shared<ExchangeCore>(part, markets));
}

}  // namespace pitside::bench
