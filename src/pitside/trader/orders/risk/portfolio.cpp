#include "pitside/trader/orders/risk/portfolio.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pitside/base/approximate.hpp"
#include "pitside/trader/orders/exact.hpp"
#include "pitside/trader/orders/log.hpp"
#include "pitside/trader/orders/steps.hpp"

namespace pitside::trader {
namespace {

constexpr Lots toward(Side side, Lots qty) noexcept { return side == Side::buy ? qty : -qty; }

constexpr Side side_of(Lots qty) noexcept { return qty > Lots{} ? Side::buy : Side::sell; }

feed::Quantity as_quantity(double amount) noexcept {
    constexpr double hundred_millionths = 1e8;
    return amount_of(std::llround(std::clamp(amount * hundred_millionths, -0x1p62, 0x1p62)), {1, 8});
}

}  // namespace

Portfolio::Portfolio(std::span<const Instrument> instruments, std::size_t owners, std::span<Account> accounts,
                     const OrderStore& orders, Listener& listener)
    : instruments_{instruments},
      owners_{static_cast<std::uint32_t>(owners)},
      accounts_{accounts},
      orders_{orders},
      listener_{listener},
      markets_(instruments.size()),
      positions_(owners * instruments.size()) {
    for (InstrumentId id = 0; id < instruments.size() && instruments[id].tradable; ++id) open(id);
    for (Account& account : accounts) {
        if (account.log == nullptr) continue;
        for (const auto& [asset, expected] : account.log->funds()) account.balances.restore(asset, expected);
    }
}

void Portfolio::open(InstrumentId instrument) {
    const Instrument& terms = instruments_[instrument];
    MarketRecord& market = markets_[instrument];
    for (InstrumentId id = 0; id < instruments_.size() && instruments_[id].tradable; ++id) {
        if (id == instrument || (!terms.base.empty() && instruments_[id].base == terms.base))
            market.peers.push_back(id);
    }
    if (terms.is_contract()) open_contract(instrument);
    Account& account = account_of(instrument);
    if (account.log == nullptr) return;
    for (std::uint32_t owner = 0; owner < owners_; ++owner) {
        held_by(owner, instrument) = account.log->position(owner, instrument);
    }
    market.inherited = account.log->position_of_absent(terms);
    add_up(instrument);
    account.balances.expect_at_least(instrument, market.total.held);
    if (market.total.qty && market.total.cost != 0) market.mark = terms.price_at(market.total.cost, market.total.qty);
}

void Portfolio::open_contract(InstrumentId instrument) {
    const Instrument& terms = instruments_[instrument];
    Account& account = account_of(instrument);
    Contract& contract = markets_[instrument].contract.emplace(terms);
    account.contracts.push_back(instrument);
    if (const Funding& funding = account.funding; !funding.reported) {
        const auto& wallet = terms.kind == InstrumentKind::inverse ? funding.base : funding.quote;
        contract.simulate(wallet ? std::optional{approximately(*wallet)} : std::nullopt, funding.maintenance_rate);
    }
    if (const auto memory = account.log != nullptr ? account.log->contract(terms) : std::nullopt) {
        contract.restore(*memory);
    }
}

void Portfolio::set_limits(const Limits& limits) {
    max_total_loss_ = limits.max_total_loss;
    for (InstrumentId instrument = 0; instrument < limits.markets.size(); ++instrument) {
        markets_[instrument].limits = limits.markets[instrument];
        if (markets_[instrument].marked_by_book) check_loss(instrument);
    }
}

std::optional<Refusal> Portfolio::check(const NewOrder& order) const noexcept {
    const MarketRecord& market = markets_[order.instrument];
    if (!market.live) return Refusal::book_not_live;
    const Instrument& terms = instruments_[order.instrument];
    const Exposure& exposure = orders_.exposure(order.instrument);
    const std::size_t side = order.side == Side::buy ? 0 : 1;
    const auto refusal = broken_limit(order, terms, market.limits, market.worst_position[side], exposure);
    if (refusal || order.reduce_only) return refusal;
    const double most = market.limits.max_net_position;
    if (most > 0 && beyond(worst_net_position(order), most)) return Refusal::net_position;
    if (!market.contract) return std::nullopt;

    const Lots more = toward(order.side, exposure.by_side[side] + order.qty);
    const bool only_closes = toward(order.side, market.total.qty + market.contract->unexplained() + more) <= Lots{};
    if (only_closes || !is_too_near(order.instrument, more, terms.to_double(order.price))) return std::nullopt;
    return Refusal::liquidation_distance;
}

double Portfolio::worst_net_position(const NewOrder& order) const noexcept {
    const auto side = static_cast<std::size_t>(order.side);
    const Instrument& terms = instruments_[order.instrument];
    double worst = terms.in_base(order.qty, terms.to_double(order.price));
    for (const InstrumentId id : markets_[order.instrument].peers) {
        const Lots qty = toward(order.side, markets_[id].worst_position[side]) + orders_.exposure(id).by_side[side];
        worst += instruments_[id].in_base(qty, markets_[id].mark);
    }
    return worst;
}

bool Portfolio::is_too_near(InstrumentId instrument, Lots more, double price) const noexcept {
    const MarketRecord& market = markets_[instrument];
    const double end = market.contract->liquidation_price(market.total.qty, more, price);
    if (end == 0 || market.limits.min_liquidation_distance == 0) return false;
    const double mark = market.marked_by_book ? market.mark : price;
    const bool is_long = market.total.qty + market.contract->unexplained() + more > Lots{};
    return (is_long ? mark - end : end - mark) < market.limits.min_liquidation_distance * mark;
}

bool Portfolio::is_near_liquidation(InstrumentId instrument) const noexcept {
    const MarketRecord& market = markets_[instrument];
    return market.contract && market.marked_by_book && is_too_near(instrument, {}, market.mark);
}

bool Portfolio::set_mark(InstrumentId instrument, bool live, double mid) {
    MarketRecord& market = markets_[instrument];
    const bool was_live = std::exchange(market.live, live);
    if (live && mid != 0) {
        market.mark = mid;
        market.marked_by_book = true;
        check_loss(instrument);
    }
    return was_live && !live;
}

void Portfolio::check_margin(InstrumentId instrument, Timestamp now) {
    const MarketRecord& market = markets_[instrument];
    const Lots qty = market.total.qty + market.contract->unexplained();
    if (!qty || !market.marked_by_book) return;
    if (is_near_liquidation(instrument)) listener_.on_near_liquidation(instrument, side_of(qty));
    if (account_of(instrument).funding.reported) return;
    const double end = market.contract->liquidation_price(qty, {}, market.mark);
    if (end == 0 || (qty > Lots{} ? market.mark > end : market.mark < end)) return;
    const ForcedClose close{instrument, FillCause::liquidation, market.mark};
    close_by_force(close, -qty, now);
    on_forced_close(close);
}

void Portfolio::check_loss(InstrumentId instrument) {
    const MarketRecord& market = markets_[instrument];
    if (market.limits.max_loss > 0) {
        const double loss = -market.total.profit(market.mark, instruments_[instrument]);
        if (loss > market.limits.max_loss) {
            listener_.on_breach(fmt::format("the loss in {} is {:.8g}, beyond max_loss {}",
                                            instruments_[instrument].name, loss, market.limits.max_loss));
        }
    }
    if (max_total_loss_ == 0) return;
    if (const double loss = total_loss(); loss > max_total_loss_) {
        listener_.on_breach(
            fmt::format("the loss over all markets is {:.8g}, beyond max_total_loss {}", loss, max_total_loss_));
    }
}

double Portfolio::total_loss() const noexcept {
    const auto is_marked = [&](InstrumentId id) { return markets_[id].live && markets_[id].marked_by_book; };
    double loss = 0;
    for (InstrumentId id = 0; id < markets_.size() && instruments_[id].tradable; ++id) {
        // A hedge would seem to lose if one of its legs were valued at an old price.
        const auto peer = std::ranges::find_if(markets_[id].peers, is_marked);
        const double mark = markets_[is_marked(id) || peer == markets_[id].peers.end() ? id : *peer].mark;
        const double in_quote = instruments_[id].kind == InstrumentKind::inverse ? mark : 1;
        if (mark > 0 || !markets_[id].total.qty) loss -= markets_[id].total.profit(mark, instruments_[id]) * in_quote;
    }
    return loss;
}

void Portfolio::add(std::uint32_t owner, const OwnFill& fill) {
    const Instrument& terms = instruments_[fill.instrument];
    MarketRecord& market = markets_[fill.instrument];
    held_by(owner, fill.instrument).add(fill, terms);
    market.contract ? market.contract->add(fill) : account_of(fill.instrument).balances.add(fill);
    add_up(fill.instrument);
    if (!market.marked_by_book) market.mark = terms.to_double(fill.price);
}

void Portfolio::book(const TrackedOrder& order, const OwnFill& fill) {
    add(order.owner, fill);
    const Account& account = account_of(order.instrument);
    if (account.log != nullptr) listener_.on_logged(account.log->fill(order, position(order.owner, order.instrument)));
    log_balances(account);
    listener_.on_booked(order.owner, fill);
}

void Portfolio::add_up(InstrumentId instrument) {
    MarketRecord& market = markets_[instrument];
    Position& total = market.total = market.inherited;
    for (std::uint32_t owner = 0; owner < owners_; ++owner) total += position(owner, instrument);

    const Instrument& terms = instruments_[instrument];
    feed::Quantity implied = total.held;
    if (market.contract) implied += base_amount(market.contract->unexplained(), terms);
    if (const auto* const base = account_of(instrument).balances.spent_by(instrument, Side::sell)) {
        implied += base->unexplained;
    }
    const Increment& lot = terms.lot;
    const auto reach = [&](Lots traded, feed::Quantity amount) {
        return amount > feed::Quantity{} ? std::max(traded, Lots{whole_steps(amount.count + lot.units() - 1, lot)})
                                         : std::max(traded, -Lots{whole_steps(-amount.count, lot)});
    };
    market.worst_position = {reach(total.qty, std::max(total.held, implied)),
                             -reach(-total.qty, -std::min(total.held, implied))};
}

void Portfolio::pay_funding(InstrumentId instrument, double rate, double price) {
    const Instrument& terms = instruments_[instrument];
    const double sign = terms.kind == InstrumentKind::inverse ? -1 : 1;
    for (std::uint32_t owner = 0; owner < owners_; ++owner) {
        Position& held = held_by(owner, instrument);
        const double paid = sign * rate * terms.worth(price, held.qty);
        held.funding += paid;
        markets_[instrument].contract->pay(paid);
    }
    add_up(instrument);
    check_loss(instrument);
}

void Portfolio::on_funding(const FundingPayment& payment) {
    const InstrumentId id = payment.instrument;
    std::optional<Contract>& contract = markets_[id].contract;
    if (!contract || !contract->admit_payment(payment.time)) return;
    const double paid = feed::to_double(payment.paid);
    contract->pay(paid);
    const auto whole = static_cast<double>((total(id).qty + contract->unexplained()).count);
    const auto fills = static_cast<double>(total(id).fills);
    OrderLog* const log = account_of(id).log;
    for (std::uint32_t owner = 0; owner < owners_ && fills > 0; ++owner) {
        Position& held = held_by(owner, id);
        // The position may have been closed since.
        held.funding +=
            paid * (whole != 0 ? static_cast<double>(held.qty.count) / whole : static_cast<double>(held.fills) / fills);
        if (log != nullptr) listener_.on_logged(log->hold(owner, id, held));
    }
    log_contract(id);
    add_up(id);
    check_loss(id);
}

void Portfolio::on_forced_close(const ForcedClose& close) {
    std::optional<Contract>& contract = markets_[close.instrument].contract;
    if (!contract) return;
    contract->forced = close;
    if (account_of(close.instrument).funding.reported) contract->unsettle();
    if (close.cause != FillCause::liquidation) return;
    listener_.on_breach(fmt::format("the position in {} was liquidated", instruments_[close.instrument].name));
}

/// Takes as much of the change as goes against the strategies' positions out of those, in proportion. Returns the rest.
Lots Portfolio::close_by_force(const ForcedClose& close, Lots change, Timestamp now) {
    const InstrumentId id = close.instrument;
    const Side side = side_of(change);
    const auto closable = [&](std::uint32_t owner) { return std::max(-toward(side, position(owner, id).qty), Lots{}); };
    Lots open;
    for (std::uint32_t owner = 0; owner < owners_; ++owner) open += closable(owner);
    const Lots closed = std::clamp(std::min(toward(side, change), -toward(side, total(id).qty)), Lots{}, open);
    const Ticks price = instruments_[id].round_down(close.price > 0 ? close.price : mark(id));
    OrderLog* const log = account_of(id).log;
    Lots left = closed;
    for (std::uint32_t owner = 0; left; ++owner) {
        const Lots qty{static_cast<std::int64_t>(Int128{left.count} * closable(owner).count / open.count)};
        open -= closable(owner);
        left -= qty;
        if (!qty) continue;
        const OwnFill fill{.instrument = id,
                           .side = side,
                           .price = std::max(price, Ticks{1}),
                           .qty = qty,
                           .time = now,
                           .cause = close.cause};
        add(owner, fill);
        if (log != nullptr) listener_.on_logged(log->hold(owner, id, position(owner, id)));
        listener_.on_booked(owner, fill);
    }
    return change - toward(side, closed);
}

void Portfolio::on_positions(VenueId venue, std::span<const AccountPosition> positions,
                             std::span<const MarginBalance> wallets, Timestamp now) {
    Account& account = accounts_[venue];
    account.wallets.assign(wallets.begin(), wallets.end());
    for (const InstrumentId id : account.contracts) {
        const auto found = std::ranges::find(positions, id, &AccountPosition::instrument);
        const AccountPosition reported = found != positions.end() ? *found : AccountPosition{id};
        check_position(reported, now);
        Contract& contract = *markets_[id].contract;
        if (reported.qty != total(id).qty + contract.unexplained()) continue;

        const std::string& asset = instruments_[id].settlement_asset();
        const auto wallet = std::ranges::find(wallets, asset, &MarginBalance::asset);
        std::optional<double> spare;
        if (wallet != wallets.end()) spare = feed::to_double(wallet->equity);
        for (const AccountPosition& other : positions) {
            const bool shares =
                other.mode == MarginMode::cross && instruments_[other.instrument].settlement_asset() == asset;
            if (spare && shares && other.instrument != id) *spare -= other.maintenance_margin;
        }
        contract.take(reported, spare, reported.mark_price > 0 ? reported.mark_price : mark(id));
    }
}

void Portfolio::check_position(const AccountPosition& reported, Timestamp now) {
    const InstrumentId id = reported.instrument;
    Contract& contract = *markets_[id].contract;
    const Lots ours = total(id).qty;
    std::optional<Lots> change = contract.compare(reported.qty, ours);
    if (!change || (!*change && contract.memory())) return;

    const std::optional<ForcedClose> forced = std::exchange(contract.forced, std::nullopt);
    if (*change && (forced || !contract.memory())) {
        change =
            close_by_force(forced.value_or(ForcedClose{id, FillCause::liquidation, reported.mark_price}), *change, now);
    } else if (*change && ours && side_of(*change) != side_of(ours)) {
        const Instrument& terms = instruments_[id];
        return listener_.on_breach(fmt::format(
            "the venue's position in {} is {}, where the fills make it {}: it was liquidated, deleveraged or closed by "
            "hand; to go on from the venue's, start again with --accept-balances",
            terms.name, terms.to_string(reported.qty), terms.to_string(ours + contract.unexplained())));
    }
    contract.accept(*change, now);
    log_contract(id);
    add_up(id);
    check_loss(id);
}

void Portfolio::on_balances(VenueId venue, std::span<const ReportedBalance> report) {
    accounts_[venue].balances.check(report);
    log_balances(accounts_[venue]);
    for (InstrumentId id = 0; id < markets_.size() && instruments_[id].tradable; ++id) {
        if (instruments_[id].venue != venue) continue;
        add_up(id);
        check_balance(id);
    }
}

void Portfolio::check_balance(InstrumentId instrument) {
    const MarketRecord& market = markets_[instrument];
    const Balances::Entry* const base = account_of(instrument).balances.spent_by(instrument, Side::sell);
    if (base == nullptr || !base->unexplained || market.limits.max_position == 0) return;
    const feed::Quantity implied = market.total.held + base->unexplained;
    const double allowed = std::max(market.limits.max_position, std::abs(feed::to_double(market.total.held)));
    if (std::abs(feed::to_double(implied)) <= allowed) return;
    listener_.on_breach(
        fmt::format("the venue's balance of {} differs by {} from what the fills explain, which makes the position in "
                    "{} {}, beyond max_position {}; if you know why, start again with --accept-balances",
                    base->asset, feed::to_string(base->unexplained), instruments_[instrument].name,
                    feed::to_string(implied), market.limits.max_position));
}

void Portfolio::log_balances(const Account& account) {
    if (account.log == nullptr) return;
    for (const Balances::Entry& entry : account.balances.entries()) {
        if (entry.expected) listener_.on_logged(account.log->expect(entry.asset, *entry.expected));
    }
}

void Portfolio::log_contract(InstrumentId instrument) {
    OrderLog* const log = account_of(instrument).log;
    if (log != nullptr) listener_.on_logged(log->remember(instruments_[instrument], *contract(instrument)->memory()));
}

bool Portfolio::settled(VenueId venue) const noexcept {
    const Account& account = accounts_[venue];
    return account.balances.settled() &&
           std::ranges::all_of(account.contracts, [&](InstrumentId id) { return contract(id)->settled(); });
}

bool Portfolio::wants_report(VenueId venue) const noexcept {
    const auto wants = [&](InstrumentId id) { return contract(id)->wants_report() || is_near_liquidation(id); };
    return accounts_[venue].balances.wants_report() || std::ranges::any_of(accounts_[venue].contracts, wants);
}

void Portfolio::unsettle(VenueId venue) noexcept {
    Account& account = accounts_[venue];
    if (!account.funding.reported) return;
    account.balances.unsettle();
    for (const InstrumentId id : account.contracts) markets_[id].contract->unsettle();
}

std::optional<AccountPosition> Portfolio::account_position(InstrumentId instrument) const noexcept {
    const MarketRecord& market = markets_[instrument];
    if (!market.contract) return std::nullopt;
    AccountPosition now = market.contract->position(instrument, market.total.qty);
    if (const Funding& funding = account_of(instrument).funding; !funding.reported) {
        const Instrument& terms = instruments_[instrument];
        now.mark_price = market.mark;
        now.entry_price = now.qty && market.total.cost != 0 ? terms.price_at(market.total.cost, now.qty) : 0;
        now.maintenance_margin = funding.maintenance_rate * std::abs(terms.worth(market.mark, now.qty));
    }
    return now;
}

std::optional<MarginBalance> Portfolio::margin_balance(InstrumentId instrument) const {
    const MarketRecord& market = markets_[instrument];
    if (!market.contract) return std::nullopt;
    const Instrument& terms = instruments_[instrument];
    const std::string& asset = terms.settlement_asset();
    if (const Account& account = account_of(instrument); account.funding.reported) {
        const auto found = std::ranges::find(account.wallets, asset, &MarginBalance::asset);
        return found != account.wallets.end() ? *found : MarginBalance{asset};
    }
    const std::optional<double> equity = market.contract->equity(market.total.qty, market.mark);
    if (!equity) return std::nullopt;
    return MarginBalance{asset, as_quantity(*equity - market.total.unrealised(market.mark, terms)),
                         as_quantity(*equity), as_quantity(*equity - account_position(instrument)->maintenance_margin)};
}

}  // namespace pitside::trader
