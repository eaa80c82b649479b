#pragma once

#include <vector>

#include "pitside/model/command.hpp"
#include "pitside/protocol/binance/json.hpp"
#include "pitside/trader/connector/client_ids.hpp"
#include "pitside/trader/orders/messages.hpp"

namespace pitside::trader {

/// Turns what Binance says of orders into reports.
class BinanceReader {
public:
    /// For the next instrument, which it returns. Throws `BadInput` if the market cannot be traded.
    const Instrument& add(const AddMarket& market);

    /// An `executionReport`. It reports nothing of an order that is not ours.
    void execution(const binance::Json& event, Reporter reporter) const;

    /// An order as a query or a cancel gives it.
    [[nodiscard]] Report state(const binance::Json& order, OrderId id, InstrumentId instrument) const;

    /// A row of `myTrades`, which follows `before` of the order's quantity.
    [[nodiscard]] Report trade(const binance::Json& row, OrderId id, InstrumentId instrument, Lots before) const;

    ClientIds ids;

private:
    struct Listing {
        Instrument instrument;
        Symbol base;
        Symbol quote;
    };

    /// The names that one kind of message gives to the same things.
    struct StateNames;
    struct FillNames;

    [[nodiscard]] Report read_state(const binance::Json& json, const StateNames& names, OrderId id,
                                    InstrumentId instrument) const;
    [[nodiscard]] OwnFill read_fill(const binance::Json& json, const FillNames& names, InstrumentId instrument) const;

    std::vector<Listing> listings_;
    mutable bool warned_of_fee_ = false;
};

}  // namespace pitside::trader
