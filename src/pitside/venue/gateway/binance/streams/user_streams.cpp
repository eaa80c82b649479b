#include "pitside/venue/gateway/binance/streams/user_streams.hpp"

#include "pitside/base/overloaded.hpp"
#include "pitside/venue/gateway/order_reports.hpp"
#include "pitside/venue/shards/funds.hpp"

namespace pitside::venue::binance_gateway {
namespace {

/// Binance's execution type. It is empty for the close of a filled order, which its last trade has told.
std::string_view execution_type(const OrderReport& report) noexcept {
    constexpr auto closings = std::to_array<std::string_view>({"", "CANCELED", "EXPIRED", "TRADE_PREVENTION"});
    switch (report.kind) {
    case OrderReport::Kind::accepted:
    case OrderReport::Kind::triggered: return "NEW";
    case OrderReport::Kind::amended: return "REPLACED";
    case OrderReport::Kind::decremented: return "TRADE_PREVENTION";
    case OrderReport::Kind::traded: return "TRADE";
    case OrderReport::Kind::closed: break;
    }
    return closings[static_cast<std::size_t>(*report.state.closed)];
}

JsonWriter& write_total(JsonWriter& json, const Total& total) {
    const auto decimal = total.decimal();
    return decimal ? json.value(binance::padded(*decimal)) : json.value(binance::padded(total.text()));
}

}  // namespace

using binance::OrderReports;

/// One command's effects, on their way to those who follow its accounts.
class UserStreams::Publication {
public:
    Publication(UserStreams& streams, const Core& core)
        : streams_{streams},
          followed_{streams.subscribers_.followed_on(core.shard())},
          touched_{streams.touched_},
          core_{core} {}

    void run(const Effects& effects) {
        const Overloaded take_notice{
            [&](const FundsMoved& event) { moved(event.balance, event.amount); },
            [&](const FundsTransferred& event) { moved(event.balance, -event.amount); },
            [&](const AccountChanged& event) { streams_.subscribers_.find_audience(core_.shard(), event.account); },
            Ignore<AssetAdded, MarketChanged, KeyAdded, KeyRevoked, TierAdded, MarkChanged, FundingSettled,
                   MarginChanged, PositionChanged, Liquidated, Deleveraged, PositionSettled>{},
            IgnoreOperations{},
        };
        for (const Notice& notice : effects.notices()) std::visit(take_notice, notice);

        const auto wanted = [&](AccountId account) { return is_followed(account); };
        visit_order_reports(effects, wanted, [&](const OrderReport& report) { tell(report, effects); });
        for (const Order& member : ended_) report_if_done(member);
        effects.visit_postings([&](const Posting& posting) {
            if (posting.wallet == Wallet::spot && is_followed(posting.account))
                touched_.emplace_back(posting.account, posting.asset);
        });

        std::ranges::sort(touched_);
        touched_.erase(std::ranges::unique(touched_).begin(), touched_.end());
        for (auto first = touched_.begin(); first != touched_.end();) {
            const auto end = std::ranges::upper_bound(touched_, first->first, {}, &Touched::first);
            report_balances({first, end});
            first = end;
        }
        touched_.clear();
    }

private:
    [[nodiscard]] bool is_followed(AccountId account) const { return followed_.contains(account); }

    void send(AccountId account, const auto& write) { streams_.subscribers_.send(*followed_.at(account), write); }

    void tell(const OrderReport& report, const Effects& effects) {
        const Order& order = report.state.order;
        if (core_.catalog().market(order.market)->is_perpetual()) return;
        if (const std::string_view type = execution_type(report); !type.empty()) {
            const Listing listing = Listing::of(core_.catalog(), order.market);
            send(order.account, [&](JsonWriter& json, Dialect dialect) {
                OrderReports{json, listing, dialect, core_.time(), effects.prevented_matches()}.execution_report(
                    report.state, type, execution_id(core_, report.account_seq), report.trade);
            });
            for (const AssetId asset : {listing.base.id, listing.quote.id}) touched_.emplace_back(order.account, asset);
        }
        if (!binance::is_in_list(order)) return;
        if (report.kind == OrderReport::Kind::accepted) {
            accepted_.push_back(report.state);
            if (order.number == OrderNumber{binance::ListNumbers::of(order).last}) report_list(accepted_);
        } else if (report.kind == OrderReport::Kind::closed) {
            followed_.at(order.account)->closed_members[binance::list_id_of(order)].push_back(report.state);
            ended_.push_back(order);
        }
    }

    void report_list(std::span<const ReportedOrder> known) {
        const Order& member = known.front().order;
        const Listing listing = Listing::of(core_.catalog(), member.market);
        send(member.account, [&](JsonWriter& json, Dialect dialect) {
            OrderReports{json, listing, dialect, core_.time()}.list_status(binance::whole_list(known));
        });
    }

    void report_if_done(const Order& member) {
        const auto [first, last] = binance::ListNumbers::of(member);
        for (std::uint64_t number = first; number <= last; ++number) {
            if (core_.order(OrderNumber{number})) return;
        }
        const auto closed = followed_.at(member.account)->closed_members.extract(binance::list_id_of(member));
        if (closed) report_list(closed.mapped());
    }

    void moved(const Balance& balance, Units amount) {
        const AccountId account = balance.account;
        if (!is_followed(account)) return;
        const Asset& asset = *core_.catalog().asset(balance.asset);
        send(account, [&](JsonWriter& json, Dialect dialect) {
            json.begin_object().field("e", "balanceUpdate").field("E", dialect.count(core_.time()));
            json.field("a", asset.name.view()).field("d", binance::padded(amount, asset));
            json.field("T", dialect.count(core_.time())).end_object();
        });
    }

    /// They are all of one account.
    void report_balances(std::span<const Touched> balances) {
        const AccountId account = balances.front().first;
        send(account, [&](JsonWriter& json, Dialect dialect) {
            const std::int64_t time = dialect.count(core_.time());
            json.begin_object().field("e", "outboundAccountPosition").field("E", time).field("u", time);
            json.key("B").begin_array();
            for (const Touched& balance : balances) {
                const std::string_view asset = core_.catalog().asset(balance.second)->name.view();
                const Funds funds = funds_in_all(streams_.shards_, followed_.at(account)->account.view(), asset);
                write_total(json.begin_object().field("a", asset).key("f"), funds.free);
                write_total(json.key("l"), funds.locked).end_object();
            }
            json.end_array().end_object();
        });
    }

    UserStreams& streams_;
    const Subscribers::Followed& followed_;
    std::vector<Touched>& touched_;
    const Core& core_;
    /// The command's orders of lists.
    std::vector<ReportedOrder> accepted_;
    std::vector<Order> ended_;
};

void UserStreams::publish(const ServedShard& shard, const Effects& effects) {
    if (!subscribers_.empty()) Publication{*this, shard.core()}.run(effects);
}

}  // namespace pitside::venue::binance_gateway
