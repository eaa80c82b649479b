#pragma once

#include <string>

#include "pitside/model/catalog.hpp"
#include "pitside/model/command.hpp"
#include "pitside/protocol/fix/message.hpp"

// From a client's messages, which the venue's dictionary has checked, to the core's commands.
namespace pitside::fix {

/// Why a request cannot be put to the core at all.
struct RequestFault {
    Reason reason{};
    std::string text;
};

/// Reads the requests of one account. Each function fills in `action`, or returns the fault.
class RequestReader {
public:
    using Fault = std::optional<RequestFault>;

    /// The catalog must outlive it.
    RequestReader(const Catalog& catalog, AccountId account) noexcept : catalog_{catalog}, account_{account} {}

    [[nodiscard]] Fault read_order(const Message& message, Action& action);
    [[nodiscard]] Fault read_list(const Message& message, Action& action);
    [[nodiscard]] Fault read_cancel(const Message& message, Action& action);
    [[nodiscard]] Fault read_mass_cancel(const Message& message, Action& action);

    /// `open` is the order that it names, if that is open. A new price or quantity is an amend. Any other change makes
    /// a new order of one that has not traded.
    [[nodiscard]] Fault read_replace(const Message& message, const std::optional<Order>& open, Action& action);

private:
    [[nodiscard]] const Market* find_market(std::string_view symbol) noexcept;
    [[nodiscard]] Fault read_terms(const auto& fields, PlaceOrder& order);
    [[nodiscard]] Fault check_account(std::string_view name) const;

    const Catalog& catalog_;
    AccountId account_;
    /// Requests come in runs for one market.
    MarketId last_market_{};
};

/// `none` if it is no order's number.
[[nodiscard]] OrderNumber read_order_number(std::string_view text) noexcept;

[[nodiscard]] RequestFault unknown_symbol(std::string_view symbol);

}  // namespace pitside::fix
