#pragma once

#include "pitside/model/catalog.hpp"
#include "pitside/model/command.hpp"
#include "pitside/model/reported_order.hpp"
#include "pitside/protocol/fix/requests.hpp"
#include "pitside/protocol/fix/writer.hpp"

// The bodies of the messages that tell a client of its orders.
namespace pitside::fix {

enum class ExecType : char {
    accepted = '0',
    canceled = '4',
    replaced = '5',
    rejected = '8',
    expired = 'C',
    restated = 'D',
    pending_replace = 'E',
    trade = 'F',
    trade_cancel = 'H',
    status = 'I',
    triggered = 'L',
};

/// An `ExecutionReport` of one step in an order's life, or of its status.
struct OrderStep {
    ExecType type{};
    const ReportedOrder& state;
    std::uint64_t account_seq = 0;
    /// Null unless it is a trade.
    const Trade* trade = nullptr;
    /// If a request that has an id of its own caused it: that id, and the one by which it named the order.
    const ClientId* request_id = nullptr;
    const ClientId* old_id = nullptr;
};

/// A change of a position that no order made.
struct ForcedTrade {
    AccountId account{};
    MarketId market{};
    Side side{};
    PositionSide position_side{};
    Ticks price;
    Lots qty;
    Timestamp time{};
    /// The command, and which of its forced trades this is.
    Sequence seq = 0;
    std::uint64_t index = 0;
    std::string_view cause;
};

/// A message that is yet to be framed.
struct Reply {
    std::string_view type;
    std::string fields;
};

/// Writes bodies. It keeps the text of the latest time, so each thread needs its own.
class ReportWriter {
public:
    /// The catalog must outlive it.
    explicit ReportWriter(const Catalog& catalog) noexcept : catalog_{catalog} {}

    void put(Writer& report, const OrderStep& step);
    void put(Writer& report, const ForcedTrade& trade);

    /// `open` is that side's order, if it is still open.
    void put_bust(Writer& report, const TradeBusted& bust, bool is_maker, const std::optional<Order>& open);

    /// To a command that the core has rejected, or to a `CancelAll`. `open` is the order that it named, if that is
    /// open.
    [[nodiscard]] Reply answer(const Command& command, Reason reason, const std::optional<Order>& open) const;

private:
    void put_fill(Writer& report, const Order& order, const Trade& trade, const Market& market) const;
    void put_progress(Writer& report, const Order& order, bool is_closed, const Market& market) const;
    void put_rare_terms(Writer& report, const Order& order, const Market& market) const;
    void put_time(Writer& report, Timestamp time);

    const Catalog& catalog_;
    TimeText time_;
};

/// To a request that never reached the core. `origin` is that of the command which holds its place in the journal.
[[nodiscard]] Reply refuse(const Message& request, const RequestFault& fault, const Origin& origin,
                           const std::optional<Order>& open);

/// The values of `BusinessRejectReason`.
enum class BusinessReason : std::uint8_t {
    other = 0,
    unknown_security = 2,
    unsupported_type = 3,
    unavailable = 4,
    not_authorized = 6
};

[[nodiscard]] Reply business_reject(const Message& request, BusinessReason reason, std::string_view text);

/// The status report for a request that found no order.
void put_no_order(Writer& report, const Message& request);

/// `OrdStatus`.
[[nodiscard]] char status_of(const ReportedOrder& state) noexcept;

}  // namespace pitside::fix
