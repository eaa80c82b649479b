#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <future>

#include "pitside/cli/descriptor_limit.hpp"
#include "pitside/load/synthetic_load.hpp"

#include "bench/binance/audience.hpp"
#include "bench/binance/flow.hpp"
#include "bench/support/program.hpp"
#include "bench/support/report.hpp"
#include "bench/support/samples.hpp"

namespace pitside::bench {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr double native_rate = 1000;
constexpr double signed_rate = 10'000;
constexpr double ed25519_rate = 4000;
constexpr std::size_t subscribers = 1000;

/// Gives the flow's market a perpetual with the same terms, and the flow's account a futures wallet.
void add_perpetual(transport::Loop& loop, const ServedVenue& served) {
    post_as_admin(loop, served, "market",
                  fmt::format(R"({{"kind":"perpetual","market":"{}","base":"BTC","quote":"USD","tick":"0.01",)"
                              R"("lot":"0.00001","taker_fee":"0.001"}})",
                              flow_perpetual));
    post_as_admin(loop, served, "mark", fmt::format(R"({{"market":"{}","price":"{}"}})", flow_perpetual, flow_price));
    post_as_admin(loop, served, "transfer",
                  fmt::format(R"({{"account":"{}","asset":"USD","amount":"1000000","from":"spot","to":"futures"}})",
                              flow_account));
}

class BinanceBenchmark {
public:
    explicit BinanceBenchmark(Duration length) : length_{length} {
        fs::create_directory(scratch_);
        std::ofstream{scratch_ / "pitside.toml"} << "[binance]\nweight_per_minute = 1000000000\n"
                                                    "orders_per_10s = 1000000000\n";
    }
    BinanceBenchmark(const BinanceBenchmark&) = delete;
    BinanceBenchmark& operator=(const BinanceBenchmark&) = delete;
    ~BinanceBenchmark() {
        std::error_code ignored;
        fs::remove_all(scratch_, ignored);
    }

    void run_round() {
        const ServedVenue venue{
            pitside_program(), scratch_ / "data", {"--history", "off", "--config", scratch_ / "pitside.toml"}};
        const BotKey key = BotKey::hmac(*loop_, venue);
        const BotKey ed25519_key = BotKey::ed25519(*loop_, venue);
        add_perpetual(*loop_, venue);
        static_cast<void>(probe(venue, 500ms));  // a new venue is still writing zeros to its next segment
        samples_.add_percentiles("native_alone", probe(venue, length_));
        beside_native(venue, "orders", key, signed_rate, 0);
        beside_native(venue, "ed25519_orders", ed25519_key, ed25519_rate, 0);
        beside_native(venue, "fan_out_10", key, 2 * 10, subscribers);
        beside_native(venue, "fan_out_1000", key, 2 * 1000, subscribers);

        saturate_native(venue);
        saturate(venue, "websocket", key, Bot::Way::websocket);
        saturate(venue, "futures_websocket", key, Bot::Way::websocket, Bot::Product::futures);
        saturate(venue, "rest", key, Bot::Way::rest);
        saturate(venue, "futures_rest", key, Bot::Way::rest, Bot::Product::futures);
        saturate(venue, "websocket_ed25519", ed25519_key, Bot::Way::websocket);
    }

    void report(Report& report) const {
        for (const char* const way : {"websocket", "rest", "websocket_ed25519"}) {
            report.ratio(fmt::format("{}_vs_native", way),
                         samples_.ratio(fmt::format("{}_orders_per_second", way), "native_orders_per_second"));
        }
        for (const char* const way : {"websocket", "rest"}) {
            report.ratio(fmt::format("futures_{}_cpu_over_spot", way),
                         samples_.ratio(fmt::format("futures_{}_venue_cpu_us_per_order", way),
                                        fmt::format("{}_venue_cpu_us_per_order", way)));
        }
        for (const char* const load : {"orders", "ed25519_orders", "fan_out_10", "fan_out_1000"}) {
            for (const int percent : {50, 99}) {
                report.ratio(fmt::format("native_p{}_beside_{}_over_floor", percent, load),
                             samples_.ratio(fmt::format("native_beside_{}_p{}_us", load, percent),
                                            fmt::format("native_alone_p{}_us", percent)));
            }
        }
        samples_.report(report);
    }

private:
    Histogram probe(const ServedVenue& venue, Duration length) {
        return loadgen::run(*loop_, venue.as_admin(), {.resting = 1000}, {.rate = native_rate, .length = length})
            .latency;
    }

