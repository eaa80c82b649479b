#pragma once

#include <algorithm>
#include <vector>

#include "pitside/venue/core/effects.hpp"

namespace pitside::venue::binance_gateway {

/// For the tables of history that only its store has: the command that the store must have reached to be whole.
class LastChanges {
public:
    /// It has not been told of the commands up to this one.
    void start_after(Sequence seq) noexcept { unseen_ = seq; }

    void follow(Sequence seq, const Notice& notice) {
        if (const auto* const changed = std::get_if<PositionChanged>(&notice)) {
            note_posting(changed->position.account, seq);
        } else if (const auto* const transferred = std::get_if<FundsTransferred>(&notice)) {
            note_posting(transferred->balance.account, seq);
        } else if (std::holds_alternative<FundsMoved>(notice)) {
            transfer_ = seq;
        } else if (std::holds_alternative<FundingSettled>(notice)) {
            funding_ = seq;
        }
    }

    [[nodiscard]] Sequence transfer() const noexcept { return std::max(unseen_, transfer_); }
    [[nodiscard]] Sequence funding() const noexcept { return std::max(unseen_, funding_); }

    /// Of its liquidations too.
    [[nodiscard]] Sequence posting(AccountId account) const noexcept {
        const auto index = static_cast<std::size_t>(account);
        return std::max(unseen_, index < postings_.size() ? postings_[index] : 0);
    }

private:
    void note_posting(AccountId account, Sequence seq) {
        const auto index = static_cast<std::size_t>(account);
        if (index >= postings_.size()) postings_.resize(index + 1);
        postings_[index] = seq;
    }

    Sequence unseen_ = 0;
    Sequence transfer_ = 0;
    Sequence funding_ = 0;
    std::vector<Sequence> postings_;
};

}  // namespace pitside::venue::binance_gateway
