#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "pitside/trader/feed/recording/recording.hpp"

#include "tests/feed/twins.hpp"

namespace pitside::feed {
namespace {

void expect_equal_twins(Twins& twins, std::string_view shape) {
    EXPECT_TRUE(twins.read(shape).fast) << shape;
    for (std::size_t place = 0; place < shape.size(); ++place) {
        ASSERT_TRUE(twins.read(shape.substr(0, place)).equal) << shape.substr(0, place);
        for (const char byte : std::string_view{"09.\"\\ -e/:\n\xff"}) {
            const std::string changed = std::string{shape}.replace(place, 1, 1, byte);
            ASSERT_TRUE(twins.read(changed).equal) << changed;
        }
    }
}

TEST(FastPath, EqualsSimdjsonOnEachShapeAndWithAnyByteOfItChangedOrCutOff) {
    Twins binance;
    for (const std::string_view shape : fast_shapes) expect_equal_twins(binance, shape);
    Twins okx{{"X"}, "okx"};
    expect_equal_twins(okx, okx_fast_shape);
}

TEST(FastPath, EqualsSimdjsonOnTheRecordingsAndTakesAllOfTheirQuotesAndDepth) {
    const char* const shared = std::getenv("PITSIDE_SHARED_DIR");
    for (const char* const name : {"binance.tsv", "binance-futures.tsv"}) {
        const auto path = std::filesystem::path{shared != nullptr ? shared : "../shared"} / "data/feeds" / name;
        std::ifstream file{path};
        if (!file) GTEST_SKIP() << path << " is missing";
        Twins twins{std::vector<std::string>{}};
        int fast = 0;
        for (std::string text, room; std::getline(file, text);) {
            const recording::Line line = recording::parse_line(text, room).or_throw();
            if (line.source != recording::websocket) continue;
            twins.read(line.message);  // a symbol's first message takes the slow path
            const Twins::Verdict verdict = twins.read(line.message);
            ASSERT_TRUE(verdict.equal) << line.message;
            ASSERT_EQ(verdict.fast,
                      text.find("@bookTicker") != std::string::npos || text.find("@depth") != std::string::npos);
            fast += verdict.fast ? 1 : 0;
        }
        EXPECT_GT(fast, 900);
    }
}

}  // namespace
}  // namespace pitside::feed
