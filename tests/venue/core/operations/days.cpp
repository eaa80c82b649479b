#include "tests/venue/core/operations/days.hpp"

#include <map>

#include "pitside/base/overloaded.hpp"
#include "pitside/venue/core/rules.hpp"

#include "tests/venue/core/inspection.hpp"
#include "tests/venue/core/perpetual/scripts.hpp"

namespace pitside::test {
namespace {

/// The other scripts count in nanoseconds, and a call in seconds.
Timestamp stretched(Timestamp time) noexcept {
    constexpr std::int64_t factor = 200'000'000;
    return time < Timestamp{std::chrono::seconds{1}} ? Timestamp{time.time_since_epoch() * factor} : time;
}

Decimal times(std::int64_t count, Decimal step) noexcept { return {count * step.mantissa, step.scale}; }

void stretch(Action& action) {
    const auto stretch_order = [](PlaceOrder& order) { order.expires_at = stretched(order.expires_at); };
    action.visit(Overloaded{
        stretch_order,
        [&](ReplaceOrder& replace) { stretch_order(replace.order); },
        [&](PlacePair& pair) {
            stretch_order(pair.first);
            stretch_order(pair.second);
        },
        [](auto&) {},
    });
}

class DayWriter {
public:
    explicit DayWriter(std::uint64_t seed) : seed_{seed}, dice_{~seed} {}

    std::vector<Command> write(int length) && {
        const bool is_spot = seed_ % 4 != 0;
        std::vector<Command> traders = is_spot ? random_script(seed_, length) : perpetual::random_script(seed_, length);
        const std::size_t setup = traders.size() - length;
        for (std::size_t index = 0; index < traders.size(); ++index) {
            Command& command = traders[index];
            if (is_spot) stretch(command.action);
            now_ = is_spot ? stretched(command.time) : command.time;
            if (index == setup) begin();
            if (index >= setup) operate(traders.size() - index < 40);
            add(is_spot ? perhaps_as_list(command.action) : command.action, command.origin);
        }
        while (core_.is_closing_orders()) add(Tick{});
        return std::move(script_);
    }

private:
    void add(const Action& action, Origin origin = {}) {
        const Command& command = script_.emplace_back(Command{script_.size() + 1, now_, origin, action});
        for (const Event& event : events_of(core_, {&command, 1})) {
            if (const auto* const trade = std::get_if<Trade>(&event)) trades_[trade->market].push_back(past_of(*trade));
        }
    }

    void begin() {
        add(RaiseRules{venue::newest_rules});
        if (dice_.one_in(2)) add(SetCapacity{.cancel_slice = count(1, 3)});
    }

    void operate(bool is_late) {
        if (core_.is_closing_orders() && dice_.one_in(2)) add(Tick{});
        if (dice_.one_in(7)) add(dice_.one_in(2) ? market_action() : account_action());
        if (!is_late || !dice_.one_in(25)) return;
        const Market& market = any_of(core_.catalog().markets());
        const auto mark = core_.perpetuals().mark(market.id);
        const Decimal price = mark ? times(mark->price.count * dice_.between(5, 15) / 10, market.tick) : Decimal{};
        add(Delist{market.name, mark ? std::optional{price} : std::nullopt});
    }

    Action perhaps_as_list(const Action& action) {
        const auto* const working = action.get_if<PlaceOrder>();
        if (working == nullptr || !dice_.one_in(8)) return action;
        PlaceOrder pending{working->account, working->market, ClientId{"p" + std::to_string(script_.size())},
                           opposite(working->side)};
        pending.qty = working->qty;
        pending.price = {working->price.count + dice_.between(-2, 2)};
        return PlaceList{*working, pending};
    }

    std::uint32_t count(std::int64_t least, std::int64_t most) {
        return static_cast<std::uint32_t>(dice_.between(least, most));
    }

