#include "pitside/lab/backtest/order_flow.hpp"

#include <fmt/core.h>

#include <cmath>

#include "pitside/base/approximate.hpp"
#include "pitside/trader/connector/native_terms.hpp"
#include "pitside/trader/orders/steps.hpp"
#include "pitside/venue/core/core.hpp"

namespace pitside::backtest {
namespace {

using trader::Instrument;
using trader::InstrumentId;

/// In the core, each market has two assets of its own, and a tick and a lot of 1. With so many decimals, no fee is
/// rounded.
constexpr std::uint8_t asset_decimals = 6;
constexpr double ample_funds = 1e29;
constexpr AccountId our_account{4};
constexpr std::int64_t most_subdivisions = 1'000'000;

std::int64_t subdivide(trader::Increment& step, const std::optional<trader::Increment>& given, std::string_view flag) {
    if (!given) return 1;
    if (step.units() % given->units() != 0 || step.units() / given->units() > most_subdivisions) {
        throw BadInput{fmt::format("{} {} must divide the data's own, {}, into at most {} parts", flag,
                                   to_string(given->exact()), to_string(step.exact()), most_subdivisions)};
    }
    return static_cast<std::int64_t>(std::exchange(step, *given).units() / given->units());
}

/// `balance / step`, in the core's units.
Decimal funds_of(const std::optional<Decimal>& balance, double step) {
    const double units = balance ? approximately(*balance, asset_decimals) / step : ample_funds;
    return {static_cast<Int128>(std::round(std::min(units, ample_funds))), asset_decimals};
}

/// What does not fit becomes an amount that the core rejects.
template <class Counted>
void scale(Counted& amount, std::int64_t factor) noexcept {
    if (__builtin_mul_overflow(amount.count, factor, &amount.count)) amount.count = INT64_MAX;
}

class CoreVenue final : public SimulatedVenue {
public:
    CoreVenue(const OrderFlow& flow, Wires& wires, const trader::PaperAccount& account) : flow_{flow}, wires_{wires} {
        for (InstrumentId id = 0; id < flow.instruments.size(); ++id) add_market(id, account);
        terms_.account = our_account;
    }
    CoreVenue(const CoreVenue&) = delete;
    CoreVenue& operator=(const CoreVenue&) = delete;

    void play() override {
        flow_.play([&](Timestamp time, InstrumentId id, const Action& action) {
            wires_.advance_to(time);
            command_.action = action;
            const OrderFlow::Listing& listing = flow_.listings[id];
            if (auto* const order = std::get_if<PlaceOrder>(&command_.action)) {
                order->market = terms_.market(id);
                scale(order->price, listing.ticks);
                scale(order->qty, listing.lots);
                scale(order->display_qty, listing.lots);
            } else if (auto* const amend = std::get_if<AmendOrder>(&command_.action)) {
                scale(amend->qty, listing.lots);
            }
            apply();
        });
    }

    void take(const trader::Request& request) override {
        if (request.kind == trader::Request::Kind::inquire) {
            // The wires lose nothing, so the report of an order that has closed is on its way.
            const auto order = core_.order(our_account, terms_.ids.name(request.order));
            if (order) terms_.report(*order, std::nullopt, report_);
            return;
        }
        command_.action = terms_.action_for(request);
        if (const Reason reason = apply(); reason != Reason::none) report_failure(request, reason, report_);
    }

private:
    void add_market(InstrumentId id, const trader::PaperAccount& account) {
        const Instrument& instrument = flow_.instruments[id];
        const OrderFlow::Listing& listing = flow_.listings[id];
        const Symbol base{fmt::format("B{}", id)};
        const Symbol quote{fmt::format("Q{}", id)};
        const Symbol market{fmt::format("M{}", id)};
        const MarketSettings fees{account.maker_fee.value_or(listing.maker_fee),
                                  account.taker_fee.value_or(listing.taker_fee)};
        set_up(AddAsset{base, asset_decimals});
        set_up(AddAsset{quote, asset_decimals});
        set_up(AddMarket{market, base, quote, {1, 0}, {1, 0}, fees});
        set_up(Deposit{Name{"buyer"}, quote, funds_of({}, 1)});
        set_up(Deposit{Name{"seller"}, base, funds_of({}, 1)});
        // It opens the account, whatever its balances.
        set_up(AddKey{KeyId{id + 2}, Name{"trader"}});
        for (const auto& [asset, funds] :
             {std::pair{base, funds_of(account.base_balance, instrument.lot.size())},
              {quote, funds_of(account.quote_balance, instrument.notional(Ticks{1}, Lots{1}))}}) {
            if (funds.mantissa > 0) set_up(Deposit{Name{"trader"}, asset, funds});
        }
        terms_.add(instrument, *core_.catalog().market(market.view()), core_.catalog());
    }

