#include "pitside/trader/strategy/trader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/log.hpp"
#include "pitside/base/overloaded.hpp"
#include "pitside/trader/orders/steps.hpp"

namespace pitside::trader {
namespace {

/// A strategy that answers each notice with another would otherwise keep the thread for ever.
constexpr std::size_t max_notices = 8 * OrderStore::max_live;

constexpr Duration shortest_delay = std::chrono::microseconds{1};
constexpr Duration longest_delay = std::chrono::years{10};

}  // namespace

/// One strategy, and its desk.
class Trader::Seat final : public Desk {
public:
    Seat(Trader& trader, std::uint32_t owner)
        : strategy{trader.strategy_set_.strategy(owner)}, trader_{trader}, orders_{trader.orders_}, owner_{owner} {
        timers.fill(Timestamp::max());
    }

    [[nodiscard]] const std::string& label() const noexcept { return trader_.labels()[owner_]; }

    [[nodiscard]] Timestamp now() const override { return trader_.now_; }
    [[nodiscard]] std::span<const Instrument> instruments() const override { return trader_.instruments_; }

    [[nodiscard]] InstrumentId find_instrument(std::string_view name) const override {
        if (const auto found = instrument_named(name, instruments())) return *found;
        throw BadInput{fmt::format("the run has no market {}: add it with --market", quote(name))};
    }

    [[nodiscard]] const BookView& book(InstrumentId instrument) const override {
        return trader_.books_[checked(instrument)];
    }
    [[nodiscard]] const Position& position(InstrumentId instrument) const override {
        return orders_.position(owner_, checked(instrument));
    }

    [[nodiscard]] std::optional<AssetBalance> base_balance(InstrumentId instrument) const override {
        return balance(instrument, Side::sell);
    }
    [[nodiscard]] std::optional<AssetBalance> quote_balance(InstrumentId instrument) const override {
        return balance(instrument, Side::buy);
    }
    [[nodiscard]] std::optional<AccountPosition> account_position(InstrumentId instrument) const override {
        return orders_.portfolio().account_position(checked(instrument));
    }
    [[nodiscard]] std::optional<MarginBalance> margin_balance(InstrumentId instrument) const override {
        return orders_.portfolio().margin_balance(checked(instrument));
    }
    [[nodiscard]] bool connected(InstrumentId instrument) const override {
        return account_of(instrument).is_up() && instruments()[instrument].tradable;
    }
    void need(InstrumentId instrument) override {
        const Instrument& terms = instruments()[checked(instrument)];
        if (terms.tradable) orders_.need(owner_, terms.venue);
    }
    [[nodiscard]] Lots affordable(const NewOrder& terms, OrderId replaced) const override {
        if (terms.instrument >= instruments().size()) return terms.qty;
        return account_of(terms.instrument).balances.affordable(terms, order(replaced));
    }

    Result<OrderId, Refusal> place(const NewOrder& terms) override {
        OrderId id{};
        if (const auto refusal = place({&terms, 1}, {&id, 1})) return *refusal;
        return id;
    }
    Result<OrderId, Refusal> place_market(InstrumentId instrument, Side side, Lots qty) override {
        const Ticks price = slipped(instrument, side, book(instrument).best(opposite(side)).price);
        return place({instrument, side, price, qty, TimeInForce::ioc});
    }
    std::optional<Refusal> place(std::span<const NewOrder> group, std::span<OrderId> ids) override {
        const bool all_priced = std::ranges::count(group, OrderType::market, &NewOrder::type) == 0;
        if (all_priced || group.size() > max_group_size) return orders_.place(owner_, group, ids);
        std::array<NewOrder, max_group_size> priced;
        std::ranges::transform(group, priced.begin(), [&](const NewOrder& terms) { return with_price(terms); });
        return orders_.place(owner_, std::span{priced}.first(group.size()), ids);
    }
    Result<OrderId, Refusal> amend(OrderId id, Ticks price, Lots left) override {
        return orders_.amend(owner_, id, price, left);
    }
    void cancel(OrderId id) override { orders_.cancel(owner_, id); }
    void cancel_all() override {
        orders_.cancel_if([&](const TrackedOrder& live) { return live.owner == owner_; });
    }

