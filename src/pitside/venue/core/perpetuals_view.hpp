#pragma once

#include <optional>
#include <span>

#include "pitside/base/function_ref.hpp"
#include "pitside/model/perpetual.hpp"

namespace pitside::venue {

namespace core {
struct Shard;
}

/// A position, which may be empty, with what its resting orders add.
struct PositionExposure {
    /// With no liquidation price.
    PerpetualPosition position;
    Units resting_buys;
    Units resting_sells;
    /// What it takes from the wallet's available funds.
    Units required;
};

/// A core's queries about perpetual futures. An id that names nothing, or a spot market, gives an empty answer.
class PerpetualsView {
public:
    explicit PerpetualsView(const core::Shard& shard) noexcept : shard_{shard} {}

    [[nodiscard]] bool has_markets() const noexcept;
    /// That an order or a mark may have.
    [[nodiscard]] Ticks largest_price(MarketId market) const noexcept;

    /// Of each perpetual market, by id.
    void visit_marks(FunctionRef<void(const MarkPrice&)> visit) const;
    [[nodiscard]] std::optional<MarkPrice> mark(MarketId market) const noexcept;
    [[nodiscard]] const IndexState* index(MarketId market) const noexcept;
    [[nodiscard]] std::span<const MarginTier> tiers(MarketId market) const noexcept;

    /// What the account would trade with, also if it has never chosen.
    [[nodiscard]] std::optional<MarginSettings> margin(AccountId account, MarketId market) const noexcept;

    /// The open ones, by asset, then by market, and `long` before `short`.
    void visit_positions(AccountId account, FunctionRef<void(const PerpetualPosition&)> visit) const;
    /// Those that are open or have a resting order, in the same order, and far faster.
    void visit_exposures(AccountId account, FunctionRef<void(const PositionExposure&)> visit) const;
    /// Those that are not zero, or have a position or a resting order, by asset.
    void visit_wallets(AccountId account, FunctionRef<void(const FuturesWallet&)> visit) const;
    /// Of each asset that settles a market or has a fund.
    void visit_funds(FunctionRef<void(const InsuranceFund&)> visit) const;

private:
    const core::Shard& shard_;
};

}  // namespace pitside::venue