    void set_up(const Action& action) {
        command_.action = action;
        const Reason reason = apply();
        if (reason != Reason::none) throw BadInput{fmt::format("the market was refused: {}", to_string(reason))};
    }

    Reason apply() {
        ++command_.seq;
        command_.time = wires_.now();
        Reason reason{};
        core_.apply({&command_, 1}, [&](const Command&, Outcome outcome, std::span<const Event> events) {
            reason = outcome.reason;
            publish(events);
        });
        return reason;
    }

    /// A command is of one market, and its book updates belong together.
    void publish(std::span<const Event> events) {
        std::optional<InstrumentId> changed;
        for (const Event& event : events) {
            terms_.report(event, report_);
            if (const auto* const trade = std::get_if<Trade>(&event)) {
                const InstrumentId id = instrument_in(trade->market);
                const feed::Level traded = level_of(id, trade->price, trade->qty);
                wires_.publish(feed::Trade{id, trade->taker_side, trade->number, {}, traded.price, traded.qty});
            } else if (const auto* const update = std::get_if<BookUpdate>(&event)) {
                changed = instrument_in(update->market);
                const Level& level = update->level;
                (level.side == Side::buy ? bids_ : asks_).push_back(level_of(*changed, level.price, level.qty));
            }
        }
        if (!changed) return;
        wires_.publish(feed::Depth{*changed, false, command_.seq, {}, bids_, asks_}, feed::BookState::live);
        bids_.clear();
        asks_.clear();
    }

    [[nodiscard]] static InstrumentId instrument_in(MarketId market) noexcept {
        return static_cast<InstrumentId>(market) - 1;
    }

    [[nodiscard]] feed::Level level_of(InstrumentId id, Ticks price, Lots qty) const noexcept {
        return {to_price(price, flow_.instruments[id]), to_quantity(qty, flow_.instruments[id])};
    }

    const OrderFlow& flow_;
    Wires& wires_;
    std::function<void(const trader::Report&)> report_ = [this](const auto& report) { wires_.report(report); };
    venue::Core core_{{}};
    trader::NativeTerms terms_;
    Command command_;
    std::vector<feed::Level> bids_;
    std::vector<feed::Level> asks_;
};

}  // namespace

std::unique_ptr<SimulatedVenue> OrderFlow::open(Wires& wires, const trader::PaperAccount& account) const {
    return std::make_unique<CoreVenue>(*this, wires, account);
}

PlaceOrder OrderFlow::order(std::uint64_t id, Side side, Ticks price, Lots qty, TimeInForce tif) {
    return {.account = account_for(side),
            .id = ClientId{std::to_string(id)},
            .side = side,
            .tif = tif,
            .price = price,
            .qty = qty};
}

OrderFlow::Listing& OrderFlow::list(Instrument instrument, const trader::GivenSteps& steps) {
    const Listing listing{subdivide(instrument.tick, steps.tick, "--tick"),
                          subdivide(instrument.lot, steps.lot, "--lot")};
    instruments.push_back(std::move(instrument));
    return listings.emplace_back(listing);
}

}  // namespace pitside::backtest
