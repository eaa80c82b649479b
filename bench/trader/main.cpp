// From a quote leaving the venue to the order arriving there, over TLS. docs/performance.md has the method.

#include <fmt/core.h>
#include <openssl/crypto.h>

#include <cstdlib>

#include "bench/support/pinned.hpp"
#include "bench/support/program.hpp"
#include "bench/support/report.hpp"
#include "bench/support/samples.hpp"
#include "bench/trader/contestants.hpp"
#include "bench/trader/timed_loop.hpp"
#include "tests/support/allocations.hpp"
#include "tests/support/certificates.hpp"
#include "tests/support/environment.hpp"

namespace pitside::bench {
namespace {

/// OpenSSL does not go through `operator new`.
thread_local std::uint64_t openssl_allocations = 0;

void count_openssls_allocations() {
    const auto allocate = [](std::size_t size, const char*, int) { return ++openssl_allocations, std::malloc(size); };
    const auto resize = [](void* memory, std::size_t size, const char*, int) {
        return ++openssl_allocations, std::realloc(memory, size);
    };
    const auto release = [](void* memory, const char*, int) { std::free(memory); };
    PITSIDE_INVARIANT(CRYPTO_set_mem_functions(allocate, resize, release) == 1);
}

class Benchmark {
public:
    explicit Benchmark(std::uint64_t quotes) : quotes_{quotes} {}

    void run_round(const std::string& prefix, Dialect& dialect) {
        const std::string& ca_file = authority_.ca_file();
        samples_.add_percentiles(prefix + "floor",
                                 time(dialect, [&](QuotingVenue& venue) { reply_barely(venue, dialect, ca_file); }));
        samples_.add_percentiles(prefix + "tick_to_trade", time(dialect, [&](QuotingVenue& venue) {
                                     reply_by_trader(venue, dialect, ca_file, *transport::make_loop().or_throw(),
                                                     [] {});
                                 }));
        // Apart, so that its clock readings are not in the figure above.
        TimedLoop loop{[] { return Allocations{test::allocations(), openssl_allocations}; }};
        (void)time(dialect, [&](QuotingVenue& venue) {
            reply_by_trader(venue, dialect, ca_file, loop, [&] { loop.expect_answer(); });
        });
        samples_.add_percentiles(prefix + "inside", loop.inside);
        allocations_ += loop.allocations.own;
        samples_.add(prefix + "allocations_in_a_round", static_cast<double>(loop.allocations.own));
        samples_.add("openssl_allocations_per_write",
                     static_cast<double>(loop.allocations.openssls) / static_cast<double>(loop.inside.count()));
    }

    void report(Report& report) const {
        for (const std::string prefix : {"", "binance_", "binance_futures_", "okx_"}) {
            report.ratio(prefix + "tick_to_trade_over_floor",
                         samples_.ratio(prefix + "tick_to_trade_p50_us", prefix + "floor_p50_us"));
        }
        samples_.report(report);
        report.figure("allocations", static_cast<double>(allocations_));
        if (samples_.median("floor_p50_us") * 1000 > static_cast<double>(QuotingVenue::interval.count())) {
            report.note("even the floor fell behind the quotes: these figures mean nothing without two idle CPUs");
        }
    }

private:
    Histogram time(Dialect& dialect, FunctionRef<void(QuotingVenue&)> contestant) const {
        QuotingVenue venue{dialect, {certificate_.certificate, certificate_.key}, quotes_};
        contestant(venue);
        return venue.finish();
    }

    std::uint64_t quotes_;
    test::TemporaryDirectory scratch_;
    test::CertificateAuthority authority_{scratch_.path()};
    test::CertificateFiles certificate_ = authority_.issue();
    Samples samples_;
    std::uint64_t allocations_ = 0;
};

void measure(Report& report, bool quick) {
    count_openssls_allocations();
    const Pinned measured_core{Pinned::As::measured};
    Benchmark benchmark{quick ? 1000U : 5000U};
    for (int round = 0; round < rounds; ++round) {
        benchmark.run_round("", *native_dialect());
        benchmark.run_round("binance_", *binance_dialect());
        benchmark.run_round("binance_futures_", *binance_futures_dialect());
        benchmark.run_round("okx_", *okx_dialect());
    }
    benchmark.report(report);
}

}  // namespace
}  // namespace pitside::bench

int main(int argc, char** argv) {
    return pitside::bench::run_program("trader", {argv, argv + argc}, pitside::bench::measure);
}
