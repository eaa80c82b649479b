#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>

#include "pitside/base/time.hpp"

namespace pitside::sim {

/// SplitMix64. The standard distributions are not used, as their results differ between libraries. Draw only once in
/// the arguments of one call: compilers evaluate those in different orders.
class Chance {
public:
    explicit Chance(std::uint64_t seed) noexcept : state_{seed} {}

    std::uint64_t next() noexcept {
        std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    std::uint64_t below(std::uint64_t bound) noexcept { return next() % bound; }
    bool percent(unsigned odds) noexcept { return below(100) < odds; }

    /// Both ends are included.
    std::int64_t between(std::int64_t least, std::int64_t most) noexcept {
        return least + static_cast<std::int64_t>(below(most - least + 1));
    }

    /// Each power of two between the ends is as likely as any other.
    std::uint64_t spread(std::uint64_t least, std::uint64_t most) noexcept {
        const auto width = between(std::bit_width(least | 1), std::bit_width(most | 1));
        const std::uint64_t floor = std::uint64_t{1} << (width - 1);
        return std::clamp(floor + below(floor), least, most);
    }

    Duration spread(Duration least, Duration most) noexcept { return Duration{spread(least.count(), most.count())}; }

    template <class T>
    T pick(std::initializer_list<T> choices) noexcept {
        return choices.begin()[below(choices.size())];
    }

private:
    std::uint64_t state_;
};

}  // namespace pitside::sim
