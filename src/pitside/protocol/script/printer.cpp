#include "pitside/protocol/script/printer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/json_writer.hpp"
#include "pitside/base/overloaded.hpp"
#include "pitside/model/notation.hpp"

namespace pitside::script {
namespace {

template <class Id, class Entry>
std::vector<const Entry*> by_name(const std::map<Id, Entry>& entries) {
    std::vector<const Entry*> sorted;
    sorted.reserve(entries.size());
    for (const auto& [id, entry] : entries) sorted.push_back(&entry);
    std::ranges::sort(sorted, {}, [](const Entry* entry) { return entry->name.view(); });
    return sorted;
}

std::string_view event_name_of(const FundsMoved& moved) noexcept {
    if (moved.cause == FundsCause::external) return moved.amount < Units{} ? "withdrawn" : "deposited";
    return moved.amount < Units{} ? "debited" : "credited";
}

bool is_rejection(const Event& event) { return std::holds_alternative<Rejected>(event); }

}  // namespace

/// One object in the making. Each `add` appends the fields of one thing.
class Printer::Line {
public:
    explicit Line(Printer& printer) : printer_{printer}, catalog_{printer.catalog_}, json_{printer.text_} {
        printer.text_.clear();
        json_.begin_object();
    }

    void end() {
        json_.end_object();
        printer_.sink_(printer_.text_);
    }

    Line& event(std::string_view kind, Sequence seq) { return text("event", kind).number("seq", seq); }

    Line& text(std::string_view key, std::string_view value) {
        if (!value.empty()) json_.field(key, value);
        return *this;
    }

    Line& add(const Asset& asset) {
        json_.field("asset", asset.name.view()).field("decimals", asset.decimals);
        return *this;
    }

    Line& add(const Market& market) {
        const Asset* quote = catalog_.asset(market.quote);
        name("market", &market)
            .name("base", catalog_.asset(market.base))
            .text("base", market.base_name.view())
            .name("quote", quote);
        text("tick", to_string(market.tick)).text("lot", to_string(market.lot));
        text("maker_fee", to_string(market.maker_fee)).text("taker_fee", to_string(market.taker_fee));
        text("status", to_string(market.state));
        if_given("min_qty", market.min_qty, &market).if_given("max_qty", market.max_qty, &market);
        if_given("min_notional", market.min_notional, quote).if_given("max_notional", market.max_notional, quote);
        if (market.price_band) text("price_band", to_string(market.price_band));
        number("max_open_orders", market.max_open_orders);
        if_given("price_step", market.price_step, &market).if_given("qty_step", market.qty_step, &market);
        number("auction_ends_at", market.auction_ends_at.time_since_epoch().count());
        if (market.volatility_limit) {
            text("volatility_limit", to_string(market.volatility_limit));
            number("volatility_window", market.volatility_window).number("volatility_call", market.volatility_call);
        }
        if (!market.is_perpetual()) return *this;
        keyword("kind", market.kind).text("liquidation_fee", to_string(market.liquidation_fee));
        return number("funding_interval", market.funding_interval).number("index_timeout", market.index_timeout);
    }

    Line& add(const Account& account) {
        json_.field("account", account.name.view()).field("frozen", account.frozen);
        if (account.closed) json_.field("closed", true);
        add_rates(account).text("fee_tier", account.fee_tier.view());
        return number("max_open_orders", account.max_open_orders).keyword("position_mode", account.position_mode);
    }

    Line& add(const Balance& balance) {
        const Asset* asset = catalog_.asset(balance.asset);
        name("account", catalog_.account(balance.account)).name("asset", asset);
        amount("free", balance.free, asset).amount("locked", balance.locked, asset);
        return if_given("max_open_notional", balance.max_open_notional, asset);
    }

    Line& add(const SetCapacity& capacity) {
        if (capacity.orders) json_.field("orders", *capacity.orders);
        if (capacity.accounts) json_.field("accounts", *capacity.accounts);
        if (capacity.markets) json_.field("markets", *capacity.markets);
        if (capacity.sessions) json_.field("sessions", *capacity.sessions);
        if (capacity.account_orders) json_.field("account_orders", *capacity.account_orders);
        if (capacity.cancel_slice) json_.field("cancel_slice", *capacity.cancel_slice);
        if (capacity.search_rate) json_.field("search_rate", *capacity.search_rate);
        return *this;
    }

