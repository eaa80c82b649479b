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
        : streams_{streams}, followed_{streams.followed_[core.shard()]}, touched_{streams.touched_}, core_{core} {}

    void run(const Effects& effects) {
        const Overloaded take_notice{
            [&](const FundsMoved& event) { moved(event.balance, event.amount); },
            [&](const FundsTransferred& event) { moved(event.balance, -event.amount); },
            [&](const AccountChanged& event) { find_audience(event.account); },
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

    /// A shard may open an account after its owner has subscribed.
    void find_audience(const Account& account) {
        const Account* const at_home = streams_.shards_.home().core().catalog().account(account.name.view());
        const auto found = streams_.audiences_.find(at_home == nullptr ? AccountId::none : at_home->id);
        if (found != streams_.audiences_.end()) followed_[account.id] = &found->second;
    }

    /// The event is written anew only for a subscriber of another dialect than the one before.
    void send(AccountId account, const auto& write) {
        std::string_view event;
        std::optional<Dialect> written;
        for (const Subscription& each : followed_.at(account)->subscriptions) {
            const Dialect dialect = each.client->dialect();
            if (std::exchange(written, dialect) != dialect) {
                event = streams_.event_.write([&](JsonWriter& json) { write(json, dialect); });
            }
            each.client->send_private(each.name, event);
        }
    }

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
    Followed& followed_;
    std::vector<Touched>& touched_;
    const Core& core_;
    /// The command's orders of lists.
    std::vector<ReportedOrder> accepted_;
    std::vector<Order> ended_;
};

void UserStreams::publish(const ServedShard& shard, const Effects& effects) {
    if (!audiences_.empty()) Publication{*this, shard.core()}.run(effects);
}

void UserStreams::subscribe(const Key& key, ClientSocket& client, std::string name) {
    Audience& audience = audiences_[key.account];
    audience.account = shards_.home().core().catalog().account(key.account)->name;
    audience.subscriptions.push_back({&client, key.id, std::move(name)});
    for (const ServedShard* const shard : shards_) {
        const Account* const account = shard->core().catalog().account(audience.account.view());
        if (account != nullptr) followed_[shard->number()][account->id] = &audience;
    }
}

void UserStreams::unsubscribe(AccountId account, const ClientSocket& client, std::string_view name) {
    remove_subscriptions(account,
                         [&](const Subscription& each) { return each.client == &client && each.name == name; });
}

void UserStreams::end(AccountId account, std::string_view name, FunctionRef<void(JsonWriter&, Dialect)> last_event) {
    remove_subscriptions(account, [&](const Subscription& each) {
        if (each.name != name) return false;
        each.client->send_private(name,
                                  event_.write([&](JsonWriter& json) { last_event(json, each.client->dialect()); }));
        return true;
    });
}

void UserStreams::remove_subscriptions(AccountId account, FunctionRef<bool(const Subscription&)> unwanted) {
    const auto found = audiences_.find(account);
    if (found == audiences_.end()) return;
    std::erase_if(found->second.subscriptions, unwanted);
    if (!found->second.subscriptions.empty()) return;
    for (const ServedShard* const shard : shards_) {
        const Account* const there = shard->core().catalog().account(found->second.account.view());
        if (there != nullptr) followed_[shard->number()].erase(there->id);
    }
    audiences_.erase(found);
}

void UserStreams::revoke(KeyId key) {
    for (const auto& [account, audience] : audiences_) {
        for (const Subscription& each : audience.subscriptions) {
            if (each.key == key) each.client->close(transport::CloseCode::policy_violation, "the key was revoked");
        }
    }
}

}  // namespace pitside::venue::binance_gateway
