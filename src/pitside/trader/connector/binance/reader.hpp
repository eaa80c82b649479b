#pragma once

#include <vector>

#include "pitside/model/command.hpp"
#include "pitside/protocol/json/json.hpp"
#include "pitside/trader/connector/binance/prices.hpp"
#include "pitside/trader/connector/client_ids.hpp"
#include "pitside/trader/orders/messages.hpp"

namespace pitside::trader {

/// Turns what Binance says of orders into reports.
class BinanceReader {
public:
    /// The wanted ones among the `symbols` of `exchangeInfo`, or with none wanted the first that can be traded. No
    /// other symbol can stand in their way. Throws `BadInput`.
    [[nodiscard]] static std::vector<AddMarket> markets(Json symbols, std::span<const std::string> wanted);

    /// The same for futures, of which only perpetuals are offered.
    [[nodiscard]] static std::vector<AddMarket> perpetuals(Json symbols, std::span<const std::string> wanted);

    /// For the next instrument, which it returns. Throws `BadInput` if the market cannot be traded.
    const Instrument& add(const AddMarket& market, InstrumentKind kind = InstrumentKind::spot);

    /// An `executionReport`, or the `o` of an `ORDER_TRADE_UPDATE`. It reports nothing of an order that is not ours.
    void execution(Json event, Reporter reporter);

    /// An order as a query or a cancel gives it.
    [[nodiscard]] Report state(Json order, OrderId id, InstrumentId instrument) const;

    /// A row of `myTrades`, which follows `before` of the order's quantity.
    [[nodiscard]] Report trade(Json row, OrderId id, InstrumentId instrument, Lots before);

    /// The answer to `account.status`.
    [[nodiscard]] static std::vector<ReportedBalance> balances(Json account);

    // The rest is for futures.
    /// The `o` of an `ORDER_TRADE_UPDATE`, if it is of an order of the venue's own.
    [[nodiscard]] std::optional<ForcedClose> forced_close(Json order) const;

    /// A row of `userTrades`.
    [[nodiscard]] OwnFill futures_trade(Json row, InstrumentId instrument);

    /// A stop as a query or an answer gives it, or the `o` of an `ALGO_UPDATE`. Nothing if it is not ours. Once it has
    /// triggered, it is in doubt: only its order can say more.
    [[nodiscard]] std::optional<Report> stop(Json algo) const;

    /// The answers to version 3 of `positionRisk` and `balance`, and to `income`.
    [[nodiscard]] std::vector<AccountPosition> positions(Json rows) const;
    [[nodiscard]] static std::vector<MarginBalance> wallets(Json rows);
    [[nodiscard]] std::vector<FundingPayment> funding(Json rows) const;

    ClientIds ids;
    BinancePrices prices;
    /// Set by a fee that `prices` could not value. The profit is then only an estimate.
    std::optional<Error> failure;

private:
    /// The names that one kind of message gives to the same things.
    struct StateNames;
    struct FillNames;

    [[nodiscard]] Report read_state(Json json, const StateNames& names, OrderId id, InstrumentId instrument) const;
    [[nodiscard]] OwnFill read_fill(Json json, const FillNames& names, InstrumentId instrument);

    std::vector<Instrument> instruments_;
};

}  // namespace pitside::trader