    Line& add(const Order& order) {
        const Market* market = catalog_.market(order.market);
        identify(order).text("side", to_string(order.side)).if_given("price", order.price, market);
        if_given("qty", order.qty, market).amount("left", order.left, market);
        if (order.filled) add_progress(order);
        return add_terms(order).time("created", order.created).time("updated", order.updated);
    }

    Line& add(const Closed& closed) {
        identify(closed.order).text("reason", to_string(closed.reason));
        return add_progress(closed.order).time("time", closed.order.updated);
    }

    Line& add(const Trade& trade) {
        const Market* market = catalog_.market(trade.market);
        name("market", market).amount("price", trade.price, market).amount("qty", trade.qty, market);
        id("maker", trade.maker.id, trade.maker.account).id("taker", trade.taker.id, trade.taker.account);
        text("taker_side", to_string(trade.taker_side));
        const Asset* maker_asset = catalog_.asset(trade.maker.fee_asset);
        const Asset* taker_asset = catalog_.asset(trade.taker.fee_asset);
        amount("maker_fee", trade.maker.fee, maker_asset).name("maker_fee_asset", maker_asset);
        amount("taker_fee", trade.taker.fee, taker_asset).name("taker_fee_asset", taker_asset);
        name("maker_account", catalog_.account(trade.maker.account));
        name("taker_account", catalog_.account(trade.taker.account));
        return number("number", trade.number).time("time", trade.time);
    }

    Line& add(const BookUpdate& update) {
        const Market* market = catalog_.market(update.market);
        name("market", market).text("side", to_string(update.level.side));
        amount("price", update.level.price, market).amount("qty", update.level.qty, market);
        return number("number", update.number);
    }

    Line& add(const FundsMoved& moved) {
        add(moved.balance).amount("amount", std::max(moved.amount, -moved.amount), catalog_.asset(moved.balance.asset));
        return keyword("cause", moved.cause).text("reference", moved.reference.view()).time("time", moved.time);
    }

    Line& add(const Key& key) {
        add(key.id).name("account", catalog_.account(key.account));
        return text("rights", to_string(key.rights)).time("time", key.created);
    }

    Line& add(KeyId key) { return text("api_key", fmt::format("{:016x}", static_cast<std::uint64_t>(key))); }

    Line& add(Reason reason, const Subject& subject) {
        text("reason", to_string(reason)).text("op", subject.op).text("account", subject.account);
        text("id", subject.id).text("market", subject.market).text("asset", subject.asset);
        const auto found = std::ranges::find(subject.explanations, reason, &Subject::Explanation::reason);
        return found == subject.explanations.end() ? *this : text("message", found->message);
    }

    Line& add(const MarginTier& tier) {
        name("market", catalog_.market(tier.market)).if_given("up_to", tier.up_to, quote_of(tier));
        return number("max_leverage", tier.max_leverage).text("maintenance", to_string(tier.maintenance));
    }

    Line& add(const MarkPrice& mark) {
        const Market* market = catalog_.market(mark.market);
        name("market", market).if_given("price", mark.price, market);
        if (mark.index.mantissa != 0) text("index", to_string(mark.index));
        if (mark.stale) json_.field("stale", true);
        amount("open_interest", mark.open_interest, market).text("funding_rate", to_string(mark.funding_rate));
        if (mark.next_funding != Timestamp{}) time("next_funding", mark.next_funding);
        return time("time", mark.time);
    }

    Line& add(const FundingSettled& settled) {
        const Market* market = catalog_.market(settled.mark.market);
        name("market", market).text("rate", to_string(settled.mark.funding_rate));
        return amount("mark", settled.mark.price, market).time("time", settled.time);
    }

    Line& add(const FundsTransferred& moved) {
        const Asset* asset = catalog_.asset(moved.balance.asset);
        const bool leaves_spot = moved.amount > Units{};
        add(moved.balance).amount("amount", leaves_spot ? moved.amount : -moved.amount, asset);
        text("from", to_string(leaves_spot ? Wallet::spot : moved.other));
        return text("to", to_string(leaves_spot ? moved.other : Wallet::spot))
            .amount("wallet", moved.futures_balance, asset);
    }

