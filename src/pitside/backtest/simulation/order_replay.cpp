#include "pitside/backtest/simulation/order_replay.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pitside::backtest {
namespace {

using trader::InstrumentId;

/// In the core, each market has two assets of its own, a tick and a lot of 1, and no fee. Everybody has ample funds
/// there, as ours are the ledger's to check.
constexpr Decimal ample_funds{Int128{1} << 90};
constexpr AccountId our_account{4};

/// All that is recorded is done by two accounts, which so never trade with themselves.
constexpr AccountId account_for(Side side) noexcept { return AccountId{side == Side::buy ? 2U : 3U}; }

ClientId id_of(std::uint64_t serial) {
    const fmt::format_int digits{serial};
    return ClientId{std::string_view{digits.data(), digits.size()}};
}

/// A market order takes at any price.
trader::Request priced(trader::Request request) noexcept {
    constexpr Ticks highest{std::int64_t{1} << 44};
    trader::NewOrder& terms = request.terms;
    if (std::exchange(terms.type, OrderType::limit) == OrderType::market) {
        terms.price = terms.side == Side::buy ? std::max(terms.price, highest) : Ticks{1};
    }
    return request;
}

}  // namespace

OrderReplay::OrderReplay(std::span<const trader::Instrument> instruments,
                         std::span<const trader::PaperAccount> accounts, Listener& listener)
    : listener_{listener},
      ledger_{instruments, accounts},
      markets_(instruments.size()),
      report_{[this](const trader::Report& report) { listener_.report(ledger_.settle(report)); }} {
    for (InstrumentId id = 0; id < instruments.size(); ++id) add_market(id, instruments[id]);
    terms_.account = our_account;
}

void OrderReplay::add_market(InstrumentId id, const trader::Instrument& instrument) {
    const Symbol base{fmt::format("B{}", id)};
    const Symbol quote{fmt::format("Q{}", id)};
    const Symbol market{fmt::format("M{}", id)};
    set_up(AddAsset{base, 0});
    set_up(AddAsset{quote, 0});
    set_up(AddMarket{market, base, quote, {1, 0}, {1, 0}});
    set_up(Deposit{Name{"buyer"}, quote, ample_funds});
    set_up(Deposit{Name{"seller"}, base, ample_funds});
    for (const Symbol& asset : {base, quote}) set_up(Deposit{Name{"trader"}, asset, ample_funds});
    terms_.add(instrument, *core_.catalog().market(market.view()), core_.catalog());
}

void OrderReplay::set_up(const Action& action) {
    command_.action = action;
    const Reason reason = run();
    if (reason != Reason::none) throw BadInput{fmt::format("the market was refused: {}", to_string(reason))};
}

void OrderReplay::apply(const MarketEvent& event) {
    RecordedBook& market = markets_[event.market];
    command_.time = std::max(command_.time, event.exchange);
    market.delay = event.received - event.exchange;
    const bool of_state = event.kind == EventKind::resume || event.kind == EventKind::suspend;
    if (of_state) market.trading = event.kind == EventKind::resume;
    change(event);
    if (of_state || event.is(MarketEvent::last)) publish_levels(event.market);
    if (of_state) listener_.publish(event);
}

void OrderReplay::change(const MarketEvent& event) {
    RecordedBook& market = markets_[event.market];
    if (event.kind == EventKind::add) return add(event, event.side);
    if (event.kind == EventKind::trade) {
        market.traded = market.trading && !event.is(MarketEvent::no_taker | MarketEvent::off_book);
        if (market.traded) send(event.market, {0, event.price, event.qty, event.qty, event.side}, TimeInForce::ioc);
    } else if (event.kind == EventKind::clear) {
        visit_in_order(event.market, [&](const Recorded& order) { withdraw(order); });
        market.orders.clear();
    } else if (event.kind == EventKind::resume) {
        visit_in_order(event.market, [&](Recorded& order) {
            if (std::exchange(order.held, false)) send(event.market, order, TimeInForce::gtc);
        });
    } else if (const auto found = market.orders.find(event.id); found != market.orders.end()) {
        Recorded& order = found->second;
        if (event.kind == EventKind::modify) modify(event, order);
        if (event.kind == EventKind::execution && market.traded) order.left -= std::min(order.left, event.qty);
        if (event.kind != EventKind::remove) return;
        withdraw(order);
        market.orders.erase(found);
    }
}

