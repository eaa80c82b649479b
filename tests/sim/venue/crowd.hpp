#pragma once

#include <deque>
#include <memory>
#include <set>

#include "tests/sim/venue/client.hpp"
#include "tests/sim/venue/fleet.hpp"

namespace pitside::sim {

/// The operator and the traders, each on a machine of its own. A client that ends is followed by a new one.
class Crowd {
public:
    Crowd(Stage& stage, Fleet& fleet);
    ~Crowd();

    void kill_all();
    void kill_one();
    void cut_power_of_one();
    void log_out_one();
    void cause_a_trade() { seats_.front().client->cause_a_trade(); }

    // Of every client.
    [[nodiscard]] bool finished() const noexcept;
    [[nodiscard]] bool has_every_event_of(const venue::Core& core) const noexcept;

    /// Its client has ended, and had asked for that.
    [[nodiscard]] bool must_be_canceled(const Order& order) const { return gone_.contains(placer_of(order).client); }

private:
    struct Seat {
        Seat(Stage& stage, std::uint8_t number, const MachineOptions& options, std::optional<std::size_t> trades_for)
            : machine{stage.world, stage.network, number, options}, account{trades_for} {}

        Machine machine;
        std::optional<std::size_t> account;
        std::unique_ptr<Client> client;
    };

    void fill_soon(Seat& seat);
    void fill(Seat& seat);
    /// Null if the one that it drew is empty.
    [[nodiscard]] Seat* draw_victim(std::string_view fate);

    Stage& stage_;
    Fleet& fleet_;
    std::deque<Seat> seats_;
    std::uint64_t clients_ = 0;
    std::set<std::uint64_t> gone_;
};

}  // namespace pitside::sim