    Line& add(const MarginSettings& settings) {
        name("account", catalog_.account(settings.account)).name("market", catalog_.market(settings.market));
        return text("mode", to_string(settings.mode)).number("leverage", settings.leverage);
    }

    Line& add(const PositionChanged& changed) {
        const Asset* asset = quote_of(changed.position);
        add_holding(changed.position).text("cause", to_string(changed.cause));
        return amount("amount", changed.amount, asset).amount("wallet", changed.wallet, asset);
    }

    Line& add(const Liquidated& liquidated) {
        return add_holding(liquidated.position)
            .amount("mark", liquidated.mark, catalog_.market(liquidated.position.market));
    }

    Line& add(const Deleveraged& closed) {
        const Market* market = catalog_.market(closed.market);
        name("market", market).name("account", catalog_.account(closed.account));
        return text("position_side", to_string(closed.position_side))
            .amount("price", closed.price, market)
            .amount("qty", closed.qty, market);
    }

    Line& add(const PerpetualPosition& position) {
        add_holding(position).text("mode", to_string(position.mode)).number("leverage", position.leverage);
        amount("unrealised_profit", position.unrealised_profit, quote_of(position));
        amount("maintenance_margin", position.maintenance_margin, quote_of(position));
        if (!position.liquidation_price) json_.key("liquidation_price").literal("null");
        return if_given("liquidation_price", position.liquidation_price, catalog_.market(position.market));
    }

    Line& add(const FuturesWallet& wallet) {
        const Asset* asset = catalog_.asset(wallet.asset);
        name("account", catalog_.account(wallet.account)).name("asset", asset).amount("balance", wallet.balance, asset);
        amount("available", wallet.available, asset).amount("equity", wallet.equity, asset);
        return amount("withdrawable", wallet.withdrawable, asset);
    }

    Line& add(const InsuranceFund& fund) {
        const Asset* asset = catalog_.asset(fund.asset);
        return name("asset", asset).amount("balance", fund.balance, asset);
    }

    Line& add(const Indication& indication) {
        const Market* market = catalog_.market(indication.market);
        name("market", market).if_given("price", indication.price, market);
        amount("qty", indication.qty, market).amount("imbalance", indication.imbalance, market);
        return number("ends_at", market == nullptr ? 0 : market->auction_ends_at.time_since_epoch().count());
    }

    Line& add(const IndicationChanged& changed) { return add(changed.indication).time("time", changed.time); }

    Line& add(const TradeBusted& busted) {
        const PastTrade& past = busted.trade;
        const auto fill_of = [](const Party& party) {
            return Fill{.account = party.account, .fee_asset = party.fee_asset, .id = party.id, .fee = party.fee};
        };
        add(Trade{past.market, past.taker_side, past.number, past.price, past.qty, busted.time, fill_of(past.maker),
                  fill_of(past.taker)});
        return if_given("last_price", busted.last_price, catalog_.market(past.market));
    }

    Line& add(const FeeRule& rule) {
        text("tier", rule.tier.view()).name("account", catalog_.account(rule.account));
        return name("market", catalog_.market(rule.market)).add_rates(rule);
    }

    Line& add(const PositionSettled& settled) {
        add(Deleveraged{{}, settled.account, settled.market, settled.position_side, settled.price, settled.qty});
        return text("side", to_string(settled.side));
    }

private:
    Line& add_rates(const auto& owner) {
        if (owner.maker_fee) text("maker_fee", to_string(*owner.maker_fee));
        if (owner.taker_fee) text("taker_fee", to_string(*owner.taker_fee));
        return *this;
    }

    Line& add_holding(const PerpetualPosition& position) {
        const Market* market = catalog_.market(position.market);
        name("market", market).name("account", catalog_.account(position.account));
        text("position_side", to_string(position.side)).amount("qty", position.qty, market);
        return amount("cost", position.cost, quote_of(position)).amount("margin", position.margin, quote_of(position));
    }

    /// A liquidation's order has an empty id. The side of a trade that is not shown has no account either.
    Line& id(std::string_view key, const ClientId& value, AccountId account) {
        if (account != AccountId::none || !value.empty()) json_.field(key, value.view());
        return *this;
    }

