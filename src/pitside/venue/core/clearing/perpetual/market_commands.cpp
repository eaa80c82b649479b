#include "pitside/model/notation.hpp"
#include "pitside/venue/core/admin.hpp"
#include "pitside/venue/core/book/matching.hpp"
#include "pitside/venue/core/clearing/perpetual/commands.hpp"
#include "pitside/venue/core/clearing/perpetual/liquidation.hpp"

namespace pitside::venue::core {
namespace {

Result<PerpetualMarket*, Reason> find_perpetual(const Shard& shard, const Symbol& name) noexcept {
    const MarketRecord* const market = find_market(shard, name);
    if (market == nullptr) return Reason::unknown_market;
    if (market->perpetual == nullptr) return Reason::bad_terms;
    return market->perpetual;
}

/// For the two commands that change what positions are worth.
void revalue(Shard& shard, PerpetualMarket& market, auto change) {
    shard.perpetuals.is_liquidating = true;
    change();
    liquidate_due_pools(shard, market);
    enter_perpetual_stops(shard);
    shard.perpetuals.is_liquidating = false;
}

/// An interval begins with its first sample, and ends at a whole number of intervals since 1970.
void take_sample(PerpetualMarket& market, BookSample sample, Timestamp now) noexcept {
    IndexState& index = market.index;
    if (market.mark.stale) index.basis = {};
    if (index.basis.full()) index.basis.pop_front();
    index.basis.push_back(sample.basis);
    if (index.premiums != UINT32_MAX) index.weighted_premiums += Int128{++index.premiums} * sample.premium.count;
    if (market.mark.next_funding != Timestamp{}) return;
    const Duration interval = std::chrono::seconds{market.record.settings.funding_interval};
    const Timestamp start = now - now.time_since_epoch() % interval;
    market.mark.next_funding = start + std::min(interval, Timestamp::max() - start);
}

void pay_funding(Shard& shard, PerpetualMarket& market, FineRate rate) {
    ++market.asset.revaluations;
    Units left_over;
    PositionRecord* last = nullptr;
    for (auto& [id, account] : market.accounts) {
        for (PositionRecord& position : account.positions) {
            if (!position.qty) continue;
            const Units value = market.value_at_mark(rate < FineRate{} ? position.qty : -position.qty);
            const Units received{scale_down(value.count, magnitude(rate.count), whole_fine_rate.count)};
            const PositionLedger ledger{shard, *(last = &position)};
            ledger.credit(received, PostingKind::funding);
            ledger.report(PositionCause::funding, received);
            left_over -= received;
        }
    }
    if (last != nullptr) PositionLedger{shard, *last}.credit_fund(left_over, PostingKind::funding);
}

}  // namespace

bool is_index_or_zero(Decimal price) noexcept {
    return price.mantissa >= 0 && price.mantissa <= max_units.count && price.scale <= max_decimals;
}

void set_mark(PerpetualMarket& market, Ticks price) noexcept {
    market.mark.price = price;
    if (magnitude((price - market.anchor).count) > market.anchor.count / anchor_reach) {
        market.anchor = price;
        ++market.asset.revaluations;
    }
    if (std::exchange(market.record.awaits_mark, false)) market.record.configure(market.record.settings);
}

Reason carry_out(Shard& shard, const SetMark& command) {
    const auto found = find_perpetual(shard, command.market);
    if (!found) return found.error();
    PerpetualMarket& market = **found;
    if (market.record.settings.state != MarketState::trading) return check_market(&market.record, shard.now);
    const Ticks price = ticks_of(command.price, market.record.settings);
    if (price <= Ticks{} || !is_index_or_zero(command.index)) return Reason::bad_price;
    if (price.count > market.largest) return Reason::too_large;

    revalue(shard, market, [&] {
        if (command.sample) {
            take_sample(market, *command.sample, shard.now);
        } else {
            market.index.marked_by_hand = shard.now;
        }
        set_mark(market, price);
        market.mark.time = shard.now;
        market.mark.index = command.index;
        market.mark.stale = false;
        shard.log.emit(MarkChanged{describe(market)});
        trigger_mark_stops(shard, market);
        enter_perpetual_stops(shard);
    });
    return Reason::none;
}

Reason carry_out(Shard& shard, const SettleFunding& command) {
    const auto found = find_perpetual(shard, command.market);
    if (!found) return found.error();
    PerpetualMarket& market = **found;
    if (const Reason reason = check_market(&market.record, shard.now); reason != Reason::none) return reason;
    const auto rate = count_steps(command.rate, {1, 8});
    if (!rate || *rate < -max_funding_rate.count || *rate > max_funding_rate.count) return Reason::bad_amount;
    const bool ends_interval = command.due != Timestamp{};
    if (ends_interval && command.due != market.mark.next_funding) return Reason::already_applied;
    if (command.due > shard.now) return Reason::bad_expiry;

    revalue(shard, market, [&] {
        if (ends_interval) {
            market.mark.next_funding = {};
            market.index.weighted_premiums = market.index.premiums = 0;
        }
        market.mark.funding_rate = {static_cast<std::int32_t>(*rate)};
        shard.log.emit(FundingSettled{describe(market), shard.now});
        pay_funding(shard, market, market.mark.funding_rate);
    });
    return Reason::none;
}

Reason carry_out(Shard& shard, const PostIndex& command) {
    const auto found = find_perpetual(shard, command.market);
    if (!found) return found.error();
    if (command.price.mantissa == 0 || !is_index_or_zero(command.price)) return Reason::bad_price;
    (*found)->index.price = command.price;
    (*found)->index.time = shard.now;
    return Reason::none;
}

Reason carry_out(Shard& shard, const FlagStaleMark& command) {
    const auto found = find_perpetual(shard, command.market);
    if (!found) return found.error();
    PerpetualMarket& market = **found;
    if (!market.mark.price) return Reason::no_mark;
    if (!std::exchange(market.mark.stale, true)) shard.log.emit(MarkChanged{describe(market)});
    return Reason::none;
}

}  // namespace pitside::venue::core
