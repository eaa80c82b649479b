// What a sandbox takes to start, to reset and to step, and what a demo takes to be left running.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "pitside/transport/http/client.hpp"

#include "bench/support/lobster_hour.hpp"
#include "bench/support/program.hpp"
#include "bench/venue/served_venue.hpp"

namespace pitside::bench {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr int resets_a_round = 20;
constexpr int trades_before_a_reset = 100;

ServedVenue serve(std::vector<std::string> flags) {
    return {pitside_program(), fs::temp_directory_path() / fmt::format("pitside-bench-{}", ::getpid()),
            std::move(flags)};
}

double milliseconds_since(Instant start) {
    return std::chrono::duration<double, std::milli>{std::chrono::steady_clock::now() - start}.count();
}

std::string some_trading() {
    std::string script;
    for (int trade = 0; trade < trades_before_a_reset; ++trade) {
        script += R"({"op":"order","account":"house","id":"s","market":"BTCUSDT","side":"sell","price":1,"qty":1}
                     {"op":"order","account":"bot","id":"b","market":"BTCUSDT","side":"buy","price":1,"qty":1}
                  )";
    }
    return script;
}

constexpr std::string_view open_position =
    R"({"op":"order","account":"house","id":"s","market":"BTCUSDT-PERP","side":"sell","price":60000,"qty":1}
       {"op":"order","account":"bot","id":"b","market":"BTCUSDT-PERP","side":"buy","price":60000,"qty":1})";

class Sandbox {
public:
    explicit Sandbox(const std::vector<std::string>& flags) : venue_{serve(flags)} {}

    // Each returns the milliseconds that it took.
    double post(const std::string& route, std::string body = "") {
        return timed({"POST", "/admin/v1/" + route, {{"Authorization", "Bearer " + admin_.token()}}, std::move(body)});
    }

    double get_candles(std::string_view market) {
        return timed({.target = fmt::format("/api/v3/klines?symbol={}&interval=1m&limit=1000", market)});
    }

private:
    double timed(transport::HttpRequest request) {
        const Instant asked = loop_->now();
        const transport::HttpResponse answer = client_.fetch(std::move(request)).or_throw();
        if (answer.status != 200) throw std::runtime_error{answer.body};
        return milliseconds_since(asked);
    }

    ServedVenue venue_;
    loadgen::Connection::Options admin_ = venue_.as_admin();
    std::unique_ptr<transport::Loop> loop_ = transport::make_loop().or_throw();
    transport::HttpClient client_{*loop_, transport::Url::parse(admin_.url).or_throw()};
};

/// A past is computed when it is first wanted, so with a `market` each start and reset includes a request for it.
void measure_restarts(Report& report, const std::string& name, const std::vector<std::string>& flags,
                      std::string_view market = {}) {
    std::vector<double> starts;
    std::vector<double> resets;
    for (int round = 0; round < rounds; ++round) {
        const Instant launched = std::chrono::steady_clock::now();
        Sandbox sandbox{flags};
        const auto read_past = [&] { return market.empty() ? 0 : sandbox.get_candles(market); };
        read_past();
        starts.push_back(milliseconds_since(launched));
        for (int reset = 0; reset < resets_a_round; ++reset) {
            if (market.empty()) {
                sandbox.post("script", some_trading());
            } else {
                sandbox.post("advance", R"({"by":"1m"})");
            }
            const double taken = sandbox.post("reset");
            resets.push_back(taken + read_past());
        }
    }
    report.figure(name + "_start_ms", median(starts));
    report.figure(name + "_reset_ms", median(resets));
    report.figure(name + "_slowest_reset_ms", std::ranges::max(resets));
}

double median_stepping(const std::vector<std::string>& flags, const char* step, int count,
                       std::string_view script = {}) {
    std::vector<double> times;
    for (int round = 0; round < rounds; ++round) {
        Sandbox sandbox{flags};
        if (!script.empty()) sandbox.post("script", std::string{script});
        double& taken = times.emplace_back();
        for (int done = 0; done < count; ++done)
            taken += sandbox.post("advance", fmt::format(R"({{"by":"{}"}})", step));
    }
    return median(times);
}

void measure_sandbox(Report& report) {
    measure_restarts(report, "sandbox", {"--sandbox"});
    const std::vector<std::string> traders{"--sandbox", "--clock-speed", "0", "--traders"};
    measure_restarts(report, "traders", traders, "BTCUSDT");
    report.figure("traders_ten_minutes_ms", median_stepping(traders, "10m", 1));
    report.figure("position_day_ms", median_stepping({"--sandbox", "--clock-speed", "0"}, "1d", 1, open_position));

    const fs::path candles = shared_data("candles/UNITTEST_BTC-1m.json");
    if (!fs::exists(candles))
        return report.note("the replay was skipped: set PITSIDE_SHARED_DIR to the folder that holds data/candles");
    const std::vector<std::string> replay{"--sandbox", "--clock-speed", "0",         "--replay",
                                          candles,     "--replay-from", "2017-11-13"};
    measure_restarts(report, "replay", replay, "UNITTESTBTC");
    report.figure("replay_day_ms", median_stepping(replay, "1d", 1));
    report.figure("replay_day_by_minutes_ms", median_stepping(replay, "1m", 1440));
    std::vector<std::string> with_perpetual = replay;
    with_perpetual.insert(with_perpetual.end(), {"--symbol", "UNITTESTUSDT"});
    report.figure("replay_day_with_perpetual_ms", median_stepping(with_perpetual, "1d", 1));
}

void measure_demo(Report& report, std::chrono::seconds length) {
    const Instant launched = std::chrono::steady_clock::now();
    const ServedVenue demo = serve({"--demo"});
    report.figure("demo_start_ms", milliseconds_since(launched));

    const Duration cpu_before = demo.cpu_time();
    std::this_thread::sleep_for(length / 2);
    report.figure("demo_halfway_resident_mib", static_cast<double>(demo.resident_bytes()) / (1 << 20));
    std::this_thread::sleep_for(length / 2);
    report.figure("demo_resident_mib", static_cast<double>(demo.resident_bytes()) / (1 << 20));
    report.figure("demo_percent_of_a_core", 100 * std::chrono::duration<double>{demo.cpu_time() - cpu_before} / length);
}

void measure(Report& report, bool quick) {
    measure_sandbox(report);
    measure_demo(report, quick ? 20s : 10min);
}

}  // namespace
}  // namespace pitside::bench

int main(int count, char** arguments) {
    return pitside::bench::run_program("practice", {arguments, arguments + count}, pitside::bench::measure);
}
