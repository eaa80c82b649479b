#include "pitside/venue/gateway/binance/context.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pitside::venue::binance_door {

Context::Context(transport::Loop& node_loop, const Shards& node_shards, Teller& node_teller,
                 const auth::MasterSecret& master, const BinanceDoorOptions& options)
    : loop{node_loop},
      shards{node_shards},
      teller{node_teller},
      keyring{master},
      limits{options},
      deadlines{loop, options.answer_timeout},
      outlets{loop, options},
      user_streams{shards},
      listen_keys{loop, shards, user_streams, options.listen_key_lifetime} {
    for (const ServedShard* const shard : shards) branches.emplace_back(loop, *shard);
}

Branch& Context::branch_of(std::string_view symbol) noexcept {
    const ServedShard* const shard = shards.are_several() ? shards.with_market(symbol) : nullptr;
    return shard == nullptr ? home() : branch_of(*shard);
}

Branch& Context::branch_of(OrderNumber order) noexcept {
    const ServedShard* const shard = shards.find(shard_of(order));
    return shard == nullptr ? home() : branch_of(*shard);
}

bool Context::is_adrift() const noexcept {
    return std::none_of(shards.begin(), shards.end(), std::mem_fn(&ServedShard::is_up));
}

Timestamp Context::last_change() const noexcept {
    Timestamp latest{};
    for (const ServedShard* const shard : shards) latest = std::max(latest, shard->core().time());
    return latest;
}

ClientId Context::make_id() {
    if (ids_made_++ == 0) loop.random_bytes(std::as_writable_bytes(std::span{&id_prefix_, 1}));
    return ClientId{fmt::format("{:016x}{:06x}", id_prefix_, ids_made_)};
}

}  // namespace pitside::venue::binance_door
