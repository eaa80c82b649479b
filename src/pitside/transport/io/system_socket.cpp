#include "pitside/transport/io/system_socket.hpp"

#include <netdb.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <thread>

#include "pitside/base/text.hpp"

namespace pitside::transport {
namespace {

Address to_address(const sockaddr* system) noexcept {
    Address address{.ip = {}, .ipv6 = system->sa_family == AF_INET6};
    if (address.ipv6) {
        const auto ipv6 = load<sockaddr_in6>(system);
        store(address.ip.data(), ipv6.sin6_addr);
        address.port = ntohs(ipv6.sin6_port);
    } else {
        const auto ipv4 = load<sockaddr_in>(system);
        store(address.ip.data(), ipv4.sin_addr);
        address.port = ntohs(ipv4.sin_port);
    }
    return address;
}

Address ask_address(const Descriptor& socket, int (*ask)(int, sockaddr*, socklen_t*)) noexcept {
    sockaddr_in6 storage{};
    socklen_t size = sizeof storage;
    auto* const system = reinterpret_cast<sockaddr*>(&storage);
    ask(socket.get(), system, &size);
    return to_address(system);
}

IoResult<> apply(const Descriptor& socket, const SocketOptions& options) {
    struct Option {
        std::string_view name;
        int level;
        int number;
        std::int64_t value;
    };
    for (const Option& option : {
             Option{"no_delay", IPPROTO_TCP, TCP_NODELAY, options.no_delay},
             Option{"receive_buffer", SOL_SOCKET, SO_RCVBUF, options.receive_buffer},
             Option{"send_buffer", SOL_SOCKET, SO_SNDBUF, options.send_buffer},
             Option{"busy_poll", SOL_SOCKET, SO_BUSY_POLL, options.busy_poll.count()},
             Option{"arrival_times", SOL_SOCKET, SO_TIMESTAMPNS, options.arrival_times},
         }) {
        if (option.value == 0) continue;
        const auto value = static_cast<int>(option.value);
        const bool in_range = option.value > 0 && option.value <= INT_MAX;
        if (in_range && ::setsockopt(socket.get(), option.level, option.number, &value, sizeof value) == 0) continue;
        const int code = in_range ? errno : ERANGE;
        return io_error(
            code, "cannot set the socket option " + std::string{option.name} + " to " + std::to_string(option.value));
    }
    return {};
}

int bind_to(const Descriptor& socket, const Address& address) noexcept {
    const int on = 1;
    ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    const SystemAddress system{address};
    return ::bind(socket.get(), system.get(), system.size()) == 0 ? 0 : errno;
}

}  // namespace

SystemAddress::SystemAddress(const Address& address) noexcept {
    if (address.ipv6) {
        storage_ = {AF_INET6, htons(address.port), 0, load<in6_addr>(address.ip.data())};
    } else {
        store(&storage_, sockaddr_in{AF_INET, htons(address.port), load<in_addr>(address.ip.data())});
    }
}

socklen_t SystemAddress::size() const noexcept {
    return storage_.sin6_family == AF_INET6 ? sizeof(sockaddr_in6) : sizeof(sockaddr_in);
}

IoResult<Descriptor> open_socket(bool ipv6, const std::optional<Address>& local, const SocketOptions& options,
                                 int type_flags) {
    Descriptor socket{::socket(ipv6 ? AF_INET6 : AF_INET, SOCK_STREAM | SOCK_CLOEXEC | type_flags, 0)};
    if (!socket) return io_error(errno, "cannot open a socket");
    if (const IoResult<> applied = apply(socket, options); !applied) return applied.error();
    if (const int code = local ? bind_to(socket, *local) : 0) return io_error(code, "cannot bind " + to_string(*local));
    return socket;
}

IoResult<Descriptor> open_listener(const Address& address, const SocketOptions& options, int type_flags) {
    IoResult<Descriptor> socket = open_socket(address.ipv6, std::nullopt, options, type_flags);
    if (!socket) return socket;
    // The kernel tears a killed process's ring down in the background, and its port stays taken until then.
    int code = bind_to(*socket, address);
    for (int attempt = 0; code == EADDRINUSE && attempt < 100; ++attempt) {
        std::this_thread::sleep_for(std::chrono::milliseconds{5});
        code = bind_to(*socket, address);
    }
    if (code == 0 && ::listen(socket->get(), INT_MAX) != 0) code = errno;
    if (code != 0) return io_error(code, "cannot listen on " + to_string(address));
    return socket;
}

Address local_address(const Descriptor& socket) noexcept { return ask_address(socket, ::getsockname); }
Address peer_address(const Descriptor& socket) noexcept { return ask_address(socket, ::getpeername); }

IoResult<std::vector<Address>> look_up(const std::string& host, std::uint16_t port) {
    const addrinfo wanted{.ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    if (const int failure = ::getaddrinfo(host.c_str(), nullptr, &wanted, &first); failure != 0) {
        return IoError{EHOSTUNREACH, "cannot look up " + quote(host) + ": " + ::gai_strerror(failure)};
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner{first, ::freeaddrinfo};
    std::vector<Address> addresses;
    for (const addrinfo* entry = first; entry; entry = entry->ai_next) {
        Address address = to_address(entry->ai_addr);
        address.port = port;
        if (std::find(addresses.begin(), addresses.end(), address) == addresses.end()) addresses.push_back(address);
    }
    return addresses;
}

msghdr* TimedReceive::prepare(void* buffer, std::size_t size) noexcept {
    buffer_ = {buffer, size};
    control_ = {};
    header_ = {.msg_iov = &buffer_, .msg_iovlen = 1, .msg_control = control_.data(), .msg_controllen = control_.size()};
    return &header_;
}

std::optional<Timestamp> TimedReceive::arrival_time() const noexcept {
    const auto message = load<cmsghdr>(control_.data());
    if (message.cmsg_level != SOL_SOCKET || message.cmsg_type != SCM_TIMESTAMPNS) return std::nullopt;
    const auto time = load<timespec>(control_.data() + CMSG_LEN(0));
    return Timestamp{std::chrono::seconds{time.tv_sec} + Duration{time.tv_nsec}};
}

}  // namespace pitside::transport
