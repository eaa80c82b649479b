#pragma once

#include "pitside/cli/trader/account_flags.hpp"
#include "pitside/cli/trader/paper_flags.hpp"

namespace pitside::cli {

/// One account at one venue. A live run, one on paper and a backtest each take what they need of it.
struct VenueOptions {
    /// Empty for the only venue of a run without `--venues`.
    std::string name;
    AccountFlags account;
    PaperFlags paper;
    std::vector<std::string> markets;
    std::vector<std::string> feeds;
    std::optional<std::string> state;
    std::optional<std::string> feed_latency;
    std::optional<std::string> order_limit;

    /// An error that `work` throws gets the venue's name.
    void named_in_errors(FunctionRef<void()> work) const;
};

/// The set-up of a run with several venues.
class VenueFlags {
public:
    void declare(CommandLine& command);

    /// In the order given, or none. Each starts from `usual`, which may have no markets. Throws `BadInput`.
    [[nodiscard]] std::vector<VenueOptions> venues(const VenueOptions& usual) const;

private:
    std::optional<std::string> file_;
    std::vector<std::string> assignments_;
};

}  // namespace pitside::cli
