#include "pitside/sandbox/traders/price_path.hpp"

#include <numbers>

#include "pitside/base/approximate.hpp"

namespace pitside::sandbox {
namespace {

constexpr double seconds_in_a_year = 365.25 * 86'400;

/// SplitMix64's finaliser.
std::uint64_t scramble(std::uint64_t bits) noexcept {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

/// Evenly spread, with a mean of 0 and a deviation of 1.
double noise_of(std::uint64_t key) noexcept {
    return static_cast<double>(static_cast<std::int64_t>(scramble(key))) * 0x1p-63 * std::numbers::sqrt3;
}

}  // namespace

PricePath::Walk::Walk(const Asset& asset, std::uint64_t common_seed) noexcept
    : seed{scramble(common_seed + 1)}, deviation{volatility_of(asset) / std::sqrt(seconds_in_a_year)} {
    for (const char letter : asset.name.view()) seed = scramble(seed + static_cast<unsigned char>(letter));
}

// A sum of zigzags, each with knots twice as far apart as the last and a height that is larger by the root of two,
// is a random walk that can be read at any time. The longest has knots two years apart, which bounds the price.
double PricePath::Walk::at(double seconds) const noexcept {
    if (deviation == 0) return 0;
    constexpr int zigzags = 29;
    double position = (seconds + 0x1p30) * 4;
    double height = 0.25;
    double sum = 0;
    for (std::uint64_t zigzag = 0; zigzag < zigzags; ++zigzag, position /= 2, height *= std::numbers::sqrt2) {
        const auto knot = static_cast<std::uint64_t>(position);
        const std::uint64_t key = seed + (zigzag << 48) + knot;
        const double left = noise_of(key);
        sum += height * (left + (noise_of(key + 1) - left) * (position - static_cast<double>(knot)));
    }
    return sum * deviation;
}

PricePath::PricePath(const Market& market, const Catalog& catalog, const ReferencePrices& worth, std::uint64_t seed,
                     Timestamp origin)
    : base_{catalog.base_of(market), seed}, quote_{*catalog.asset(market.quote), seed}, origin_{origin} {
    offset_ = std::log(worth.price_of(market)) - at(origin);
}

double PricePath::at(Timestamp time) const noexcept {
    const double seconds = std::max(in_seconds(time - origin_), -0x1p30);
    return offset_ + base_.at(seconds) - quote_.at(seconds);
}

double PricePath::deviation(Duration span) const noexcept {
    return std::hypot(base_.deviation, quote_.deviation) * std::sqrt(in_seconds(span));
}

}  // namespace pitside::sandbox
