#pragma once

#include <deque>

#include "pitside/base/histogram.hpp"
#include "pitside/transport/io/loop.hpp"

namespace pitside::bench {

struct Allocations {
    std::uint64_t own = 0;
    std::uint64_t openssls = 0;
};

/// A loop around a real one. It times, and counts allocations, from when a socket's encrypted bytes are handed to the
/// program until the encrypted answer is ready for the kernel.
class TimedLoop final : public transport::Loop {
public:
    explicit TimedLoop(std::function<Allocations()> count_allocations) : count_{std::move(count_allocations)} {}

    /// The bytes that are being handled will be answered.
    void expect_answer() noexcept {
        if (!answering_) answering_ = arrival_;
    }

    Histogram inside;
    Allocations allocations;

    transport::SocketId connect(const transport::Address& to, const std::optional<transport::Address>& from,
                                const transport::SocketOptions& options, transport::SocketHandler& handler) override {
        return real_->connect(to, from, options, taps_.emplace_back(*this, handler));
    }

    // The rest is the real loop's.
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
    struct Mark {
        Allocations allocations;
        Instant time;
    };

    class Tap final : public transport::SocketHandler {
    public:
        Tap(TimedLoop& loop, SocketHandler& handler) noexcept : loop_{loop}, handler_{handler} {}
        virtual ~Tap() = default;

        void on_connected() override { handler_.on_connected(); }
        void on_drained() override { handler_.on_drained(); }
        void on_end(int error) override { handler_.on_end(error); }

        void on_data(MutableBytes bytes) override {
            loop_.arrival_ = {loop_.count_(), loop_.now()};
            handler_.on_data(bytes);
        }

        void on_sending() override {
            handler_.on_sending();
            if (const auto since = std::exchange(loop_.answering_, std::nullopt)) {
                loop_.inside.record(loop_.now() - since->time);
                const Allocations counted = loop_.count_();
                loop_.allocations.own += counted.own - since->allocations.own;
                loop_.allocations.openssls += counted.openssls - since->allocations.openssls;
            }
        }

    private:
        TimedLoop& loop_;
        SocketHandler& handler_;
    };

    bool exchange(Instant /*deadline*/) override { return real_->poll(transport::Wait::none); }

    std::function<Allocations()> count_;
    std::deque<Tap> taps_;
    std::unique_ptr<Loop> real_ = transport::make_loop().or_throw();
    Mark arrival_;
    std::optional<Mark> answering_;
};

}  // namespace pitside::bench
