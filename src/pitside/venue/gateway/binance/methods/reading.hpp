#pragma once

#include "pitside/venue/gateway/binance/call.hpp"

// Parameters that several methods take.
namespace pitside::venue::binance_gateway {

/// Null if there is none, which is then a fault of the parameters.
[[nodiscard]] const Market* find_market(const Catalog& catalog, Parameters& parameters, std::string_view symbol);

/// The market that `symbol` names. If there is none, the call has failed.
[[nodiscard]] std::optional<Listing> read_listing(Call& call, std::string_view name = "symbol");

/// The market of `symbol`, or `none` if that was not sent or is a fault.
[[nodiscard]] MarketId read_optional_market(Call& call);

/// The markets that `symbol` or `symbols` name, or else all, less those of another `symbolStatus`.
[[nodiscard]] std::vector<PlacedMarket> read_markets(Call& call);

/// The same, less those of a shard that is not up. To name one of them is a fault.
[[nodiscard]] std::vector<PlacedMarket> read_live_markets(Call& call);

[[nodiscard]] Duration read_zone(Parameters& parameters);

/// `startTime` and `endTime`, as the moment of the one and the first moment after the other.
struct Period {
    std::optional<Timestamp> from;
    std::optional<Timestamp> to;

    [[nodiscard]] static Period read(Parameters& parameters);
    /// The same, for a query that may span no more than a day.
    [[nodiscard]] static Period read_day(Parameters& parameters);
    /// And for one of USD-M, which may span a week.
    [[nodiscard]] static Period read_week(Parameters& parameters);

    [[nodiscard]] bool is_given() const noexcept { return from || to; }
    [[nodiscard]] bool holds(Timestamp time) const noexcept { return (!from || time >= *from) && (!to || time < *to); }
    [[nodiscard]] Paging paging(bool newest_first, std::size_t limit) const noexcept;
};

}  // namespace pitside::venue::binance_gateway
