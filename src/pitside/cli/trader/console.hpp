#pragma once

#include <map>

#include "pitside/cli/screen.hpp"
#include "pitside/cli/trader/strategy_flags.hpp"
#include "pitside/trader/live/live_run.hpp"

namespace pitside::cli {

/// What an operator sees of a live run, and the parameter file by which they steer it.
class Console {
public:
    /// `file_text` is what the strategy set was configured from. All must outlive it.
    Console(transport::Loop& loop, trader::LiveRun& run, trader::StrategySet& strategy_set, const StrategyFlags& flags,
            std::string file_text, bool full_screen);
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;
    ~Console();

private:
    void look();
    void reload();
    [[nodiscard]] Status configure(std::string_view file_text);
    void watch_for_trouble();
    void watch_account(trader::VenueId venue);
    void watch_contract(trader::InstrumentId id);

    /// Unless it is empty, or the last that was said on the subject.
    void warn_once(const std::string& subject, const std::string& warning);
    void tell(bool is_warning, std::string_view message);
    void draw();

    transport::Loop& loop_;
    trader::LiveRun& run_;
    trader::StrategySet& strategy_set_;
    const StrategyFlags& flags_;
    /// The file's text, or why it could not be read: as last acted on, and as last seen.
    std::string handled_;
    std::string seen_;
    std::string in_force_;
    std::string last_news_;
    Reason last_rejection_{};
    /// What was last told of each balance, contract and venue.
    std::map<std::string, std::string> warnings_;
    std::uint64_t looks_ = 0;
    std::optional<Screen> screen_;
    std::optional<transport::WorkId> drawing_;
    transport::Timer timer_;
};

}  // namespace pitside::cli
