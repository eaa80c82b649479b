// What happens to a call before its method sees it.
#include "pitside/venue/gateway/access.hpp"
#include "pitside/venue/gateway/binance/api_session.hpp"
#include "pitside/venue/gateway/binance/context.hpp"
#include "pitside/venue/gateway/binance/methods/table.hpp"
#include "pitside/venue/gateway/binance/waits.hpp"
#include "pitside/venue/gateway/keyring.hpp"

namespace pitside::venue::binance_gateway {
namespace {

constexpr std::chrono::seconds usual_window{5};
constexpr std::chrono::seconds longest_window{60};
constexpr std::chrono::seconds most_ahead{1};

/// What a call was sent with as its API key.
struct ApiKey {
    bool is_sent = false;
    /// Nothing if it is malformed.
    std::optional<KeyId> id;
};

/// Who a call says that it is from.
struct Claim {
    KeyId key{};
    /// Empty if none is needed. It lies in the call's parameters.
    std::string_view signature;
};

Duration read_window(Parameters& parameters) {
    const auto given = parameters.decimal("recvWindow");
    if (!given) return usual_window;
    const auto microseconds = count_steps(*given, {1, 3});
    if (!microseconds && microseconds.error() == StepFault::not_whole) {
        parameters.refuse({-1111, "Parameter 'recvWindow' has too much precision."});
    } else if (!microseconds || *microseconds > std::chrono::microseconds{longest_window}.count()) {
        parameters.refuse({-1102, "'recvWindow' contains unexpected value. Cannot be greater than 60000."});
    } else {
        return std::chrono::microseconds{static_cast<std::int64_t>(*microseconds)};
    }
    return {};
}

Failure outside_window() { return {-1021, "Timestamp for this request is outside of the recvWindow."}; }

void check_timestamp(Call& call, const ClientClock& clock) {
    Parameters& parameters = call.parameters;
    const auto stamp = parameters.time(parameters.required("timestamp"));
    const Duration window = read_window(parameters);
    if (!stamp) return;
    const Timestamp sent = clock.sent_at(*stamp, call.received);
    if (sent >= call.received + most_ahead) {
        return parameters.refuse({-1021, "Timestamp for this request was 1000ms ahead of the server's time."});
    }
    call.expires = sent + window;
    if (call.received > call.expires) parameters.refuse(outside_window());
}

Result<Claim, Failure> read_claim(Security security, Call& call, ApiKey api_key, const ClientClock& clock) {
    Parameters& parameters = call.parameters;
    const ApiSession* const session = call.session();
    const bool by_logon =
        session != nullptr && session->key() != KeyId::none && !api_key.is_sent && security != Security::logon;
    if (!api_key.is_sent && session != nullptr && !by_logon) return failures::missing("apiKey");
    const std::optional<KeyId> key = by_logon ? session->key() : api_key.id;
    if (!key) return failures::malformed_key();

    Claim claim{*key};
    if (security != Security::key) {
        check_timestamp(call, clock);
        if (!by_logon) claim.signature = parameters.text(parameters.required("signature")).value_or("");
    }
    if (const auto& fault = parameters.fault()) return *fault;
    return claim;
}

bool is_for_one_shard(const Call& call) noexcept { return call.dialect().is_futures || call.parameters.has("symbol"); }

bool is_ed25519(const Key& key) noexcept { return !key.public_key.empty(); }

void run_as(Context& context, const Method& method, Call& call, const Claim& claim) {
    const auto key = context.services.keyring.find(claim.key);
    if (!key && !context.shards.home().shard.is_up()) return call.fail(context.shards.home().outage());
    if (!key) return call.fail(failures::rejected_key());
    if (!claim.signature.empty() && !call.signature_holds) {
        const auto& verifier = context.services.keyring.verifier_of(*key);
        // Only an Ed25519 key that was not yet known when the call came is still to be checked here.
        if (is_ed25519(*key)) {
            return context.signature_checks.add(call, key->id, verifier, [&context, &method, claim](Call& checked) {
                run_as(context, method, checked, claim);
            });
        }
        call.signature_holds = verifier->verify(call.parameters.signed_text(), claim.signature);
    }
    if (!claim.signature.empty() && !*call.signature_holds) return call.fail(failures::bad_signature());
    call.authenticate(*key);
    if (method.security == Security::trade && !may_trade(key->rights)) return call.fail(failures::rejected_key());
    // The calls behind a checked logon leave their queue with it, and rely on it.
    const bool goes_at_once = method.security == Security::logon && is_ed25519(*key);
    if (!goes_at_once && !call.has_turn()) {
        return call.wait_for_turn([&context, &method, claim](Call& waited) { run_as(context, method, waited, claim); });
    }
    if (method.security == Security::trade &&
        context.services.client_clock.at(call.shards.turn_time()) > call.expires) {
        return call.fail(outside_window());
    }
    method.run(call, context);
}

void authenticate_and_run(Context& context, const Method& method, Call& call, ApiKey api_key) {
    const auto claim = read_claim(method.security, call, api_key, context.services.client_clock);
    if (!claim) return call.fail(claim.error());
    // A key that is unknown here may be newer than this node.
    const bool knows_key = context.services.keyring.find(claim->key).has_value();
    if (knows_key && method.security != Security::read) return run_as(context, method, call, *claim);
    const auto run = [&context, &method, claim = *claim](Call& current) {
        if (!is_for_one_shard(current) || current.move_to(current.shard_state()))
            run_as(context, method, current, claim);
    };
    if (knows_key && is_for_one_shard(call)) return after_read_barrier(call, run);
    when_all_are_known(call, run);
}

void route_and_run(Context& context, const Method& method, Call& call, ApiKey api_key) {
    if (is_for_one_shard(call)) {
        ShardStates& shards = context.shards;
        if (!call.move_to(call.dialect().is_futures ? shards.of_perpetuals()
                                                    : shards.of(call.parameters.peek("symbol"))))
            return;
    }
    if (method.security != Security::none) return authenticate_and_run(context, method, call, api_key);
    if (call.has_turn()) return method.run(call, context);
    call.wait_for_turn([&context, &method](Call& waited) { method.run(waited, context); });
}

/// Null unless the call is signed with an Ed25519 key that this node knows.
SignatureChecks::Verifier slow_verifier(Keyring& keyring, const Method& method, const Call& call, ApiKey api_key) {
    if (method.security == Security::none || method.security == Security::key || !api_key.id) return nullptr;
    const auto key = keyring.find(*api_key.id);
    return key && is_ed25519(*key) && call.parameters.has("signature") ? keyring.verifier_of(*key) : nullptr;
}

}  // namespace

void dispatch(Context& context, const Method& method, const std::shared_ptr<Call>& call, std::string_view api_key,
              Instant began) {
    if (!context.services.shards.is_any_up()) return call->fail(failures::unavailable(out_of_sync_text));
    const ApiKey sent{!api_key.empty(), auth::parse_api_key(api_key)};
    const ApiSession* const session = call->session();
    if (call->peer.is_loopback()) {
        const KeyId named = sent.id.value_or(session == nullptr ? KeyId::none : session->key());
        if (const auto key = context.services.keyring.find(named)) call->tell_apart(*key);
    }
    const Timestamp now = context.shards.turn_time();
    if (Limits& limits = context.product(call->dialect()).limits; limits.bind(call->dialect())) {
        const std::uint32_t weight = method.weight(call->parameters);
        if (const auto excess = limits.spend_weight(call->client, weight, now)) return call->fail_until(*excess);
        if (context.is_strict && method.at_binance == AtBinance::free_on_success)
            call->refund = {&limits.weight, weight};
    }
    call->received = context.services.client_clock.at(now);

    auto verifier = slow_verifier(context.services.keyring, method, *call, sent);
    if (verifier || (session != nullptr && session->key_being_checked())) {
        const auto go_on = [&context, &method, sent](Call& checked) {
            if (!context.services.shards.is_any_up()) return checked.fail(failures::unavailable(out_of_sync_text));
            route_and_run(context, method, checked, sent);
        };
        context.signature_checks.add(*call, sent.id.value_or(KeyId::none), std::move(verifier), go_on);
    } else {
        route_and_run(context, method, *call, sent);
    }
    if (!call->is_answered()) context.deadlines.watch(call, began);
}

}  // namespace pitside::venue::binance_gateway
