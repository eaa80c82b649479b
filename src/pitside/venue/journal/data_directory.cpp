#include "pitside/venue/journal/data_directory.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <charconv>

#include "pitside/venue/journal/atomic_file.hpp"

namespace pitside::venue {
namespace {

using transport::File;
using transport::OpenOptions;

constexpr std::size_t number_width = 20;
constexpr unsigned owner_only = 0700;

}  // namespace

IoError corruption(std::string message) { return {EBADMSG, std::move(message)}; }

bool is_corruption(const IoError& error) noexcept { return error.code == EBADMSG; }

DataDirectory::DataDirectory(transport::Disk& disk, std::string root) : disk_{&disk}, root_{std::move(root)} {
    while (root_.size() > 1 && root_.ends_with('/')) root_.pop_back();
    if (root_.empty()) root_.push_back('.');
}

std::string DataDirectory::path(std::string_view name) const { return fmt::format("{}/{}", root_, name); }

std::string DataDirectory::path(FileKind kind, std::uint64_t number) const {
    return fmt::format("{}/{}/{:0{}}{}", root_, kind.folder, number, number_width, kind.suffix);
}

IoResult<std::vector<std::uint64_t>> DataDirectory::list(FileKind kind) const {
    std::vector<std::uint64_t> numbers;
    const auto names = disk_->list(path(kind.folder));
    if (!names && names.error().code == ENOENT) return numbers;
    if (!names) return names.error();
    for (const std::string_view name : *names) {
        if (name.size() != number_width + kind.suffix.size() || !name.ends_with(kind.suffix)) continue;
        std::uint64_t number = 0;
        const std::string_view digits = name.substr(0, number_width);
        if (std::from_chars(digits.begin(), digits.end(), number).ptr == digits.end()) numbers.push_back(number);
    }
    return numbers;
}

IoResult<std::unique_ptr<File>> DataDirectory::claim() const {
    if (auto made = disk_->make_directory(root_, owner_only); !made) return made.error();
    auto lock = disk_->open(path("lock"), {.access = OpenOptions::Access::create});
    if (!lock) return lock;
    if (auto locked = (*lock)->lock(); !locked) {
        if (locked.error().code != EWOULDBLOCK) return locked.error();
        return IoError{
            EWOULDBLOCK,
            fmt::format("{} is in use by another process; stop that one, or give this one another --data", root_)};
    }
    for (const FileKind kind : {live_segments, archived_segments, snapshots}) {
        if (auto prepared = prepare(kind.folder); !prepared) return prepared.error();
    }
    if (auto synced = disk_->sync_directory(root_); !synced) return synced.error();
    // A parent that this user may not read is not one in which it has just made the directory.
    if (auto synced = disk_->sync_directory(folder_of(root_)); !synced && synced.error().code != EACCES) {
        return synced.error();
    }
    return lock;
}

IoResult<> DataDirectory::prepare(std::string_view folder) const {
    if (auto made = disk_->make_directory(path(folder), owner_only); !made) return made;
    const auto names = disk_->list(path(folder));
    if (!names) return names.error();
    for (const std::string& name : *names) {
        if (!name.ends_with(AtomicFile::unfinished_suffix)) continue;
        if (auto removed = disk_->remove(fmt::format("{}/{}", path(folder), name)); !removed) return removed;
    }
    // The process before may have ended between a rename and its sync.
    return disk_->sync_directory(path(folder));
}

DataDirectory DataDirectory::through_cache() const {
    DataDirectory cached = *this;
    cached.cached_ = true;
    return cached;
}

IoResult<std::unique_ptr<File>> DataDirectory::open(const std::string& path, OpenOptions options) const {
    options.direct = options.direct && !cached_;
    auto file = disk_->open(path, options);
    if (file || !options.direct || file.error().code != EINVAL) return file;
    options.direct = false;
    return disk_->open(path, options);
}

}  // namespace pitside::venue
