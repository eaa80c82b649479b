#include "pitside/venue/gateway/admin/responses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/calendar.hpp"
#include "pitside/protocol/auth/master_secret.hpp"
#include "pitside/venue/gateway/access.hpp"

namespace pitside::venue {
namespace {

/// What would work, where the reason's own name does not say.
std::string_view advice_for(Reason reason, std::string_view op) noexcept {
    if (op == "funding" && reason == Reason::bad_amount)
        return "a rate is from -0.1 to 0.1, with at most eight decimals";
    if (op == "mark" && reason == Reason::bad_price) return "a mark is a positive multiple of the market's tick";
    if (op == "set_margin" && reason == Reason::bad_terms)
        return "give a perpetual market, and one of mode and leverage";
    if (op == "set_margin" && reason == Reason::bad_limit)
        return "a leverage is a whole number from 1 to the first tier's greatest";
    if (op == "transfer" && reason == Reason::bad_terms)
        return "funds go from spot to futures or insurance, or from futures to spot";
    if (op == "close_account" && reason == Reason::in_use)
        return "it has funds, an order or a position; `balances`, `orders`, `wallets` and `positions` list them";
    if (op == "set_fees" && reason == Reason::bad_terms) return "give a tier, or an account and a market";
    if (op == "delist" && (reason == Reason::bad_terms || reason == Reason::bad_price))
        return "a perpetual needs a price, which is a multiple of its tick, and a spot market takes none";
    if (op == "adjust" && reason == Reason::insufficient_funds) return "a part takes more than its account has free";
    if ((op == "market" || op == "set_market") && reason == Reason::bad_terms)
        return "auctions are for spot, and one end goes with the status auction; funding, the index and liquidation "
               "are "
               "for a perpetual; only delist delists";
    switch (reason) {
    case Reason::bad_expiry: return "that time has passed";
    case Reason::unbalanced: return "each asset's parts must add up to zero";
    case Reason::unknown_tier: return "set_fees makes a tier, and the listing `fees` has those that there are";
    case Reason::in_auction: return "a call takes only orders that can rest, and stops";
    case Reason::uncrossing: return "its call has ended and is trading; try again in a moment";
    case Reason::account_closed: return "set_account with closed false opens it again";
    case Reason::bad_amount: return "an amount is positive, with no more decimals than its asset";
    case Reason::bad_decimals: return "an asset has 0 to 18 decimals";
    case Reason::bad_fee: return "a rate is below 1 with at most six decimals, and a rebate at most the taker's rate";
    case Reason::bad_limit:
        return "a limit or a step is whole ticks, lots or units, a least is at most its greatest, a band or a "
               "volatility limit is below 1, and a volatility window at most 3600 seconds";
    case Reason::bad_market:
        return "one lot, and one tick times one lot, must be whole units of two different assets; from tier to tier "
               "up_to rises "
               "and max_leverage does not, and maintenance is below 1 / max_leverage";
    case Reason::bad_name: return "a name is printable: up to 63 bytes, or for an asset or market 31 with no space";
    case Reason::duplicate_reference: return "that reference was used for other terms";
    case Reason::at_capacity: return "set_capacity raises the venue's limits";
    case Reason::no_mark: return "a perpetual trades once it has a mark: post an index price, or set a mark";
    case Reason::stale_mark: return "until the next mark, only orders that reduce a position are taken";
    case Reason::in_use: return "the account has a position or an order that this would change";
    default: return {};
    }
}

std::string rejected_as(std::string_view op, Reason reason, std::string_view cause) {
    return fmt::format("{} was rejected as {}{}{}", op, to_string(reason), cause.empty() ? "" : ": ", cause);
}

}  // namespace

std::string explain(Reason reason, const script::Subject& subject) {
    const auto found = std::ranges::find(subject.explanations, reason, &script::Subject::Explanation::reason);
    const std::string_view advice =
        found == subject.explanations.end() ? advice_for(reason, subject.op) : found->message;
    return rejected_as(subject.op, reason, advice);
}

transport::HttpResponse failure(int status, std::string_view error, std::string_view message) {
    std::string body;
    JsonWriter{body}.begin_object().field("error", error).field("message", message).end_object();
    return transport::HttpResponse::json(status, body + '\n');
}

transport::HttpResponse malformed(const Error& error) { return failure(400, "malformed", error.message); }

transport::HttpResponse rejection(std::string_view op, Reason reason, std::string_view cause) {
    return failure(422, to_string(reason), rejected_as(op, reason, cause));
}

transport::HttpResponse unavailable(std::string_view cause) {
    transport::HttpResponse response = failure(503, "unavailable", cause);
    response.headers.push_back({"Retry-After", "1"});
    return response;
}

std::string outage_of(const ServedShard& shard, const Shards& shards) {
    if (!shards.are_several()) return std::string{out_of_sync_text};
    return fmt::format("shard {} is out of reach: {}", shard.number(), shard.trouble());
}

void write_key(JsonWriter& json, const Key& key, const Core& core) {
    json.field("api_key", auth::api_key_of(key.id)).field("account", core.catalog().account(key.account)->name.view());
    json.field("rights", to_string(key.rights)).field("created", key.created.time_since_epoch().count());
    json.field("type", key.public_key.empty() ? "hmac" : "ed25519");
    if (const SecretState secret = core.secret(); key.public_key.empty() && key.generation == secret.previous) {
        json.field("retires", format_time(secret.previous_until));
    }
}

}  // namespace pitside::venue
