#pragma once

#include "pitside/transport/io/loop.hpp"

namespace pitside::test {

/// A real loop that never sleeps, of which a subclass may watch or replace a part.
class ForwardingLoop : public transport::Loop {
public:
    transport::SocketId connect(const transport::Address& to, const std::optional<transport::Address>& from,
                                const transport::SocketOptions& options, transport::SocketHandler& handler) override {
        return real_->connect(to, from, options, handler);
    }
    void flush() override { real_->flush(); }
    [[nodiscard]] Instant now() const noexcept override { return real_->now(); }
    [[nodiscard]] Timestamp wall_time() const noexcept override { return real_->wall_time(); }
    void random_bytes(MutableBytes into) override { real_->random_bytes(into); }
    void post(std::function<void()> task) override { real_->post(std::move(task)); }
    transport::WorkId offload(std::function<void()> work, std::function<void()> done) override {
        return real_->offload(std::move(work), std::move(done));
    }
    void abandon(transport::WorkId work) override { real_->abandon(work); }
    void on_signal(int signal, std::function<void()> handler) override { real_->on_signal(signal, std::move(handler)); }
    [[nodiscard]] transport::Disk& disk() noexcept override { return real_->disk(); }
    void write(transport::File& file, std::uint64_t offset, Bytes bytes, transport::Sync sync,
               std::function<void(transport::IoResult<>)> done) override {
        real_->write(file, offset, bytes, sync, std::move(done));
    }
    void abandon_writes(transport::File& file) override { real_->abandon_writes(file); }
    void resolve(const std::string& host, std::uint16_t port, Resolved done) override {
        real_->resolve(host, port, std::move(done));
    }
    transport::IoResult<Listening> listen(const transport::Address& address, const transport::SocketOptions& options,
                                          Acceptor acceptor) override {
        return real_->listen(address, options, std::move(acceptor));
    }
    void stop_listening(transport::ListenerId listener) override { real_->stop_listening(listener); }
    MutableBytes append(transport::SocketId socket, std::size_t size) override { return real_->append(socket, size); }
    [[nodiscard]] std::size_t queued_bytes(transport::SocketId socket) const noexcept override {
        return real_->queued_bytes(socket);
    }
    void pause(transport::SocketId socket) override { real_->pause(socket); }
    void resume(transport::SocketId socket) override { real_->resume(socket); }
    void close(transport::SocketId socket, Duration linger) override { real_->close(socket, linger); }
    [[nodiscard]] std::string_view backend_name() const noexcept override { return real_->backend_name(); }

private:
    bool exchange(Instant /*deadline*/) override { return real_->poll(transport::Wait::none); }

    std::unique_ptr<Loop> real_ = transport::make_loop().or_throw();
};

}  // namespace pitside::test
