#pragma once

#include <vector>

#include "pitside/sandbox/traders/crowd.hpp"

namespace pitside::sandbox {

/// Made-up accounts that a scenario has open leveraged positions, for it to liquidate. They first take over what the
/// other made-up traders hold on their side. So if they all go bankrupt in an empty book, and no client is on their
/// side, every position on the other side is deleveraged.
class Speculators {
public:
    explicit Speculators(Desk& desk) noexcept : desk_{desk} {}

    /// Opens the accounts that the phase asks for, and has the crowd, which is a perpetual's, step aside.
    void prepare(Crowd& crowd, const Phase::Perpetuals& phase);

    [[nodiscard]] bool are_waiting() const noexcept { return !groups_.empty(); }

    void dismiss() noexcept { groups_.clear(); }

    /// Opens the positions that were prepared. The desk must be at rest.
    void enter();

private:
    struct Group {
        const Market* market;
        Side side;
        std::uint32_t accounts;
        std::uint32_t least_leverage;
        /// Of each, besides what it takes over.
        double lots;
        /// What each has been given for it.
        Units funds;
    };

    /// `makers` is the maker's position, which it keeps up to date.
    void enter(const Group& group, Lots& makers);
    [[nodiscard]] std::uint32_t greatest_leverage(const Market& market, Lots qty) const;
    /// At the mark. A negative quantity sells.
    void buy_from_maker(AccountId account, const Market& market, Lots qty);

    Desk& desk_;
    std::vector<Group> groups_;
};

}  // namespace pitside::sandbox
