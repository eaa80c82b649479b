#include <fmt/core.h>

#include <algorithm>

#include "pitside/transport/io/dpdk/dpdk.hpp"
#include "pitside/transport/io/dpdk/present/connection.hpp"
#include "pitside/transport/io/dpdk/present/stack.hpp"
#include "pitside/transport/io/epoll_loop.hpp"

namespace pitside::transport::dpdk {
namespace {

/// A busy or spinning loop asks the kernel for its events this often. One that may sleep, looks at the port this often.
constexpr Duration glance_period = std::chrono::microseconds{250};

/// The epoll loop, with the connections that leave this machine taken out of the kernel.
class PortLoop final : public EpollLoop {
public:
    PortLoop(const Settings& settings, const LoopSettings& loop_settings)
        : EpollLoop{loop_settings}, port_{settings, loop_settings.cpu}, stack_{*this, port_, settings} {}

    ~PortLoop() override {
        flush();
        sockets_.for_each([](Socket& socket) {
            socket.discarded |= tcp_of(socket).has_value();
            tcp_of(socket).reset();
        });
    }

    SocketId connect(const Address& to, const std::optional<Address>& from, const SocketOptions& options,
                     SocketHandler& handler) override {
        if (to.is_loopback()) return EpollLoop::connect(to, from, options, handler);
        Socket& socket = add_socket({}, false);
        socket.handler = &handler;
        socket.connecting = true;
        Connection& tcp = tcp_of(socket).emplace(stack_, [this, &socket] { attend(socket); });
        if (const int error = tcp.open(to, from, options.no_delay)) receive_ended(socket, error);
        return socket.id;
    }

    [[nodiscard]] std::optional<Timestamp> arrival_time() const noexcept override {
        return stack_.arrival_time() ? stack_.arrival_time() : EpollLoop::arrival_time();
    }

    [[nodiscard]] std::string_view backend_name() const noexcept override { return "dpdk"; }
    [[nodiscard]] Counters port_counters() const noexcept { return stack_.counters(); }

private:
    struct EitherSocket final : EpollSocket {
        /// Empty for a socket of the kernel's.
        std::optional<Connection> tcp;
    };

    static std::optional<Connection>& tcp_of(Socket& socket) noexcept { return static_cast<EitherSocket&>(socket).tcp; }

    std::unique_ptr<Socket> new_socket() override { return std::make_unique<EitherSocket>(); }

    void update_receiving(Socket& socket) override {
        if (!tcp_of(socket)) return EpollLoop::update_receiving(socket);
        if (socket.wants_data()) tcp_of(socket)->reopen_window();
    }

    void start_send(Socket& socket) override {
        if (!tcp_of(socket)) return EpollLoop::start_send(socket);
        const std::optional<std::size_t> taken = tcp_of(socket)->write(socket.sending.bytes());
        if (!taken) return send_failed(socket, EPIPE);
        static_cast<void>(sent(socket, *taken));
    }

    void finish_sending(Socket& socket) override {
        tcp_of(socket) ? tcp_of(socket)->finish_writing() : EpollLoop::finish_sending(socket);
    }

    void cancel(Socket& socket) override {
        if (!tcp_of(socket)) return EpollLoop::cancel(socket);
        tcp_of(socket)->close();
        retire(socket);
    }

    void submit() override { stack_.flush(); }

    bool wait_and_dispatch(Instant deadline) override {
        stack_.flush();
        const std::size_t frames = stack_.receive();
        counters_.completions += frames;

        const Instant time = now();
        const bool may_sleep = frames == 0 && deadline > time;
        if (!may_sleep && time < next_glance_) return frames > 0;
        next_glance_ = time + glance_period;
        return EpollLoop::wait_and_dispatch(may_sleep ? std::min(deadline, next_glance_) : Instant::min()) ||
               frames > 0;
    }

    /// Each step calls the socket's owner, who may close it.
    void attend(Socket& socket) {
        Connection& tcp = *tcp_of(socket);
        if (!socket.discarded && socket.connecting && tcp.was_established()) connected(socket);
        tcp.read([&](MutableBytes bytes) { deliver(socket, bytes); });
        update_receiving(socket);
        if (!socket.discarded && tcp.end()) receive_ended(socket, *tcp.end());
        if (!socket.discarded && !socket.sending.empty()) start_send(socket);
    }

    void deliver(Socket& socket, MutableBytes bytes) {
        while (!bytes.empty()) {
            const std::size_t size = std::min<std::size_t>(bytes.size(), settings_.buffer_size);
            received(socket, bytes.first(size));
            bytes = bytes.subspan(size);
        }
    }

    Port port_;
    Stack stack_;
    Instant next_glance_ = Instant::min();
};

}  // namespace

Result<std::unique_ptr<Loop>> make_loop(const Settings& settings, const LoopSettings& loop_settings) {
    for (const Status& valid : {validate(settings), validate(loop_settings)}) {
        if (!valid) return valid.error();
    }
    try {
        std::unique_ptr<Loop> loop = std::make_unique<PortLoop>(settings, loop_settings);
        if (const Status tuned = tune_thread(loop_settings); !tuned) return tuned.error();
        return loop;
    } catch (const std::runtime_error& failure) {
        return Error{fmt::format("cannot use the port {}: {}", settings.device(), failure.what())};
    }
}

std::optional<Counters> counters_of(const Loop& loop) {
    const auto* const own = dynamic_cast<const PortLoop*>(&loop);
    return own != nullptr ? std::optional{own->port_counters()} : std::nullopt;
}

}  // namespace pitside::transport::dpdk
