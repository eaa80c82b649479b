#include "pitside/trader/connector/okx/reader.hpp"

#include <fmt/core.h>

#include "pitside/trader/connector/link/json_values.hpp"

namespace pitside::trader {
namespace {

struct OkxCodes {
    std::int64_t first;
    std::int64_t last;
    OkxError error;
};

using ErrorKind = OkxError::Kind;

/// The first that fits counts.
constexpr auto okx_codes = std::to_array<OkxCodes>({
    {50001, 50001, {ErrorKind::in_doubt}},
    {50004, 50004, {ErrorKind::in_doubt}},
    {50011, 50011, {ErrorKind::throttled, Reason::at_capacity}},
    {50013, 50013, {ErrorKind::in_doubt}},
    {50026, 50026, {ErrorKind::in_doubt}},
    {50036, 50037, {ErrorKind::stale_timestamp, Reason::bad_expiry}},
    {50061, 50061, {ErrorKind::throttled, Reason::too_many_orders}},
    {50102, 50102, {ErrorKind::stale_timestamp, Reason::bad_expiry}},
    {50100, 50120, {ErrorKind::fatal}},
    {51001, 51001, {ErrorKind::rejected, Reason::unknown_market}},
    {51004, 51004, {ErrorKind::rejected, Reason::leverage_cap}},
    {51006, 51006, {ErrorKind::rejected, Reason::outside_band}},
    {51008, 51008, {ErrorKind::rejected, Reason::insufficient_funds}},
    {51016, 51016, {ErrorKind::rejected, Reason::duplicate_id}},
    {51020, 51020, {ErrorKind::rejected, Reason::qty_limit}},
    {51121, 51121, {ErrorKind::rejected, Reason::bad_qty}},
    {51149, 51149, {ErrorKind::in_doubt}},
    {51169, 51170, {ErrorKind::rejected, Reason::would_not_reduce}},
    {51277, 51280, {ErrorKind::rejected, Reason::would_trigger}},
    {51400, 51402, {ErrorKind::rejected, Reason::unknown_order}},
    {51412, 51412, {ErrorKind::in_doubt}},
    {51503, 51503, {ErrorKind::rejected, Reason::unknown_order}},
    {51603, 51603, {ErrorKind::rejected, Reason::unknown_order}},
    {60004, 60004, {ErrorKind::stale_timestamp}},
    {60006, 60006, {ErrorKind::stale_timestamp}},
    {60001, 60009, {ErrorKind::fatal}},
    {60014, 60014, {ErrorKind::throttled, Reason::at_capacity}},
    {60024, 60024, {ErrorKind::fatal}},
    {60032, 60032, {ErrorKind::fatal}},
    {63999, 63999, {ErrorKind::in_doubt}},
});

std::optional<CloseReason> okx_closed_by(Json order) noexcept {
    if (order["state"] == "filled") return CloseReason::filled;
    if (!order["state"].text().ends_with("canceled")) return std::nullopt;
    const Json source = order["cancelSource"];
    if (source == "32") return CloseReason::self_trade;
    // What a `fok` or an `ioc` order left, and a post-only order that would have taken.
    return source == "13" || source == "14" || source == "31" ? CloseReason::expired : CloseReason::canceled;
}

}  // namespace

OkxError OkxError::of(Json code) noexcept {
    const std::int64_t number = code.integer().value_or(0);
    for (const OkxCodes& codes : okx_codes) {
        if (number >= codes.first && number <= codes.last) return codes.error;
    }
    return {number == 0 ? Kind::in_doubt : Kind::rejected};
}

const Instrument& OkxReader::add(Json listing) {
    const auto step = [&](std::string_view name, Decimal times) {
        const auto increment = Increment::of(product_of(listing[name].decimal().value_or(Decimal{}), times));
        if (increment) return *increment;
        throw BadInput{fmt::format("{} cannot be traded: its {} is {}", quote(listing["instId"].text()), name,
                                   quote(listing[name].text()))};
    };
    constexpr Decimal one{1, 0};
    Instrument instrument{std::string{listing["instId"].text()}, step("tickSz", one), step("lotSz", one)};
    instrument.min_qty = std::max(lots_in(listing["minSz"], instrument), Lots{1});
    instrument.base = listing["baseCcy"].text();
    instrument.quote = listing["quoteCcy"].text();
    if (listing["instType"] == "SWAP") {
        const bool is_inverse = listing["ctType"] == "inverse";
        instrument.kind = is_inverse ? InstrumentKind::inverse : InstrumentKind::linear;
        instrument.multiplier = step("ctVal", listing["ctMult"].decimal().value_or(one));
        instrument.base = listing[is_inverse ? "settleCcy" : "ctValCcy"].text();
        instrument.quote = listing[is_inverse ? "ctValCcy" : "settleCcy"].text();
    }
    return instruments_.emplace_back(std::move(instrument));
}

std::optional<Report> OkxReader::state(Json order) const {
    // A stop's order has a client id of OKX's own.
    auto id = ids.read(order["clOrdId"].text());
    if (!id) id = ids.read(order["algoClOrdId"].text());
    const auto instrument = instrument_in(order["instId"], instruments_);
    if (!id || !instrument) return std::nullopt;
    const std::optional<CloseReason> closed = okx_closed_by(order);
    return Report{.kind = closed ? Report::Kind::closed : Report::Kind::open,
                  .order = *id,
                  .instrument = *instrument,
                  .number = OrderNumber{order["ordId"].count().value_or(0)},
                  .qty = lots_in(order["sz"], instruments_[*instrument]),
                  .filled = lots_in(order["accFillSz"], instruments_[*instrument]),
                  .closed = closed.value_or(CloseReason{})};
}

std::optional<Report> OkxReader::stop(Json algo) const {
    const auto id = ids.read(algo["algoClOrdId"].text());
    const auto instrument = instrument_in(algo["instId"], instruments_);
    if (!id || !instrument) return std::nullopt;
    const bool failed = algo["state"] == "order_failed";
    return Report{.kind = failed || algo["state"] == "canceled" ? Report::Kind::closed : Report::Kind::open,
                  .order = *id,
                  .instrument = *instrument,
                  .number = OrderNumber{algo["algoId"].count().value_or(0)},
                  .closed = failed ? CloseReason::expired : CloseReason::canceled};
}

void OkxReader::update(Json order, Reporter reporter) const {
    const std::optional<Report> report = state(order);
    if (!report) return;
    if (!order["tradeId"].text().empty()) {
        Report fill = *report;
        fill.kind = Report::Kind::fill;
        fill.fill = read_fill(order, order["fillFee"], order["fillFeeCcy"], fill.instrument);
        if (fill.fill.qty) reporter(fill);
    }
    reporter(*report);
}

std::optional<ForcedClose> OkxReader::forced_close(Json order) const {
    const bool deleverages = order["category"] == "adl";
    if (!deleverages && !order["category"].text().ends_with("_liquidation")) return std::nullopt;
    const auto instrument = instrument_in(order["instId"], instruments_);
    if (!instrument) return std::nullopt;
    return ForcedClose{*instrument, deleverages ? FillCause::deleveraging : FillCause::liquidation,
                       double_in(order["avgPx"])};
}

OwnFill OkxReader::fill(Json row, InstrumentId instrument) const {
    return read_fill(row, row["fee"], row["feeCcy"], instrument);
}

OwnFill OkxReader::read_fill(Json row, Json fee, Json fee_asset, InstrumentId instrument) const {
    const Instrument& terms = instruments_[instrument];
    OwnFill fill{.maker = row["execType"] == "M",
                 .price = ticks_in(row["fillPx"], terms),
                 .qty = lots_in(row["fillSz"], terms),
                 .time = time_in(row["fillTime"])};
    // OKX writes a fee as negative, and takes it in one of the market's own assets.
    fill.charge({-quantity_in(fee), fee_asset == terms.base ? FeeAsset::base : FeeAsset::quote}, terms);
    return fill;
}

std::vector<ReportedBalance> OkxReader::balances(Json details) {
    std::vector<ReportedBalance> all;
    all.reserve(details.size());
    for (const Json row : details) {
        const feed::Quantity cash = quantity_in(row["cashBal"]);
        const feed::Quantity free = std::min(quantity_in(row["availBal"]), cash);
        all.push_back({std::string{row["ccy"].text()}, {free, cash - free}});
    }
    return all;
}

std::vector<MarginBalance> OkxReader::wallets(Json details) {
    std::vector<MarginBalance> all;
    all.reserve(details.size());
    for (const Json row : details) {
        const Json available = row["availEq"].text().empty() ? row["availBal"] : row["availEq"];
        all.push_back({std::string{row["ccy"].text()}, quantity_in(row["cashBal"]),
                       quantity_in(row["eq"]) - quantity_in(row["isoEq"]), quantity_in(available)});
    }
    return all;
}

std::vector<AccountPosition> OkxReader::positions(Json rows) const {
    std::vector<AccountPosition> all;
    for (const Json row : rows) {
        // An isolated position in the same market is another, which our orders do not touch.
        const auto instrument = instrument_in(row["instId"], instruments_);
        const Lots qty = instrument ? position_in(row["pos"], instruments_[*instrument]) : Lots{};
        if (!instrument || !qty || row["mgnMode"] != "cross") continue;
        all.push_back({.instrument = *instrument,
                       .qty = qty,
                       .entry_price = double_in(row["avgPx"]),
                       .mark_price = double_in(row["markPx"]),
                       .liquidation_price = double_in(row["liqPx"]),
                       .margin = double_in(row["imr"]),
                       .maintenance_margin = double_in(row["mmr"]),
                       .leverage = double_in(row["lever"])});
    }
    return all;
}

std::vector<FundingPayment> OkxReader::funding(Json bills) const {
    std::vector<FundingPayment> all;
    for (const Json bill : bills) {
        const auto instrument = instrument_in(bill["instId"], instruments_);
        if (!instrument || bill["mgnMode"] == "isolated") continue;
        all.push_back({*instrument, -quantity_in(bill["balChg"]), time_in(bill["ts"])});
    }
    return all;
}

}  // namespace pitside::trader
