#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <optional>
#include <vector>

#include "pitside/base/descriptor.hpp"
#include "pitside/transport/io/address.hpp"
#include "pitside/transport/io/io_error.hpp"
#include "pitside/transport/io/socket.hpp"

// The system calls on sockets that io_uring and epoll share.
namespace pitside::transport {

/// An address as the kernel takes it.
class SystemAddress {
public:
    SystemAddress() = default;
    explicit SystemAddress(const Address& address) noexcept;

    [[nodiscard]] const sockaddr* get() const noexcept { return reinterpret_cast<const sockaddr*>(&storage_); }
    [[nodiscard]] socklen_t size() const noexcept;

private:
    sockaddr_in6 storage_{};
};

/// `type_flags` is 0 or SOCK_NONBLOCK.
IoResult<Descriptor> open_socket(bool ipv6, const std::optional<Address>& local, const SocketOptions& options,
                                 int type_flags);

/// The sockets that it accepts inherit `options`.
IoResult<Descriptor> open_listener(const Address& address, const SocketOptions& options, int type_flags);

[[nodiscard]] Address local_address(const Descriptor& socket) noexcept;
[[nodiscard]] Address peer_address(const Descriptor& socket) noexcept;

/// Blocks.
IoResult<std::vector<Address>> look_up(const std::string& host, std::uint16_t port);

/// The argument of a `recvmsg` that asks when its bytes arrived.
class TimedReceive {
public:
    [[nodiscard]] msghdr* prepare(void* buffer, std::size_t size) noexcept;
    [[nodiscard]] std::optional<Timestamp> arrival_time() const noexcept;

private:
    msghdr header_{};
    iovec buffer_{};
    alignas(cmsghdr) std::array<std::byte, CMSG_SPACE(sizeof(timespec))> control_{};
};

}  // namespace pitside::transport
