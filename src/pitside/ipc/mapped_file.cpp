#include "pitside/ipc/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>

namespace pitside::ipc {
namespace {

flock lock_for(Role role) noexcept {
    return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(role), .l_len = 1};
}

}  // namespace

Mapping::Mapping(const Descriptor& file, std::size_t size, bool writable) noexcept {
    const int flags = (file ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS) | MAP_POPULATE;
    void* const start = ::mmap(nullptr, size, writable ? PROT_READ | PROT_WRITE : PROT_READ, flags, file.get(), 0);
    if (start == MAP_FAILED) return;
    bytes_ = {static_cast<std::byte*>(start), size};
    if (writable) ::madvise(start, size, MADV_POPULATE_WRITE);  // Linux 5.14; before it, a first write faults
}

Mapping::~Mapping() {
    if (*this) ::munmap(data(), size());
}

bool reserve(const Descriptor& file, std::size_t size) noexcept {
    errno = ::posix_fallocate(file.get(), 0, static_cast<off_t>(size));
    return errno == 0;
}

bool take_role(const Descriptor& file, Role role) noexcept {
    flock lock = lock_for(role);
    return ::fcntl(file.get(), F_OFD_SETLK, &lock) == 0;
}

bool role_is_taken(const Descriptor& file, Role role) noexcept {
    flock lock = lock_for(role);
    return ::fcntl(file.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace pitside::ipc
