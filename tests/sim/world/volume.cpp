#include "tests/sim/world/volume.hpp"

#include <cerrno>

namespace pitside::sim {
namespace {

void apply(const Inode::Entries& change, Inode::Entries& entries) {
    for (const auto& [name, inode] : change) {
        if (inode) {
            entries[name] = inode;
        } else {
            entries.erase(name);
        }
    }
}

}  // namespace

void Inode::change(Entries names) { sim::apply(unsynced_changes_.emplace_back(std::move(names)), entries_); }

void Inode::sync_entries() {
    for (const Entries& change : unsynced_changes_) sim::apply(change, durable_entries_);
    unsynced_changes_.clear();
}

void Inode::cut_power(Survival& survival) {
    contents.cut_power(survival);
    std::erase_if(unsynced_changes_, [&](const Entries&) { return !survival.survives(); });
    sync_entries();
    entries_ = durable_entries_;
    for (const auto& [name, inode] : entries_) inode->cut_power(survival);
}

std::shared_ptr<Inode> Volume::find(std::string_view path) const {
    const std::shared_ptr<Inode>* found = &root_;
    while (!path.empty()) {
        const std::string_view name = path.substr(0, path.find('/'));
        path.remove_prefix(std::min(name.size() + 1, path.size()));
        if (name.empty() || name == ".") continue;
        const auto entry = (*found)->entries().find(name);
        if (entry == (*found)->entries().end()) return nullptr;
        found = &entry->second;
    }
    return *found;
}

int Volume::write(Inode& file, std::uint64_t offset, Bytes bytes) {
    const std::uint64_t size = file.contents.size();
    const std::uint64_t end = std::clamp(size + free_bytes(), offset, offset + bytes.size());
    const Bytes fitting = bytes.first(end - offset);
    world_.record(fitting);
    file.contents.write(offset, fitting);
    if (room_) *room_ -= file.contents.size() - size;
    return fitting.size() == bytes.size() ? 0 : ENOSPC;
}

int Volume::resize(Inode& file, std::uint64_t size) {
    if (size > file.contents.size() + free_bytes()) return ENOSPC;
    if (room_) *room_ = *room_ + file.contents.size() - size;
    file.contents.resize(size);
    return 0;
}

int Volume::sync_file(Inode& file, std::uint64_t from, std::uint64_t to) {
    if (sync_fails()) {
        Survival survival{world_.chance()};
        file.contents.fail_sync(survival);
        return EIO;
    }
    if (options_.syncs_files) file.contents.sync(from, to);
    return 0;
}

int Volume::sync_directory(Inode& directory) {
    if (sync_fails()) return EIO;
    if (options_.syncs_directories) directory.sync_entries();
    return 0;
}

void Volume::give_back(std::uint64_t bytes) noexcept {
    if (room_) *room_ += bytes;
}

Duration Volume::draw_latency() noexcept {
    const Duration longest = world_.chance().percent(1) ? 100ms : options_.latency;
    return world_.chance().spread(options_.latency / 8, longest);
}

void Volume::cut_power() {
    Survival survival{world_.chance()};
    root_->cut_power(survival);
}

bool Volume::sync_fails() {
    if (syncs_to_failure_ == 0) return false;
    --syncs_to_failure_;
    if (syncs_to_failure_ != 0) return false;
    ++failed_syncs_;
    world_.count("failed syncs");
    world_.note("a sync fails");
    return true;
}

}  // namespace pitside::sim
