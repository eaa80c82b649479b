#include "pitside/venue/gateway/binance/futures/user_streams.hpp"

#include <algorithm>

#include "pitside/base/overloaded.hpp"
#include "pitside/protocol/binance/futures/terms.hpp"
#include "pitside/venue/gateway/binance/futures/account_trades.hpp"
#include "pitside/venue/gateway/binance/futures/portfolio.hpp"
#include "pitside/venue/gateway/order_reports.hpp"

namespace pitside::venue::binance_gateway::futures {
namespace {

/// Binance's execution type. It is empty for the close of a filled order, which its last trade has told.
std::string_view execution_type(const OrderReport& report) noexcept {
    switch (report.kind) {
    case OrderReport::Kind::accepted:
    case OrderReport::Kind::triggered: return "NEW";
    case OrderReport::Kind::amended:
    case OrderReport::Kind::decremented: return "AMENDMENT";
    case OrderReport::Kind::traded: return report.state.order.id.empty() ? "CALCULATED" : "TRADE";
    case OrderReport::Kind::closed: break;
    }
    const CloseReason reason = *report.state.closed;
    return reason == CloseReason::filled ? "" : reason == CloseReason::canceled ? "CANCELED" : "EXPIRED";
}

}  // namespace

/// One command's effects, on their way to those who follow its accounts. Each account hears of its own in order, but of
/// a trade's change to its position before the trade, as at Binance.
class UserStreams::Publication {
public:
    Publication(UserStreams& streams, const Core& core, const Command& command, const Effects& effects)
        : streams_{streams},
          followed_{streams.subscribers_.followed_on(core.shard())},
          notices_{streams.notices_},
          core_{core},
          command_{command},
          effects_{effects} {}

    void run() {
        for (const Notice& notice : effects_.notices()) note(notice);
        std::ranges::sort(notices_, {}, key_of);
        const auto wanted = [&](AccountId account) { return followed_.contains(account); };
        visit_order_reports(effects_, wanted, [&](const OrderReport& report) { tell(report); });
        for (AccountNotice& each : notices_) tell(each);
        notices_.clear();
        if (revalued_ != MarketId::none) streams_.margin_calls_.check(core_, revalued_);
    }

private:
    static std::pair<AccountId, std::uint64_t> key_of(const AccountNotice& each) noexcept {
        return {each.account, each.account_seq};
    }

    void note(const Notice& notice) {
        const auto keep = [&](AccountId account, std::uint64_t account_seq) {
            if (followed_.contains(account)) notices_.push_back({account, account_seq, &notice});
        };
        if (const auto* const changed = std::get_if<PositionChanged>(&notice)) {
            keep(changed->position.account, changed->account_seq);
        } else if (const auto* const transferred = std::get_if<FundsTransferred>(&notice)) {
            if (transferred->other == Wallet::futures) keep(transferred->balance.account, transferred->account_seq);
        } else if (const auto* const margin = std::get_if<MarginChanged>(&notice)) {
            keep(margin->settings.account, margin->account_seq);
        } else if (const auto* const marked = std::get_if<MarkChanged>(&notice)) {
            revalued_ = marked->mark.market;
        } else if (const auto* const funded = std::get_if<FundingSettled>(&notice)) {
            revalued_ = funded->mark.market;
        } else if (const auto* const opened = std::get_if<AccountChanged>(&notice)) {
            streams_.subscribers_.find_audience(core_.shard(), opened->account);
        }
    }

    void send(AccountId account, const auto& write) { streams_.subscribers_.send(*followed_.at(account), write); }

    /// Tells the account's notices from before that number, and gives the next.
    AccountNotice* tell_until(AccountId account, std::uint64_t account_seq) {
        const auto end = std::ranges::lower_bound(notices_, std::pair{account, account_seq}, {}, key_of);
        auto first = end;
        while (first != notices_.begin() && std::prev(first)->account == account && !std::prev(first)->is_told) --first;
        for (; first != end; ++first) tell(*first);
        return end == notices_.end() ? nullptr : &*end;
    }