    /// Times native orders while another thread runs a bot, and an audience for its trades.
    void beside_native(const ServedVenue& venue, const std::string& name, const BotKey& key, double rate,
                       std::size_t audience_size) {
        std::atomic<bool> has_begun = false;
        std::atomic<bool> is_over = false;
        auto other = std::async(std::launch::async, [&] {
            const auto loop = transport::make_loop().or_throw();
            Bot bot{*loop, key, Bot::Way::websocket, rate};
            Audience audience{*loop, key, bot, audience_size};
            has_begun = true;
            bot.run([&] { return is_over.load(); });
            audience.hear_out();
            return audience_size == 0 ? bot.latency() : audience.latency();
        });
        while (!has_begun && other.wait_for(1ms) != std::future_status::ready) {
        }
        try {
            samples_.add_percentiles("native_beside_" + name, probe(venue, length_));
        } catch (...) {
            is_over = true;
            throw;
        }
        is_over = true;
        samples_.add_percentiles(name, other.get());
    }

    void saturate_native(const ServedVenue& venue) {
        loadgen::Connection::Options options = venue.as_admin();
        options.scope = native::EventScope::caused;
        loadgen::Connection connection{*loop_, options};
        Catalog catalog;
        connection.update(catalog);
        NativeFlow flow{catalog, loop_->now()};
        const std::array senders{loadgen::Sender{&connection, &flow}};
        time_orders(venue, "native", [&] {
            const auto run = loadgen::drive(*loop_, senders, {.length = length_, .window = unanswered_orders});
            if (run.rejected() > 0) throw std::runtime_error{"a native order was rejected"};
            return run.answered;
        });
    }

    void saturate(const ServedVenue& venue, const std::string& name, const BotKey& key, Bot::Way way,
                  Bot::Product product = Bot::Product::spot) {
        Bot bot{*loop_, key, way, std::nullopt, product};
        time_orders(venue, name, [&] {
            const Instant end = loop_->now() + length_;
            bot.run([&] { return loop_->now() >= end; });
            return bot.answered();
        });
    }

    /// `send` returns how many orders were answered.
    void time_orders(const ServedVenue& venue, const std::string& name, FunctionRef<std::uint64_t()> send) {
        const Duration cpu_before = venue.cpu_time();
        const Instant start = loop_->now();
        const auto orders = static_cast<double>(send());
        samples_.add(name + "_orders_per_second", orders / in_seconds(loop_->now() - start));
        samples_.add(name + "_venue_cpu_us_per_order", in_microseconds(venue.cpu_time() - cpu_before) / orders);
    }

    std::unique_ptr<transport::Loop> loop_ = transport::make_loop().or_throw();
    fs::path scratch_ = program_folder() / fmt::format("binance-{}", ::getpid());
    Duration length_;
    Samples samples_;
};

void measure(Report& report, bool quick) {
    cli::allow_all_descriptors();
    BinanceBenchmark benchmark{quick ? 500ms : 4s};
    for (int round = 1; round <= rounds; ++round) {
        show_progress(fmt::format("round {} of {}", round, rounds));
        benchmark.run_round();
    }
    benchmark.report(report);
}

}  // namespace
}  // namespace pitside::bench

int main(int argc, char** argv) {
    return pitside::bench::run_program("binance", {argv, argv + argc}, pitside::bench::measure);
}
