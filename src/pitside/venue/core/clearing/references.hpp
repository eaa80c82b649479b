#pragma once

#include <deque>
#include <map>
#include <string_view>

#include "pitside/model/amounts.hpp"
#include "pitside/model/fields.hpp"
#include "pitside/model/ids.hpp"
#include "pitside/model/reason.hpp"
#include "pitside/venue/core/limits.hpp"

namespace pitside::venue::core {

/// A deposit, or with a negative amount a withdrawal, that carried a reference. That of an adjustment has no account,
/// and a digest of its parts as the amount.
struct Movement {
    Units amount;
    AccountId account{};
    AssetId asset{};
    Name reference;

    friend bool operator==(const Movement&, const Movement&) = default;

    PITSIDE_FIELDS(amount, account, asset, reference)
};

/// The latest movements, by reference.
class References {
public:
    [[nodiscard]] const std::deque<Movement>& oldest_first() const noexcept { return movements_; }

    [[nodiscard]] const Movement* find(const Name& reference) const noexcept {
        const auto found = by_reference_.find(reference.view());
        return found == by_reference_.end() ? nullptr : found->second;
    }

    /// The answer to a movement whose reference has been used.
    [[nodiscard]] std::optional<Reason> check(const Movement& movement) const noexcept {
        const Movement* const earlier = find(movement.reference);
        if (earlier == nullptr) return std::nullopt;
        return *earlier == movement ? Reason::none : Reason::duplicate_reference;
    }

    void remember(const Movement& movement) {
        if (movements_.size() == remembered_references) {
            by_reference_.erase(movements_.front().reference.view());
            movements_.pop_front();
        }
        const Movement& kept = movements_.emplace_back(movement);
        by_reference_.emplace(kept.reference.view(), &kept);
    }

private:
    std::deque<Movement> movements_;
    std::map<std::string_view, const Movement*> by_reference_;
};

}  // namespace pitside::venue::core
