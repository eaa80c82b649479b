#include "pitside/venue/gateway/admin/operation_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pitside/base/text.hpp"
#include "pitside/model/notation.hpp"
#include "pitside/protocol/auth/master_secret.hpp"
#include "pitside/protocol/script/printer.hpp"
#include "pitside/venue/gateway/admin/responses.hpp"
#include "pitside/venue/gateway/admin/secrets.hpp"

namespace pitside::venue {
namespace {

/// An order may trade with a million others, and trading waits while their JSON is written.
constexpr std::size_t max_events = 1000;

/// What a command that was not rejected has done.
struct Effect {
    std::string sentence;
    std::optional<bool> moved;
    std::optional<std::size_t> canceled;
    /// Why it has done only a part of what was asked.
    Reason shortfall{};
};

std::string orders_text(std::size_t count) { return fmt::format("{} order{}", count, count == 1 ? "" : "s"); }

class EffectOf {
public:
    EffectOf(const Core& core, const script::Subject& subject, std::span<const Event> events,
             const OperationReport::Tally& tally) noexcept
        : core_{core}, subject_{subject}, events_{events}, tally_{tally} {}

    Effect operator()(const AddAsset& add) const {
        return {fmt::format("added the asset {}, with {} decimals", subject_.asset, add.decimals)};
    }

    Effect operator()(const AddMarket&) const { return {"added the market " + subject_.market}; }

    Effect operator()(const SetMarket&) const {
        std::string sentence =
            fmt::format("set the market {}, whose status is {}", subject_.market, to_string(market().state));
        if (tally_.auction.qty) {
            sentence += fmt::format("; its auction traded {} at {}", to_string(tally_.auction.qty, market()),
                                    to_string(tally_.auction.price, market()));
        }
        return {sentence};
    }

    Effect operator()(const CancelMarket&) const {
        return {fmt::format("canceled {} in {}", orders_text(tally_.closed), subject_.market), {}, tally_.closed};
    }

    Effect operator()(const Delist& delist) const {
        std::string sentence = fmt::format("delisted {}, and canceled {}", subject_.market, orders_text(tally_.closed));
        if (delist.price) sentence += fmt::format("; its positions are settled at {}", to_string(*delist.price));
        return {sentence, {}, tally_.closed};
    }

    Effect operator()(const SetFees& set) const {
        return {fmt::format("{} the rates of {} in {}", set.maker_fee || set.taker_fee ? "set" : "removed",
                            set.tier.empty() ? account() : "the tier " + quote(set.tier.view()),
                            set.market ? subject_.market : "all markets")};
    }

    Effect operator()(const Adjust& adjust) const {
        if (count<FundsMoved>() != 0) return {fmt::format("adjusted {} balances", count<FundsMoved>()), true};
        return adjust.reference.empty() ? Effect{"moved nothing: each balance's parts add up to zero", false}
                                        : repeat_of(adjust.reference);
    }

    Effect operator()(const SetAccount& set) const {
        if (set.closed == false) return {"opened the account " + account()};
        if (set.closed == true) {
            const std::size_t keys = count<KeyRevoked>();
            return {fmt::format("closed the account {}, and revoked {} key{}", account(), keys, keys == 1 ? "" : "s")};
        }
        if (!set.frozen.has_value()) return {"set the account " + account()};
        if (!*set.frozen) return {"unfroze " + account()};
        return {fmt::format("froze {}, and canceled {}", account(), orders_text(tally_.closed)), {}, tally_.closed};
    }

    Effect operator()(const SetCapacity& set) const {
        const SetCapacity now = core_.capacity();
        std::string sentence = fmt::format("set the capacity to {} orders, {} accounts, {} markets and {} sessions",
                                           *now.orders, *now.accounts, *now.markets, *now.sessions);
        if (set.has_shares()) {
            sentence += fmt::format(", with account_orders {}, cancel_slice {} and search_rate {}", *now.account_orders,
                                    *now.cancel_slice, *now.search_rate);
        }
        return {sentence};
    }

    Effect operator()(const Deposit& deposit) const { return movement(deposit, "deposited", "to"); }
    Effect operator()(const Withdraw& withdraw) const { return movement(withdraw, "withdrew", "from"); }

    Effect operator()(const RevokeKey& revoke) const { return {"revoked the key " + auth::api_key_of(revoke.key)}; }

    Effect operator()(const ChangeSecret&) const { return {secret_text(core_)}; }
    Effect operator()(const RetireSecret&) const { return {secret_text(core_)}; }

    Effect operator()(const CancelOrder&) const { return cancellation(); }

    Effect operator()(const CancelAll& all) const {
        Effect effect = cancellation();
        std::uint64_t left = 0;
        for (const auto& [id, market] : core_.catalog().markets()) {
            const bool is_passed_over = market.state == MarketState::halted && id == all.market.value_or(id);
            if (is_passed_over) left += core_.open_order_count(all.account, id);
        }
        if (left != 0) {
            effect.sentence += fmt::format(", but left {} open in halted markets", left);
            effect.shortfall = Reason::halted;
        }
        return effect;
    }

    Effect operator()(const AmendOrder&) const { return trading("amended"); }
    Effect operator()(const PlaceOrder&) const { return trading("placed"); }
    Effect operator()(const ReplaceOrder&) const { return trading("canceled the old order, and placed"); }
    Effect operator()(const PlacePair&) const { return trading("placed the pair that begins with"); }
    Effect operator()(const PlaceList&) const { return trading("placed the list that begins with"); }

