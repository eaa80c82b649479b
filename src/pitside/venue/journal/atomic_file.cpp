#include "pitside/venue/journal/atomic_file.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace pitside::venue {

std::string folder_of(const std::string& path) {
    const std::size_t slash = path.rfind('/');
    return slash == std::string::npos ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
}

AtomicFile::AtomicFile(const DataDirectory& directory, std::string path, Options options)
    : disk_{directory.disk()}, path_{std::move(path)} {
    auto file =
        directory.open(path_ + std::string{unfinished_suffix}, {.access = transport::OpenOptions::Access::replace,
                                                                .mode = options.mode,
                                                                .direct = options.direct,
                                                                .synced_writes = true});
    if (file) {
        file_ = std::move(*file);
    } else {
        status_ = file.error();
    }
}

AtomicFile::~AtomicFile() {
    if (file_) std::ignore = disk_.remove(file_->path());  // else the next start does
}

void AtomicFile::append(Bytes bytes) {
    while (!bytes.empty()) {
        const MutableBytes piece = extend(bytes.size());
        std::memcpy(piece.data(), bytes.data(), piece.size());
        bytes = bytes.subspan(piece.size());
    }
}

void AtomicFile::append_zeros(std::uint64_t count) {
    while (count > 0) {
        const MutableBytes piece = extend(count);
        std::memset(piece.data(), 0, piece.size());
        count -= piece.size();
    }
}

IoResult<> AtomicFile::commit() {
    flush();
    if (!status_) return status_;
    if (auto synced = file_->sync(); !synced) return synced;
    if (auto renamed = disk_.rename(file_->path(), path_); !renamed) return renamed;
    file_.reset();
    return disk_.sync_directory(folder_of(path_));
}

MutableBytes AtomicFile::extend(std::uint64_t at_most) {
    if (buffered_ == piece_size) flush();
    const std::size_t size = std::min<std::uint64_t>(at_most, piece_size - buffered_);
    return buffer_.bytes().subspan(std::exchange(buffered_, buffered_ + size), size);
}

void AtomicFile::flush() {
    if (status_ && buffered_ > 0) status_ = file_->write_at(written_, buffer_.bytes().first(buffered_));
    written_ += std::exchange(buffered_, 0);
}

}  // namespace pitside::venue
