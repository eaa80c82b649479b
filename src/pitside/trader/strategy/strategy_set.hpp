#pragma once

#include "pitside/protocol/settings/file.hpp"
#include "pitside/trader/orders/risk/limits.hpp"
#include "pitside/trader/strategy/parameter_table.hpp"
#include "pitside/trader/strategy/registry.hpp"

namespace pitside::trader {

/// The strategies of one run, with their parameters and the limits.
class StrategySet {
public:
    static constexpr std::size_t max_strategies = 64;

    /// Each choice is a registered name, or `LABEL=NAME`. Throws `BadInput`.
    StrategySet(const Registry& registry, std::span<const std::string> choices);

    /// Takes all the settings or none. What they do not name goes back to its default, and a later one wins. A key is
    /// `LABEL.NAME`, `limits.NAME`, `limits.VENUE.NAME` or `limits.MARKET.NAME`; a bare `NAME` is for every strategy
    /// that has it.
    [[nodiscard]] Status configure(std::span<const protocol::SettingText> settings,
                                   std::span<const Instrument> instruments);

    /// From now on, settings must limit each traded market's loss, order size and position.
    void require_limits() noexcept { requires_limits_ = true; }

    [[nodiscard]] std::span<const std::string> labels() const noexcept { return labels_; }
    [[nodiscard]] Strategy& strategy(std::size_t index) const noexcept { return *strategies_[index]; }
    [[nodiscard]] const Limits& limits() const noexcept { return limits_; }

    /// A file that gives every default, and says what each is for.
    [[nodiscard]] std::string sample_file() const;

private:
    using Changes = std::vector<ParameterTable::Change>;

    Status read_parameter(std::string_view key, std::string_view text, Changes& changes) const;

    std::vector<std::string> labels_;
    std::vector<std::unique_ptr<Strategy>> strategies_;
    std::vector<ParameterTable> tables_;
    Limits limits_;
    bool requires_limits_ = false;
};

}  // namespace pitside::trader
