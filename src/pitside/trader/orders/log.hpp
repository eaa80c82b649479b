#pragma once

#include <map>
#include <string>
#include <vector>

#include "pitside/ipc/log.hpp"
#include "pitside/model/fields.hpp"
#include "pitside/trader/orders/position.hpp"
#include "pitside/trader/orders/risk/contract.hpp"
#include "pitside/trader/orders/store.hpp"

namespace pitside::trader {

/// The stored form, which docs/formats.md describes. Each record gives a state and not a change, so that writing all
/// of the state again makes the pages before it needless.
namespace stored {

struct Header {
    std::uint32_t version = 0;
    std::uint32_t tag = 0;
    OrderId last_id{};

    PITSIDE_FIELDS(version, tag, last_id)
};

/// Gives a number to one strategy's dealings in one market.
struct Holding {
    std::uint32_t number = 0;
    Name strategy;
    Name market;
    Decimal lot;

    PITSIDE_FIELDS(number, strategy, market, lot)
};

/// A holding's position; and after a fill, in the same record, how much of the order has traded.
struct Totals {
    std::uint32_t holding = 0;
    Lots qty;
    // The bits of a `double`.
    std::uint64_t cost = 0;
    std::uint64_t realised = 0;
    std::uint64_t fees = 0;
    std::uint64_t fills = 0;
    OrderId order{};
    Lots filled;
    /// Version 1 lacks it.
    std::optional<feed::Quantity> held;
    /// The bits of a `double`.
    std::uint64_t funding = 0;

    PITSIDE_FIELDS(holding, qty, cost, realised, fees, fills, order, filled, held, funding)
};

struct Intent {
    OrderId order{};
    std::uint32_t holding = 0;
    Side side{};
    Ticks price;
    Lots qty;
    Timestamp time{};
    Lots filled;
    OrderNumber number{};
    /// A venue may cancel a stop in another way.
    Ticks stop_price;

    PITSIDE_FIELDS(order, holding, side, price, qty, time, filled, number, stop_price)
};

struct Done {
    OrderId order{};

    PITSIDE_FIELDS(order)
};

/// The balance that the venue should have of an asset, going by the fills.
struct Funds {
    Symbol asset;
    feed::Quantity expected;

    PITSIDE_FIELDS(asset, expected)
};

/// What is known of the account in one contract, beyond our own fills.
struct ContractState {
    Name market;
    Lots unexplained;
    Timestamp funded_at{};

    PITSIDE_FIELDS(market, unexplained, funded_at)
};

/// A record's place in this list is its stored type: add new ones at the end.
using Record = std::variant<Header, Holding, Totals, Intent, Done, Funds, ContractState>;

}  // namespace stored

/// What a trader must not forget in a crash: its positions and balances, and each order that may be at the venue.
class OrderLog {
public:
    static constexpr std::uint32_t version = 2;

    /// Reads what earlier runs left in the directory. `fresh_tag` is used if there were none. Fails if another trader
    /// has it, or it holds live orders of a strategy or market that this run lacks. It is for the
    /// instruments of `venue`, which it knows by their symbols.
    [[nodiscard]] static Result<OrderLog> open(const std::string& directory, std::span<const std::string> strategies,
                                               std::span<const Instrument> instruments, std::uint32_t fresh_tag,
                                               ipc::LogOptions options = {}, VenueId venue = 0);

    /// Tells this trader's orders from the account's others.
    [[nodiscard]] std::uint32_t tag() const noexcept { return header_.tag; }

    // As the last run left them.
    [[nodiscard]] OrderId last_id() const noexcept { return header_.last_id; }
    [[nodiscard]] Position position(std::uint32_t owner, InstrumentId instrument) const;
    /// Of the strategies that this run lacks, together.
    [[nodiscard]] Position position_of_absent(const Instrument& instrument) const;
    [[nodiscard]] std::span<const TrackedOrder> orders() const noexcept { return orders_; }

    /// By asset.
    using Funds = std::map<std::string, feed::Quantity, std::less<>>;
    [[nodiscard]] const Funds& funds() const noexcept { return funds_; }

    [[nodiscard]] std::optional<Contract::Memory> contract(const Instrument& instrument) const;

    /// The venue's next balances and positions are to be taken as they are.
    void forget_funds() noexcept {
        funds_.clear();
        contracts_.clear();
    }

    [[nodiscard]] Status intend(const TrackedOrder& order);
    [[nodiscard]] Status fill(const TrackedOrder& order, const Position& position);
    /// For a change that no order made.
    [[nodiscard]] Status hold(std::uint32_t owner, InstrumentId instrument, const Position& position);
    [[nodiscard]] Status remember(const Instrument& instrument, const Contract::Memory& memory);
    [[nodiscard]] Status done(OrderId order);
    /// It writes only what has changed.
    [[nodiscard]] Status expect(std::string_view asset, feed::Quantity total);

    /// Off the order path: makes the next page, and now and then writes all the state again and drops the old pages.
    [[nodiscard]] Status tidy(const OrderStore& store);

private:
    OrderLog(ipc::LogWriter writer, std::size_t instruments) noexcept
        : writer_{std::move(writer)}, instrument_count_{instruments} {}

    Status read(const std::string& directory);
    void take(const stored::Record& record);
    Status number_holdings(std::span<const std::string> strategies, std::span<const Instrument> instruments,
                           VenueId venue);
    Status restore_orders();
    [[nodiscard]] Position position_of(std::uint32_t holding) const;
    Status write_holdings();
    Status write(const auto& record);

    [[nodiscard]] std::uint32_t holding_of(std::uint32_t owner, InstrumentId instrument) const noexcept {
        return numbers_[owner * instrument_count_ + instrument];
    }

    ipc::LogWriter writer_;
    std::size_t instrument_count_;
    stored::Header header_;
    std::map<std::uint32_t, stored::Holding> holdings_;
    std::map<std::uint32_t, stored::Totals> totals_;
    std::map<OrderId, stored::Intent> intents_;
    Funds funds_;
    std::map<std::string, stored::ContractState, std::less<>> contracts_;
    /// By strategy, then instrument. Zero for an instrument that is not this log's.
    std::vector<std::uint32_t> numbers_;
    std::vector<TrackedOrder> orders_;
    std::optional<std::uint64_t> rewritten_at_;
};

}  // namespace pitside::trader
