#include "pitside/transport/io/dpdk/settings.hpp"

#include <gmock/gmock.h>

#include "pitside/transport/io/dpdk/card_clock.hpp"

namespace pitside::transport::dpdk {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsSupersetOf;

TEST(DpdkSettings, StartUpNamesTheOneDeviceAndLooksForNoOther) {
    EXPECT_THAT(start_up_arguments({.port = "0000:3b:00.1"}, 3),
                IsSupersetOf({"--allow=0000:3b:00.1", "--lcores=0@3"}));
    EXPECT_THAT(start_up_arguments({.port = "net_tap0"}, 0), IsSupersetOf({"--no-pci", "--vdev=net_tap0"}));
}

TEST(DpdkSettings, NoSpellingOfAnArgumentAddsADevice) {
    for (const char* const text :
         {"-a 0000:01:00.0", "-a0000:01:00.0", "-va 0000:01:00.0", "--allow=0000:01:00.0", "-b x", "--vd net_tap1",
          "-m --vdev=net_tap1", "--no-huge --vdev net_tap1", "-m=1 -a x"}) {
        EXPECT_FALSE(Settings{}.set("arguments", text)) << text;
    }
    EXPECT_TRUE(Settings{}.set("arguments", "--socket-mem=0,512  -n 4 --log-level pmd.*:debug"));
}

TEST(DpdkSettings, EachValueHasItsLimits) {
    for (const auto& [key, value] : {std::pair{"port", "3b:00.1"},
                                     {"port", ""},
                                     {"port", "../../../../.."},
                                     {"address", "192.0.2.2"},
                                     {"address", "192.0.2.2/31"},
                                     {"address", "::1/8"},
                                     {"address", "127.0.0.2/8"},
                                     {"gateway", "0.0.0.0"},
                                     {"buffers", "4094"},
                                     {"buffers", "1048576"}}) {
        const Status read = Settings{}.set(key, value);
        ASSERT_FALSE(read) << value;
        EXPECT_THAT(read.error().message, HasSubstr(key));
    }
    EXPECT_FALSE(Settings{}.set("port", "net_" + std::string(1021, 'a')));
}

TEST(DpdkCardClock, FollowsTheCardsRateThoughTheTimeOfDayIsStepped) {
    const Timestamp noon{12h};
    CardClock clock{{7'000, Instant{5s}, noon}};
    clock.adjust({156'257'000, Instant{6s}, noon + 1h});  // 156.25 MHz
    EXPECT_EQ(clock.time_of(156'257'000 + 1000), noon + 1h + 6400ns);
    EXPECT_EQ(clock.time_of(156'257'000 - 1000), noon + 1h - 6400ns);
}

}  // namespace
}  // namespace pitside::transport::dpdk
