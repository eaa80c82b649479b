#pragma once

#include "pitside/base/function_ref.hpp"
#include "pitside/model/catalog.hpp"
#include "pitside/protocol/script/instruction.hpp"
#include "pitside/protocol/script/subject.hpp"

namespace pitside::script {

struct Translation {
    Action action;
    Subject subject;
};

/// The market of an account's open order, or `none`. An amend names no market, yet counts in its ticks and lots.
using MarketOfOrder = FunctionRef<MarketId(AccountId, const ClientId&)>;

/// Never fails: what the rules refuse is put so that the core rejects it, in the rules' order. A `TimeLine` gives a
/// `Tick`, whose time is the caller's to set.
[[nodiscard]] Translation translate(const Instruction& instruction, const Catalog& catalog, MarketOfOrder market_of);

}  // namespace pitside::script
