#pragma once

#include <array>
#include <span>

#include "pitside/venue/core/shard.hpp"

namespace pitside::venue::core {

/// Hashes the ids of a run of commands, and fetches the memory that they will need. Each pass starts one step of every
/// command's chain of cache misses, so that the misses overlap.
class Lookahead {
public:
    static constexpr std::size_t length = 32;

    Lookahead(const Shard& shard, std::span<const Command> commands) noexcept {
        for (std::size_t index = 0; index < commands.size(); ++index) {
            tags_[index] = tag_in(shard, commands[index].action);
            shard.order_ids.prefetch(tags_[index]);
        }
        for (std::size_t index = 0; index < commands.size(); ++index) {
            const OrderRecord& order = shard.orders[shard.order_ids.guess(tags_[index])];
            __builtin_prefetch(&order.in_queue);
            __builtin_prefetch(&order.price);
        }
    }

    /// Of the id of the order that the command places, cancels or amends.
    [[nodiscard]] Tag tag(std::size_t index) const noexcept { return tags_[index]; }

private:
    static Tag tag_in(const Shard& shard, const Action& action) noexcept {
        if (const auto* place = std::get_if<PlaceOrder>(&action)) return shard.hasher(place->account, place->id);
        if (const auto* cancel = std::get_if<CancelOrder>(&action)) return shard.hasher(cancel->account, cancel->id);
        if (const auto* amend = std::get_if<AmendOrder>(&action)) return shard.hasher(amend->account, amend->id);
        return tag_of(0);
    }

    std::array<Tag, length> tags_;
};

}  // namespace pitside::venue::core
