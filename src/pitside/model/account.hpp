#pragma once

#include <optional>

#include "pitside/base/time.hpp"
#include "pitside/model/amounts.hpp"
#include "pitside/model/fields.hpp"
#include "pitside/model/ids.hpp"
#include "pitside/model/terms.hpp"

namespace pitside {

struct Account {
    AccountId id{};
    Name name;
    bool frozen = false;
    /// Over all markets. Zero is the venue's default share.
    std::uint32_t max_open_orders = 0;
    /// Where given, these replace each market's rates.
    std::optional<Rate> maker_fee;
    std::optional<Rate> taker_fee;
    PositionMode position_mode{};
    Symbol fee_tier;
    bool closed = false;

    PITSIDE_FIELDS(id, name, frozen, max_open_orders, maker_fee, taker_fee, position_mode, fee_tier, closed)
};

/// The rates of a tier, in one market or with `none` in all; or those of an account in one market.
struct FeeRule {
    Symbol tier;
    AccountId account{};
    MarketId market{};
    std::optional<Rate> maker_fee;
    std::optional<Rate> taker_fee;

    PITSIDE_FIELDS(tier, account, market, maker_fee, taker_fee)
};

/// What one account pays in one market.
struct FeeRates {
    Rate maker;
    Rate taker;
};

struct Balance {
    AccountId account{};
    AssetId asset{};
    Units free;
    Units locked;
    /// The cap on the value of the account's open orders in markets quoted in this asset. Zero is no limit.
    Units max_open_notional;

    PITSIDE_FIELDS(account, asset, free, locked, max_open_notional)
};

/// An API key. Unless it has a public key, it signs with a secret that is derived from the id, and stored nowhere.
struct Key {
    KeyId id{};
    AccountId account{};
    Rights rights{};
    Timestamp created{};
    PublicKey public_key;
    /// Of the master secret that was in force when it was made.
    std::uint32_t generation = 0;

    PITSIDE_FIELDS(id, account, rights, created, public_key, generation)
};

/// Which master secrets work. The first that a venue has is generation 0.
struct SecretState {
    std::uint32_t generation = 0;
    /// An earlier one, which is to be retired at `previous_until`.
    std::optional<std::uint32_t> previous;
    Timestamp previous_until{};

    PITSIDE_FIELDS(generation, previous, previous_until)
};

/// A stream of numbered requests, each applied exactly once.
struct Session {
    SessionId id{};
    /// `none` for the root key's sessions.
    AccountId account{};
    Rights rights{};
    bool cancel_on_disconnect = false;
    std::uint64_t last_request = 0;
    /// It is a node's own, in a cluster.
    bool of_node = false;
    /// The session of the node that has its connection.
    SessionId node{};
    /// A session with a name does not expire, and the core numbers its messages: see orders/numbering.hpp there.
    Name name;
    std::uint64_t last_received = 0;
    std::uint64_t last_sent = 0;
    /// The command from which `last_sent` counts.
    Sequence numbered_since = 0;

    PITSIDE_FIELDS(id, account, rights, cancel_on_disconnect, last_request, of_node, node, name, last_received,
                   last_sent, numbered_since)
};

}  // namespace pitside