    Effect operator()(const TransferFunds& move) const {
        return {
            fmt::format("moved {} {} of {} from {} to {}", to_string(move.amount, *core_.catalog().asset(move.asset)),
                        subject_.asset, account(), to_string(move.from), to_string(move.to)),
            true};
    }

    Effect operator()(const SetMargin& set) const {
        const MarginSettings now = *core_.perpetuals().margin(set.account, set.market);
        return {fmt::format("{} trades {} with {} margin, at a leverage of {}", account(), subject_.market,
                            to_string(now.mode), now.leverage)};
    }

    Effect operator()(const SetMark& set) const { return revaluation("set the mark", "to", set.price); }
    Effect operator()(const SettleFunding& settle) const {
        return revaluation("settled the funding", "at", settle.rate);
    }

    Effect operator()(const auto&) const { return {fmt::format("carried out {}", subject_.op)}; }

private:
    template <class Kind>
    [[nodiscard]] std::size_t count() const noexcept {
        const auto is_kind = [](const Event& event) { return std::holds_alternative<Kind>(event); };
        return static_cast<std::size_t>(std::ranges::count_if(events_, is_kind));
    }

    [[nodiscard]] std::string account() const { return quote(subject_.account); }

    [[nodiscard]] const Market& market() const { return *core_.catalog().market(subject_.market); }

    [[nodiscard]] static Effect repeat_of(const Name& reference) {
        return {fmt::format("moved nothing: the reference {} was carried out before", quote(reference.view())), false};
    }

    [[nodiscard]] Effect movement(const auto& move, std::string_view verb, std::string_view direction) const {
        if (count<FundsMoved>() == 0) return repeat_of(move.reference);
        const Asset& asset = *core_.catalog().asset(subject_.asset);
        const Balance balance = core_.balance(core_.catalog().account(subject_.account)->id, asset.id);
        return {fmt::format("{} {} {} {} {}{}, which has {} free", verb, to_string(move.amount), subject_.asset,
                            direction, count<AccountChanged>() == 0 ? "" : "the new account ", account(),
                            to_string(balance.free, asset)),
                true};
    }

    [[nodiscard]] Effect revaluation(std::string_view verb, std::string_view preposition, Decimal value) const {
        const std::size_t liquidated = count<Liquidated>();
        return {fmt::format("{} of {} {} {}, and liquidated {} position{}", verb, subject_.market, preposition,
                            to_string(value), liquidated, liquidated == 1 ? "" : "s")};
    }

    [[nodiscard]] Effect cancellation() const {
        return {fmt::format("canceled {} of {}", orders_text(tally_.closed), account()), {}, tally_.closed};
    }

    [[nodiscard]] Effect trading(std::string_view verb) const {
        return {fmt::format("{} the order {} of {}", verb, quote(subject_.id), account())};
    }

    const Core& core_;
    const script::Subject& subject_;
    std::span<const Event> events_;
    const OperationReport::Tally& tally_;
};

}  // namespace

void OperationReport::add_events(const ServedShard& shard, Sequence seq, std::span<const Event> events) {
    if (!seq_) seq_ = seq;
    const std::size_t room = max_events - std::min(events_.size(), max_events);
    truncated_ = truncated_ || events.size() > room;
    const auto keep = [this](std::string_view event) { events_.emplace_back(event); };
    script::Printer{shard.core().catalog(), keep, {.times = true}}.events(
        seq, events.first(std::min(events.size(), room)), subject_);
    Tally& tally = tallies_[shard.number()];
    for (const Event& event : events) {
        if (std::holds_alternative<Closed>(event)) ++tally.closed;
        if (const auto* const changed = std::get_if<IndicationChanged>(&event)) tally.auction = changed->indication;
    }
}

void OperationReport::add_outcome(const ServedShard& shard, const Command& command, Outcome outcome,
                                  std::span<const Event> events) {
    const Effect effect = outcome.reason == Reason::none
                              ? command.action.visit(EffectOf{shard.core(), subject_, events, tallies_[shard.number()]})
                              : Effect{.sentence = explain(outcome.reason, subject_), .shortfall = outcome.reason};
    add_sentence(shard, effect.sentence);
    if (first_rejection_ == Reason::none) first_rejection_ = effect.shortfall;
    if (effect.canceled) canceled_ = canceled_.value_or(0) + *effect.canceled;
    moved_ = effect.moved;
}

void OperationReport::add_outage(std::string cause) {
    has_outage_ = true;
    sentences_.push_back(std::move(cause));
}

void OperationReport::add_sentence(const ServedShard& shard, std::string_view sentence) {
    sentences_.push_back(shards_.are_several() ? fmt::format("shard {}: {}", shard.number(), sentence)
                                               : std::string{sentence});
}

transport::HttpResponse OperationReport::response() const {
    const std::string message = fmt::format("{}", fmt::join(sentences_, "; "));
    if (has_outage_) return unavailable(message);
    const bool rejected = first_rejection_ != Reason::none;
    std::string body;
    JsonWriter json{body};
    json.begin_object().field("message", message).field("seq", *seq_);
    if (rejected) json.field("error", to_string(first_rejection_));
    if (moved_) json.field("moved", *moved_);
    if (canceled_) json.field("canceled", *canceled_);
    if (truncated_) json.field("truncated", true);
    json.key("events").begin_array();
    for (const std::string& event : events_) json.literal(event);
    json.end_array().end_object();
    return transport::HttpResponse::json(rejected ? 422 : 200, body + '\n');
}

}  // namespace pitside::venue
