#include "pitside/base/measure.hpp"

#include <gtest/gtest.h>

namespace pitside {
namespace {

using namespace std::chrono_literals;

TEST(Measure, ReadsSizesAndDurationsExactly) {
    EXPECT_EQ(*parse_count("010"), 10U);
    EXPECT_EQ(*parse_size("1.5 kib"), 1536U);
    EXPECT_EQ(*parse_size("2GB"), 2'000'000'000U);
    EXPECT_EQ(*parse_duration("0.25s"), 250ms);
    EXPECT_EQ(*parse_duration("30d"), 720h);
}

TEST(Measure, RefusesWhatItWouldHaveToGuessOrRound) {
    for (const char* text : {"", "-1", "1.5", "1k", "1e3"}) EXPECT_FALSE(parse_count(text)) << text;
    EXPECT_FALSE(parse_size("0.1KiB"));
    EXPECT_EQ(parse_duration("5").error().message, R"("5" is not a duration such as 250ms, 5s, 1h or 30d)");
    EXPECT_EQ(parse_duration("99999d").error().message, R"("99999d" is too large)");
}

}  // namespace
}  // namespace pitside
