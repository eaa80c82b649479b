#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "pitside/venue/gateway/admin/risk.hpp"
#include "pitside/venue/shards/shards.hpp"

// What each of the admin's listings holds.
namespace pitside::venue {

using ListedRow =
    std::variant<Asset, Market, Account, Balance, Order, Key, ShardTransfer, MarginTier, MarkPrice, PerpetualPosition,
                 FuturesWallet, InsuranceFund, Indication, FeeRule, PostedIndex, PositionRisk>;

/// A listing's query, as one shard reads it.
struct RowSelection {
    std::optional<AccountId> account;
    MarketId market{};
    /// A part of an account's name.
    std::string search;
    std::uint64_t offset = 0;
    std::uint64_t limit = 1000;
};

[[nodiscard]] Result<RowSelection> parse_selection(std::string_view query, const Catalog& catalog,
                                                   const Shards& shards);

/// The selected rows of one shard. Commands may be applied between steps.
struct RowSource {
    using Take = FunctionRef<void(const ListedRow&)>;

    /// Does a little work, which may give rows, and returns false at the end.
    std::function<bool(Take)> step;
    /// Where it is known without counting.
    std::optional<std::uint64_t> total;
};

using RowSourceMaker = RowSource (*)(const Core&, const RowSelection&);

/// Null if there is no listing of that name.
[[nodiscard]] RowSourceMaker find_row_source(std::string_view name) noexcept;

}  // namespace pitside::venue