    void tell(const OrderReport& report) {
        const Order& order = report.state.order;
        if (!core_.catalog().market(order.market)->is_perpetual()) return;
        const Listing listing = Listing::of(core_.catalog(), order.market);
        const auto tell_algo = [&](std::string_view status) {
            send(order.account, [&](JsonWriter& json, Dialect dialect) {
                usdm::OrderReports{json, listing, dialect, core_.time()}.algo_update(report.state, status);
            });
        };
        if (report.trade != nullptr) return tell_trade(report, listing);
        tell_until(order.account, report.account_seq);
        if (report.kind == OrderReport::Kind::triggered) {
            tell_algo("TRIGGERING");
            tell_algo("TRIGGERED");
        }
        const std::string_view type = execution_type(report);
        if (!order.waiting && !type.empty()) tell_order(order.account, listing, report.state, type, nullptr);
        const bool is_finished = report.kind == OrderReport::Kind::closed && usdm::is_algo(order);
        if (order.waiting || is_finished) tell_algo(usdm::algo_status_of(report.state));
    }

    /// A trade's two fills are followed by the two changes of position.
    void tell_trade(const OrderReport& report, const Listing& listing) {
        const Order& order = report.state.order;
        const Trade& trade = *report.trade;
        const bool is_with_itself = trade.maker.account == trade.taker.account;
        AccountNotice& notice = *tell_until(order.account, report.account_seq + (is_with_itself ? 2 : 1));
        const auto& changed = std::get<PositionChanged>(*notice.notice);
        notice.is_told = true;
        tell_position(changed, "ORDER");
        usdm::AccountTrade side = side_of(history::past_trade(0, 0, trade), trade.maker.order == order.number);
        side.profit = changed.amount;
        tell_order(order.account, listing, report.state, execution_type(report), &side);
    }

    void tell_order(AccountId account, const Listing& listing, const ReportedOrder& state, std::string_view type,
                    const usdm::AccountTrade* trade) {
        usdm::RestingValue resting;
        core_.perpetuals().visit_exposures(account, [&](const PositionExposure& exposure) {
            if (exposure.position.market == listing.market.id && exposure.position.side == state.order.position_side)
                resting = {exposure.resting_buys, exposure.resting_sells};
        });
        send(account, [&](JsonWriter& json, Dialect dialect) {
            usdm::OrderReports{json, listing, dialect, core_.time()}.order_update(state, type, resting, trade);
        });
    }

    void tell(AccountNotice& each) {
        if (std::exchange(each.is_told, true)) return;
        if (const auto* const changed = std::get_if<PositionChanged>(each.notice)) {
            if (changed->cause == PositionCause::trade) return tell_off_book(*changed);
            tell_position(*changed, changed->cause == PositionCause::funding ? "FUNDING_FEE" : "MARGIN_TRANSFER");
        } else if (const auto* const transferred = std::get_if<FundsTransferred>(each.notice)) {
            const AssetId asset = transferred->balance.asset;
            tell_account(each.account, {transferred->amount > Units{} ? "DEPOSIT" : "WITHDRAW",
                                        *core_.catalog().asset(asset), transferred->futures_balance,
                                        isolated_margin(each.account, asset, nullptr), transferred->amount});
        } else {
            tell_settings(std::get<MarginChanged>(*each.notice).settings);
        }
    }

    void tell_settings(const MarginSettings& settings) {
        const usdm::ValuedPosition position = empty_position(core_, settings.account, settings.market, {});
        if (command_.action.get_if<SetMargin>()->leverage) {
            return send(settings.account, [&](JsonWriter& json, Dialect dialect) {
                usdm::AccountReports{json, dialect, core_.time()}.leverage_update(position.listing, settings.leverage);
            });
        }
        const Portfolio portfolio{core_, *core_.catalog().account(settings.account)};
        for (const usdm::ValuedWallet& wallet : portfolio.wallets()) {
            if (wallet.asset.id != position.listing.quote.id) continue;
            portfolio.visit_positions(settings.market, [&](const usdm::ValuedPosition& each) {
                tell_account(
                    settings.account,
                    {"MARGIN_TYPE_CHANGE", wallet.asset, wallet.wallet.balance, wallet.isolated_margin, {}, &each});
            });
        }
    }

