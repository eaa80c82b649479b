#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "pitside/venue/sequencer/sequencer.hpp"

namespace pitside::venue {

/// Follows the mass cancels that take more than one slice, as a gateway answers one only when its last order has gone.
/// A market's delisting or uncrossing is followed alike.
class MassCancels {
public:
    struct Slice {
        /// The `Closed` events of the account, or those of the market with its trades, indication and status. A slice
        /// may have others' too.
        [[nodiscard]] std::vector<Event> closed() const;

        Sequence seq = 0;
        const Effects& effects;
        AccountId account{};
        bool is_last = false;
        MarketId market{};
    };

    using Listener = std::function<void(const Slice&)>;

    explicit MassCancels(const Sequencer& sequencer) noexcept : sequencer_{sequencer} {}

    /// Whether the action would be unfinished, were it applied after this many unknown commands of the same client.
    [[nodiscard]] bool may_take_slices(const Action& action, std::size_t commands_before) const noexcept;

    /// Whether the command that has just been applied is unfinished.
    [[nodiscard]] bool is_unfinished(const Command& command, Outcome outcome) const noexcept;

    /// Tells of each later slice of an unfinished command.
    void follow(const Command& command, Listener listener);
    /// The same, while `Core::is_canceling(account)`.
    void follow(AccountId account, Listener listener) { followers_.push_back({account, std::move(listener)}); }

    void on_applied(const Command& command, const Effects& effects) {
        if (!followers_.empty() && command.action.is<Tick>()) tell(command.seq, effects);
    }

private:
    struct Follower {
        AccountId account;
        Listener listener;
        MarketId market{};
    };

    /// Every command is asked about, so this test comes first.
    [[nodiscard]] static bool may_cancel_many(const Action& action) noexcept {
        return action.is<CancelAll>() || action.is<SetAccount>();
    }
    [[nodiscard]] static bool is_about_market(const Action& action) noexcept {
        return action.is<CancelMarket>() || action.is<Delist>() || action.is<SetMarket>();
    }

    /// Of an action that `is_about_market`.
    [[nodiscard]] MarketId market_of(const Action& action) const noexcept;
    /// Whose orders the action cancels, if it is a `CancelAll` or a freeze.
    [[nodiscard]] std::optional<AccountId> account_of(const Action& action) const noexcept;
    void tell(Sequence seq, const Effects& effects);

    const Sequencer& sequencer_;
    std::vector<Follower> followers_;
};

}  // namespace pitside::venue