    [[nodiscard]] const OwnOrder* order(OrderId id) const override { return orders_.find(owner_, id); }
    void visit_orders(FunctionRef<void(const OwnOrder&)> visit) const override {
        for (const TrackedOrder* live : orders_.live()) {
            if (live->owner == owner_) visit(*live);
        }
    }

    void start_timer(TimerId timer, Duration delay) override {
        deadline(timer) = now() + std::clamp(delay, shortest_delay, longest_delay);
        trader_.first_timer_ = std::min(trader_.first_timer_, deadline(timer));
    }
    void cancel_timer(TimerId timer) override { deadline(timer) = Timestamp::max(); }

    void record(std::string_view name, double value) override { trader_.host_.on_signal(owner_, name, value); }

    void halt(std::string_view cause) override { orders_.halt(fmt::format("{}: {}", label(), cause)); }

    Strategy& strategy;
    std::array<Timestamp, max_timers> timers;

private:
    [[nodiscard]] InstrumentId checked(InstrumentId instrument) const {
        if (instrument < instruments().size()) return instrument;
        throw std::out_of_range{fmt::format("there is no instrument {}", instrument)};
    }

    [[nodiscard]] const Account& account_of(InstrumentId instrument) const {
        return orders_.accounts()[instruments()[checked(instrument)].venue];
    }

    [[nodiscard]] std::optional<AssetBalance> balance(InstrumentId instrument, Side side) const {
        const Balances& balances = account_of(instrument).balances;
        return balances.balance(balances.spent_by(instrument, side));
    }

    /// `max_slippage` worse.
    [[nodiscard]] Ticks slipped(InstrumentId instrument, Side side, Ticks price) const {
        const double slippage = trader_.strategy_set_.limits().markets[instrument].max_slippage;
        price = std::clamp(price, Ticks{}, Ticks{INT64_MAX / 2});
        const Ticks reach{static_cast<std::int64_t>(static_cast<double>(price.count) * slippage)};
        return side == Side::buy ? price + reach : price - reach;
    }

    /// The limits count a market order as if it slipped as far as they allow.
    [[nodiscard]] NewOrder with_price(NewOrder terms) const {
        if (terms.type != OrderType::market || terms.instrument >= instruments().size()) return terms;
        const Ticks from =
            terms.stop_price ? terms.stop_price : book(terms.instrument).best(opposite(terms.side)).price;
        terms.price = slipped(terms.instrument, terms.side, from);
        terms.tif = TimeInForce::ioc;
        return terms;
    }

    Timestamp& deadline(TimerId timer) {
        if (timer < max_timers) return timers[timer];
        throw std::out_of_range{fmt::format("timer {} is not below {}", timer, max_timers)};
    }

