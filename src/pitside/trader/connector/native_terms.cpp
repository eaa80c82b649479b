#include "pitside/trader/connector/native_terms.hpp"

#include <algorithm>

#include "pitside/base/approximate.hpp"
#include "pitside/base/ignore.hpp"
#include "pitside/base/overloaded.hpp"
#include "pitside/trader/orders/exact.hpp"

namespace pitside::trader {

Instrument instrument_of(const Market& market, const Catalog& catalog) {
    const Asset base = market.is_perpetual() ? market.underlying() : *catalog.asset(market.base);
    return instrument_of(market, base, *catalog.asset(market.quote));
}

Instrument instrument_of(const Market& market, const Asset& base, const Asset& quote) {
    return {.name = std::string{market.name.view()},
            .tick = Increment::of(market.tick).or_throw<BadInput>(),
            .lot = Increment::of(market.lot).or_throw<BadInput>(),
            .min_qty = market.min_qty,
            .min_notional = approximately({market.min_notional.count, quote.decimals}),
            .base = std::string{base.name.view()},
            .quote = std::string{quote.name.view()},
            .kind = market.is_perpetual() ? InstrumentKind::linear : InstrumentKind::spot,
            .fees = FeeSchedule::listed({market.maker_fee.count, 6}, {market.taker_fee.count, 6})};
}

void NativeTerms::add(const Instrument& instrument, const Market& market, const Catalog& catalog) {
    const auto unit_of = [&](AssetId asset) { return Decimal{1, catalog.asset(asset)->decimals}; };
    listings_.push_back({market.id, market.base, instrument, unit_of(market.base), unit_of(market.quote)});
}

const Action& NativeTerms::action_for(const Request& request) {
    const NewOrder& terms = request.terms;
    const ClientId id = ids.name(request.order);
    if (request.kind == Request::Kind::cancel) return action_ = CancelOrder{account, id};
    if (request.kind == Request::Kind::reduce) return action_ = AmendOrder{account, id, terms.qty};
    const PlaceOrder order{.account = account,
                           .market = market(terms.instrument),
                           .id = id,
                           .side = terms.side,
                           .tif = terms.tif,
                           .post_only = terms.post_only,
                           .price = terms.price,
                           .qty = terms.qty};
    if (request.kind == Request::Kind::replace) return action_ = ReplaceOrder{ids.name(request.replaced), order};
    return action_ = order;
}

std::optional<Report> NativeTerms::begin_report(Report::Kind kind, const ClientId& id, MarketId market) const noexcept {
    const auto order = ids.read(id.view());
    if (!order) return std::nullopt;
    const auto listing = std::ranges::find(listings_, market, &Listing::market);
    if (listing == listings_.end()) return std::nullopt;
    return Report{kind, *order, static_cast<InstrumentId>(listing - listings_.begin())};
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
        [&](const Closed& closed) { report(closed.order, closed.reason, reporter); },
        [&](const Trade& trade) {
            report_fill(trade, trade.maker, true, trade.maker.filled, trade.time, reporter);
            report_fill(trade, trade.taker, false, trade.taker.filled, trade.time, reporter);
        },
        Ignore<Rejected, Triggered, Decremented, BookUpdate, FundsMoved, AssetAdded, MarketChanged, AccountChanged,
               KeyAdded, KeyRevoked>{},
        IgnorePerpetuals{},
        IgnoreOperations{},
    };
    std::visit(translate, event);
}

void NativeTerms::report(const Order& order, std::optional<CloseReason> closed, Reporter reporter) const {
    auto report = begin_report(closed ? Report::Kind::closed : Report::Kind::open, order.id, order.market);
    if (!report) return;
    report->number = order.number;
    report->qty = order.qty;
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