    Line& identify(const Order& order) {
        name("account", catalog_.account(order.account)).id("id", order.id, order.account);
        return name("market", catalog_.market(order.market)).number("number", static_cast<std::uint64_t>(order.number));
    }

    Line& add_progress(const Order& order) {
        amount("filled", order.filled, catalog_.market(order.market));
        return amount("quote_filled", order.quote_filled, quote_of(order));
    }

    /// Those that differ from the default.
    Line& add_terms(const Order& order) {
        const Market* market = catalog_.market(order.market);
        keyword("type", order.type).keyword("tif", order.tif).keyword("stp", order.stp);
        number("expires_at", order.expires_at.time_since_epoch().count());
        if (order.post_only) json_.field("post_only", true);
        if_given("quote_qty", order.quote_qty, quote_of(order)).if_given("display_qty", order.display_qty, market);
        if_given("stop_price", order.stop_price, market).keyword("trigger", order.trigger);
        number("trailing_delta", order.trailing_delta.count / basis_point.count);
        keyword("position_side", order.position_side).keyword("trigger_by", order.trigger_by);
        if (order.reduce_only) json_.field("reduce_only", true);
        if (order.close_position) json_.field("close_position", true);
        if (order.waiting) json_.field("waiting", true);
        if (order.pending) json_.field("pending", true);
        number("strategy_id", order.strategy_id).number("strategy_type", order.strategy_type);
        number("working_order", static_cast<std::uint64_t>(order.working_order));
        return number("other_leg", static_cast<std::uint64_t>(order.other_leg));
    }

    [[nodiscard]] const Asset* quote_of(const auto& entry) const noexcept {
        const Market* market = catalog_.market(entry.market);
        return market == nullptr ? nullptr : catalog_.asset(market->quote);
    }

    Line& name(std::string_view key, const auto* entry) {
        return entry == nullptr ? *this : text(key, entry->name.view());
    }

    Line& amount(std::string_view key, auto counted, const auto* scale) {
        return scale == nullptr ? *this : text(key, to_string(counted, *scale));
    }

    Line& if_given(std::string_view key, auto counted, const auto* scale) {
        return counted ? amount(key, counted, scale) : *this;
    }

    template <Keyword Enum>
    Line& keyword(std::string_view key, Enum value) {
        return value == Enum{} ? *this : text(key, to_string(value));
    }

    Line& number(std::string_view key, std::integral auto value) {
        if (value != 0) json_.field(key, value);
        return *this;
    }

    Line& time(std::string_view key, Timestamp value) {
        if (printer_.options_.times) json_.field(key, value.time_since_epoch().count());
        return *this;
    }

