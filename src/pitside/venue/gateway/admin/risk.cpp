#include "pitside/venue/gateway/admin/risk.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <vector>

#include "pitside/base/json_writer.hpp"
#include "pitside/protocol/script/printer.hpp"
#include "pitside/venue/gateway/admin/rows.hpp"

namespace pitside::venue {
namespace {

struct PoolMargin {
    Units maintenance;
    Units equity;

    [[nodiscard]] double ratio() const noexcept {
        if (equity <= Units{}) return std::numeric_limits<double>::infinity();
        return static_cast<double>(maintenance.count) / static_cast<double>(equity.count);
    }
};

void visit_risks(const Core& core, AccountId account, FunctionRef<void(const PositionRisk&)> visit) {
    std::vector<PerpetualPosition> positions;
    core.perpetuals().visit_positions(account, [&](const PerpetualPosition& each) { positions.push_back(each); });
    if (positions.empty()) return;

    std::map<AssetId, PoolMargin> cross_pools;
    const auto cross_pool_of = [&](const PerpetualPosition& position) -> PoolMargin& {
        return cross_pools[core.catalog().market(position.market)->quote];
    };
    core.perpetuals().visit_wallets(
        account, [&](const FuturesWallet& wallet) { cross_pools[wallet.asset].equity = wallet.equity; });
    for (const PerpetualPosition& position : positions) {
        if (position.mode == MarginMode::cross) cross_pool_of(position).maintenance += position.maintenance_margin;
    }
    for (const PerpetualPosition& position : positions) {
        const PoolMargin alone{position.maintenance_margin, position.margin + position.unrealised_profit};
        visit({position, (position.mode == MarginMode::cross ? cross_pool_of(position) : alone).ratio()});
    }
}

/// `highest` is sorted, and on a tie the one that came first stays ahead.
void rank_risk(std::vector<PositionRisk>& highest, const PositionRisk& risk) {
    highest.insert(std::ranges::upper_bound(highest, risk.margin_ratio, std::greater{}, &PositionRisk::margin_ratio),
                   risk);
    if (highest.size() > most_risks) highest.pop_back();
}

}  // namespace

RowSource list_risks(const Core& core, const RowSelection& selection) {
    const auto& accounts = core.catalog().accounts();
    return {[&core, &accounts, only = selection.account, market = selection.market,
             next = selection.account ? accounts.find(*selection.account) : accounts.begin(),
             highest = std::vector<PositionRisk>{}](RowSource::Take take) mutable {
        if (next == accounts.end() || only.value_or(next->first) != next->first) {
            for (const PositionRisk& risk : highest) take(risk);
            return false;
        }
        visit_risks(core, (next++)->first, [&](const PositionRisk& risk) {
            if (market == MarketId::none || market == risk.position.market) rank_risk(highest, risk);
        });
        return true;
    }};
}

std::string to_json(const PostedIndex& index, const Catalog& catalog) {
    std::string text;
    JsonWriter json{text};
    json.begin_object().field("market", catalog.market(index.market)->name.view());
    json.field("price", to_string(index.price)).field("time", index.time.time_since_epoch().count()).end_object();
    return text;
}

std::string to_json(const PositionRisk& risk, const Catalog& catalog) {
    std::string text;
    script::Printer{catalog, [&](std::string_view line) { text = line; }}.entry(risk.position);
    text.pop_back();
    const bool has_equity = std::isfinite(risk.margin_ratio);
    return fmt::format(R"({},"margin_ratio":{}}})", text,
                       has_equity ? fmt::format(R"("{:.4f}")", risk.margin_ratio) : "null");
}

}  // namespace pitside::venue
