#include "pitside/trader/connector/binance/reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/protocol/binance/exchange_info.hpp"
#include "pitside/trader/connector/connector.hpp"
#include "pitside/trader/connector/link/json_values.hpp"

namespace pitside::trader {
namespace {

feed::Quantity exact(std::optional<Decimal> amount) noexcept {
    return feed::exactly<feed::Quantity>(amount.value_or(Decimal{})).value_or(feed::Quantity{});
}

/// Stands for a fee that cannot be valued: Binance's base rate.
constexpr double estimated_fee_rate = 0.001;

std::optional<CloseReason> closed_by(std::string_view status) noexcept {
    if (status == "FILLED") return CloseReason::filled;
    if (status == "CANCELED") return CloseReason::canceled;
    if (status == "EXPIRED_IN_MATCH") return CloseReason::self_trade;
    if (status == "EXPIRED" || status == "REJECTED") return CloseReason::expired;
    return std::nullopt;
}

}  // namespace

struct BinanceReader::StateNames {
    std::string_view number, status, qty, filled;
};

struct BinanceReader::FillNames {
    std::string_view price, qty, fee, fee_asset, maker, time;
};

std::vector<AddMarket> BinanceReader::markets(Json symbols, std::span<const std::string> wanted) {
    std::vector<Json> entries;
    std::vector<std::string_view> names;
    for (const Json symbol : symbols) {
        entries.push_back(symbol);
        names.push_back(symbol["symbol"].text());
    }
    const auto read = [&](std::size_t place) { return binance::ExchangeInfo::of_symbols({&entries[place], 1}); };
    std::size_t usual = 0;
    while (wanted.empty() && usual + 1 < names.size() && !read(usual)) ++usual;

    std::vector<AddMarket> chosen;
    for (const std::size_t place : choose_markets(wanted, names, usual)) {
        const auto info = read(place);
        if (!info) throw BadInput{"the market cannot be traded: exchangeInfo's " + info.error().message};
        chosen.push_back(info->markets.front());
    }
    return chosen;
}

std::vector<AddMarket> BinanceReader::perpetuals(Json symbols, std::span<const std::string> wanted) {
    std::vector<Json> entries;
    std::vector<std::string_view> names;
    for (const Json symbol : symbols) {
        if (!symbol["contractType"].text().ends_with("PERPETUAL")) continue;
        entries.push_back(symbol);
        names.push_back(symbol["symbol"].text());
    }
    std::vector<AddMarket> chosen;
    for (const std::size_t place : choose_markets(wanted, names)) {
        const Json entry = entries[place];
        AddMarket& market = chosen.emplace_back(
            AddMarket{Symbol{names[place]}, Symbol{entry["baseAsset"].text()}, Symbol{entry["marginAsset"].text()}});
        for (const Json filter : entry["filters"]) {
            const Json type = filter["filterType"];
            if (type == "PRICE_FILTER") market.tick = filter["tickSize"].decimal().value_or(Decimal{});
            if (type == "MIN_NOTIONAL") market.settings.min_notional = filter["notional"].decimal();
            if (type != "LOT_SIZE") continue;
            market.lot = filter["stepSize"].decimal().value_or(Decimal{});
            market.settings.min_qty = filter["minQty"].decimal();
        }
    }
    return chosen;
}

const Instrument& BinanceReader::add(const AddMarket& market, InstrumentKind kind) {
    Instrument instrument{std::string{market.market.view()}, Increment::of(market.tick).or_throw<BadInput>(),
                          Increment::of(market.lot).or_throw<BadInput>()};
    if (instrument.name.find_first_of("\"\\") != std::string::npos) {
        throw BadInput{fmt::format("{} is no name for a Binance symbol", quote(instrument.name))};
    }
    instrument.min_qty = to_lots(exact(market.settings.min_qty), instrument);
    instrument.min_notional = feed::to_double(exact(market.settings.min_notional));
    instrument.base = market.base.view();
    instrument.quote = market.quote.view();
    instrument.kind = kind;
    return instruments_.emplace_back(std::move(instrument));
}

Report BinanceReader::read_state(Json json, const StateNames& names, OrderId id, InstrumentId instrument) const {
    const Instrument& terms = instruments_[instrument];
    const std::optional<CloseReason> closed = closed_by(json[names.status].text());
    return {.kind = closed ? Report::Kind::closed : Report::Kind::open,
            .order = id,
            .instrument = instrument,
            .number = static_cast<OrderNumber>(json[names.number].integer().value_or(0)),
            .qty = lots_in(json[names.qty], terms),
            .filled = lots_in(json[names.filled], terms),
            .closed = closed.value_or(CloseReason{})};
}

OwnFill BinanceReader::read_fill(Json json, const FillNames& names, InstrumentId instrument) {
    const Instrument& terms = instruments_[instrument];
    OwnFill fill{.maker = json[names.maker].text() == "true",
                 .price = ticks_in(json[names.price], terms),
                 .qty = lots_in(json[names.qty], terms),
                 .time = time_in(json[names.time])};
    const std::string_view asset = json[names.fee_asset].text();
    const feed::Quantity amount = quantity_in(json[names.fee]);
    const bool in_base = asset == terms.base && !terms.is_contract();
    if (in_base || asset == terms.quote || !amount) {
        fill.charge({amount, in_base ? FeeAsset::base : FeeAsset::quote}, terms);
        return fill;
    }
    const std::optional<double> price = prices.price(std::string{asset}, terms.quote);
    fill.charge({amount, FeeAsset::other, Symbol{asset}}, terms, price.value_or(0));
    if (price) return fill;
    fill.fee = estimated_fee_rate * terms.notional(fill.price, fill.qty);
    failure =
        Error{fmt::format("a fee of {} {} was counted as 0.1% of its fill, as no market gives that asset a price "
                          "in {}; max_loss cannot be kept until fees are paid in another",
                          feed::to_string(amount), quote(asset), terms.quote)};
    return fill;
}

void BinanceReader::execution(Json event, Reporter reporter) {
    // After a cancel, `c` is the cancel's own id.
    const auto id = ids.read(event[event["C"].text().empty() ? "c" : "C"].text());
    const auto instrument = instrument_in(event["s"], instruments_);
    if (!id || !instrument) return;
    const Report state = read_state(event, {"i", "X", "q", "z"}, *id, *instrument);
    if (event["x"].text() == "TRADE") {
        Report fill = state;
        fill.kind = Report::Kind::fill;
        fill.fill = read_fill(event, {"L", "l", "n", "N", "m", "T"}, *instrument);
        reporter(fill);
    }
    reporter(state);
}

Report BinanceReader::state(Json order, OrderId id, InstrumentId instrument) const {
    return read_state(order, {"orderId", "status", "origQty", "executedQty"}, id, instrument);
}

Report BinanceReader::trade(Json row, OrderId id, InstrumentId instrument, Lots before) {
    const OwnFill fill =
        read_fill(row, {"price", "qty", "commission", "commissionAsset", "isMaker", "time"}, instrument);
    return {
        .kind = Report::Kind::fill, .order = id, .instrument = instrument, .filled = before + fill.qty, .fill = fill};
}

std::vector<ReportedBalance> BinanceReader::balances(Json account) {
    std::vector<ReportedBalance> all;
    all.reserve(account["balances"].size());
    for (const Json row : account["balances"]) {
        all.push_back({std::string{row["asset"].text()}, {quantity_in(row["free"]), quantity_in(row["locked"])}});
    }
    return all;
}

std::optional<ForcedClose> BinanceReader::forced_close(Json order) const {
    const auto instrument = instrument_in(order["s"], instruments_);
    const std::string_view id = order["c"].text();
    const bool deleverages = id.starts_with("adl_autoclose");
    if (!instrument || (!deleverages && !id.starts_with("autoclose-"))) return std::nullopt;
    return ForcedClose{*instrument, deleverages ? FillCause::deleveraging : FillCause::liquidation,
                       double_in(order["ap"])};
}

OwnFill BinanceReader::futures_trade(Json row, InstrumentId instrument) {
    return read_fill(row, {"price", "qty", "commission", "commissionAsset", "maker", "time"}, instrument);
}

std::optional<Report> BinanceReader::stop(Json algo) const {
    const bool is_event = static_cast<bool>(algo["caid"]);
    const auto id = ids.read(algo[is_event ? "caid" : "clientAlgoId"].text());
    const auto instrument = instrument_in(algo[is_event ? "s" : "symbol"], instruments_);
    if (!id || !instrument) return std::nullopt;
    const std::string_view status = algo[is_event ? "X" : "algoStatus"].text();
    const bool has_order = algo[is_event ? "ai" : "actualOrderId"].integer().value_or(0) != 0;
    const std::optional<CloseReason> closed = status == "FINISHED" ? CloseReason::expired : closed_by(status);
    if (has_order) return Report{closed ? Report::Kind::in_doubt : Report::Kind::open, *id, *instrument};
    return Report{.kind = closed ? Report::Kind::closed : Report::Kind::open,
                  .order = *id,
                  .instrument = *instrument,
                  .number = static_cast<OrderNumber>(algo[is_event ? "aid" : "algoId"].integer().value_or(0)),
                  .closed = closed.value_or(CloseReason{})};
}

std::vector<AccountPosition> BinanceReader::positions(Json rows) const {
    std::vector<AccountPosition> all;
    for (const Json row : rows) {
        const auto instrument = instrument_in(row["symbol"], instruments_);
        const Lots qty = instrument ? position_in(row["positionAmt"], instruments_[*instrument]) : Lots{};
        if (!instrument || !qty) continue;
        const double isolated = double_in(row["isolatedWallet"]);
        const double initial = double_in(row["positionInitialMargin"]);
        all.push_back({.instrument = *instrument,
                       .qty = qty,
                       .entry_price = double_in(row["entryPrice"]),
                       .mark_price = double_in(row["markPrice"]),
                       .liquidation_price = double_in(row["liquidationPrice"]),
                       .margin = isolated != 0 ? isolated : initial,
                       .maintenance_margin = double_in(row["maintMargin"]),
                       .leverage = initial > 0 ? std::round(std::abs(double_in(row["notional"])) / initial) : 0,
                       .mode = isolated != 0 ? MarginMode::isolated : MarginMode::cross});
    }
    return all;
}

std::vector<MarginBalance> BinanceReader::wallets(Json rows) {
    std::vector<MarginBalance> all;
    all.reserve(rows.size());
    for (const Json row : rows) {
        const feed::Quantity wallet = quantity_in(row["crossWalletBalance"]);
        all.push_back({std::string{row["asset"].text()}, wallet, bounded_sum(wallet, quantity_in(row["crossUnPnl"])),
                       quantity_in(row["availableBalance"])});
    }
    return all;
}

std::vector<FundingPayment> BinanceReader::funding(Json rows) const {
    std::vector<FundingPayment> all;
    for (const Json row : rows) {
        const auto instrument = instrument_in(row["symbol"], instruments_);
        if (instrument) all.push_back({*instrument, -quantity_in(row["income"]), time_in(row["time"])});
    }
    return all;
}

}  // namespace pitside::trader
