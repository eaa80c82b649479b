#include "pitside/venue/shards/carrier.hpp"

#include <algorithm>

namespace pitside::venue {
namespace {

/// Of one lane, so that a backlog does not crowd out orders.
constexpr std::uint64_t most_credits_under_way = 256;

constexpr std::chrono::seconds retry_interval{1};

}  // namespace

Carrier::Carrier(transport::Loop& loop, const Shards& shards)
    : shards_{shards}, retry_timer_{loop, [this] { try_again(); }} {
    if (shards.are_several()) retry_timer_.start_after(retry_interval);
}

void Carrier::review() {
    for (const ServedShard* const source : shards_) {
        for (const auto& [number, lane] : source->core().lanes()) {
            const ServedShard* const target = lane.unsettled.empty() ? nullptr : shards_.find(number);
            if (target != nullptr) carry(*source, *target, lane);
        }
    }
}

/// A core holds only what is committed, so it may be acted on also while its shard is down.
void Carrier::carry(const ServedShard& source, const ServedShard& target, const Lane& lane) {
    const std::uint64_t received = target.core().lane(source.number()).received;
    // Either copy may be behind what another front has already done.
    const std::uint64_t arrived = std::clamp(received, lane.settled, lane.sent());

    Errand& credit = credits_[{target.number(), source.number()}];
    const std::uint64_t last = std::min(lane.sent(), arrived + most_credits_under_way);
    for (std::uint64_t next = std::max(arrived, credit.number) + 1; next <= last; ++next) {
        if (!ask(target, ReceiveFunds{lane.unsettled[next - lane.settled - 1], lane.settled}, next, credit)) break;
    }

    Errand& settlement = settlements_[{source.number(), target.number()}];
    if (arrived > lane.settled && settlement.number <= lane.settled) {
        ask(source, SettleFunds{target.number(), arrived}, arrived, settlement);
    }
}

bool Carrier::ask(const ServedShard& shard, const Action& action, std::uint64_t number, Errand& errand) {
    if (!shard.is_up() || shard.sequencer().request(KeyId::none, action, {}) != Refusal::none) return false;
    errand = {number, shard.sequencer().last_submitted()};
    return true;
}

/// A command is dropped if the node goes adrift, and a credit may be rejected for now.
void Carrier::try_again() {
    for (Errands* const errands : {&credits_, &settlements_}) {
        std::erase_if(*errands, [this](const Errands::value_type& entry) {
            return shards_.find(entry.first.first)->sequencer().last_settled() >= entry.second.ticket;
        });
    }
    review();
    retry_timer_.start_after(retry_interval);
}

}  // namespace pitside::venue