    /// A trade that no order made is told as an order that the venue placed and filled at once.
    void tell_off_book(const PositionChanged& changed) {
        const AccountId account = changed.position.account;
        auto [entry, is_new] = off_book_.try_emplace(account);
        if (is_new) entry->second = off_book_trades_of(account);
        std::deque<usdm::AccountTrade>& trades = entry->second;
        tell_position(changed, "ORDER");
        if (trades.empty()) return;
        usdm::AccountTrade trade = trades.front();
        trades.pop_front();
        trade.profit = changed.amount;
        const Listing listing = Listing::of(core_.catalog(), trade.market);
        tell_order(account, listing, usdm::forced_order(trade, listing), "CALCULATED", &trade);
    }

    /// They are made of history's rows, so that they have the ids that a later query gives.
    std::deque<usdm::AccountTrade> off_book_trades_of(AccountId account) {
        if (records_.empty()) {
            const auto keep = [&](const OneOf<PastTrade, history::PastLiquidation, history::PastPosting> auto& row) {
                records_.emplace_back(row);
            };
            history::for_each_record(core_.seq(), effects_, Overloaded{keep, Ignore<PastOrder>{}}, core_.time());
        }
        AccountTrades own{account};
        for (const auto& record : records_) std::visit([&](const auto& row) { own.add(row); }, record);
        for (usdm::AccountTrade& trade : own.trades) {
            if (!trade.is_off_book())
                trade.position_side = order_after(core_, effects_, trade.order).order.position_side;
        }
        own.settle();
        std::deque<usdm::AccountTrade> trades;
        std::ranges::copy_if(own.trades, std::back_inserter(trades), &usdm::AccountTrade::is_off_book);
        return trades;
    }

    void tell_position(const PositionChanged& changed, std::string_view reason) {
        const PerpetualPosition& position = changed.position;
        streams_.margin_calls_.follow(position);
        usdm::ValuedPosition shown = valued(core_, {position});
        shown.position.unrealised_profit = shown.notional() + (position.qty < Lots{} ? position.cost : -position.cost);
        const Asset& asset = shown.listing.quote;
        const bool is_funding = changed.cause == PositionCause::funding;
        tell_account(
            position.account,
            {reason, asset, changed.wallet, position.margin + isolated_margin(position.account, asset.id, &position),
             is_funding ? changed.amount : Units{}, is_funding && !shown.is_isolated() ? nullptr : &shown,
             is_funding ? shown.listing.symbol() : ""});
    }

    void tell_account(AccountId account, const usdm::AccountUpdate& update) {
        send(account, [&](JsonWriter& json, Dialect dialect) {
            usdm::AccountReports{json, dialect, core_.time()}.account_update(update);
        });
    }

    /// Of the account's positions in the asset but one, as the command has left them.
    [[nodiscard]] Units isolated_margin(AccountId account, AssetId asset, const PerpetualPosition* but) const {
        Units sum;
        core_.perpetuals().visit_exposures(account, [&](const PositionExposure& exposure) {
            const PerpetualPosition& each = exposure.position;
            if (!each.margin || (but != nullptr && each.market == but->market && each.side == but->side)) return;
            if (core_.catalog().market(each.market)->quote == asset) sum += each.margin;
        });
        return sum;
    }

    UserStreams& streams_;
    const Subscribers::Followed& followed_;
    std::vector<AccountNotice>& notices_;
    const Core& core_;
    const Command& command_;
    const Effects& effects_;
    MarketId revalued_{};
    std::vector<std::variant<PastTrade, history::PastLiquidation, history::PastPosting>> records_;
    /// Each account's that have not been told yet.
    std::map<AccountId, std::deque<usdm::AccountTrade>> off_book_;
};

void UserStreams::publish(const Core& core, const Command& command, const Effects& effects) {
    Publication{*this, core, command, effects}.run();
}

}  // namespace pitside::venue::binance_gateway::futures