    Printer& printer_;
    const Catalog& catalog_;
    JsonWriter json_;
};

void Printer::events(Sequence seq, std::span<const Event> events, const Subject& subject) {
    for (const Event& each : events) event(seq, each, subject);
}

void Printer::events(const Command& command, std::span<const Event> events) {
    const bool rejected = std::ranges::any_of(events, is_rejection);
    this->events(command.seq, events, rejected ? subject_of(command.action, catalog_) : Subject{});
}

void Printer::event(Sequence seq, const Event& event, const Subject& subject) {
    const auto print = [&](std::string_view kind, const auto&... content) {
        Line{*this}.event(kind, seq).add(content...).end();
    };
    const Overloaded print_kind{
        [&](const Rejected& rejected) { print("rejected", rejected.reason, subject); },
        [&](const Accepted& accepted) { print("accepted", accepted.order); },
        [&](const Amended& amended) { print("amended", amended.order); },
        [&](const Triggered& triggered) { print("triggered", triggered.order); },
        [&](const Decremented& decremented) { print("decremented", decremented.order); },
        [&](const Closed& closed) { print("closed", closed); },
        [&](const Trade& trade) { print("trade", trade); },
        [&](const BookUpdate& update) {
            if (options_.book_updates) print("book", update);
        },
        [&](const FundsMoved& moved) { print(event_name_of(moved), moved); },
        [&](const AssetAdded& added) { print("asset", added.asset); },
        [&](const MarketChanged& changed) { print("market", changed.market); },
        [&](const AccountChanged& changed) { print("account", changed.account); },
        [&](const KeyAdded& added) { print("key_added", added.key); },
        [&](const KeyRevoked& revoked) { print("key_revoked", revoked.key); },
        [&](const TierAdded& added) { print("tier", added.tier); },
        [&](const MarkChanged& changed) { print("mark", changed.mark); },
        [&](const FundingSettled& settled) { print("funding", settled); },
        [&](const FundsTransferred& moved) { print("transferred", moved); },
        [&](const MarginChanged& changed) { print("margin", changed.settings); },
        [&](const PositionChanged& changed) { print("position", changed); },
        [&](const Liquidated& liquidated) { print("liquidated", liquidated); },
        [&](const Deleveraged& closed) { print("deleveraged", closed); },
        [&](const IndicationChanged& changed) { print("indication", changed); },
        [&](const TradeBusted& busted) { print("busted", busted); },
        [&](const FeesChanged& changed) { print("fees", changed.rule); },
        [&](const PositionSettled& settled) { print("settled", settled); },
    };
    std::visit(print_kind, event);
}

void Printer::state(StateSource source) {
    const auto print = [&](std::string_view kind, const auto& content) {
        Line{*this}.text("state", kind).add(content).end();
    };

    std::vector<Order> stops;
    for (const Market* market : by_name(catalog_.markets())) {
        source.orders(market->id,
                      [&](const Order& order) { order.waiting ? stops.push_back(order) : print("order", order); });
    }
    for (const Order& stop : stops) print("stop", stop);

    std::map<std::string_view, Balance> balances;
    for (const Account* account : by_name(catalog_.accounts())) {
        balances.clear();
        source.balances(account->id, [&](const Balance& balance) {
            const Asset* asset = catalog_.asset(balance.asset);
            if (asset != nullptr && (balance.free || balance.locked)) balances[asset->name.view()] = balance;
        });
        for (const auto& [name, balance] : balances) print("balance", balance);
    }
    perpetuals_state(source);
}

void Printer::perpetuals_state(const StateSource& source) {
    const auto name_of = [](const auto* entry) { return entry == nullptr ? std::string_view{} : entry->name.view(); };
    std::map<std::tuple<std::string_view, std::string_view, PositionSide>, PerpetualPosition> positions;
    std::map<std::pair<std::string_view, std::string_view>, FuturesWallet> wallets;
    std::map<std::string_view, InsuranceFund> funds;
    for (const auto& entry : catalog_.accounts()) {
        const std::string_view account = entry.second.name.view();
        source.positions(entry.first, [&](const PerpetualPosition& position) {
            positions[{account, name_of(catalog_.market(position.market)), position.side}] = position;
        });
        source.wallets(entry.first, [&](const FuturesWallet& wallet) {
            wallets[{account, name_of(catalog_.asset(wallet.asset))}] = wallet;
        });
    }
    source.funds([&](const InsuranceFund& fund) {
        if (fund.balance) funds[name_of(catalog_.asset(fund.asset))] = fund;
    });

    const auto print = [&](std::string_view kind, const auto& entries) {
        for (const auto& [key, content] : entries) Line{*this}.text("state", kind).add(content).end();
    };
    print("position", positions);
    print("wallet", wallets);
    print("insurance", funds);
}

void Printer::entry(const Asset& asset) { Line{*this}.add(asset).end(); }
void Printer::entry(const Market& market) { Line{*this}.add(market).end(); }
void Printer::entry(const Account& account) { Line{*this}.add(account).end(); }
void Printer::entry(const Balance& balance) { Line{*this}.add(balance).end(); }
void Printer::entry(const Order& order) { Line{*this}.add(order).end(); }
void Printer::entry(const SetCapacity& capacity) { Line{*this}.add(capacity).end(); }
void Printer::entry(const MarginTier& tier) { Line{*this}.add(tier).end(); }
void Printer::entry(const MarkPrice& mark) { Line{*this}.add(mark).end(); }
void Printer::entry(const PerpetualPosition& position) { Line{*this}.add(position).end(); }
void Printer::entry(const FuturesWallet& wallet) { Line{*this}.add(wallet).end(); }
void Printer::entry(const InsuranceFund& fund) { Line{*this}.add(fund).end(); }
void Printer::entry(const Indication& indication) { Line{*this}.add(indication).end(); }
void Printer::entry(const FeeRule& rule) { Line{*this}.add(rule).end(); }

}  // namespace pitside::script
