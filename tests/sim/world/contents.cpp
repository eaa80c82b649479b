#include "tests/sim/world/contents.hpp"

namespace pitside::sim {
namespace {

/// Copies where two pieces of one file overlap, and returns how much that was.
std::size_t copy_overlap(Bytes from, std::uint64_t from_offset, MutableBytes into, std::uint64_t into_offset) {
    const std::uint64_t begin = std::max(from_offset, into_offset);
    const std::uint64_t end = std::min(from_offset + from.size(), into_offset + into.size());
    if (begin >= end) return 0;
    std::memcpy(&into[begin - into_offset], &from[begin - from_offset], end - begin);
    return end - begin;
}

}  // namespace

std::size_t Contents::read(std::uint64_t offset, MutableBytes into, From from) const {
    const std::size_t count = copy_overlap(cached_, 0, into, offset);
    if (from == From::disk) {
        for (const auto& [start, sector] : never_written_) copy_overlap(sector, start, into.first(count), offset);
    }
    return count;
}

void Contents::write(std::uint64_t offset, Bytes bytes) {
    if (bytes.empty()) return;
    remember(offset, offset + bytes.size());
    if (offset + bytes.size() > size()) resize(offset + bytes.size());
    copy_overlap(bytes, offset, cached_, 0);
}

void Contents::resize(std::uint64_t size) {
    if (size < cached_.size()) remember(size, cached_.size());
    earlier_sizes_.push_back(cached_.size());
    cached_.resize(size);
}

void Contents::remember(std::uint64_t from, std::uint64_t to) {
    for (std::uint64_t start = from - from % sector_size; start < to; start += sector_size) {
        Sector& earlier = earlier_sectors_[start].emplace_back();
        read(start, earlier, From::disk);
        never_written_.erase(start);
    }
}

void Contents::sync(std::uint64_t from, std::uint64_t to) {
    earlier_sectors_.erase(earlier_sectors_.lower_bound(from - from % sector_size), earlier_sectors_.lower_bound(to));
    earlier_sizes_.clear();
}

void Contents::fail_sync(Survival& survival) {
    for (const auto& [start, versions] : earlier_sectors_) {
        if (const Sector* const earlier = survival.earlier_of(versions)) never_written_[start] = *earlier;
    }
    earlier_sectors_.clear();
}

void Contents::cut_power(Survival& survival) {
    fail_sync(survival);
    if (const std::uint64_t* const earlier = survival.earlier_of(earlier_sizes_)) cached_.resize(*earlier);
    for (const auto& [start, sector] : never_written_) copy_overlap(sector, start, cached_, 0);
    earlier_sizes_.clear();
    never_written_.clear();
}

}  // namespace pitside::sim
