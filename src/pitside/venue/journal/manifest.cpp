#include "pitside/venue/journal/manifest.hpp"

#include <cerrno>

#include "pitside/venue/journal/atomic_file.hpp"

namespace pitside::venue {
namespace {

constexpr std::uint64_t copies = 2;

struct StoredManifest {
    static constexpr Magic expected_magic{'P', 'I', 'T', 'M', 'N', 'F', 'T', '\n'};
    static constexpr std::uint32_t newest_version = 1;

    Magic magic = expected_magic;
    std::uint32_t version = newest_version;
    std::uint32_t checksum = 0;
    Manifest manifest;
};

StoredManifest stored(const Manifest& manifest) noexcept {
    return {.checksum = crc32c(bytes_of(manifest)), .manifest = manifest};
}

bool is_sound(const StoredManifest& found) noexcept {
    const StoredManifest expected = stored(found.manifest);
    return found.magic == expected.magic && found.version == expected.version && found.checksum == expected.checksum;
}

}  // namespace

IoResult<std::optional<Manifest>> read_manifest(const DataDirectory& directory) {
    std::optional<Manifest> newest;
    const auto file = directory.open(directory.path(manifest_file), {});
    if (!file && file.error().code == ENOENT) return newest;
    if (!file) return file.error();
    for (std::uint64_t copy = 0; copy < copies; ++copy) {
        StoredManifest found{.magic = {}};
        const auto read = (*file)->read_at(copy * block_size, std::as_writable_bytes(std::span{&found, 1}));
        if (!read) return read.error();
        if (is_sound(found) && (!newest || found.manifest.generation > newest->generation)) newest = found.manifest;
    }
    return newest;
}

IoResult<> create_manifest(const DataDirectory& directory, const Manifest& manifest) {
    AtomicFile file{directory, directory.path(manifest_file), {}};
    for (std::uint64_t copy = 0; copy < copies; ++copy) {
        file.append(bytes_of(stored(manifest)));
        file.append_zeros(block_size - sizeof(StoredManifest));
    }
    return file.commit();
}

IoResult<> update_manifest(const DataDirectory& directory, Manifest& manifest) {
    const auto file = directory.open(directory.path(manifest_file),
                                     {.access = transport::OpenOptions::Access::write, .synced_writes = true});
    if (!file) return file.error();
    Manifest next = manifest;
    ++next.generation;
    auto written = (*file)->write_at(next.generation % copies * block_size, bytes_of(stored(next)));
    if (written) manifest = next;
    return written;
}

}  // namespace pitside::venue
