#pragma once

#include <vector>

#include "pitside/sandbox/directory.hpp"
#include "pitside/venue/core/core.hpp"

// What a demo or a sandbox adds to a new venue.
namespace pitside::sandbox {

/// The account whose keys are printed.
[[nodiscard]] constexpr Name guest_of(PracticeMode mode) noexcept {
    return Name{mode == PracticeMode::demo ? "demo" : "bot"};
}

/// To go with the sample markets: those that bots for Binance expect.
[[nodiscard]] std::vector<Action> usdt_markets();

/// For the venue's own markets: filters like those that Binance gives its large ones.
[[nodiscard]] std::vector<Action> usual_filters(const Catalog& catalog);

/// Opens the accounts that the catalog lacks: the guest's, and those that it trades against.
[[nodiscard]] std::vector<Action> practice_accounts(PracticeMode mode, bool has_traders, const Catalog& catalog);

/// Once those are open: for each asset that settles a perpetual, what the futures wallets and the insurance fund lack.
[[nodiscard]] std::vector<Action> futures_funds(PracticeMode mode, const venue::Core& core);

}  // namespace pitside::sandbox
