#pragma once

#include <map>
#include <set>
#include <vector>

#include "pitside/venue/core/core.hpp"
#include "pitside/venue/history/rows.hpp"

namespace pitside::venue::history {

/// Values the trades of one journal. It remembers each market's terms, which are slow to work out.
class Valuer {
public:
    [[nodiscard]] const Valuation& valuation(const Catalog& catalog, MarketId market) {
        return terms(catalog, market).valuation;
    }
    [[nodiscard]] ValuedTrade value(const Catalog& catalog, const PastTrade& trade);
    [[nodiscard]] ValuedBust value(const Catalog& catalog, const PastBust& bust) {
        return {value(catalog, bust.reversal), bust.trade_time};
    }

private:
    struct Terms {
        AssetId base{};
        AssetId quote{};
        Valuation valuation;
    };

    const Terms& terms(const Catalog& catalog, MarketId market);

    std::vector<std::optional<Terms>> markets_;
};

/// Derives history's rows from effects. Writing, rebuilding and reconciling all go through it.
class Recorder {
public:
    /// The core has just given the effects.
    void record(const Core& core, const Command& command, Outcome outcome, const Effects& effects);
    void record(const Catalog& catalog, std::span<const Record> records);

    /// To go on from the middle of a minute: a candle as it was stored, or else each of its trades.
    void reopen(const Candle& candle);
    void add_to_candle(const Catalog& catalog, const ValuedTrade& valued);

    /// Keeps the trade that a row of `busts` names out of its candle. Otherwise it is the store that mends a candle.
    void foresee_bust(const Row& bust);

    /// How many rows wait, candles aside.
    [[nodiscard]] std::size_t size() const noexcept {
        return orders_.size() + trades_.size() + transfers_.size() + postings_.size() + liquidations_.size() +
               fundings_.size() + busts_.size() + operations_.size();
    }

    /// The rows since the last `clear`, table by table and in key order. A candle comes again each time it has changed,
    /// unless `candles_before` holds it back until its minute is over.
    void emit(const Catalog& catalog, RowSink sink, Timestamp candles_before = Timestamp::max()) const;

    // The same in parts.
    [[nodiscard]] std::span<const PastOrder> orders() const noexcept { return orders_; }
    [[nodiscard]] std::span<const ValuedTrade> trades() const noexcept { return trades_; }
    [[nodiscard]] bool has_busts() const noexcept { return !busts_.empty(); }
    void emit_others(const Catalog& catalog, RowSink sink, Timestamp candles_before = Timestamp::max()) const;

    /// Forgets what `emit` gives.
    void clear(Timestamp candles_before = Timestamp::max());

private:
    struct OpenCandle {
        Candle candle;
        bool changed = false;
    };

    void add(const Catalog& /*catalog*/, const PastOrder& order) { orders_.push_back(order); }
    void add(const Catalog& catalog, const PastTrade& trade);
    void add(const Catalog& /*catalog*/, const Transfer& transfer) { transfers_.push_back(transfer); }
    void add(const Catalog& /*catalog*/, const PastPosting& posting) { postings_.push_back(posting); }
    void add(const Catalog& /*catalog*/, const PastLiquidation& liquidation) { liquidations_.push_back(liquidation); }
    void add(const Catalog& /*catalog*/, const PastFunding& funding) { fundings_.push_back(funding); }
    void add(const Catalog& catalog, const PastBust& bust) { busts_.push_back(valuer_.value(catalog, bust)); }
    void add(const Catalog& /*catalog*/, const Operation& operation) { operations_.push_back(operation); }

    Valuer valuer_;
    std::vector<PastOrder> orders_;
    std::vector<ValuedTrade> trades_;
    std::vector<Transfer> transfers_;
    std::vector<PastPosting> postings_;
    std::vector<PastLiquidation> liquidations_;
    std::vector<PastFunding> fundings_;
    std::vector<ValuedBust> busts_;
    std::vector<Operation> operations_;
    /// By number and market.
    std::set<std::pair<std::uint64_t, std::string>> foreseen_busts_;
    std::map<std::pair<Timestamp, MarketId>, OpenCandle> candles_;
};

}  // namespace pitside::venue::history
