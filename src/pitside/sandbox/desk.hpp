#pragma once

#include <algorithm>

#include "pitside/venue/sequencer/sequencer.hpp"

namespace pitside::sandbox {

/// Gives commands to a venue in the same process, as a rule with no key, as they are no operator's. They go through the
/// journal like any other. It must outlive their answers, or the sequencer.
class Desk {
public:
    explicit Desk(venue::Sequencer& sequencer) noexcept : sequencer_{sequencer} {}

    /// `on_rejected` is also called, at once, if the venue does not take it.
    void send(const Action& action, const std::function<void()>& on_rejected = {}) {
        const auto answer = [this, on_rejected](const Command& command, Outcome outcome, const venue::Effects&) {
            last_answered_ = command.seq;
            --unanswered_;
            if (outcome.reason != Reason::none && on_rejected) on_rejected();
        };
        if (sequencer_.request(needs_admin(action) ? KeyId::root : KeyId::none, action, answer) ==
            venue::SubmitError::none) {
            ++unanswered_;
            last_sent_at_ = now();
        } else if (on_rejected) {
            on_rejected();
        }
    }

    void send_all(std::span<const Action> actions) {
        for (const Action& action : actions) send(action);
    }

    /// The time of the last command that was sent from here, or of anyone's that was applied.
    [[nodiscard]] Timestamp last_active() const noexcept { return std::max(last_sent_at_, core().time()); }

    /// For the venue's listener: whether the command that it is told of was sent from here.
    [[nodiscard]] bool has_sent(const Command& command) const noexcept { return command.seq == last_answered_; }

    /// Whether the core shows all that was sent.
    [[nodiscard]] bool is_settled() const noexcept { return unanswered_ == 0; }

    /// And the orders that it had to close have all gone.
    [[nodiscard]] bool is_at_rest() const noexcept { return is_settled() && !core().is_closing_orders(); }

    /// Whether anyone's command is on its way.
    [[nodiscard]] bool is_venue_busy() const noexcept {
        return sequencer_.last_settled() < sequencer_.last_submitted();
    }

    /// Whether more may be sent without crowding out the venue's clients.
    [[nodiscard]] bool has_room() const noexcept {
        constexpr std::size_t most_unanswered = 4096;
        return unanswered_ < most_unanswered && sequencer_.refusal() == venue::SubmitError::none;
    }

    [[nodiscard]] Timestamp now() const noexcept { return sequencer_.now(); }
    [[nodiscard]] Timestamp real_now() const noexcept { return sequencer_.real_now(); }
    [[nodiscard]] const venue::Core& core() const noexcept { return sequencer_.core(); }
    [[nodiscard]] const Catalog& catalog() const noexcept { return core().catalog(); }

    /// `none` if there is no such account.
    [[nodiscard]] AccountId account(const Name& name) const noexcept {
        const Account* const found = catalog().account(name.view());
        return found == nullptr ? AccountId::none : found->id;
    }

private:
    /// Only an admin cancels in a halted market.
    [[nodiscard]] bool needs_admin(const Action& action) const noexcept {
        const auto is_halted = [](const auto& entry) { return entry.second.state == MarketState::halted; };
        return (action.is<CancelOrder>() || action.is<CancelAll>()) &&
               std::ranges::any_of(catalog().markets(), is_halted);
    }

    venue::Sequencer& sequencer_;
    std::size_t unanswered_ = 0;
    Sequence last_answered_ = 0;
    Timestamp last_sent_at_{};
};

}  // namespace pitside::sandbox
