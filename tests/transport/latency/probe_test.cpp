#include "pitside/transport/latency/probe.hpp"

#include <gtest/gtest.h>

#include <thread>

#include "pitside/transport/latency/histograms.hpp"

#include "tests/support/allocations.hpp"

namespace pitside::transport {
namespace {

using namespace std::chrono_literals;

LatencySample deliver(LatencyProbe& probe, Duration in_callback = {}) {
    const LatencySample sample = *probe.message();
    std::this_thread::sleep_for(in_callback);
    probe.callback_returned();
    return sample;
}

LatencySample sample_of(Duration to_plaintext, Duration to_message, bool first) {
    const StageTimes times{to_plaintext, to_message - to_plaintext, to_message};
    return {.first_in_chunk = first, .elapsed = times, .without_callbacks = first ? times : StageTimes{1ns, 1ns, 2ns}};
}

TEST(CycleClock, AgreesWithItsPortableTwin) {
    const CycleClock clock = CycleClock::calibrated();
    const CycleClock twin = CycleClock::portable();
    // The twin brackets each reading, so a stall widens the bounds and cannot fail the test.
    const std::array start{twin.now(), clock.now(), twin.now()};
    std::this_thread::sleep_for(20ms);
    const std::array end{twin.now(), clock.now(), twin.now()};
    const Duration measured = clock.to_duration(end[1] - start[1]);
    EXPECT_GE(measured, twin.to_duration(end[0] - start[2]) * 99 / 100);
    EXPECT_LE(measured, twin.to_duration(end[2] - start[0]) * 101 / 100);
}

TEST(LatencyProbe, SamplesItsShareOfReceivesAndNumbersThemAll) {
    for (const std::uint32_t basis_points : {0, 1, 250, 3333, 10'000}) {
        LatencyProbe probe{{.sample_basis_points = basis_points}};
        std::uint32_t sampled = 0;
        for (std::uint64_t receive = 0; receive < 10'000; ++receive) {
            probe.received();
            for (std::uint64_t message = 0; message < 2; ++message) {
                if (const LatencySample* sample = probe.message()) {
                    ++sampled;
                    ASSERT_EQ(sample->receive_number, receive);
                    ASSERT_EQ(sample->message_number, 2 * receive + message);
                    ASSERT_EQ(sample->first_in_chunk, message == 0);
                }
                probe.callback_returned();
            }
        }
        EXPECT_EQ(sampled, 2 * basis_points);
    }
    EXPECT_FALSE(validate(LatencySettings{.sample_basis_points = 10'001}));
}

TEST(LatencyProbe, ChargesAnEarlierCallbackToTheStageThatItDelayed) {
    for (const CycleClock clock : {CycleClock::calibrated(), CycleClock::portable()}) {
        LatencyProbe probe{{.sample_basis_points = 10'000}, clock};
        probe.received();
        probe.decrypted();
        const LatencySample first = deliver(probe, 3ms);
        const LatencySample same_record = deliver(probe);
        probe.decrypted();
        const LatencySample next_record = deliver(probe);

        EXPECT_EQ(first.elapsed.receive_to_message, first.without_callbacks.receive_to_message);
        EXPECT_EQ(same_record.without_callbacks.receive_to_plaintext, first.elapsed.receive_to_plaintext);
        EXPECT_GT(same_record.elapsed.plaintext_to_message - same_record.without_callbacks.plaintext_to_message, 2ms);
        EXPECT_GT(next_record.elapsed.receive_to_plaintext - next_record.without_callbacks.receive_to_plaintext, 2ms);
        EXPECT_GE(next_record.without_callbacks.plaintext_to_message, 0ns);
    }
}

TEST(LatencyProbe, RecordsWithoutAllocating) {
    LatencyRecorder recorder;
    LatencyProbe probe{{.sample_basis_points = 10'000, .recorder = &recorder}};
    const Timestamp in_kernel = std::chrono::system_clock::now() - 1s;
    const auto before = test::allocations();
    probe.received(in_kernel);
    const LatencySample first = deliver(probe);
    deliver(probe);
    deliver(probe);
    EXPECT_EQ(test::allocations(), before);

    const StageHistograms all = recorder.cumulative();
    EXPECT_EQ(first.kernel_received_at, in_kernel);
    EXPECT_EQ(first.elapsed.receive_to_plaintext, 0ns);
    EXPECT_EQ(all.kernel_to_receive().count(), 1);
    EXPECT_EQ(all.kernel_to_receive().max(), first.received_at - in_kernel);
    EXPECT_EQ(all.of(Stage::receive_to_message, ChunkPosition::first).count(), 1);
    EXPECT_EQ(all.of(Stage::receive_to_message, ChunkPosition::queued).count(), 2);
}

TEST(LatencyRecorder, AnIntervalStartsAfreshAndTheTotalGoesOn) {
    LatencyRecorder recorder;
    recorder.record(sample_of(100ns, 900ns, true));
    EXPECT_EQ(recorder.take_interval().of(Stage::plaintext_to_message).max(), 800ns);
    recorder.record(sample_of(10ns, 50ns, false));
    EXPECT_EQ(recorder.cumulative().of(Stage::receive_to_message).sum(), 950ns);
    EXPECT_EQ(recorder.cumulative().of(Stage::receive_to_message, Callbacks::excluded).sum(), 902ns);
    EXPECT_EQ(recorder.take_interval().of(Stage::receive_to_message).sum(), 50ns);
    EXPECT_EQ(recorder.take_interval().of(Stage::receive_to_message).count(), 0);
}

TEST(StageHistograms, ReportBucketsAndQuantiles) {
    StageHistograms histograms;
    histograms.record(sample_of(10ns, 100ns, false));
    MetricsPage page;
    histograms.report(page, "feed");
    histograms.report_quantiles(page, "feed");
    const std::string text = page.text();
    for (const char* line : {
             R"(stage_seconds_bucket{source="feed",stage="receive_to_message",position="queued",le="6.4e-08"} 0)",
             R"(stage_seconds_bucket{source="feed",stage="receive_to_message",position="queued",le="1.28e-07"} 1)",
             R"(without_callbacks_seconds_sum{source="feed",stage="receive_to_message",position="queued"} 2e-09)",
             R"(interval_stage_seconds{source="feed",stage="receive_to_plaintext",quantile="0.99"} 1e-08)",
         }) {
        EXPECT_NE(text.find(line), std::string::npos) << line;
    }
}

}  // namespace
}  // namespace pitside::transport
