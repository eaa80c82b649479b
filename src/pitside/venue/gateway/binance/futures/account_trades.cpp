#include "pitside/venue/gateway/binance/futures/account_trades.hpp"

#include <algorithm>

namespace pitside::venue::binance_gateway::futures {
namespace {

using history::PastLiquidation;
using history::PastPosting;

/// In hedge mode, its side says that it realises nothing.
bool only_opens(const usdm::AccountTrade& trade) noexcept {
    return trade.position_side == (trade.side == Side::buy ? PositionSide::long_side : PositionSide::short_side);
}

/// The side that was settled first: the maker, or the position that was deleveraged.
bool is_settled_first(const usdm::AccountTrade& trade) noexcept {
    return trade.is_maker || trade.cause == usdm::Cause::deleveraging;
}

}  // namespace

usdm::AccountTrade side_of(const PastTrade& trade, bool as_maker) noexcept {
    const Party& party = as_maker ? trade.maker : trade.taker;
    return {.place = trade.place,
            .market = trade.market,
            .id = trade.number,
            .order = party.order,
            .cause = party.id.empty() ? usdm::Cause::liquidation : usdm::Cause::order,
            .side = as_maker ? opposite(trade.taker_side) : trade.taker_side,
            .is_maker = as_maker,
            .price = trade.price,
            .qty = trade.qty,
            .fee = party.fee};
}

void AccountTrades::add(const PastTrade& trade) {
    if (trade.maker.account == account_) trades.push_back(side_of(trade, true));
    if (trade.taker.account == account_) trades.push_back(side_of(trade, false));
}

void AccountTrades::add(const PastLiquidation& liquidation) {
    if (liquidation.kind == PastLiquidation::Kind::liquidation) {
        liquidation_ = liquidation.account == account_ ? std::optional{liquidation} : std::nullopt;
        return;
    }
    const auto add_side = [&](const PastLiquidation& of, usdm::Cause cause) {
        const std::uint64_t id = usdm::off_book_id(liquidation.place);
        trades.push_back({.place = liquidation.place,
                          .market = liquidation.market,
                          .id = id,
                          .order = OrderNumber{id},
                          .cause = cause,
                          .side = of.side,
                          .position_side = of.position_side,
                          .price = liquidation.price,
                          .qty = liquidation.qty});
    };
    const bool is_deleveraging = liquidation.kind == PastLiquidation::Kind::deleveraging;
    if (liquidation.account == account_)
        add_side(liquidation, is_deleveraging ? usdm::Cause::deleveraging : usdm::Cause::settlement);
    if (liquidation_ && liquidation_->place.seq == liquidation.place.seq)
        add_side(*liquidation_, usdm::Cause::liquidation);
}

void AccountTrades::add(const PastPosting& posting) {
    const auto& [account, asset, wallet, kind, side, market, amount] = posting.posting;
    const bool is_of_trade =
        kind == PostingKind::realised_profit || kind == PostingKind::fee || kind == PostingKind::liquidation_fee;
    if (is_of_trade && account == account_ && (wallet == Wallet::futures || wallet == Wallet::margin)) {
        postings_.push_back(posting);
    }
}

void AccountTrades::settle() {
    std::ranges::sort(trades, {},
                      [](const usdm::AccountTrade& each) { return std::pair{each.place, !is_settled_first(each)}; });
    std::span<const PastPosting> postings = postings_;
    for (usdm::AccountTrade& trade : trades) {
        while (!postings.empty() && postings.front().place.seq < trade.place.seq) postings = postings.subspan(1);
        settle(trade, postings);
    }
}

/// A trade posts its profit and then its fee, in up to two parts, and leaves out what is zero.
void AccountTrades::settle(usdm::AccountTrade& trade, std::span<const PastPosting>& postings) {
    const auto take = [&](PostingKind kind) -> Units {
        if (postings.empty()) return {};
        const auto& [place, posting] = postings.front();
        if (place.seq != trade.place.seq || posting.market != trade.market || posting.kind != kind) return {};
        if (!trade.fee && posting.position_side != trade.position_side) return {};
        trade.position_side = posting.position_side;
        sources[place] = trade.id;
        postings = postings.subspan(1);
        return posting.amount;
    };
    if (!only_opens(trade)) trade.profit = take(PostingKind::realised_profit);
    const PostingKind fee_kind =
        trade.cause == usdm::Cause::liquidation ? PostingKind::liquidation_fee : PostingKind::fee;
    if (trade.is_off_book()) {
        if (trade.cause == usdm::Cause::liquidation) trade.fee = -take(fee_kind);
        return;
    }
    for (Units unpaid = trade.fee; unpaid;) {
        const Units part = take(fee_kind);
        if (!part) return;
        unpaid += part;
    }
}

}  // namespace pitside::venue::binance_gateway::futures
