#pragma once

#include <vector>

#include "pitside/base/line_reader.hpp"
#include "pitside/model/command.hpp"
#include "pitside/venue/node/config.hpp"

namespace pitside::venue {

/// What a new venue starts with if it is given no script: a few markets, and two funded accounts.
[[nodiscard]] LineReader sample_setup();

/// Its assets alone, for a shard other than 0, which may not have the same markets.
[[nodiscard]] LineReader sample_assets();

/// The assets and markets of a saved answer of Binance's `exchangeInfo`, and with `funded` the sample's two accounts.
/// It logs the filters that the venue cannot enforce, and throws `BadInput` for a file that it cannot use.
[[nodiscard]] LineReader copied_markets(const std::string& path, bool funded);

/// What the configuration starts an empty journal with. `setup` opens its script, or else the sample.
[[nodiscard]] std::vector<LineReader> scripts_for(const Config& config, const std::function<LineReader()>& setup);

/// The commands of order scripts, as an empty venue would take them at `now`. One that the rules reject is kept,
/// and logged. Throws `BadInput` for a line that is no command.
[[nodiscard]] std::vector<Action> translate_setup(std::vector<LineReader> scripts, Timestamp now);

}  // namespace pitside::venue
