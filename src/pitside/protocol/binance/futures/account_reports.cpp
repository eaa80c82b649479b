#include "pitside/protocol/binance/futures/account_reports.hpp"

#include "pitside/model/notation.hpp"
#include "pitside/protocol/binance/filters.hpp"
#include "pitside/protocol/binance/futures/terms.hpp"
#include "pitside/protocol/binance/market_reports.hpp"

namespace pitside::binance::futures {
namespace {

PaddedDecimal entry_price_of(const ValuedPosition& valued) {
    const PerpetualPosition& position = valued.position;
    return padded(average_of(std::max(position.qty, -position.qty), position.cost, valued.listing));
}

PaddedDecimal mark_of(const ValuedPosition& valued) { return padded(valued.listing.decimal(valued.mark)); }

std::string_view margin_type_of(const ValuedPosition& valued) noexcept {
    return valued.is_isolated() ? "isolated" : "cross";
}

}  // namespace

Units ValuedPosition::initial_margin() const noexcept {
    const Units value = std::max(notional(), -notional());
    return {(value.count + position.leverage - 1) / position.leverage};
}

void ValuedWallet::add(const ValuedPosition& valued) noexcept {
    isolated_margin += valued.position.margin;
    unrealised_profit += valued.position.unrealised_profit;
    maintenance_margin += valued.position.maintenance_margin;
    initial_margin += valued.initial_margin();
    order_margin += valued.order_margin();
}

std::string cap_text(Units cap, const Asset& quote) {
    return cap ? to_string(cap, quote) : to_string(shown_for_no_bound);
}

void AccountReports::available_fields(const ValuedWallet& valued) {
    json_.field("availableBalance", padded(std::max(valued.wallet.available, Units{}), valued.asset));
    json_.field("maxWithdrawAmount", padded(std::max(valued.wallet.withdrawable, Units{}), valued.asset));
}

void AccountReports::wallet_fields(const ValuedWallet& valued, bool are_totals) {
    const auto field = [&](std::string_view name, std::string_view total_name, Units amount) {
        json_.field(are_totals ? total_name : name, padded(amount, valued.asset));
    };
    field("walletBalance", "totalWalletBalance", valued.balance());
    field("unrealizedProfit", "totalUnrealizedProfit", valued.unrealised_profit);
    field("marginBalance", "totalMarginBalance", valued.balance() + valued.unrealised_profit);
    field("maintMargin", "totalMaintMargin", valued.maintenance_margin);
    field("initialMargin", "totalInitialMargin", valued.initial_margin + valued.order_margin);
    field("positionInitialMargin", "totalPositionInitialMargin", valued.initial_margin);
    field("openOrderInitialMargin", "totalOpenOrderInitialMargin", valued.order_margin);
    field("crossWalletBalance", "totalCrossWalletBalance", valued.wallet.balance);
    field("crossUnPnl", "totalCrossUnPnl", valued.wallet.equity - valued.wallet.balance);
    available_fields(valued);
}

void AccountReports::totals(const ValuedWallet& valued) { wallet_fields(valued, true); }

void AccountReports::asset(const ValuedWallet& valued) {
    json_.begin_object().field("asset", valued.asset.name.view());
    wallet_fields(valued, false);
    json_.field("marginAvailable", true).field("updateTime", time_).end_object();
}

void AccountReports::balance(const ValuedWallet& valued, std::string_view alias) {
    json_.begin_object()
        .field("accountAlias", alias)
        .field("asset", valued.asset.name.view())
        .field("balance", padded(valued.balance(), valued.asset))
        .field("crossWalletBalance", padded(valued.wallet.balance, valued.asset))
        .field("crossUnPnl", padded(valued.wallet.equity - valued.wallet.balance, valued.asset));
    available_fields(valued);
    json_.field("marginAvailable", true).field("updateTime", time_).end_object();
}

void AccountReports::begin_position(const ValuedPosition& valued) {
    const Listing& listing = valued.listing;
    json_.begin_object()
        .field("symbol", listing.symbol())
        .field("positionSide", word_for(valued.position.side))
        .field("positionAmt", listing.text(valued.position.qty))
        .field("notional", listing.quote_text(valued.notional()))
        .field("isolatedWallet", listing.quote_text(valued.position.margin))
        .field("updateTime", valued.position.qty ? time_ : 0);
}

void AccountReports::margin_fields(const ValuedPosition& valued) {
    const Listing& listing = valued.listing;
    json_.field("initialMargin", listing.quote_text(valued.initial_margin() + valued.order_margin()))
        .field("maintMargin", listing.quote_text(valued.position.maintenance_margin));
}

void AccountReports::isolated_fields(const ValuedPosition& valued) {
    const PerpetualPosition& position = valued.position;
    const Units equity = valued.is_isolated() ? position.margin + position.unrealised_profit : Units{};
    json_.field("isolatedMargin", valued.listing.quote_text(equity));
}

void AccountReports::resting_fields(const ValuedPosition& valued) {
    const Listing& listing = valued.listing;
    json_.field("positionInitialMargin", listing.quote_text(valued.initial_margin()))
        .field("openOrderInitialMargin", listing.quote_text(valued.order_margin()))
        .field("bidNotional", listing.quote_text(valued.resting.buys))
        .field("askNotional", listing.quote_text(valued.resting.sells));
}

void AccountReports::position(const ValuedPosition& valued, Version version) {
    begin_position(valued);
    json_.field("unrealizedProfit", valued.listing.quote_text(valued.position.unrealised_profit));
    margin_fields(valued);
    if (version == Version::v3) {
        isolated_fields(valued);
    } else {
        resting_fields(valued);
        json_.field("leverage", std::to_string(valued.position.leverage))
            .field("isolated", valued.is_isolated())
            .field("entryPrice", entry_price_of(valued))
            .field("breakEvenPrice", entry_price_of(valued))
            .field("maxNotional", cap_text(valued.cap, valued.listing.quote));
    }
    json_.end_object();
}

void AccountReports::position_risk(const ValuedPosition& valued, Version version) {
    const Listing& listing = valued.listing;
    begin_position(valued);
    json_.field("entryPrice", entry_price_of(valued))
        .field("breakEvenPrice", entry_price_of(valued))
        .field("markPrice", mark_of(valued))
        .field("unRealizedProfit", listing.quote_text(valued.position.unrealised_profit))
        .field("liquidationPrice", listing.text(valued.position.liquidation_price));
    isolated_fields(valued);
    if (version == Version::v3) {
        margin_fields(valued);
        resting_fields(valued);
        json_.field("marginAsset", listing.quote.name.view()).field("adl", 0);
    } else {
        json_.field("leverage", std::to_string(valued.position.leverage))
            .field("maxNotionalValue", cap_text(valued.cap, listing.quote))
            .field("marginType", margin_type_of(valued))
            .field("isAutoAddMargin", "false");
    }
    json_.end_object();
}

void AccountReports::symbol_config(const ValuedPosition& valued) {
    json_.begin_object()
        .field("symbol", valued.listing.symbol())
        .field("marginType", word_for(valued.position.mode))
        .field("isAutoAddMargin", false)
        .field("leverage", valued.position.leverage)
        .field("maxNotionalValue", cap_text(valued.cap, valued.listing.quote))
        .end_object();
}

void AccountReports::begin_streamed_position(const ValuedPosition& valued) {
    const Listing& listing = valued.listing;
    json_.begin_object()
        .field("s", listing.symbol())
        .field("ps", word_for(valued.position.side))
        .field("pa", listing.text(valued.position.qty))
        .field("up", listing.quote_text(valued.position.unrealised_profit))
        .field("iw", listing.quote_text(valued.position.margin));
}

void AccountReports::account_update(const AccountUpdate& update) {
    json_.begin_object().field("e", "ACCOUNT_UPDATE").field("E", time_).field("T", time_);
    json_.key("a").begin_object().field("m", update.reason);
    if (!update.symbol.empty()) json_.field("S", update.symbol);
    json_.key("B").begin_array().begin_object();
    json_.field("a", update.asset.name.view())
        .field("wb", padded(update.cross_balance + update.isolated_margin, update.asset))
        .field("cw", padded(update.cross_balance, update.asset))
        .field("bc", padded(update.change, update.asset));
    json_.end_object().end_array().key("P").begin_array();
    if (const ValuedPosition* const valued = update.position) {
        const PaddedDecimal entry = entry_price_of(*valued);
        begin_streamed_position(*valued);
        json_.field("ep", entry).field("bep", entry).field("cr", "0").field("mt", margin_type_of(*valued));
        json_.field("ma", update.asset.name.view()).end_object();
    }
    json_.end_array().end_object().end_object();
}

void AccountReports::leverage_update(const Listing& listing, std::uint32_t leverage) {
    json_.begin_object().field("e", "ACCOUNT_CONFIG_UPDATE").field("E", time_).field("T", time_);
    json_.key("ac").begin_object().field("s", listing.symbol()).field("l", leverage).end_object().end_object();
}

void AccountReports::margin_call(std::span<const ValuedPosition> positions, Units cross_balance) {
    json_.begin_object().field("e", "MARGIN_CALL").field("E", time_);
    if (!positions.front().is_isolated()) json_.field("cw", positions.front().listing.quote_text(cross_balance));
    json_.key("p").begin_array();
    for (const ValuedPosition& valued : positions) {
        begin_streamed_position(valued);
        json_.field("mt", word_for(valued.position.mode)).field("mp", mark_of(valued));
        json_.field("mm", valued.listing.quote_text(valued.position.maintenance_margin)).end_object();
    }
    json_.end_array().end_object();
}

}  // namespace pitside::binance::futures
