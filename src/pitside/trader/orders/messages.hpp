#pragma once

#include <optional>
#include <span>

#include "pitside/base/function_ref.hpp"
#include "pitside/model/ids.hpp"
#include "pitside/trader/orders/margin.hpp"

// What passes between the trader and a venue, whichever its protocol and whether or not it is simulated.
namespace pitside::trader {

struct Request {
    enum class Kind : std::uint8_t {
        place,
        /// Cancels `replaced`, and only if that worked places the order.
        replace,
        /// Lowers the total to `terms.qty`, and keeps the order's place.
        reduce,
        cancel,
        /// Asks for the order's fills, if it has more than `filled`, and then its state.
        inquire,
    };

    Kind kind{};
    OrderId order{};
    OrderId replaced{};
    NewOrder terms;
    Lots filled;
    /// The venue's number for the order, if it has told us.
    OrderNumber number{};

    [[nodiscard]] bool places() const noexcept { return kind == Kind::place || kind == Kind::replace; }
};

/// Reports may repeat, and come in any order.
struct Report {
    enum class Kind : std::uint8_t {
        open,
        fill,
        closed,
        /// The order was not placed.
        rejected,
        /// A cancel, reduction or replacement left the order as it was.
        unchanged,
        /// The venue says that it has no such order.
        absent,
        /// The venue cannot say what became of a request.
        in_doubt,
    };

    Kind kind{};
    OrderId order{};
    InstrumentId instrument = 0;
    OrderNumber number{};
    /// The order's total, or zero if the report does not say; and how much of it has traded, a fill's own included.
    Lots qty;
    Lots filled;
    CloseReason closed{};
    Reason reason{};
    /// Its order, instrument and side need not be given.
    OwnFill fill;
};

using Reporter = FunctionRef<void(const Report&)>;

/// Reports that the request was not carried out.
inline void report_failure(const Request& request, Reason reason, Reporter reporter) {
    if (request.kind == Request::Kind::inquire) return;
    const InstrumentId instrument = request.terms.instrument;
    if (request.kind == Request::Kind::replace) {
        reporter(
            {.kind = Report::Kind::unchanged, .order = request.replaced, .instrument = instrument, .reason = reason});
    }
    const auto kind = request.places() ? Report::Kind::rejected : Report::Kind::unchanged;
    reporter({.kind = kind, .order = request.order, .instrument = instrument, .reason = reason});
}

struct ReportedBalance {
    std::string asset;
    AssetBalance balance;
};

class RequestSink {
public:
    /// They leave in one write. It may report on them before it returns.
    virtual void send(std::span<const Request> requests) = 0;

    /// Which of the venue's own limits has no room for so many more new orders.
    [[nodiscard]] virtual std::optional<Refusal> refuses(std::size_t /*orders*/) { return std::nullopt; }

    /// How long the venue will take no request at all, not even a cancel.
    [[nodiscard]] virtual Duration hold() { return {}; }

protected:
    ~RequestSink() = default;
};

class ReportSink {
public:
    /// With `missed`, reports may have been lost since the last connection.
    virtual void on_connected(bool missed) = 0;
    virtual void on_disconnected() = 0;
    virtual void on_report(const Report& report) = 0;

    /// All of the account's spot balances: an asset that is left out has none.
    virtual void on_balances(std::span<const ReportedBalance> balances) = 0;

    /// All of the account's positions in the traded contracts, of which one that is left out is flat, and its wallets.
    virtual void on_positions(std::span<const AccountPosition> /*positions*/,
                              std::span<const MarginBalance> /*wallets*/) {}
    virtual void on_funding(const FundingPayment& /*payment*/) {}
    virtual void on_forced_close(const ForcedClose& /*close*/) {}

protected:
    ~ReportSink() = default;
};

}  // namespace pitside::trader
