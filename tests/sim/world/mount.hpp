#pragma once

#include <functional>

#include "pitside/transport/io/disk.hpp"

#include "tests/sim/world/volume.hpp"

namespace pitside::sim {

using transport::IoResult;

/// One process's way to a volume. It must outlive its files.
class Mount final : public transport::Disk {
public:
    class File;

    /// `proceed` is asked before each step of each call. If it says no, the call fails and goes no further.
    Mount(Volume& volume, std::function<bool()> proceed) : volume_{volume}, proceed_{std::move(proceed)} {}

    IoResult<std::unique_ptr<transport::File>> open(const std::string& path,
                                                    const transport::OpenOptions& options) override;
    IoResult<std::vector<std::string>> list(const std::string& directory) override;
    IoResult<> make_directory(const std::string& path, unsigned mode) override;
    IoResult<> rename(const std::string& from, const std::string& to) override;
    IoResult<> remove(const std::string& path) override;
    IoResult<> sync_directory(const std::string& path) override;

    /// As the kernel does when a process ends.
    void release_locks() noexcept { locks_.clear(); }

private:
    /// A name, and what has it if anything.
    struct Place {
        std::shared_ptr<Inode> directory;
        std::string name;
        std::shared_ptr<Inode> inode;
    };

    IoResult<Place> locate(const std::string& path, std::string_view verb);
    IoResult<Place> locate_existing(const std::string& path, std::string_view verb);
    int create(Place& place, bool is_directory);

    Volume& volume_;
    std::function<bool()> proceed_;
    std::map<const File*, std::shared_ptr<void>> locks_;
};

class Mount::File final : public transport::File {
public:
    File(Mount& mount, std::string path, std::shared_ptr<Inode> inode, const transport::OpenOptions& options)
        : mount_{mount}, path_{std::move(path)}, inode_{std::move(inode)}, options_{options} {}
    ~File() override { mount_.locks_.erase(this); }

    [[nodiscard]] const std::string& path() const noexcept override { return path_; }
    IoResult<std::uint64_t> size() override;
    IoResult<std::size_t> read_at(std::uint64_t offset, MutableBytes into) override;
    IoResult<> write_at(std::uint64_t offset, Bytes bytes) override;
    IoResult<> sync() override;
    IoResult<> lock() override;

    /// The two halves of `write_at`: the bytes can be read after the first, and are synced, if at all, by the second.
    IoResult<> begin_write(std::uint64_t offset, Bytes bytes);
    IoResult<> end_write(std::uint64_t offset, Bytes bytes);

private:
    [[nodiscard]] bool misaligned(std::uint64_t offset, Bytes bytes) const noexcept;
    [[nodiscard]] bool read_only() const noexcept { return options_.access == transport::OpenOptions::Access::read; }

    Mount& mount_;
    std::string path_;
    std::shared_ptr<Inode> inode_;
    transport::OpenOptions options_;
};

}  // namespace pitside::sim
