#pragma once

#include <utility>

#include "pitside/base/bytes.hpp"
#include "pitside/base/descriptor.hpp"
#include "pitside/base/os_error.hpp"

// The system calls under segments and logs.
namespace pitside::ipc {

/// Owns a shared mapping, or nothing.
class Mapping {
public:
    Mapping() = default;

    /// Of the start of `file`, or with no file of fresh memory. Its pages are made present, so that none faults on a
    /// hot path. On failure it is empty, and `errno` says why.
    Mapping(const Descriptor& file, std::size_t size, bool writable) noexcept;

    Mapping(Mapping&& other) noexcept : bytes_{std::exchange(other.bytes_, {})} {}
    Mapping& operator=(Mapping&& other) noexcept {
        std::swap(bytes_, other.bytes_);
        return *this;
    }
    ~Mapping();

    explicit operator bool() const noexcept { return !bytes_.empty(); }
    [[nodiscard]] std::byte* data() const noexcept { return bytes_.data(); }
    [[nodiscard]] std::size_t size() const noexcept { return bytes_.size(); }

private:
    MutableBytes bytes_;
};

/// Gives a new file its blocks now, as a full disk would otherwise show as SIGBUS.
[[nodiscard]] bool reserve(const Descriptor& file, std::size_t size) noexcept;

/// A role is held as a lock on a file, which the kernel drops when the holder closes it or dies.
enum class Role : std::uint8_t { writer, sole_reader, successor };
[[nodiscard]] bool take_role(const Descriptor& file, Role role) noexcept;
[[nodiscard]] bool role_is_taken(const Descriptor& file, Role role) noexcept;

}  // namespace pitside::ipc
