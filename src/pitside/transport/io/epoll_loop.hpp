#pragma once

#include <sys/epoll.h>

#include <list>

#include "pitside/transport/io/system_loop.hpp"

namespace pitside::transport {

/// Level-triggered, with one read for each ready socket in a turn, which is all the fairness it needs.
class EpollLoop : public SystemLoop {
public:
    /// Throws `std::system_error` if the kernel refuses.
    explicit EpollLoop(const LoopSettings& settings);
    ~EpollLoop() override;

    [[nodiscard]] std::string_view backend_name() const noexcept override { return "epoll"; }
    void write(File& file, std::uint64_t offset, Bytes bytes, Sync sync, std::function<void(IoResult<>)> done) final;
    void abandon_writes(File& file) final;

protected:
    struct EpollSocket : Socket {
        std::uint32_t watched = 0;
        bool send_blocked = false;
    };

    std::unique_ptr<Socket> new_socket() override;
    void update_receiving(Socket& socket) override;
    void start_send(Socket& socket) override;
    void cancel(Socket& socket) override;
    void submit() override;
    bool wait_and_dispatch(Instant deadline) override;

private:
    enum class Source : std::uint32_t { socket, listener, mailbox, alarm };

    /// What comes back with an event. A slot is freed only between turns, so an event cannot reach a successor.
    struct Watched {
        Source source;
        std::uint32_t slot = 0;
    };

    struct Write {
        File* file;
        std::function<void(IoResult<>)> done;
        IoResult<> outcome;
        WorkId work;
    };

    static EpollSocket& own(Socket& socket) noexcept { return static_cast<EpollSocket&>(socket); }

    void start_connect(Socket& socket, const Address& to) final;
    void start_accepting(Listener& listener) final;
    void stop_accepting(Listener& listener) final;

    bool control(int operation, int descriptor, std::uint32_t events, Watched tag) noexcept;
    void watch(Socket& socket);
    void set_alarm(Instant deadline);
    void on_socket(EpollSocket& socket, std::uint32_t events);
    void receive(Socket& socket);
    void on_listener(Listener& listener);

    Descriptor epoll_;
    Descriptor alarm_;
    Instant alarm_at_ = Instant::max();
    std::vector<epoll_event> events_;
    std::vector<std::byte> buffer_;
    std::list<Write> writes_;
};

}  // namespace pitside::transport