    Decimal rate() { return {dice_.between(0, 100'000), 6}; }

    template <class Id, class Entry>
    const Entry& any_of(const std::map<Id, Entry>& table) {
        return std::next(table.begin(), dice_.between(0, std::ssize(table) - 1))->second;
    }

    Action market_action() {
        const Market& market = core_.catalog().markets().begin()->second;
        const auto set = [&](const MarketSettings& settings) {
            return SetMarket{market.name, settings, Why{"a test"}};
        };
        if (market.state == MarketState::auction && dice_.one_in(3)) return set({.state = MarketState::trading});
        switch (dice_.between(0, 9)) {
        case 0:
        case 1: return set({.state = MarketState::auction, .auction_ends_in = count(0, 4)});
        case 2:
            return set({.volatility_limit = rate(), .volatility_window = count(1, 5), .volatility_call = count(1, 3)});
        case 3:
            return set({.price_step = times(dice_.one_in(4) ? 2 : 1, market.tick),
                        .qty_step = times(dice_.one_in(4) ? 2 : 1, market.lot)});
        case 4: return CancelMarket{any_of(core_.catalog().markets()).name};
        default: return bust(market.id);
        }
    }

    Action bust(MarketId market) {
        const std::vector<PastTrade>& trades = trades_[market];
        if (trades.empty()) return Tick{};
        BustTrade bust{trades.rbegin()[dice_.between(0, std::min<std::int64_t>(2, std::ssize(trades) - 1))]};
        for (bust.previous = bust.trade.number - 1; core_.is_busted(market, bust.previous);) --bust.previous;
        if (bust.previous != 0) bust.previous_price = trades[bust.previous - 1].price;
        return bust;
    }

    Action account_action() {
        const Account& account = any_of(core_.catalog().accounts());
        const Symbol tier{dice_.one_in(2) ? "gold" : "tin"};
        const Symbol market = any_of(core_.catalog().markets()).name;
        switch (dice_.between(0, 8)) {
        case 0: return SetFees{.tier = tier, .maker_fee = rate(), .taker_fee = rate()};
        case 1: return SetFees{.tier = tier, .market = market, .maker_fee = Decimal{-5, 3}};
        case 2: return SetFees{.account = account.name, .market = market, .taker_fee = rate()};
        case 3: return SetAccount{.account = account.name, .fee_tier = tier};
        case 4: return AddKey{KeyId{script_.size()}, Name{"idle"}};
        case 5: return SetAccount{.account = Name{"idle"}, .closed = dice_.one_in(2)};
        case 6: return ChangeSecret{core_.secret().generation + 1, count(0, 1)};
        default: return adjustment(account.id);
        }
    }

    Adjust adjustment(AccountId from) {
        Adjust adjust{.reference = Name{dice_.one_in(2) ? "" : std::to_string(dice_.between(1, 9))}};
        const AssetId asset = any_of(core_.catalog().assets()).id;
        const Units amount{dice_.between(1, 500)};
        adjust.parts.push_back({from, asset, -amount - amount});
        for (int part = 0; part < 2; ++part)
            adjust.parts.push_back({any_of(core_.catalog().accounts()).id, asset, amount});
        return adjust;
    }

    std::uint64_t seed_;
    Dice dice_;
    Timestamp now_{};
    venue::Core core_{{}};
    std::map<MarketId, std::vector<PastTrade>> trades_;
    std::vector<Command> script_;
};

}  // namespace

std::vector<Command> operators_day(std::uint64_t seed, int length) { return DayWriter{seed}.write(length); }

PastTrade past_of(const Trade& trade) noexcept {
    const auto party = [](const Fill& fill) {
        return Party{fill.account, fill.fee_asset, fill.order, fill.id, fill.fee};
    };
    return {{trade.time}, trade.market, trade.taker_side,   trade.number,
            trade.price,  trade.qty,    party(trade.maker), party(trade.taker)};
}

}  // namespace pitside::test
