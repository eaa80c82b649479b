#include "bench/ipc/iceoryx.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "bench/ipc/pair.hpp"

#if __has_include(<iceoryx_posh/runtime/posh_runtime.hpp>)
#include <iceoryx_hoofs/log/logmanager.hpp>
#include <iceoryx_posh/popo/untyped_publisher.hpp>
#include <iceoryx_posh/popo/untyped_subscriber.hpp>
#include <iceoryx_posh/runtime/posh_runtime.hpp>
#endif

namespace pitside::bench {

#if __has_include(<iceoryx_posh/runtime/posh_runtime.hpp>)
namespace {

class IceoryxEnd {
public:
    IceoryxEnd(const iox::capro::IdString_t& out, const iox::capro::IdString_t& in)
        : publisher_{{"pitside", "bench", out}}, subscriber_{{"pitside", "bench", in}} {
        while (!publisher_.hasSubscribers() || subscriber_.getSubscriptionState() != iox::SubscribeState::SUBSCRIBED) {
            std::this_thread::sleep_for(std::chrono::milliseconds{1});
        }
    }

    static void join_daemon() {
        iox::log::LogManager::GetLogManager().SetDefaultLogLevel(iox::log::LogLevel::kError,
                                                                 iox::log::LogLevelOutput::kHideLogLevel);
        iox::runtime::PoshRuntime::initRuntime(
            {iox::cxx::TruncateToCapacity, fmt::format("pitside-bench-{}", ::getpid())});
    }

    void send(std::uint64_t number) {
        void* const chunk = publisher_.loan(sizeof(QuoteSized)).value();
        static_cast<QuoteSized*>(chunk)->words.fill(number);
        publisher_.publish(chunk);
    }

    bool receive(std::uint64_t number) {
        const auto chunk = subscriber_.take();
        if (chunk.has_error()) return false;
        const auto& words = static_cast<const QuoteSized*>(chunk.value())->words;
        PITSIDE_INVARIANT(words.front() == number && words.back() == number);
        subscriber_.release(chunk.value());
        return true;
    }

private:
    iox::popo::UntypedPublisher publisher_;
    iox::popo::UntypedSubscriber subscriber_;
};

}  // namespace

double Iceoryx::round_trip_ns(Duration length) {
    return Pair::measure(
        length,
        [](Pair& pair) {
            IceoryxEnd::join_daemon();
            IceoryxEnd end{"there", "back"};
            pair.lead(100, [&](std::uint64_t number) {
                for (end.send(number); !end.receive(number);) {
                }
            });
        },
        [](Pair& pair) {
            IceoryxEnd::join_daemon();
            IceoryxEnd end{"back", "there"};
            pair.follow([&](std::uint64_t number) {
                const bool received = end.receive(number);
                if (received) end.send(number);
                return received;
            });
        });
}
#else
double Iceoryx::round_trip_ns(Duration /*length*/) {
    throw std::runtime_error{"this was built without iceoryx's headers"};
}
#endif

Iceoryx::Iceoryx() {
    const std::string config = home_.path() / "roudi.toml";
    std::ofstream{config} << "[general]\nversion = 1\n[[segment]]\n[[segment.mempool]]\nsize = 128\ncount = 1000\n";
    daemon_ = ::fork();
    if (daemon_ == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGTERM);
        ::dup2(STDERR_FILENO, STDOUT_FILENO);
        ::execlp("iox-roudi", "iox-roudi", "--log-level", "error", "--config-file", config.c_str(), nullptr);
        ::_exit(1);
    }
    // It ends at once if another runs, which must be left alone.
    std::this_thread::sleep_for(std::chrono::seconds{1});
    if (daemon_ < 0 || ::waitpid(daemon_, nullptr, WNOHANG) != 0) {
        throw std::runtime_error{"iox-roudi is not installed, or is running already"};
    }
}

Iceoryx::~Iceoryx() {
    ::kill(daemon_, SIGTERM);
    ::waitpid(daemon_, nullptr, 0);
}

}  // namespace pitside::bench
