#pragma once

#include "pitside/model/terms.hpp"

namespace pitside {

// Why the core rejected a command. The values are stored and sent: add new ones at the end.
#define PITSIDE_REASONS(X) \
    X(none)                \
    X(bad_price)           \
    X(bad_qty)             \
    X(bad_id)              \
    X(bad_terms)           \
    X(bad_expiry)          \
    X(bad_amount)          \
    X(bad_name)            \
    X(bad_decimals)        \
    X(bad_market)          \
    X(bad_fee)             \
    X(too_large)           \
    X(insufficient_funds)  \
    X(duplicate_id)        \
    X(duplicate_name)      \
    X(duplicate_reference) \
    X(unknown_order)       \
    X(unknown_market)      \
    X(unknown_asset)       \
    X(unknown_account)     \
    X(unknown_key)         \
    X(unknown_session)     \
    X(request_gap)         \
    X(already_applied)     \
    X(would_take)          \
    X(would_trigger)       \
    X(cannot_trade)        \
    X(at_capacity)         \
    X(cancel_only)         \
    X(halted)              \
    X(account_frozen)      \
    X(qty_limit)           \
    X(notional_limit)      \
    X(outside_band)        \
    X(too_many_orders)     \
    X(open_notional_limit) \
    X(bad_limit)           \
    X(hash_mismatch)       \
    X(unknown_checkpoint)  \
    X(unsupported_rules)   \
    X(condition_unmet)     \
    X(same_qty)            \
    X(not_smaller)         \
    X(search_limit)        \
    X(no_mark)             \
    X(stale_mark)          \
    X(would_not_reduce)    \
    X(insufficient_margin) \
    X(leverage_cap)        \
    X(in_use)              \
    X(no_position)         \
    X(in_auction)          \
    X(uncrossing)          \
    X(delisted)            \
    X(account_closed)      \
    X(unknown_tier)        \
    X(unknown_trade)       \
    X(unbalanced)

#define PITSIDE_ENUMERATOR(name) name,
#define PITSIDE_WORD(name) #name,

enum class Reason : std::uint8_t { PITSIDE_REASONS(PITSIDE_ENUMERATOR) };

constexpr auto words_of(Reason) { return std::to_array<std::string_view>({PITSIDE_REASONS(PITSIDE_WORD)}); }

#undef PITSIDE_WORD
#undef PITSIDE_ENUMERATOR
#undef PITSIDE_REASONS

}  // namespace pitside
