#pragma once

#include <optional>
#include <string>
#include <variant>

#include "pitside/model/command.hpp"

// One line of an order script, as it was written: in names and decimals.
namespace pitside::script {

struct OrderLine {
    std::string account;
    std::string market;
    std::string id;
    Side side{};
    OrderType type{};
    TimeInForce tif{};
    SelfTradeMode stp{};
    bool post_only = false;
    Trigger trigger{};
    PositionSide position_side{};
    bool reduce_only = false;
    bool close_position = false;
    TriggerBy trigger_by{};
    std::optional<Decimal> price;
    std::optional<Decimal> qty;
    std::optional<Decimal> quote_qty;
    std::optional<Decimal> display_qty;
    std::optional<Decimal> stop_price;
    /// In basis points.
    std::optional<Decimal> trailing_delta;
    std::optional<Timestamp> expires_at;
};

struct AmendLine {
    std::string account;
    std::string id;
    std::optional<Decimal> qty;
    std::optional<Decimal> price;
};

struct CancelLine {
    std::string account;
    std::string id;
};

struct CancelAllLine {
    std::string account;
    std::optional<std::string> market;
};

struct ReplaceLine {
    std::string old_id;
    OrderLine order;
};

struct PairLine {
    OrderLine first;
    OrderLine second;
};

struct ListLine {
    OrderLine working;
    OrderLine pending;
    std::optional<OrderLine> other;
};

struct TransferLine {
    std::string account;
    std::string asset;
    Decimal amount;
    Wallet from{};
    Wallet to{};
};

struct SetMarginLine {
    std::string account;
    std::string market;
    std::optional<MarginMode> mode;
    std::optional<std::uint32_t> leverage;
};

struct PositionModeLine {
    std::string account;
    PositionMode mode{};
};

struct MoveMarginLine {
    std::string account;
    std::string market;
    Decimal amount;
    PositionSide position_side{};
};

struct AdjustLine {
    struct Part {
        std::string account;
        std::string asset;
        Decimal amount;
    };

    std::vector<Part> parts;
    Name reference;
    Why why;
};

/// Only a run with no clock of its own can obey it.
struct TimeLine {
    Timestamp now{};
};

/// An operator's line needs no catalog, and so is its `Action` already.
using Instruction =
    std::variant<Action, OrderLine, AmendLine, CancelLine, CancelAllLine, ReplaceLine, PairLine, ListLine, TransferLine,
                 SetMarginLine, PositionModeLine, MoveMarginLine, AdjustLine, TimeLine>;

}  // namespace pitside::script
