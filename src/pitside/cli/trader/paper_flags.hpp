#pragma once

#include "pitside/cli/command_line.hpp"
#include "pitside/trader/paper/queue_model.hpp"
#include "pitside/trader/paper/step_finder.hpp"

namespace pitside::cli {

/// The terms of a venue that is only simulated: in a backtest, or on paper. The readers throw `BadInput`.
class PaperFlags {
public:
    void declare(CommandLine& command);

    [[nodiscard]] bool any_given() const noexcept;
    [[nodiscard]] trader::PaperAccount account() const;
    [[nodiscard]] trader::GivenSteps steps() const;
    [[nodiscard]] Duration order_latency() const;

private:
    std::optional<std::string> order_latency_;
    std::optional<std::string> maker_fee_;
    std::optional<std::string> taker_fee_;
    std::optional<std::string> base_balance_;
    std::optional<std::string> quote_balance_;
    std::optional<std::string> tick_;
    std::optional<std::string> lot_;
};

/// From 0 to an hour; 500 microseconds if it is not given.
[[nodiscard]] Duration read_latency(std::string_view flag, const std::optional<std::string>& text);

}  // namespace pitside::cli