void OrderReplay::add(const MarketEvent& event, Side side) {
    RecordedBook& market = markets_[event.market];
    const auto [place, is_new] = market.orders.try_emplace(event.id);
    Recorded& order = place->second;
    if (!is_new) withdraw(order);
    // Before an opening the book may be crossed, and the core would match it.
    order = {++serial_, event.price, event.qty, event.qty, side, !market.trading};
    if (!order.held) send(event.market, order, TimeInForce::gtc);
}

void OrderReplay::modify(const MarketEvent& event, Recorded& order) {
    if (event.price != order.price || event.qty > order.left) return add(event, order.side);
    const Lots less = order.left - event.qty;
    order.left -= less;
    order.total -= less;
    if (!less || order.held) return;
    command_.action = AmendOrder{account_for(order.side), id_of(order.serial), order.total};
    // No more of it is left than has traded with ours.
    if (run() != Reason::none) withdraw(order);
}

void OrderReplay::send(InstrumentId id, const Recorded& order, TimeInForce tif) {
    command_.action = PlaceOrder{.account = account_for(order.side),
                                 .market = terms_.market(id),
                                 .id = id_of(order.serial),
                                 .side = order.side,
                                 .tif = tif,
                                 .price = order.price,
                                 .qty = order.left};
    run();
}

void OrderReplay::withdraw(const Recorded& order) {
    if (order.held) return;
    command_.action = CancelOrder{account_for(order.side), id_of(order.serial)};
    run();
}

void OrderReplay::visit_in_order(InstrumentId id, FunctionRef<void(Recorded&)> visit) {
    std::vector<Recorded*> orders;
    orders.reserve(markets_[id].orders.size());
    for (auto& [number, order] : markets_[id].orders) orders.push_back(&order);
    std::ranges::sort(orders, {}, &Recorded::serial);
    for (Recorded* const order : orders) visit(*order);
}

void OrderReplay::take(const trader::Request& request, Timestamp now) {
    command_.time = std::max(command_.time, now);
    if (request.kind == trader::Request::Kind::inquire) {
        // The link loses nothing, so the report of an order that has closed is on its way.
        const auto order = core_.order(our_account, terms_.ids.name(request.order));
        if (order) terms_.report(*order, std::nullopt, report_);
        return;
    }
    const InstrumentId id = request.terms.instrument;
    Reason reason = Reason::none;
    if (request.places()) reason = markets_[id].trading ? ledger_.admit(request) : Reason::halted;
    if (reason == Reason::none) {
        command_.action = terms_.action_for(priced(request));
        reason = run(true);
    }
    if (reason != Reason::none) report_failure(request, reason, report_);
    publish_levels(id);
}

Reason OrderReplay::run(bool ours) {
    ++command_.seq;
    Reason reason{};
    core_.apply({&command_, 1}, [&](const Command&, Outcome outcome, const venue::Effects& effects) {
        reason = outcome.reason;
        follow(effects, ours);
    });
    return reason;
}

void OrderReplay::follow(const venue::Effects& effects, bool ours) {
    for (const venue::Execution& trade : effects.executions()) {
        ours = ours || effects.account_of(trade.maker.order) == our_account;
        const MarketEvent told{
            .price = trade.price, .qty = trade.qty, .kind = EventKind::trade, .side = trade.taker_side};
        listener_.publish(news(trade.market, told));
    }
    // Events take as long to build as the command took, and only our own reports need them.
    if (ours) std::ranges::for_each(effects.events(), [&](const Event& event) { terms_.report(event, report_); });
    effects.visit([&]<class Effect>(const Effect& effect) {
        if constexpr (std::same_as<Effect, BookUpdate>) {
            const Level& level = effect.level;
            const MarketEvent told = news(effect.market, {.price = level.price, .qty = level.qty, .side = level.side});
            markets_[told.market].levels.push_back(told);
        }
    });
}

MarketEvent OrderReplay::news(MarketId market, MarketEvent event) const noexcept {
    event.market = static_cast<InstrumentId>(market) - 1;
    event.exchange = command_.time;
    event.received = command_.time + markets_[event.market].delay;
    return event;
}

void OrderReplay::publish_levels(InstrumentId id) {
    std::vector<MarketEvent>& levels = markets_[id].levels;
    if (levels.empty()) return;
    levels.back().flags = MarketEvent::last;
    for (const MarketEvent& level : levels) listener_.publish(level);
    levels.clear();
}

}  // namespace pitside::backtest
