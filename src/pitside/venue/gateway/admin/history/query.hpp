#pragma once

#include <optional>
#include <span>
#include <string>

#include "pitside/base/result.hpp"
#include "pitside/base/time.hpp"

// The parameters of the routes that read history.
namespace pitside::venue {

struct HistoryQuery {
    std::optional<std::string> account;
    std::optional<std::string> market;
    std::optional<std::string> op;
    std::optional<Timestamp> from;
    std::optional<Timestamp> to;
    std::size_t limit = 100;
    bool has_lines = true;
    bool is_csv = false;

    /// Refuses a parameter that is not among the `known`. `shard` is always known, and passed over.
    [[nodiscard]] static Result<HistoryQuery> parse(std::string_view query, std::span<const std::string_view> known);
};

}  // namespace pitside::venue
