#pragma once

#include <set>

#include "pitside/base/json_writer.hpp"
#include "pitside/sandbox/replay/playback.hpp"
#include "pitside/sandbox/scenarios/halts.hpp"
#include "pitside/sandbox/traders/speculators.hpp"
#include "pitside/sandbox/traders/traders.hpp"

namespace pitside::sandbox {

/// Keeps the made-up traders trading, and takes the markets through scenarios.
class ScenarioRunner final : public Actor {
public:
    struct Options {
        /// Is given funds in the markets that a replay adds.
        Name guest;
        /// Offered beside the built-in ones.
        std::optional<Scenario> own_scenario;
        /// What a scenario of the last run left halted, and where to keep that for the next.
        ScenarioHalts::Markets halted;
        ScenarioHalts::Save save_halted;
    };

    /// Each of the markets gets traders, whose accounts must exist. Throws `BadInput` if its own scenario cannot be
    /// run.
    ScenarioRunner(Desk& desk, Marks& marks, std::span<const MarketModel> markets, Options options);

    /// Ends the scenario that is running. Without a speed, the new one has its own.
    Status run(std::string_view scenario, std::optional<double> speed);

    /// Reopens what a scenario has halted.
    void stop() { set_status(MarketState::trading); }

    /// Takes every command of the venue.
    void on_applied(const Command& command, Outcome outcome) { halts_.on_applied(command, outcome); }

    /// The answer to `GET /admin/v1/scenario`.
    void write(JsonWriter& json) const;

    [[nodiscard]] Due next_due() const override;
    void act(Timestamp now) override;

private:
    void start(const Scenario& scenario, double speed);
    void trade(Timestamp now);
    void go_through_phases(Duration passed);
    void begin_phase();
    void end_phase();
    void set_status(MarketState status);
    [[nodiscard]] Due replay_due() const;
    void hand_over(const std::vector<MarketId>& markets);
    [[nodiscard]] bool is_covered(const Crowd& crowd) const;
    [[nodiscard]] bool can_run(const Scenario& scenario) const noexcept { return scenario.replay || !traders_.empty(); }

    Desk& desk_;
    Marks& marks_;
    Options options_;
    ScenarioHalts halts_;
    Traders traders_;
    Speculators speculators_;
    std::vector<Scenario> scenarios_;
    /// Of its own scenario, if that is one.
    std::unique_ptr<Replay> replay_;

    const Scenario* running_ = nullptr;
    double speed_ = 1;
    /// While the scenario is a replay.
    std::optional<Playback> playback_;
    std::size_t phase_ = 0;
    /// In the scenario's time, since the phase began.
    Duration elapsed_{};
    /// The markets that the replay has taken from their crowds.
    std::set<MarketId> replayed_;

    /// When the scenario last moved on.
    Timestamp moved_at_;
    Timestamp next_trading_;
};

}  // namespace pitside::sandbox
