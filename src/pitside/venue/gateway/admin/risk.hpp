#pragma once

#include <string>

#include "pitside/venue/core/core.hpp"

// What an operator watches in perpetuals, beyond the core's own records.
namespace pitside::venue {

struct RowSelection;
struct RowSource;

/// A market's latest index price.
struct PostedIndex {
    MarketId market{};
    Decimal price;
    Timestamp time{};
};

struct PositionRisk {
    PerpetualPosition position;
    /// Its pool's maintenance margin over its equity. The pool is due at 1, and this is infinite with no equity.
    double margin_ratio = 0;
};

constexpr std::size_t most_risks = 100;

/// The `most_risks` positions with the highest margin ratios, highest first.
[[nodiscard]] RowSource list_risks(const Core& core, const RowSelection& selection);

/// Each as one object.
[[nodiscard]] std::string to_json(const PostedIndex& index, const Catalog& catalog);
[[nodiscard]] std::string to_json(const PositionRisk& risk, const Catalog& catalog);

}  // namespace pitside::venue
