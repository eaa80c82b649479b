#include "pitside/venue/shards/mass_cancels.hpp"

#include <utility>

namespace pitside::venue {
namespace {

bool is_of(MarketId market, const Event& event) noexcept {
    if (const auto* const closed = std::get_if<Closed>(&event)) return closed->order.market == market;
    if (const auto* const trade = std::get_if<Trade>(&event)) return trade->market == market;
    if (const auto* const reopened = std::get_if<MarketChanged>(&event)) return reopened->market.id == market;
    const auto* const changed = std::get_if<IndicationChanged>(&event);
    return changed != nullptr && changed->indication.market == market;
}

}  // namespace

std::vector<Event> MassCancels::Slice::closed() const {
    std::vector<Event> own;
    for (const Event& event : effects.events()) {
        const auto* const gone = std::get_if<Closed>(&event);
        if (market != MarketId::none
                ? is_of(market, event)
                : gone != nullptr && gone->order.account == account && gone->reason == CloseReason::canceled)
            own.push_back(event);
    }
    return own;
}

bool MassCancels::may_take_slices(const Action& action, std::size_t commands_before) const noexcept {
    constexpr std::size_t most_orders_a_command = 2;
    if (is_about_market(action))
        return !action.is<SetMarket>() || action.as<SetMarket>().settings.state == MarketState::trading;
    if (!may_cancel_many(action)) return false;
    const std::optional<AccountId> account = account_of(action);
    if (!account) return false;
    const Core& core = sequencer_.core();
    const std::uint32_t slice = core.capacity().cancel_slice.value_or(0);
    const std::uint64_t most_open =
        core.open_order_count(account, MarketId::none) + most_orders_a_command * commands_before;
    return core.is_canceling(*account) || (slice != 0 && most_open > slice);
}

bool MassCancels::is_unfinished(const Command& command, Outcome outcome) const noexcept {
    if (is_about_market(command.action))
        return outcome.reason == Reason::none && sequencer_.core().has_slices_left(market_of(command.action));
    if (!may_cancel_many(command.action)) return false;
    const std::optional<AccountId> account = account_of(command.action);
    return account && outcome.reason == Reason::none && sequencer_.core().is_canceling(*account);
}

void MassCancels::follow(const Command& command, Listener listener) {
    followers_.push_back(
        {account_of(command.action).value_or(AccountId::none), std::move(listener), market_of(command.action)});
}

MarketId MassCancels::market_of(const Action& action) const noexcept {
    const Market* const market = action.visit([&]<class Kind>([[maybe_unused]] const Kind& command) -> const Market* {
        if constexpr (OneOf<Kind, CancelMarket, Delist, SetMarket>) {
            return sequencer_.core().catalog().market(command.market.view());
        } else {
            return nullptr;
        }
    });
    return market == nullptr ? MarketId::none : market->id;
}

std::optional<AccountId> MassCancels::account_of(const Action& action) const noexcept {
    if (const auto* const all = action.get_if<CancelAll>()) return all->account;
    const auto* const set = action.get_if<SetAccount>();
    if (set == nullptr || !set->frozen.value_or(false)) return std::nullopt;
    const Account* const account = sequencer_.core().catalog().account(set->account.view());
    return account == nullptr ? std::nullopt : std::optional{account->id};
}

void MassCancels::tell(Sequence seq, const Effects& effects) {
    const Core& core = sequencer_.core();
    for (Follower& follower : std::exchange(followers_, {})) {
        const bool is_last = !core.is_canceling(follower.account) && !core.has_slices_left(follower.market);
        follower.listener({seq, effects, follower.account, is_last, follower.market});
        if (!is_last) followers_.push_back(std::move(follower));
    }
}

}  // namespace pitside::venue
