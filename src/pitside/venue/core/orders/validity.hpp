#pragma once

#include "pitside/model/command.hpp"
#include "pitside/venue/core/containers/client_id.hpp"
#include "pitside/venue/core/market_record.hpp"

// Whether an order's fields make sense, whatever the state of the book and the account.
namespace pitside::venue::core {

/// What is known of an order when the code is compiled. The rules are written once, for any order, and compiled again
/// for a plain one: a limit order with none of the terms that `RareTerms` keeps, whose amounts are small.
enum class Terms : std::uint8_t { any, plain };

/// Whether it has any of the terms that only a perpetual takes.
[[nodiscard]] inline bool has_position_terms(const PlaceOrder& order) noexcept {
    return (static_cast<int>(order.position_side) | static_cast<int>(order.reduce_only) |
            static_cast<int>(order.close_position) | static_cast<int>(order.trigger_by)) != 0;
}

/// Whether it has any of the terms that `RareTerms` keeps.
[[nodiscard]] inline bool has_rare_terms(const PlaceOrder& order) noexcept {
    const auto amount = static_cast<Uint128>(order.quote_qty.count);
    return (static_cast<std::int64_t>(amount) | static_cast<std::int64_t>(amount >> 64) | order.display_qty.count |
            order.stop_price.count | order.trailing_delta.count | order.expires_at.time_since_epoch().count() |
            static_cast<std::int64_t>(order.trigger) | order.strategy_id | order.strategy_type |
            static_cast<std::int64_t>(has_position_terms(order))) != 0;
}

[[nodiscard]] inline bool is_plain(const PlaceOrder& order, const MarketRecord& market) noexcept {
    return order.type == OrderType::limit && !has_rare_terms(order) && market.is_small(order.price, order.qty);
}

[[nodiscard]] inline bool has_too_many_slices(Lots qty, Lots display_qty) noexcept {
    return display_qty && Int128{display_qty.count} * max_slices < qty.count;
}

template <Terms terms>
[[nodiscard]] Reason check_amounts(const PlaceOrder& order, const MarketRecord& market) noexcept {
    if (order.price < Ticks{} || order.stop_price < Ticks{}) return Reason::bad_price;
    if (order.type == OrderType::limit && !order.price) return Reason::bad_price;
    if (order.qty < Lots{} || order.quote_qty < Units{} || order.display_qty < Lots{}) return Reason::bad_qty;
    if (!order.qty && !order.quote_qty && !order.close_position) return Reason::bad_qty;
    const Ticks value_at = order.type == OrderType::limit ? order.price : order.stop_price;
    const bool fits = terms == Terms::plain || market.fits(value_at, order.qty);
    if (!fits || order.stop_price > max_ticks || order.quote_qty > max_units || order.display_qty > max_lots) {
        return Reason::too_large;
    }
    return has_too_many_slices(order.qty, order.display_qty) ? Reason::bad_qty : Reason::none;
}

[[nodiscard]] inline bool terms_agree(const PlaceOrder& order) noexcept {
    const bool is_market = order.type == OrderType::market;
    const bool is_stop = order.stop_price || order.trailing_delta;
    const bool is_gtd = order.tif == TimeInForce::gtd;
    const bool can_rest = !is_market && (order.tif == TimeInForce::gtc || is_gtd);
    if (is_market && (order.price || (is_gtd && !is_stop))) return false;
    if (order.quote_qty && (!is_market || order.qty || is_stop || order.stp == SelfTradeMode::decrement)) return false;
    if ((order.post_only || order.display_qty) && !can_rest) return false;
    if (order.trigger != Trigger::by_side && !order.stop_price) return false;
    if (order.strategy_id < 0 || order.strategy_type < 0) return false;
    if (order.trailing_delta < Rate{} || order.trailing_delta >= whole_rate) return false;
    return is_gtd || order.expires_at == Timestamp{};
}

[[nodiscard]] inline bool terms_suit(const PlaceOrder& order, const MarketRecord& market) noexcept {
    if (!has_position_terms(order) && !order.quote_qty && !order.display_qty) return true;
    if (market.perpetual == nullptr) return !has_position_terms(order);
    const bool is_stop = order.stop_price || order.trailing_delta;
    if (order.close_position && (!is_stop || order.type != OrderType::market || order.qty)) return false;
    return !order.quote_qty && !order.display_qty && is_known(order.position_side) && is_known(order.trigger_by) &&
           (is_stop || order.trigger_by == TriggerBy::last);
}

/// In hedge mode, so is any order against the side that it names.
[[nodiscard]] inline bool is_reduce_only(const PlaceOrder& order) noexcept {
    return order.reduce_only || order.close_position ||
           order.position_side == (order.side == Side::sell ? PositionSide::long_side : PositionSide::short_side);
}

/// All but the id.
template <Terms terms>
[[nodiscard]] Reason check_terms(const PlaceOrder& order, const MarketRecord& market, Timestamp now) noexcept {
    if (!is_known(order.side) || !is_known(order.type) || !is_known(order.tif) || !is_known(order.stp) ||
        !is_known(order.trigger)) {
        return Reason::bad_terms;
    }
    if (const Reason reason = check_amounts<terms>(order, market); reason != Reason::none) return reason;
    if (!terms_agree(order) || !terms_suit(order, market)) return Reason::bad_terms;
    return order.tif == TimeInForce::gtd && order.expires_at <= now ? Reason::bad_expiry : Reason::none;
}

/// With `Terms::plain` the compiler is shown the zeros of the other terms, and drops the checks that are about them.
template <Terms terms = Terms::any>
[[nodiscard]] Reason check_fields(const PlaceOrder& order, const MarketRecord& market, Timestamp now) noexcept {
    const auto plain = [&] {
        return PlaceOrder{.side = order.side,
                          .tif = order.tif,
                          .stp = order.stp,
                          .post_only = order.post_only,
                          .price = order.price,
                          .qty = order.qty};
    };
    const Reason reason =
        terms == Terms::plain ? check_terms<terms>(plain(), market, now) : check_terms<terms>(order, market, now);
    return reason != Reason::none || is_valid(order.id) ? reason : Reason::bad_id;
}

[[nodiscard, gnu::noinline]] inline Reason check_state(const MarketRecord& market, Timestamp now) noexcept {
    switch (market.settings.state) {
    case MarketState::trading: return market.awaits_mark ? Reason::no_mark : Reason::none;
    case MarketState::cancel_only: return Reason::cancel_only;
    case MarketState::halted: return Reason::halted;
    case MarketState::auction: return market.is_uncrossing(now) ? Reason::uncrossing : Reason::none;
    case MarketState::delisted: break;
    }
    return Reason::delisted;
}

[[nodiscard]] inline Reason check_market(const MarketRecord* market, Timestamp now) noexcept {
    if (market == nullptr) return Reason::unknown_market;
    if (market->state == MarketState::trading) [[likely]]
        return Reason::none;
    return check_state(*market, now);
}

/// Zero is on every step.
[[nodiscard]] bool is_on_step(auto amount, auto step) noexcept { return !step || amount.count % step.count == 0; }

/// For a sound order. So that a position of any size can be closed, one that is reduce-only needs no step of quantity.
[[nodiscard, gnu::noinline]] inline Reason check_entry_rules(const PlaceOrder& order, const Market& market) noexcept {
    if (!is_on_step(order.price, market.price_step) || !is_on_step(order.stop_price, market.price_step))
        return Reason::bad_price;
    const Lots step = is_reduce_only(order) ? Lots{} : market.qty_step;
    if (!is_on_step(order.qty, step) || !is_on_step(order.display_qty, step)) return Reason::bad_qty;
    const bool rests =
        order.type == OrderType::limit && (order.tif == TimeInForce::gtc || order.tif == TimeInForce::gtd);
    const bool waits = order.stop_price || order.trailing_delta;
    return market.state != MarketState::auction || rests || waits ? Reason::none : Reason::in_auction;
}

template <Terms terms = Terms::any>
[[nodiscard]] Reason check_order(const PlaceOrder& order, const MarketRecord* market, Timestamp now) noexcept {
    Reason reason = check_market(market, now);
    if (reason == Reason::none) reason = check_fields<terms>(order, *market, now);
    if (reason == Reason::none && market->has_entry_rules) [[unlikely]]
        return check_entry_rules(order, market->settings);
    return reason;
}

[[nodiscard]] inline Trigger trigger_of(const PlaceOrder& order) noexcept {
    if (!order.stop_price || order.trigger != Trigger::by_side) return order.trigger;
    return order.side == Side::buy ? Trigger::at_or_above : Trigger::at_or_below;
}

/// A stop that a move against the order sets off, as opposed to a take-profit.
[[nodiscard]] inline bool is_stop_loss(const PlaceOrder& order) noexcept {
    if (!order.stop_price) return static_cast<bool>(order.trailing_delta);
    return (trigger_of(order) == Trigger::at_or_above) == (order.side == Side::buy);
}

/// For two legs that are each sound: one is a stop-loss, and the other waits for a better price than the last.
[[nodiscard]] inline Reason check_pair(const PlacePair& pair, Ticks last_price) noexcept {
    const bool first_is_loss = is_stop_loss(pair.first);
    const PlaceOrder& loss = first_is_loss ? pair.first : pair.second;
    const PlaceOrder& profit = first_is_loss ? pair.second : pair.first;
    const bool can_rest =
        profit.type == OrderType::limit && (profit.tif == TimeInForce::gtc || profit.tif == TimeInForce::gtd);
    if (loss.account != profit.account || loss.side != profit.side || loss.qty != profit.qty || !is_stop_loss(loss) ||
        is_stop_loss(profit) || (!profit.stop_price && !can_rest)) {
        return Reason::bad_terms;
    }
    const Ticks target = profit.stop_price ? profit.stop_price : profit.price;
    const auto falls_short_of = [&](Ticks price) {
        return price && rank_of(profit.side, target) <= rank_of(profit.side, price);
    };
    if (falls_short_of(loss.stop_price) || (!profit.stop_price && falls_short_of(last_price))) return Reason::bad_price;
    return Reason::none;
}

}  // namespace pitside::venue::core
