#include "pitside/sandbox/scenarios/scenario.hpp"

namespace pitside::sandbox {
namespace {

constexpr std::string_view calm_scenario = R"(
description = "Prices wander, and nothing else happens."
repeat = true
phase = [{ for = "1h" }]
)";

constexpr std::string_view trend_scenario = R"(
description = "Prices climb 4% in ten minutes, with one setback."
phase = [
    { for = "4m", move = 0.025, activity = 2 },
    { for = "1m", move = -0.005, volatility = 1.5 },
    { for = "5m", move = 0.02, activity = 2 },
]
)";

constexpr std::string_view flash_crash_scenario = R"(
description = "Prices fall 8% in six seconds as makers pull back, and recover in a minute."
phase = [
    { for = "6s", move = -0.08, volatility = 6, spread = 10, depth = 0.2, activity = 12 },
    { for = "9s", volatility = 12, spread = 15, depth = 0.1, activity = 8 },
    { for = "15s", move = 0.05, volatility = 8, spread = 6, depth = 0.4, activity = 6 },
    { for = "30s", move = 0.03, volatility = 4, spread = 2, depth = 0.7, activity = 3 },
]
)";

constexpr std::string_view thin_book_scenario = R"(
description = "For five minutes, books hold a twentieth as much, ten times as far apart."
phase = [{ for = "5m", spread = 10, depth = 0.05, activity = 0.5 }]
)";

constexpr std::string_view halt_scenario = R"(
description = "Markets halt for 20 seconds, take only cancels for 10, and reopen 1% lower."
phase = [
    { for = "20s", status = "halted", move = -0.01 },
    { for = "10s", status = "cancel_only" },
    { for = "20s", volatility = 4, spread = 3, activity = 5 },
]
)";

// The fall is slow enough for the book to take a position between its liquidation and its bankruptcy.
constexpr std::string_view cascade_scenario = R"(
description = "Prices fall 12% in a minute, as leveraged longs are liquidated one after another."
phase = [
    { for = "2s", activity = 3, perpetuals = { longs = 20, leverage = 10 } },
    { for = "58s", move = -0.12, volatility = 3, spread = 3, depth = 0.7, activity = 5 },
    { for = "30s", move = 0.03, volatility = 3, spread = 2, activity = 3 },
]
)";

constexpr std::string_view funding_spike_scenario = R"(
description = "Perpetuals trade 0.5% above spot for half a minute, and longs then pay a funding of 0.3%."
phase = [
    { for = "30s", perpetuals = { premium = 0.005, funding_rate = 0.003, activity = 3 } },
    { for = "10s", perpetuals = { premium = 0.002 } },
]
)";

constexpr std::string_view wick_scenario = R"(
description = "Perpetuals trade 4% lower for a second, while spot and the mark stay where they are."
phase = [
    { for = "2s" },
    { for = "1s", perpetuals = { premium = -0.04, depth = 0.2, activity = 20 } },
    { for = "3s", perpetuals = { spread = 3, activity = 10 } },
]
)";

constexpr std::string_view deleveraging_scenario = R"(
description = "With the perpetuals' books empty, a gap of 3% down closes the shorts, and one of 4% up the longs."
phase = [
    { for = "2s", perpetuals = { longs = 3, leverage = 50, depth = 0, activity = 0 } },
    { for = "1s", move = -0.03, activity = 10, perpetuals = { depth = 0, activity = 0 } },
    { for = "2s", perpetuals = { depth = 0, activity = 0 } },
    { for = "10s", volatility = 2, spread = 3, activity = 3 },
    { for = "2s", perpetuals = { shorts = 3, leverage = 50, depth = 0, activity = 0 } },
    { for = "1s", move = 0.04, activity = 10, perpetuals = { depth = 0, activity = 0 } },
    { for = "2s", perpetuals = { depth = 0, activity = 0 } },
]
)";

}  // namespace

std::vector<Scenario> Scenario::built_in() {
    return {*read(calm_scenario, "calm"),
            *read(trend_scenario, "trend"),
            *read(flash_crash_scenario, "flash-crash"),
            *read(thin_book_scenario, "thin-book"),
            *read(halt_scenario, "halt"),
            *read(cascade_scenario, "liquidation-cascade"),
            *read(funding_spike_scenario, "funding-spike"),
            *read(wick_scenario, "wick"),
            *read(deleveraging_scenario, "deleveraging")};
}

}  // namespace pitside::sandbox
