#include "pitside/transport/io/dpdk/present/connection.hpp"

#include <lwip/tcp.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "pitside/transport/io/dpdk/present/stack.hpp"

namespace pitside::transport::dpdk {

static_assert(TCP_WND <= UINT16_MAX, "a chain of pbufs, and what is owed to the window, count in 16 bits");

struct Connection::Callbacks {
    static Connection& with_news(void* argument) {
        Connection& connection = *static_cast<Connection*>(argument);
        connection.stack_.note_news(connection);
        return connection;
    }

    static err_t on_connected(void* argument, tcp_pcb* /*pcb*/, err_t /*error*/) {
        with_news(argument).was_established_ = true;
        return ERR_OK;
    }

    static err_t on_received(void* argument, tcp_pcb* /*pcb*/, pbuf* data, err_t /*error*/) {
        Connection& connection = with_news(argument);
        if (data == nullptr) {
            connection.end_ = 0;
        } else if (connection.unread_ == nullptr) {
            connection.unread_ = data;
        } else {
            pbuf_cat(connection.unread_, data);
        }
        return ERR_OK;
    }

    static err_t on_acknowledged(void* argument, tcp_pcb* /*pcb*/, u16_t /*size*/) {
        with_news(argument);
        return ERR_OK;
    }

    static void on_freed(void* argument, err_t error) {
        Connection& connection = with_news(argument);
        connection.pcb_ = nullptr;
        const int reset = connection.was_established_ ? ECONNRESET : ECONNREFUSED;
        if (!connection.end_) connection.end_ = error == ERR_RST ? reset : ETIMEDOUT;
    }
};

int Connection::open(const Address& to, const std::optional<Address>& from, bool no_delay) {
    const Address& own = stack_.address();
    if (to.ipv6) return EAFNOSUPPORT;
    if (from && from->ip != own.ip) return EADDRNOTAVAIL;
    // Nothing listens there, and lwIP's way back to itself needs a thread that we do not start.
    if (to.ip == own.ip) return ECONNREFUSED;

    pcb_ = tcp_new_ip_type(IPADDR_TYPE_V4);
    if (pcb_ == nullptr) return ENOMEM;
    tcp_arg(pcb_, this);
    tcp_recv(pcb_, Callbacks::on_received);
    tcp_sent(pcb_, Callbacks::on_acknowledged);
    tcp_err(pcb_, Callbacks::on_freed);
    if (no_delay) tcp_nagle_disable(pcb_);
    if (const int error = bind(from ? from->port : 0)) return error;

    const ip_addr_t destination = IPADDR4_INIT(load<u32_t>(to.ip.data()));
    const err_t outcome = tcp_connect(pcb_, &destination, to.port, Callbacks::on_connected);
    return outcome == ERR_OK ? 0 : outcome == ERR_RTE ? ENETUNREACH : ENOBUFS;
}

/// Left to itself lwIP takes the same ports in every run, which the peer may still hold from the last.
int Connection::bind(std::uint16_t port) noexcept {
    constexpr int attempts = 100;
    constexpr std::uint16_t upper_half = 0x8000;
    if (port != 0) return tcp_bind(pcb_, nullptr, port) == ERR_OK ? 0 : EADDRINUSE;
    for (int attempt = 0; attempt < attempts; ++attempt) {
        if (tcp_bind(pcb_, nullptr, static_cast<std::uint16_t>(stack_.random() | upper_half)) == ERR_OK) return 0;
    }
    return EADDRNOTAVAIL;
}

void Connection::read(FunctionRef<void(MutableBytes)> reader) {
    pbuf* const chain = std::exchange(unread_, nullptr);
    if (chain == nullptr) return;
    window_owed_ += chain->tot_len;
    for (const pbuf* piece = chain; piece != nullptr; piece = piece->next) {
        reader({static_cast<std::byte*>(piece->payload), piece->len});
    }
    pbuf_free(chain);
}

void Connection::reopen_window() noexcept {
    if (pcb_ != nullptr && window_owed_ > 0) tcp_recved(pcb_, std::exchange(window_owed_, 0));
}

std::optional<std::size_t> Connection::write(Bytes bytes) noexcept {
    if (pcb_ == nullptr) return std::nullopt;
    const auto size = static_cast<u16_t>(std::min<std::size_t>(bytes.size(), tcp_sndbuf(pcb_)));
    const err_t outcome = tcp_write(pcb_, bytes.data(), size, TCP_WRITE_FLAG_COPY);
    if (outcome == ERR_MEM) return 0;
    if (outcome != ERR_OK) return std::nullopt;
    tcp_output(pcb_);
    return size;
}

void Connection::finish_writing() noexcept {
    if (pcb_ != nullptr) tcp_shutdown(pcb_, 0, 1);
}

void Connection::close() noexcept {
    if (unread_ != nullptr) pbuf_free(std::exchange(unread_, nullptr));
    // With a part of the window missing, lwIP would reset the connection and drop what it has yet to send.
    reopen_window();
    tcp_pcb* const pcb = std::exchange(pcb_, nullptr);
    if (pcb == nullptr) return;
    tcp_recv(pcb, nullptr);
    tcp_sent(pcb, nullptr);
    tcp_err(pcb, nullptr);
    if (tcp_close(pcb) != ERR_OK) tcp_abort(pcb);
}

}  // namespace pitside::transport::dpdk
