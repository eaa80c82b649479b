#include "pitside/trader/connector/native_terms.hpp"

#include <algorithm>

#include "pitside/base/approximate.hpp"
#include "pitside/base/ignore.hpp"
#include "pitside/base/overloaded.hpp"
#include "pitside/trader/orders/exact.hpp"

namespace pitside::trader {
namespace {

/// A step of zero is none.
template <class Amount>
Amount on_step(Amount amount, Amount step, bool up) noexcept {
    if (step.count <= 1) return amount;
    const auto beyond = amount.count % step.count;
    return {amount.count - beyond + (up && beyond != 0 ? step.count : 0)};
}

}  // namespace

Instrument instrument_of(const Market& market, const Catalog& catalog) {
    const Asset base = market.is_perpetual() ? market.underlying() : *catalog.asset(market.base);
    return instrument_of(market, base, *catalog.asset(market.quote));
}

Instrument instrument_of(const Market& market, const Asset& base, const Asset& quote) {
    return {.name = std::string{market.name.view()},
            .tick = Increment::of(market.tick).or_throw<BadInput>(),
            .lot = Increment::of(market.lot).or_throw<BadInput>(),
            .min_qty = on_step(std::max(market.min_qty, market.qty_step), market.qty_step, true),
            .min_notional = approximately({market.min_notional.count, quote.decimals}),
            .base = std::string{base.name.view()},
            .quote = std::string{quote.name.view()},
            .kind = market.is_perpetual() ? InstrumentKind::linear : InstrumentKind::spot,
            .fees = FeeSchedule::listed({market.maker_fee.count, 6}, {market.taker_fee.count, 6})};
}

void NativeTerms::add(const Instrument& instrument, const Market& market, const Catalog& catalog) {
    const auto unit_of = [&](AssetId asset) { return Decimal{1, catalog.asset(asset)->decimals}; };
    const Decimal base_unit = market.is_perpetual() ? market.lot : unit_of(market.base);
    listings_.push_back(
        {market.id, market.base, instrument, base_unit, unit_of(market.quote), market.price_step, market.qty_step});
}

std::optional<InstrumentId> NativeTerms::instrument(MarketId market) const noexcept {
    const auto listing = std::ranges::find(listings_, market, &Listing::market);
    if (listing == listings_.end()) return std::nullopt;
    return static_cast<InstrumentId>(listing - listings_.begin());
}

std::optional<AccountPosition> NativeTerms::position(const PerpetualPosition& held) const noexcept {
    const auto id = instrument(held.market);
    if (!id || !held.qty) return std::nullopt;
    const Listing& listing = listings_[*id];
    const auto money = [&](Units amount) { return feed::to_double(amount_of(amount.count, listing.quote_unit)); };
    const double size = std::abs(listing.instrument.to_double(held.qty));
    const double value =
        money(held.qty > Lots{} ? held.cost + held.unrealised_profit : held.cost - held.unrealised_profit);
    const double leverage = std::max<std::uint32_t>(held.leverage, 1);
    return AccountPosition{.instrument = *id,
                           .qty = held.qty,
                           .entry_price = money(held.cost) / size,
                           .mark_price = value / size,
                           .liquidation_price = listing.instrument.to_double(held.liquidation_price),
                           .margin = held.mode == MarginMode::isolated ? money(held.margin) : value / leverage,
                           .maintenance_margin = money(held.maintenance_margin),
                           .leverage = leverage,
                           .mode = held.mode};
}

std::optional<FundingPayment> NativeTerms::funding(MarketId market, Units received, Timestamp time) const noexcept {
    const auto id = instrument(market);
    if (!id) return std::nullopt;
    return FundingPayment{*id, amount_of(-received.count, listings_[*id].quote_unit), time};
}

std::optional<ForcedClose> NativeTerms::forced_close(MarketId market, FillCause cause, Ticks price) const noexcept {
    const auto id = instrument(market);
    if (!id) return std::nullopt;
    return ForcedClose{*id, cause, listings_[*id].instrument.to_double(price)};
}

const Action& NativeTerms::action_for(const Request& request) {
    const NewOrder& terms = request.terms;
    const ClientId id = ids.name(request.order);
    if (request.kind == Request::Kind::cancel) return action_ = CancelOrder{account, id};
    const Listing& listing = listings_[terms.instrument];
    const Lots qty = on_step(terms.qty, listing.qty_step, false);
    // Less than one step is left for the venue to reject, as zero would mean no change.
    if (request.kind == Request::Kind::reduce) return action_ = AmendOrder{account, id, qty ? qty : terms.qty};
    const bool sells = terms.side == Side::sell;
    const PlaceOrder order{
        .account = account,
        .market = listing.market,
        .id = id,
        .side = terms.side,
        .type = terms.type,
        .tif = terms.tif,
        .post_only = terms.post_only,
        .reduce_only = terms.reduce_only,
        .trigger_by = terms.trigger_by,
        .price = terms.type == OrderType::market ? Ticks{} : on_step(terms.price, listing.price_step, sells),
        .qty = qty,
        .stop_price = on_step(terms.stop_price, listing.price_step, !sells)};
    if (request.kind == Request::Kind::replace) return action_ = ReplaceOrder{ids.name(request.replaced), order};
    return action_ = order;
}

std::optional<Report> NativeTerms::begin_report(Report::Kind kind, const ClientId& id, MarketId market) const noexcept {
    const auto order = ids.read(id.view());
    if (!order) return std::nullopt;
    const auto traded = instrument(market);
    return traded ? std::optional{Report{kind, *order, *traded}} : std::nullopt;
}

void NativeTerms::report_fill(const auto& trade, const auto& side, bool maker, Lots filled, Timestamp time,
                              Reporter reporter) const {
    auto report = begin_report(Report::Kind::fill, side.id, trade.market);
    if (!report) return;
    const Listing& listing = listings_[report->instrument];
    const bool in_base = side.fee_asset == listing.base;
    report->number = side.order;
    report->filled = filled;
    report->fill = {.maker = maker, .price = trade.price, .qty = trade.qty, .time = time};
    report->fill.charge({amount_of(side.fee.count, in_base ? listing.base_unit : listing.quote_unit),
                         in_base ? FeeAsset::base : FeeAsset::quote},
                        listing.instrument);
    reporter(*report);
}

void NativeTerms::report(const Event& event, Reporter reporter) const {
    const Overloaded translate{
        [&](const Accepted& accepted) { report(accepted.order, std::nullopt, reporter); },
        [&](const Amended& amended) { report(amended.order, std::nullopt, reporter); },
        [&](const Triggered& triggered) { report(triggered.order, std::nullopt, reporter); },
        [&](const Decremented& cut) { report(cut.order, std::nullopt, reporter); },
        [&](const Closed& closed) { report(closed.order, closed.reason, reporter); },
        [&](const Trade& trade) {
            report_fill(trade, trade.maker, true, trade.maker.filled, trade.time, reporter);
            report_fill(trade, trade.taker, false, trade.taker.filled, trade.time, reporter);
        },
        Ignore<Rejected, BookUpdate, FundsMoved, AssetAdded, MarketChanged, AccountChanged, KeyAdded, KeyRevoked>{},
        IgnorePerpetuals{},
        IgnoreOperations{},
    };
    std::visit(translate, event);
}

void NativeTerms::report(const Order& order, std::optional<CloseReason> closed, Reporter reporter) const {
    auto report = begin_report(closed ? Report::Kind::closed : Report::Kind::open, order.id, order.market);
    if (!report) return;
    report->number = order.number;
    report->qty = closed ? order.qty : order.filled + order.left;
    report->filled = order.filled;
    report->closed = closed.value_or(CloseReason{});
    reporter(*report);
}

void NativeTerms::report(const PastTrade& trade, OrderNumber order, Lots& filled, Reporter reporter) const {
    const bool maker = trade.maker.order == order;
    if (!maker && trade.taker.order != order) return;
    report_fill(trade, maker ? trade.maker : trade.taker, maker, filled += trade.qty, trade.place.time, reporter);
}

}  // namespace pitside::trader
