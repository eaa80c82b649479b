#pragma once

#include "pitside/cli/io_flags.hpp"
#include "pitside/trader/feed/options.hpp"

namespace pitside::cli {

/// The flags of `pitside feed`.
struct FeedFlags {
    void declare(CommandLine& command);

    // Each throws `BadInput`.
    [[nodiscard]] feed::Options options() const;
    /// Nothing if the output is not repeated.
    [[nodiscard]] std::optional<Duration> period() const;
    [[nodiscard]] Duration lifetime() const;

    /// Those that need no translation.
    feed::Options plain;
    std::vector<std::string> symbols;
    std::string channels = "quotes,depth,trades";
    std::optional<std::string> url;
    std::optional<std::string> data;
    std::optional<std::string> token;
    std::optional<std::string> rotate_size;
    std::optional<std::string> rotate_every;
    std::string max_delay = "2s";
    std::string max_silence = "30s";
    std::string max_lag = "50ms";
    std::optional<std::string> every;
    std::optional<std::string> metrics;
    std::optional<double> seconds;
    std::optional<std::uint64_t> levels;
    bool json = false;
    bool csv = false;
    IoFlags io;
};

}  // namespace pitside::cli
