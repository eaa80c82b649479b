#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/sim/world/contents.hpp"
#include "tests/sim/world/world.hpp"

namespace pitside::sim {

struct VolumeOptions {
    bool has_direct_io = true;
    /// The longest that a write or a sync takes, unless the disk stalls.
    Duration latency = 200us;

    // A disk that breaks its word, to show that the checks notice.
    bool syncs_files = true;
    bool syncs_directories = true;
};

/// A file or a directory.
class Inode {
public:
    using Entries = std::map<std::string, std::shared_ptr<Inode>, std::less<>>;

    explicit Inode(bool is_directory) noexcept : is_directory_{is_directory} {}

    [[nodiscard]] bool is_directory() const noexcept { return is_directory_; }
    [[nodiscard]] const Entries& entries() const noexcept { return entries_; }

    /// Gives or, with null, takes these names in one atomic step.
    void change(Entries names);
    void sync_entries();

    /// Also of all below it.
    void cut_power(Survival& survival);

    Contents contents;
    std::weak_ptr<void> lock;

private:
    bool is_directory_;
    Entries entries_;
    Entries durable_entries_;
    std::vector<Entries> unsynced_changes_;
};

/// One machine's file system, and what can go wrong with it. A process reaches it through a `Mount`. A call that can
/// fail returns an `errno` value, or 0.
class Volume {
public:
    Volume(World& world, const VolumeOptions& options) : world_{world}, options_{options} {}

    [[nodiscard]] const VolumeOptions& options() const noexcept { return options_; }

    /// Null if there is none. Every path starts at the root.
    [[nodiscard]] std::shared_ptr<Inode> find(std::string_view path) const;

    int write(Inode& file, std::uint64_t offset, Bytes bytes);
    int resize(Inode& file, std::uint64_t size);
    int sync_file(Inode& file, std::uint64_t from = 0, std::uint64_t to = UINT64_MAX);
    int sync_directory(Inode& directory);
    void give_back(std::uint64_t bytes) noexcept;

    [[nodiscard]] Duration draw_latency() noexcept;
    [[nodiscard]] std::uint64_t free_bytes() const noexcept { return room_.value_or(1ULL << 40); }

    /// Of all that was never synced, any part may be lost: a sector, a size or a change of names.
    void cut_power();

    /// As a new disk. No process may be using the old one.
    void wipe() { root_ = std::make_shared<Inode>(true); }

    /// No write that the loop has submitted moves on before then.
    void stall_until(Instant time) noexcept { stalled_until_ = time; }
    [[nodiscard]] Instant stalled_until() const noexcept { return stalled_until_; }

    /// Files can grow only by this much, and by what is removed. Without a value they always can.
    void set_room(std::optional<std::uint64_t> bytes) noexcept { room_ = bytes; }

    /// The `count`th sync from now fails. Zero is none.
    void fail_sync(std::uint64_t count) noexcept { syncs_to_failure_ = count; }
    [[nodiscard]] std::uint64_t failed_syncs() const noexcept { return failed_syncs_; }

private:
    bool sync_fails();

    World& world_;
    VolumeOptions options_;
    std::shared_ptr<Inode> root_ = std::make_shared<Inode>(true);
    std::optional<std::uint64_t> room_;
    Instant stalled_until_;
    std::uint64_t syncs_to_failure_ = 0;
    std::uint64_t failed_syncs_ = 0;
};

}  // namespace pitside::sim
