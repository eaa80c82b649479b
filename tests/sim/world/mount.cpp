#include "tests/sim/world/mount.hpp"

#include <fmt/core.h>

#include <cerrno>

namespace pitside::sim {
namespace {

using Access = transport::OpenOptions::Access;

constexpr std::size_t direct_unit = 4096;

transport::IoError cannot(std::string_view verb, const std::string& path, int code) {
    return transport::io_error(code, fmt::format("cannot {} {}", verb, path));
}

IoResult<> checked(int code, std::string_view verb, const std::string& path) {
    if (code != 0) return cannot(verb, path, code);
    return {};
}

}  // namespace

IoResult<std::unique_ptr<transport::File>> Mount::open(const std::string& path, const transport::OpenOptions& options) {
    const bool must_exist = options.access == Access::read || options.access == Access::write;
    auto place = must_exist ? locate_existing(path, "open") : locate(path, "open");
    if (!place) return place.error();

    int code = 0;
    if (!place->inode) {
        code = create(*place, false);
    } else if (options.access == Access::create_new) {
        code = EEXIST;
    } else if (place->inode->is_directory()) {
        code = EISDIR;
    } else if (options.access == Access::replace) {
        code = volume_.resize(*place->inode, 0);
    }
    // Linux, too, has made the file by the time that it refuses O_DIRECT.
    if (code == 0 && options.direct && !volume_.options().has_direct_io) code = EINVAL;
    if (code != 0) return cannot("open", path, code);
    return std::unique_ptr<transport::File>{std::make_unique<File>(*this, path, place->inode, options)};
}

IoResult<std::vector<std::string>> Mount::list(const std::string& directory) {
    const auto place = locate_existing(directory, "list");
    if (!place) return place.error();
    if (!place->inode->is_directory()) return cannot("list", directory, ENOTDIR);
    std::vector<std::string> names;
    for (const auto& [name, inode] : place->inode->entries()) names.push_back(name);
    return names;
}

IoResult<> Mount::make_directory(const std::string& path, unsigned /*mode*/) {
    constexpr std::string_view verb = "make the directory";
    for (std::size_t end = 0; end != std::string::npos;) {
        end = path.find('/', end + 1);
        const std::string part = path.substr(0, end);
        auto place = locate(part, verb);
        if (!place) return place.error();
        if (const int code = place->inode ? 0 : create(*place, true)) return cannot(verb, part, code);
        if (!place->inode->is_directory()) return cannot(verb, part, ENOTDIR);
    }
    return {};
}

IoResult<> Mount::rename(const std::string& from, const std::string& to) {
    const auto target = locate(to, "rename a file to");
    if (!target) return target.error();
    const auto source = locate_existing(from, "rename");
    if (!source) return source.error();
    if (source->inode == target->inode) return {};
    if (target->inode) volume_.give_back(target->inode->contents.size());

    if (source->directory == target->directory) {
        target->directory->change({{source->name, nullptr}, {target->name, source->inode}});
    } else {
        target->directory->change({{target->name, source->inode}});
        source->directory->change({{source->name, nullptr}});
        // The move is atomic, and each directory here has a fate of its own unless both are synced.
        target->directory->sync_entries();
        source->directory->sync_entries();
    }
    return {};
}

IoResult<> Mount::remove(const std::string& path) {
    const auto place = locate_existing(path, "remove");
    if (!place) return place.error();
    if (!place->inode->entries().empty()) return cannot("remove", path, ENOTEMPTY);
    volume_.give_back(place->inode->contents.size());
    place->directory->change({{place->name, nullptr}});
    return {};
}

IoResult<> Mount::sync_directory(const std::string& path) {
    const auto place = locate_existing(path, "open");
    if (!place) return place.error();
    return checked(place->inode->is_directory() ? volume_.sync_directory(*place->inode) : ENOTDIR, "sync", path);
}

IoResult<Mount::Place> Mount::locate(const std::string& path, std::string_view verb) {
    if (!proceed_()) return cannot(verb, path, EIO);
    const std::size_t name_start = path.rfind('/') + 1;
    Place place{volume_.find(std::string_view{path}.substr(0, name_start)), path.substr(name_start),
                volume_.find(path)};
    if (!place.directory) return cannot(verb, path, ENOENT);
    if (!place.directory->is_directory()) return cannot(verb, path, ENOTDIR);
    return place;
}

IoResult<Mount::Place> Mount::locate_existing(const std::string& path, std::string_view verb) {
    auto place = locate(path, verb);
    if (place && !place->inode) return cannot(verb, path, ENOENT);
    return place;
}

int Mount::create(Place& place, bool is_directory) {
    if (volume_.free_bytes() == 0) return ENOSPC;
    place.inode = std::make_shared<Inode>(is_directory);
    place.directory->change({{place.name, place.inode}});
    return 0;
}

IoResult<std::uint64_t> Mount::File::size() {
    if (!mount_.proceed_()) return cannot("measure", path_, EIO);
    return inode_->contents.size();
}

IoResult<std::size_t> Mount::File::read_at(std::uint64_t offset, MutableBytes into) {
    if (!mount_.proceed_()) return cannot("read", path_, EIO);
    if (misaligned(offset, into)) return cannot("read", path_, EINVAL);
    return inode_->contents.read(offset, into, options_.direct ? Contents::From::disk : Contents::From::cache);
}

IoResult<> Mount::File::write_at(std::uint64_t offset, Bytes bytes) {
    if (auto begun = begin_write(offset, bytes); !begun) return begun;
    return end_write(offset, bytes);
}

IoResult<> Mount::File::begin_write(std::uint64_t offset, Bytes bytes) {
    if (!mount_.proceed_()) return cannot("write", path_, EIO);
    if (read_only()) return cannot("write", path_, EBADF);
    return checked(misaligned(offset, bytes) ? EINVAL : mount_.volume_.write(*inode_, offset, bytes), "write", path_);
}

IoResult<> Mount::File::end_write(std::uint64_t offset, Bytes bytes) {
    if (!options_.synced_writes) return {};
    return checked(mount_.proceed_() ? mount_.volume_.sync_file(*inode_, offset, offset + bytes.size()) : EIO, "write",
                   path_);
}

IoResult<> Mount::File::sync() {
    return checked(mount_.proceed_() ? mount_.volume_.sync_file(*inode_) : EIO, "sync", path_);
}

IoResult<> Mount::File::lock() {
    if (!mount_.proceed_()) return cannot("lock", path_, EIO);
    if (mount_.locks_.contains(this)) return {};
    if (!inode_->lock.expired()) return cannot("lock", path_, EWOULDBLOCK);
    inode_->lock = mount_.locks_[this] = std::make_shared<std::monostate>();
    return {};
}

bool Mount::File::misaligned(std::uint64_t offset, Bytes bytes) const noexcept {
    return options_.direct &&
           (offset | bytes.size() | reinterpret_cast<std::uintptr_t>(bytes.data())) % direct_unit != 0;
}

}  // namespace pitside::sim
