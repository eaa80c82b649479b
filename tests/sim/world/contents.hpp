#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "pitside/base/bytes.hpp"

#include "tests/sim/world/chance.hpp"

namespace pitside::sim {

/// Decides, each on its own, which of the changes that were never synced have reached the disk.
class Survival {
public:
    explicit Survival(Chance& chance) noexcept : chance_{chance}, odds_{chance.pick({0U, 0U, 50U, 90U, 100U})} {}

    bool survives() noexcept { return chance_.percent(odds_); }

    /// One of the values that were overwritten, oldest first; or null for the latest.
    template <class T>
    const T* earlier_of(const std::vector<T>& versions) noexcept {
        if (versions.empty() || survives()) return nullptr;
        return &versions[odds_ == 0 ? 0 : chance_.below(versions.size())];
    }

private:
    Chance& chance_;
    unsigned odds_;
};

/// One file's bytes as the page cache shows them, and all else that the disk might hold in their place. Only the write
/// of a single sector is atomic.
class Contents {
public:
    static constexpr std::size_t sector_size = 512;

    enum class From : bool { cache, disk };

    [[nodiscard]] std::uint64_t size() const noexcept { return cached_.size(); }

    std::size_t read(std::uint64_t offset, MutableBytes into, From from) const;
    void write(std::uint64_t offset, Bytes bytes);
    void resize(std::uint64_t size);

    /// Makes these bytes durable, and the size.
    void sync(std::uint64_t from, std::uint64_t to);

    /// As on Linux, the cache goes on showing what did not reach the disk, and no later sync writes it.
    void fail_sync(Survival& survival);

    void cut_power(Survival& survival);

private:
    using Sector = std::array<std::byte, sector_size>;

    void remember(std::uint64_t from, std::uint64_t to);

    std::vector<std::byte> cached_;
    // What was overwritten since the last sync, oldest first.
    std::map<std::uint64_t, std::vector<Sector>> earlier_sectors_;
    std::vector<std::uint64_t> earlier_sizes_;
    /// What the disk holds where a sync failed.
    std::map<std::uint64_t, Sector> never_written_;
};

}  // namespace pitside::sim
