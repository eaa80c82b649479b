#pragma once

#include <deque>

#include "pitside/base/histogram.hpp"

#include "tests/support/forwarding_loop.hpp"

namespace pitside::bench {

struct Allocations {
    std::uint64_t own = 0;
    std::uint64_t openssls = 0;
};

/// A loop around a real one. It times, and counts allocations, from when a socket's encrypted bytes are handed to the
/// program until the encrypted answer is ready for the kernel.
class TimedLoop final : public test::ForwardingLoop {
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
        return ForwardingLoop::connect(to, from, options, taps_.emplace_back(*this, handler));
    }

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
                // The same bytes may hold more quotes.
                loop_.arrival_.allocations = counted;
            }
        }

    private:
        TimedLoop& loop_;
        SocketHandler& handler_;
    };

    std::function<Allocations()> count_;
    std::deque<Tap> taps_;
    Mark arrival_;
    std::optional<Mark> answering_;
};

}  // namespace pitside::bench
