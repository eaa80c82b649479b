#pragma once

#include <span>
#include <vector>

#include "pitside/base/function_ref.hpp"
#include "pitside/model/catalog.hpp"
#include "pitside/model/command.hpp"
#include "pitside/protocol/lobster/message.hpp"

namespace pitside::lobster {

/// What Nasdaq did in a row of type 4.
struct Execution {
    ClientId maker;
    Ticks price;
    Lots qty;
};

struct Step {
    Action action;
    /// Given if the action is the `ioc` order that stands for an execution.
    std::optional<Execution> execution;
    /// After midnight.
    Duration time{};
};

/// A message file as commands, in a market of its own. One account buys and another sells, so nothing is a self-trade.
class Flow {
public:
    struct Parties {
        MarketId market{};
        AccountId buyer{};
        AccountId seller{};
    };

    explicit Flow(std::vector<Message> messages);

    /// Adds what the catalog lacks, cancels what an earlier run left, and deposits enough for every order.
    [[nodiscard]] std::vector<Action> setup(const Catalog& catalog) const;

    /// Nothing unless the catalog has followed the setup.
    [[nodiscard]] std::optional<Parties> parties(const Catalog& catalog) const;

    /// In the file's order. A row that reduces or removes an order that was never added gives no step.
    [[nodiscard]] std::vector<Step> steps(const Parties& parties) const;

    /// The same, one at a time.
    void visit_steps(const Parties& parties, FunctionRef<void(const Step&)> visit) const;

    [[nodiscard]] std::string_view market_name() const noexcept;

    /// In dollars. The lot is one share.
    [[nodiscard]] Decimal tick() const noexcept;

private:
    std::vector<Message> messages_;
    /// In a message's unit: a cent, unless some price is finer.
    std::int64_t tick_;
};

/// How closely the trades follow Nasdaq's.
struct Tally {
    std::uint64_t executions = 0;
    /// Executions that gave one trade, with the named order, at its price and size.
    std::uint64_t same_maker = 0;
    /// Shares traded by any step.
    std::int64_t volume = 0;

    /// `events` are those of the step's command.
    void count(const Step& step, std::span<const Event> events) noexcept;
};

}  // namespace pitside::lobster
