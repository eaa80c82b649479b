#pragma once

#include "pitside/cli/command_line.hpp"
#include "pitside/trader/paper/ledger.hpp"
#include "pitside/trader/paper/listing.hpp"

namespace pitside::cli {

/// The terms of a venue that is only simulated: in a backtest, or on paper. The readers throw `BadInput`.
class PaperFlags {
public:
    /// Without `--order-latency`, of which a backtest has its own.
    void declare_terms(CommandLine& command);
    void declare(CommandLine& command);

    [[nodiscard]] bool any_given() const noexcept;
    [[nodiscard]] trader::PaperAccount account() const;
    [[nodiscard]] trader::GivenTerms terms() const;
    /// To the venue and back.
    [[nodiscard]] Duration round_trip() const;
    [[nodiscard]] const std::optional<std::string>& order_latency() const noexcept { return order_latency_; }

private:
    std::optional<std::string> order_latency_;
    std::optional<std::string> maker_fee_;
    std::optional<std::string> taker_fee_;
    std::optional<std::string> unit_fee_;
    std::optional<std::string> base_balance_;
    std::optional<std::string> quote_balance_;
    std::optional<double> maintenance_rate_;
    std::optional<std::string> tick_;
    std::optional<std::string> lot_;
    std::optional<std::string> kind_;
    std::optional<std::string> multiplier_;
};

}  // namespace pitside::cli
