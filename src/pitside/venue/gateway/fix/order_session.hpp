#pragma once

#include "pitside/venue/core/order_cursor.hpp"
#include "pitside/venue/gateway/fix/journalled_session.hpp"
#include "pitside/venue/gateway/fix/orders_in_flight.hpp"

namespace pitside::venue {

namespace history {
struct PendingQuery;
}

/// Order entry, or a drop copy, which takes no orders. Both are told of all of their account's orders.
class FixOrderSession final : public JournalledSession {
public:
    FixOrderSession(FixContext& context, FixLink& link, const Key& key, const Name& name, bool is_drop_copy);

private:
    /// The outcome of a search for an order: nothing if there is none.
    using Found = Result<std::optional<ReportedOrder>>;

    bool on_request(const fix::Message& request) override;

    [[nodiscard]] bool take_order(const fix::Message& request);
    [[nodiscard]] bool take_command(const fix::Message& request);
    /// `amended` are the terms of the order, if it is an amend.
    void remember(const Action& action, OrdersInFlight::Terms amended);
    void refuse(const fix::Message& request, const fix::RequestFault& fault);
    [[nodiscard]] bool take_status_request(const fix::Message& request);
    [[nodiscard]] bool take_mass_status_request(const fix::Message& request);
    void send_no_order(const fix::Message& request, std::string_view fields);

    /// By its number, or with `none` by its id. Nothing until it is known.
    [[nodiscard]] std::optional<Found> find(OrderNumber number, std::string_view id);

    bool is_drop_copy_;
    fix::RequestReader reader_;
    OrdersInFlight in_flight_;
    /// The last command may take slices, and the next one may count on the funds and ids that it frees.
    bool follows_mass_cancel_ = false;

    // For the request that is first in line.
    std::shared_ptr<history::PendingQuery> query_;
    std::optional<OrderCursor> cursor_;
};

}  // namespace pitside::venue
