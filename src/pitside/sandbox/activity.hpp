#pragma once

#include "pitside/sandbox/directory.hpp"
#include "pitside/sandbox/options.hpp"
#include "pitside/sandbox/scenarios/runner.hpp"
#include "pitside/venue/node/node.hpp"

namespace pitside::sandbox {

/// All that goes on in a node's markets besides its clients: their past, their traders, their marks, their
/// scenarios and a replay.
class Activity {
public:
    /// The node is set up. It and the options outlive this. Throws `BadInput` if the options do not suit its markets.
    Activity(transport::Loop& loop, venue::Node& node, Desk& desk, PracticeClock& clock, PracticeDirectory& directory,
             const ActivityOptions& options);

    [[nodiscard]] Scheduler& scheduler() noexcept { return scheduler_; }
    [[nodiscard]] ScenarioRunner& scenarios() noexcept { return scenarios_; }
    [[nodiscard]] Marks& marks() noexcept { return marks_; }

    /// The best known spot market with made-up traders, or null.
    [[nodiscard]] const MarketModel* busiest(const Catalog& catalog) const noexcept;

    /// Adds to an open object, if there is a replay, the time that it has in the data and whether it has finished.
    void write_replay(JsonWriter& json, Timestamp now) const;

private:
    void start_replay(Desk& desk, venue::ShardMarketData& shown, const ReplayData& data,
                      const PracticeDirectory& directory);

    bool has_traders_;
    std::vector<MarketModel> models_;
    Marks marks_;
    ScenarioRunner scenarios_;
    std::unique_ptr<Replay> replay_;
    std::optional<Playback> playback_;
    /// From the data's times to the clock's.
    Duration shift_{};
    Scheduler scheduler_;
};

}  // namespace pitside::sandbox
