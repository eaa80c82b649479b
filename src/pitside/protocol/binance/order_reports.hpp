#pragma once

#include <span>
#include <vector>

#include "pitside/base/json_writer.hpp"
#include "pitside/model/event.hpp"
#include "pitside/model/past.hpp"
#include "pitside/model/prevented_match.hpp"
#include "pitside/model/reported_order.hpp"
#include "pitside/protocol/binance/dialect.hpp"
#include "pitside/protocol/binance/listing.hpp"

// What an account is told of its orders, in answers and on its user stream.
namespace pitside::binance {

[[nodiscard]] std::string_view status_of(const ReportedOrder& state) noexcept;

/// The two or three orders of an OCO, OTO or OTOCO list, in the order of their numbers.
using ListState = std::vector<ReportedOrder>;

/// The numbers of a list's orders follow each other.
struct ListNumbers {
    std::uint64_t first = 0;
    std::uint64_t last = 0;

    /// Of one of its orders.
    [[nodiscard]] static ListNumbers of(const Order& member) noexcept;
};

[[nodiscard]] inline bool is_in_list(const Order& order) noexcept { return order.other_leg != OrderNumber::none; }

/// The list that these are some of. For each that is missing stands one of which no more is known than its number, and
/// that it has closed.
[[nodiscard]] ListState whole_list(std::span<const ReportedOrder> known);

/// An amend that made an order smaller where it stood.
struct Amendment {
    AccountId account{};
    OrderNumber order{};
    ClientId id;
    std::uint64_t execution = 0;
    Lots from;
    Lots to;
    Timestamp time{};
};

/// Binance's `newOrderRespType`.
enum class Detail : std::uint8_t { ack, result, full };
inline constexpr auto detail_words = std::to_array<std::string_view>({"ACK", "RESULT", "FULL"});

/// A list's id is the number of its first order. It is -1 for an order that is in none.
[[nodiscard]] std::int64_t list_id_of(const Order& order) noexcept;

/// Writes the orders of one market, as of `now`. `prevented` has the matches that they may have been in.
class OrderReports {
public:
    OrderReports(JsonWriter& json, const Listing& listing, Dialect dialect, Timestamp now,
                 std::span<const PreventedMatch> prevented = {}) noexcept
        : json_{json}, listing_{listing}, dialect_{dialect}, now_{now}, prevented_{prevented} {}

    /// `trades` are those of the command that placed it.
    void placed(const ReportedOrder& state, Detail detail, std::span<const Trade> trades);
    void placed(const ListState& list, Detail detail, std::span<const Trade> trades);

    /// `cancel_id` names the cancel itself, and may be empty.
    void canceled(const ReportedOrder& state, const ClientId& cancel_id);
    void canceled(const ListState& list, const ClientId& cancel_id);

    /// `list` is null for an order that is in none.
    void amended(const ReportedOrder& state, std::uint64_t execution, const ListState* list);

    void queried(const ReportedOrder& state);
    void queried(const ListState& list);

    /// One side of a trade, for `myTrades`.
    void traded(const PastTrade& trade, bool as_maker, std::int64_t list_id);

    void prevented_match(const PreventedMatch& match);
    void amendment(const Amendment& amendment);

    /// `type` is Binance's execution type, and `id` numbers the account's events.
    void execution_report(const ReportedOrder& state, std::string_view type, std::uint64_t id,
                          const Trade* trade = nullptr);
    void list_status(const ListState& list);

private:
    void begin_order(const Order& order);
    void begin_list(const ListState& list);
    void standing(const ReportedOrder& state);
    void rare_terms(const ReportedOrder& state, bool with_zeros);
    void prevented_quantities(const PreventedMatch& match);
    void prevented_matches(const Order& taker);
    void rare_report_fields(const ReportedOrder& state);
    void prevention_fields(const Order& order, const PreventedMatch& match);
    [[nodiscard]] std::int64_t working_time_of(const Order& order) const noexcept;
    [[nodiscard]] std::int64_t trailing_time_of(const Order& order) const noexcept;
    /// The latest that took quantity from the order, with an id up to `last_id`. Null if there is none.
    [[nodiscard]] const PreventedMatch* last_match_of(const Order& order, std::uint64_t last_id) const noexcept;
    [[nodiscard]] ClientId id_of_cancel(const Order& order, const ClientId& given) const;
    void fills(const Order& order, std::span<const Trade> trades);

    JsonWriter& json_;
    const Listing& listing_;
    Dialect dialect_;
    Timestamp now_;
    std::span<const PreventedMatch> prevented_;
};

}  // namespace pitside::binance
