#include "pitside/base/calendar.hpp"

#include <gtest/gtest.h>

namespace pitside {
namespace {

std::int64_t nanoseconds_of(std::string_view text) { return parse_time(text).or_throw().time_since_epoch().count(); }

TEST(ParseTime, ReadsEachWayOfWritingOneMoment) {
    for (const char* text : {"2001-09-09T01:46:40Z", "2001-09-09 01:46:40", "2001-09-09t03:46:40.000+02:00",
                             "2001-09-08T20:16:40-0530", "2001-09-09T02:46:40+01", "1000000000000000000"}) {
        EXPECT_EQ(nanoseconds_of(text), 1'000'000'000'000'000'000) << text;
    }
    EXPECT_EQ(nanoseconds_of("1970-01-02"), 86'400'000'000'000);
    EXPECT_EQ(nanoseconds_of("1970-01-01T00:01"), 60'000'000'000);
    EXPECT_EQ(nanoseconds_of("1970-01-01T00:00:00.1234567899Z"), 123'456'789);
}

TEST(ParseTime, RefusesWhatIsNoTime) {
    for (const char* text : {"", "noon", "-5", "2001-02-29", "2001-9-9", "2001-09-09T24:00", "2001-09-09T01",
                             "2001-09-09T01:46:40.", "2001-09-09T01:46Z ", "1969-12-31", "2262-01-01"}) {
        EXPECT_FALSE(parse_time(text)) << text;
    }
}

}  // namespace
}  // namespace pitside
