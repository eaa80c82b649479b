#include "pitside/transport/io/disk.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "pitside/transport/io/system_file.hpp"

namespace pitside::transport {
namespace {

IoError cannot(std::string_view verb, const std::string& path, int code = errno) {
    return io_error(code, "cannot " + std::string{verb} + " " + path);
}

IoResult<> checked(int returned, std::string_view verb, const std::string& path) {
    if (returned != 0) return cannot(verb, path);
    return {};
}

int open_flags(const OpenOptions& options) {
    const int flags = O_CLOEXEC | (options.direct ? O_DIRECT : 0) | (options.synced_writes ? O_DSYNC : 0);
    switch (options.access) {
    case OpenOptions::Access::read: return flags | O_RDONLY;
    case OpenOptions::Access::write: return flags | O_RDWR;
    case OpenOptions::Access::create: return flags | O_RDWR | O_CREAT;
    case OpenOptions::Access::create_new: return flags | O_RDWR | O_CREAT | O_EXCL;
    case OpenOptions::Access::replace: return flags | O_RDWR | O_CREAT | O_TRUNC;
    }
    return flags;
}

class SystemDisk final : public Disk {
public:
    IoResult<std::unique_ptr<File>> open(const std::string& path, const OpenOptions& options) override {
        Descriptor descriptor{::open(path.c_str(), open_flags(options), options.mode)};
        if (!descriptor) return cannot("open", path);
        return std::unique_ptr<File>{std::make_unique<SystemFile>(std::move(descriptor), path)};
    }

    IoResult<std::vector<std::string>> list(const std::string& directory) override {
        std::vector<std::string> names;
        std::error_code failure;
        for (std::filesystem::directory_iterator entry{directory, failure}, end; !failure && entry != end;
             entry.increment(failure)) {
            names.push_back(entry->path().filename());
        }
        if (failure) return cannot("list", directory, failure.value());
        std::sort(names.begin(), names.end());
        return names;
    }

    IoResult<> make_directory(const std::string& path, unsigned mode) override {
        for (std::size_t end = 0; end != std::string::npos;) {
            end = path.find('/', end + 1);
            const std::string part = path.substr(0, end);
            if (::mkdir(part.c_str(), mode) == 0) continue;
            const int code = errno == EEXIST ? ENOTDIR : errno;
            std::error_code ignored;
            if (!std::filesystem::is_directory(part, ignored)) return cannot("make the directory", part, code);
        }
        return {};
    }

    IoResult<> rename(const std::string& from, const std::string& to) override {
        const std::string both = from + " to " + to;
        return checked(std::rename(from.c_str(), to.c_str()), "rename", both);
    }

    IoResult<> remove(const std::string& path) override { return checked(std::remove(path.c_str()), "remove", path); }

    IoResult<> sync_directory(const std::string& path) override {
        const Descriptor directory{::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
        if (!directory) return cannot("open", path);
        return checked(::fsync(directory.get()), "sync", path);
    }
};

}  // namespace

IoResult<std::uint64_t> SystemFile::size() {
    struct stat status{};
    if (::fstat(descriptor(), &status) != 0) return cannot("measure", path_);
    return static_cast<std::uint64_t>(status.st_size);
}

IoResult<std::size_t> SystemFile::read_at(std::uint64_t offset, MutableBytes into) {
    std::size_t done = 0;
    while (done < into.size()) {
        const ssize_t count = ::pread(descriptor(), &into[done], into.size() - done, static_cast<off_t>(offset + done));
        if (count == 0) break;
        if (count > 0) done += count;
        if (count < 0 && errno != EINTR) return cannot("read", path_);
    }
    return done;
}

IoResult<> SystemFile::write_at(std::uint64_t offset, Bytes bytes) {
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t count =
            ::pwrite(descriptor(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
        if (count == 0) return cannot("write", path_, EIO);
        if (count > 0) done += count;
        if (count < 0 && errno != EINTR) return cannot("write", path_);
    }
    return {};
}

IoResult<> SystemFile::sync() { return checked(::fdatasync(descriptor()), "sync", path_); }

IoResult<> SystemFile::lock() { return checked(::flock(descriptor(), LOCK_EX | LOCK_NB), "lock", path_); }

Disk& system_disk() noexcept {
    static SystemDisk disk;
    return disk;
}

}  // namespace pitside::transport
