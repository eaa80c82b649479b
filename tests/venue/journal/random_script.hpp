#pragma once

#include <random>
#include <vector>

#include "pitside/model/command.hpp"

namespace pitside::test {

/// One market, and four funded accounts.
[[nodiscard]] std::vector<Action> market_setup();

/// A resting order of the first account that `market_setup` opens.
[[nodiscard]] PlaceOrder bid(std::string_view id, std::int64_t price = 90);

/// Seeded commands for that market, which leave icebergs, stops, expiries, limits and keys in its state.
class RandomScript {
public:
    explicit RandomScript(std::uint64_t seed) : random_{seed} {}

    [[nodiscard]] Action next(Timestamp now);

private:
    [[nodiscard]] std::int64_t between(std::int64_t least, std::int64_t most);
    [[nodiscard]] AccountId account();
    [[nodiscard]] ClientId id();
    [[nodiscard]] PlaceOrder order(Timestamp now);

    std::mt19937_64 random_;
};

}  // namespace pitside::test
