#include "pitside/venue/gateway/admin/operation.hpp"

#include <fmt/core.h>

#include "pitside/base/measure.hpp"
#include "pitside/base/overloaded.hpp"
#include "pitside/base/text.hpp"
#include "pitside/protocol/auth/master_secret.hpp"
#include "pitside/protocol/binance/signature.hpp"
#include "pitside/protocol/script/object.hpp"
#include "pitside/venue/core/scripting.hpp"
#include "pitside/venue/gateway/admin/account_names.hpp"
#include "pitside/venue/gateway/admin/responses.hpp"

namespace pitside::venue {
namespace {

bool gives_any(const auto& settings) noexcept {
    return std::apply([](const auto&... field) { return (field.has_value() || ...); }, settings.fields());
}

bool sets_nothing(const Action& action) {
    const Overloaded is_empty{
        [](const SetMarket& set) { return !gives_any(set.settings); },
        [](const SetCapacity& set) { return !gives_any(set); },
        [](const SetAccount& set) {
            return !(set.frozen.has_value() || set.max_open_orders || set.maker_fee || set.taker_fee ||
                     set.market_fees || set.max_open_notional || set.fee_tier || set.closed.has_value());
        },
        [](const auto&) { return false; },
    };
    return action.visit(is_empty);
}

/// A shard that is out of reach may have opened it since.
bool may_have_account(const ServedShard& shard, std::string_view name) noexcept {
    return shard.is_lost() || shard.core().catalog().account(name) != nullptr;
}

/// The shard that the request names, or its market does; else null.
Result<const ServedShard*> shard_meant(const Shards& shards, const ServedShard* named, std::string_view market) {
    const ServedShard* const holder = shards.with_market(market);
    if (named == nullptr) return holder;
    if (holder == nullptr || holder == named) return named;
    return Error{fmt::format("the market {} is on shard {}", quote(market), holder->number())};
}

/// A freeze is for the whole venue, whichever shard is meant. With none meant, so is what concerns only an account or a
/// fee tier.
std::vector<AdminOperation::Step> plan_steps(const script::Instruction& instruction, const script::Translation& at_home,
                                             const Shards& shards, const ServedShard* meant) {
    const auto* const set = at_home.action.get_if<SetAccount>();
    const auto* const all = at_home.action.get_if<CancelAll>();
    const bool is_for_each = meant == nullptr && (set != nullptr || at_home.action.is<SetPositionMode>() ||
                                                  (all != nullptr && !all->market));
    const bool is_of_tier =
        at_home.action.is<SetFees>() && at_home.subject.account.empty() && at_home.subject.market.empty();
    std::vector<AdminOperation::Step> steps;
    for (const ServedShard* const shard : shards) {
        const bool has_account = may_have_account(*shard, at_home.subject.account);
        if (shard == meant || (is_for_each && has_account) || (meant == nullptr && is_of_tier)) {
            steps.push_back({shard, translate(instruction, shard->core()).action});
        } else if (has_account && set != nullptr && set->frozen.has_value()) {
            steps.push_back({shard, SetAccount{.account = set->account, .frozen = set->frozen}});
        }
    }
    return steps;
}

}  // namespace

ReadOperation read_script_op(script::Reader& reader, std::string_view op, std::string_view body, const Shards& shards,
                             const ServedShard* named) {
    const auto known = script::find_op(op);
    if (!known) return failure(404, "unknown_route", known.error().message);
    script::Instruction instruction;
    Opening opening = Opening::never;
    const Status read = reader.read_object((*known)->name, body, [&](script::Object& object) {
        instruction = (*known)->read(object);
        if ((*known)->name == "deposit") opening = read_opening(object);
    });
    if (!read) return malformed(read.error());
    if (std::holds_alternative<script::TimeLine>(instruction)) return malformed({"a live venue keeps its own time"});

    const script::Translation at_home = translate(instruction, shards.home().core());
    if (sets_nothing(at_home.action)) return malformed({fmt::format("{} names no setting to change", (*known)->name)});
    if (auto refusal = check_account(shards, at_home.subject, opening)) return *std::move(refusal);
    const auto meant = shard_meant(shards, named, at_home.subject.market);
    if (!meant) return malformed(meant.error());
    auto steps = plan_steps(instruction, at_home, shards, *meant);
    if (steps.empty()) return malformed({std::string{which_shard_text}});
    return AdminOperation{std::move(steps),
                          *meant == nullptr ? at_home.subject : translate(instruction, (*meant)->core()).subject};
}

ReadOperation read_new_key(script::Reader& reader, std::string_view body, const Shards& shards, KeyId id) {
    AddKey add{.key = id, .rights = Rights::trade};
    std::string valid_for = "30d";
    std::string pem;
    Opening opening{};
    const Status read = reader.read_object("key", body, [&](script::Object& object) {
        object.required("account", add.account).optional("rights", add.rights).optional("valid_for", valid_for);
        opening = read_opening(object.optional("ed25519", pem));
    });
    if (!read) return malformed(read.error());
    const auto lifetime = parse_duration(valid_for);
    if (!lifetime) return malformed({"valid_for: " + lifetime.error().message});
    if (!pem.empty()) {
        const auto public_key = binance::read_public_key(pem);
        if (!public_key) return malformed({"ed25519: " + public_key.error().message});
        add.public_key = *public_key;
    }
    script::Subject subject{.op = "key", .account = std::string{add.account.view()}};
    if (auto refusal = check_account(shards, subject, opening)) return *std::move(refusal);
    return AdminOperation{{{&shards.home(), add}}, std::move(subject), *lifetime};
}

ReadOperation read_revocation(script::Reader& reader, std::string_view body, const Shards& shards) {
    std::string api_key;
    Why why;
    const Status read = reader.read_object("revoke_key", body, [&](script::Object& object) {
        script::read_why(object.required("api_key", api_key), why);
    });
    if (!read) return malformed(read.error());
    const auto key = auth::parse_api_key(api_key);
    if (!key) return malformed({fmt::format("api_key {} is not 16 hex digits", quote(api_key))});
    return AdminOperation{{{&shards.home(), RevokeKey{*key, why}}}, {.op = "revoke_key"}};
}

}  // namespace pitside::venue
