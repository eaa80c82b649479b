// Runs the tests with their clients on DPDK, and their servers on the kernel's stack at the far end of a veth pair.
// With --lossy, one packet in a hundred is lost on the way; --gtest_random_seed chooses which.

#include <fmt/core.h>

#include "pitside/transport/io/dpdk/dpdk.hpp"

#include "tests/dpdk/lossy_cable.hpp"
#include "tests/dpdk/veth.hpp"
#include "tests/transport/rig.hpp"

int main(int argc, char** argv) try {
    using namespace pitside;
    using namespace transport;
    namespace veth = test::veth;

    const bool lossy = argc > 1 && argv[1] == std::string_view{"--lossy"};
    const Descriptor& client_network = veth::client_network();
    const veth::Visit servers{veth::server_network()};
    ground() = {.backends = {Backend::automatic},
                .name_of = [&](Backend) { return lossy ? "lossy_dpdk" : "dpdk"; },
                .make_loop =
                    [&](const LoopSettings& settings) {
                        const veth::Visit client{client_network};
                        return dpdk::make_loop(veth::settings_for(lossy ? "lossy0" : "dpdk0"), settings);
                    },
                .host = veth::server};
    testing::InitGoogleTest(&argc, argv);
    if (!lossy) return RUN_ALL_TESTS();

    const test::LossyCable cable{static_cast<std::uint32_t>(GTEST_FLAG_GET(random_seed))};
    const int status = RUN_ALL_TESTS();
    fmt::print("the cable lost {} packets, and passed {}\n", cable.lost(), cable.passed());
    return cable.lost() > 0 ? status : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
