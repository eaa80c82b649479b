#pragma once

#include <vector>

#include "pitside/protocol/json/json.hpp"
#include "pitside/trader/connector/client_ids.hpp"
#include "pitside/trader/orders/messages.hpp"

namespace pitside::trader {

/// What one of OKX's error codes means to a trader.
struct OkxError {
    enum class Kind : std::uint8_t {
        /// The request was not carried out.
        rejected,
        /// It may have been.
        in_doubt,
        throttled,
        stale_timestamp,
        /// The key does not work.
        fatal,
    };

    Kind kind{};
    /// `none` for a code that is not known here.
    Reason reason{};

    [[nodiscard]] static OkxError of(Json code) noexcept;
};

/// Turns what OKX says into reports. Each function takes one row of a message's `data`, or if it says so all.
class OkxReader {
public:
    /// For the next instrument, which it returns. A swap's lots count contracts. Throws `BadInput`.
    const Instrument& add(Json listing);

    /// Of the `orders` channel. It reports nothing of an order that is not ours.
    void update(Json order, Reporter reporter) const;

    /// Nothing unless that order is the venue's own.
    [[nodiscard]] std::optional<ForcedClose> forced_close(Json order) const;

    // These give nothing for an order that is not ours.
    [[nodiscard]] std::optional<Report> state(Json order) const;
    /// A stop that has not triggered.
    [[nodiscard]] std::optional<Report> stop(Json algo) const;

    /// Of `trade/fills`.
    [[nodiscard]] OwnFill fill(Json row, InstrumentId instrument) const;

    // All rows: the `details` of `account/balance`, `account/positions`, and `account/bills`.
    [[nodiscard]] static std::vector<ReportedBalance> balances(Json details);
    [[nodiscard]] static std::vector<MarginBalance> wallets(Json details);
    [[nodiscard]] std::vector<AccountPosition> positions(Json rows) const;
    [[nodiscard]] std::vector<FundingPayment> funding(Json bills) const;

    ClientIds ids;

private:
    [[nodiscard]] OwnFill read_fill(Json row, Json fee, Json fee_asset, InstrumentId instrument) const;

    std::vector<Instrument> instruments_;
};

}  // namespace pitside::trader
