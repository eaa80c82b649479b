#pragma once

#include <vector>

#include "pitside/model/catalog.hpp"
#include "pitside/model/command.hpp"
#include "pitside/model/past.hpp"
#include "pitside/model/perpetual.hpp"
#include "pitside/trader/connector/client_ids.hpp"
#include "pitside/trader/orders/messages.hpp"

namespace pitside::trader {

/// Throws `BadInput` if its tick or lot is too fine.
[[nodiscard]] Instrument instrument_of(const Market& market, const Catalog& catalog);
[[nodiscard]] Instrument instrument_of(const Market& market, const Asset& base, const Asset& quote);

/// Between the trader's messages and the core's commands and events, for the native gateway and for a backtest alike.
class NativeTerms {
public:
    /// For the next instrument. The market has its tick and its lot, or else counts them as 1 and charges no fee.
    void add(const Instrument& instrument, const Market& market, const Catalog& catalog);

    [[nodiscard]] MarketId market(InstrumentId instrument) const noexcept { return listings_[instrument].market; }

    /// Of any request but an inquiry.
    /// Borrowed until the next call.
    [[nodiscard]] const Action& action_for(const Request& request);

    // These report nothing of orders that are not ours.
    void report(const Event& event, Reporter reporter) const;
    void report(const Order& order, std::optional<CloseReason> closed, Reporter reporter) const;

    /// Adds the trade's quantity to `filled` and reports it, if it is that order's.
    void report(const PastTrade& trade, OrderNumber order, Lots& filled, Reporter reporter) const;

    // These give nothing for a market that is not traded.
    [[nodiscard]] std::optional<InstrumentId> instrument(MarketId market) const noexcept;
    [[nodiscard]] std::optional<AccountPosition> position(const PerpetualPosition& held) const noexcept;
    [[nodiscard]] std::optional<FundingPayment> funding(MarketId market, Units received, Timestamp time) const noexcept;
    [[nodiscard]] std::optional<ForcedClose> forced_close(MarketId market, FillCause cause, Ticks price) const noexcept;

    ClientIds ids;
    /// `none` is the caller's own.
    AccountId account{};

private:
    struct Listing {
        MarketId market{};
        AssetId base{};
        Instrument instrument;
        /// How much of each asset one of the core's units is.
        Decimal base_unit;
        Decimal quote_unit;
        Ticks price_step;
        Lots qty_step;
    };

    [[nodiscard]] std::optional<Report> begin_report(Report::Kind kind, const ClientId& id,
                                                     MarketId market) const noexcept;
    void report_fill(const auto& trade, const auto& side, bool maker, Lots filled, Timestamp time,
                     Reporter reporter) const;

    std::vector<Listing> listings_;
    Action action_;
};

}  // namespace pitside::trader
