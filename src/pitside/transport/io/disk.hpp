#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "pitside/base/bytes.hpp"
#include "pitside/transport/io/io_error.hpp"

namespace pitside::transport {

struct OpenOptions {
    enum class Access : std::uint8_t {
        read,        ///< It must exist.
        write,       ///< It must exist. This and those below can read too.
        create,      ///< Made if missing; what it holds is kept.
        create_new,  ///< EEXIST if it exists.
        replace,     ///< Made if missing, else emptied.
    };

    Access access = Access::read;
    /// The permissions of a new file.
    unsigned mode = 0644;
    /// O_DIRECT: memory, offsets and sizes must be multiples of 4096. EINVAL where the file system lacks it.
    bool direct = false;
    /// O_DSYNC: a write is on disk when it completes.
    bool synced_writes = false;
};

/// An open file. Every call blocks; `Loop::write` does not.
class File {
public:
    File() = default;
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    virtual ~File() = default;

    [[nodiscard]] virtual const std::string& path() const noexcept = 0;
    virtual IoResult<std::uint64_t> size() = 0;

    /// Returns how much it read, which is less than asked only at the end of the file.
    virtual IoResult<std::size_t> read_at(std::uint64_t offset, MutableBytes into) = 0;

    /// Writes all of `bytes`, or fails.
    virtual IoResult<> write_at(std::uint64_t offset, Bytes bytes) = 0;

    /// Makes the contents and the size durable, but not the name: see `Disk::sync_directory`.
    virtual IoResult<> sync() = 0;

    /// Takes an exclusive lock, held until this object or the process ends. EWOULDBLOCK if another holds it.
    virtual IoResult<> lock() = 0;
};

/// A file system. Every call blocks.
class Disk {
public:
    Disk() = default;
    Disk(const Disk&) = delete;
    Disk& operator=(const Disk&) = delete;
    virtual ~Disk() = default;

    virtual IoResult<std::unique_ptr<File>> open(const std::string& path, const OpenOptions& options) = 0;

    /// The names in a directory, sorted.
    virtual IoResult<std::vector<std::string>> list(const std::string& directory) = 0;

    /// Makes missing parents too. A directory that exists is no error.
    virtual IoResult<> make_directory(const std::string& path, unsigned mode) = 0;

    /// Atomically replaces whatever is at `to`.
    virtual IoResult<> rename(const std::string& from, const std::string& to) = 0;

    /// Removes a file or an empty directory.
    virtual IoResult<> remove(const std::string& path) = 0;

    /// Makes the names in a directory durable.
    virtual IoResult<> sync_directory(const std::string& path) = 0;
};

/// The machine's own file system. It needs no loop, and any thread may use it.
[[nodiscard]] Disk& system_disk() noexcept;

}  // namespace pitside::transport