    Trader& trader_;
    OrderTracker& orders_;
    std::uint32_t owner_;
};

Trader::Trader(const Parts& parts)
    : instruments_{parts.instruments},
      strategy_set_{parts.strategy_set},
      host_{parts.host},
      feed_levels_(instruments_.size()),
      orders_{instruments_, strategy_set_.labels().size(), parts.accounts, *this} {
    books_.reserve(instruments_.size());
    for (InstrumentId id = 0; id < instruments_.size(); ++id) {
        books_.emplace_back(id, instruments_[id], parts.books_show_own_orders);
    }
    for (std::uint32_t owner = 0; owner < labels().size(); ++owner) {
        seats_.push_back(std::make_unique<Seat>(*this, owner));
    }
    notices_.reserve(2 * OrderStore::max_live);
    orders_.set_limits(strategy_set_.limits());
}

Trader::~Trader() = default;

void Trader::call(Seat& seat, const auto& callback) {
    try {
        callback(seat.strategy, seat);
    } catch (const std::exception& failure) {
        seat.halt(failure.what());
    }
}

void Trader::call_all(const auto& callback) {
    for (const auto& seat : seats_) {
        if (started_ && !orders_.stopped()) call(*seat, callback);
    }
}

/// Every event comes through here. One that a venue raises from within `send` only adds to the notices.
void Trader::handle(FunctionRef<void()> event) {
    if (handling_) return event();
    handling_ = true;
    now_ = host_.now();
    event();
    do {
        deliver_notices();
        if (!started_) start_if_ready();
        if (orders_.stopped()) tell_of_stop();
        orders_.flush(now_);
    } while (!notices_.empty());
    handling_ = false;

    const Timestamp due = std::min(first_timer_, orders_.next_due());
    if (due < wake_at_) host_.wake_at(wake_at_ = due);
}

void Trader::deliver_notices() {
    // By index and by value, as a callback may add more.
    for (std::size_t index = 0; index < notices_.size() && started_; ++index) {
        const Notice notice = notices_[index];
        Seat& seat = *seats_[notice.owner];
        if (index == max_notices) seat.halt("its callbacks raise events without end");
        call(seat, [&](Strategy& strategy, Desk& desk) {
            std::visit(Overloaded{[&](const OwnOrder& order) { strategy.on_order(desk, order); },
                                  [&](const OwnFill& fill) { strategy.on_fill(desk, fill); },
                                  [&](Connection) { strategy.on_connection(desk); }},
                       notice.news);
        });
    }
    notices_.clear();
}

void Trader::start_if_ready() {
    if (!orders_.connected() || !orders_.live().empty() || orders_.stopped()) return;
    for (VenueId venue = 0; venue < orders_.accounts().size(); ++venue) {
        if (!orders_.portfolio().settled(venue)) return;
    }
    started_ = true;
    call_all([](Strategy& strategy, Desk& desk) { strategy.on_start(desk); });
    for (const BookView& book : books_) {
        if (book.live()) show(book);
    }
}

void Trader::tell_of_connection() {
    for (std::uint32_t owner = 0; owner < seats_.size() && !orders_.stopped(); ++owner) {
        notices_.push_back({owner, Connection{}});
    }
}

void Trader::tell_of_stop() {
    if (!started_ || std::exchange(told_of_stop_, true)) return;
    orders_.allow_last_orders(true);
    for (const auto& seat : seats_) call(*seat, [](Strategy& strategy, Desk& desk) { strategy.on_stop(desk); });
    orders_.allow_last_orders(false);
}

void Trader::on_order(std::uint32_t owner, const OwnOrder& order) {
    notices_.push_back({owner, order});
    host_.on_order(owner, order);
}

void Trader::on_fill(std::uint32_t owner, const OwnFill& fill) {
    notices_.push_back({owner, fill});
    if (fill.cause != FillCause::order && orders_.accounts()[instruments_[fill.instrument].venue].funding.reported) {
        const Instrument& terms = instruments_[fill.instrument];
        log::warning(fmt::format("the venue closed {} of {}'s position in {}: {}", terms.to_string(fill.qty),
                                 labels()[owner], terms.name, to_string(fill.cause)));
    }
    host_.on_fill(owner, fill);
}

void Trader::show(const BookView& book) {
    orders_.set_mark(book.instrument(), book.live(), book.mid().value_or(0), now_);
    call_all([&](Strategy& strategy, Desk& desk) { strategy.on_book(desk, book); });
}

void Trader::update(InstrumentId instrument, const feed::Book& book) {
    feed_levels_[instrument] = {book, instruments_[instrument]};
    books_[instrument].show_levels(feed_levels_[instrument], book.live(), book.sequence());
}

bool Trader::update(InstrumentId instrument, const feed::Quote& quote) {
    const Instrument& terms = instruments_[instrument];
    return books_[instrument].show_quote(in_steps(quote.bid, Side::buy, terms), in_steps(quote.ask, Side::sell, terms),
                                         quote.sequence);
}

void Trader::show_book(InstrumentId instrument) {
    handle([&] { show(books_[instrument]); });
}

void Trader::on_trade(InstrumentId instrument, const feed::Trade& trade, std::uint64_t missed) {
    const Instrument& terms = instruments_[instrument];
    on_trade({instrument, trade.taker_side, to_ticks(trade.price, opposite(trade.taker_side), terms),
              to_lots(trade.qty, terms), missed});
}

void Trader::on_book(InstrumentId instrument, const Levels& levels, bool live, std::uint64_t sequence) {
    books_[instrument].show_levels(levels, live, sequence);
    show_book(instrument);
}

void Trader::on_quote(InstrumentId instrument, PriceLevel bid, PriceLevel ask, std::uint64_t sequence) {
    if (books_[instrument].show_quote(bid, ask, sequence)) show_book(instrument);
}

void Trader::on_trade(const MarketTrade& trade) {
    handle([&] { call_all([&](Strategy& strategy, Desk& desk) { strategy.on_trade(desk, trade); }); });
}

void Trader::on_funding_rate(InstrumentId instrument, double rate, double price) {
    handle([&] { orders_.portfolio().pay_funding(instrument, rate, price); });
}

Desk& Trader::desk(std::uint32_t owner) noexcept { return *seats_[owner]; }

void Trader::catch_up() {
    handle([] {});
}

void Trader::on_connected(bool missed, VenueId venue) {
    handle([&] {
        orders_.on_connected(venue, missed, now_);
        tell_of_connection();
    });
}

void Trader::on_disconnected(VenueId venue) {
    handle([&] {
        orders_.on_disconnected(venue);
        tell_of_connection();
    });
}

void Trader::fail(VenueId venue, const std::string& cause) {
    handle([&] {
        orders_.fail(venue, cause);
        tell_of_connection();
    });
}

void Trader::on_report(const Report& report, VenueId venue) {
    handle([&] { orders_.on_report(venue, report, now_); });
}

void Trader::on_balances(std::span<const ReportedBalance> balances, VenueId venue) {
    handle([&] {
        if (!orders_.in_doubt(venue)) orders_.portfolio().on_balances(venue, balances);
    });
}

void Trader::on_positions(std::span<const AccountPosition> positions, std::span<const MarginBalance> wallets,
                          VenueId venue) {
    handle([&] { orders_.on_positions(venue, positions, wallets, now_); });
}

void Trader::on_funding(const FundingPayment& payment) {
    handle([&] { orders_.portfolio().on_funding(payment); });
}

void Trader::on_forced_close(const ForcedClose& close) {
    handle([&] { orders_.portfolio().on_forced_close(close); });
}

void Trader::wake() {
    wake_at_ = Timestamp::max();
    handle([&] {
        if (now_ < first_timer_) return;
        first_timer_ = Timestamp::max();
        for (const auto& seat : seats_) {
            for (TimerId timer = 0; timer < max_timers && !orders_.stopped(); ++timer) {
                if (seat->timers[timer] <= now_) {
                    seat->timers[timer] = Timestamp::max();
                    call(*seat, [&](Strategy& strategy, Desk& desk) { strategy.on_timer(desk, timer); });
                }
                first_timer_ = std::min(first_timer_, seat->timers[timer]);
            }
        }
    });
}

Status Trader::on_parameters() {
    Status taken;
    handle([&] {
        call_all([&](Strategy& strategy, Desk& desk) {
            try {
                if (taken) strategy.on_parameters(desk);
            } catch (const BadInput& refusal) {
                taken = Error{refusal.what()};
            }
        });
        if (taken) orders_.set_limits(strategy_set_.limits());
    });
    return taken;
}

void Trader::stop() {
    handle([&] { orders_.stop(); });
}

void Trader::halt(std::string cause) {
    handle([&] { orders_.halt(std::move(cause)); });
}

void Trader::tidy() {
    handle([&] { orders_.tidy(); });
}

}  // namespace pitside::trader
