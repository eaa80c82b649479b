// What a strategy is handed: `Desk` and `Book`.
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "python/native/arrays.hpp"
#include "python/native/driver.hpp"
#include "python/native/values.hpp"

namespace pitside::python {
namespace {

using namespace nb::literals;
using trader::OrderId;

/// A desk, and one of its markets.
struct At {
    At(const DeskHandle& handle, MarketName name)
        : driver{*handle.driver},
          desk{driver.desk()},
          id{to_instrument(name, desk.instruments())},
          terms{desk.instruments()[id]} {}

    [[nodiscard]] trader::NewOrder order(std::string_view side, Number price, Number qty,
                                         std::string_view tif = "gtc") const {
        return {id, to_keyword<Side>(side), to_ticks(price, terms), to_lots(qty, terms), to_keyword<TimeInForce>(tif)};
    }

    template <class Value>
    [[nodiscard]] std::optional<Record<Value>> record(const std::optional<Value>& value) const {
        return value ? std::optional{driver.record(id, *value)} : std::nullopt;
    }

    Driver& driver;
    trader::Desk& desk;
    trader::InstrumentId id;
    const trader::Instrument& terms;
};

Refused refused(trader::Refusal refusal) { return Refused{std::string{to_string(refusal)}}; }

std::uint64_t id_of(const Result<OrderId, trader::Refusal>& placed) {
    if (!placed) throw refused(placed.error());
    return static_cast<std::uint64_t>(*placed);
}

std::optional<double> price_of(trader::PriceLevel level, const trader::Instrument& terms) {
    return level ? std::optional{to_float(level.price, terms)} : std::nullopt;
}

template <Side Which>
void bind_side(nb::class_<BookHandle>& type, const char* price, const char* qty, const char* levels) {
    const auto best_price = [](const BookHandle& self) {
        const trader::BookView& book = self.view();
        return price_of(book.best(Which), book.terms());
    };
    const auto best_qty = [](const BookHandle& self) {
        const trader::BookView& book = self.view();
        return to_float(book.best(Which).qty, book.terms());
    };
    const auto rows = [](const BookHandle& self, std::optional<std::size_t> depth) {
        const trader::BookView& book = self.view();
        std::vector<double> cells;
        book.visit_levels(Which, [&](trader::PriceLevel level) {
            if (cells.size() / 2 == depth) return false;
            cells.insert(cells.end(), {to_float(level.price, book.terms()), to_float(level.qty, book.terms())});
            return true;
        });
        return to_array<double>(std::move(cells), 2);
    };
    type.def_prop_ro(price, best_price, "The best price, or None if the side is empty.")
        .def_prop_ro(qty, best_qty, "What is shown at the best price.")
        .def(levels, rows, "depth"_a = nb::none(), "A read-only row of price and quantity for each level, best first.");
}

void bind_book(nb::module_& module) {
    using Self = const BookHandle&;
    nb::class_<BookHandle> type{module, "Book",
                                "A market's book, until the callback returns or the loop next elapses."};
    bind_side<Side::buy>(type, "bid", "bid_qty", "bids");
    bind_side<Side::sell>(type, "ask", "ask_qty", "asks");
    const auto qty_at = [](Self self, std::string_view side, Number price) {
        const trader::Instrument& terms = self.view().terms();
        const Ticks ticks = to_ticks(price, terms);
        const std::optional<Lots> shown = self.view().quantity_at(to_keyword<Side>(side), ticks);
        return shown ? std::optional{to_float(*shown, terms)} : std::nullopt;
    };
    type.def_prop_ro(
            "market", [](Self self) { return self.view().terms().name; }, "The market's name.")
        .def_prop_ro(
            "live", [](Self self) { return self.view().live(); }, "False while it waits for a snapshot, or is late.")
        .def_prop_ro(
            "mid", [](Self self) { return self.view().mid(); }, "None unless both sides have a level.")
        .def("qty_at", qty_at, "side"_a, "price"_a, "What is shown at a price; None beyond what the data shows.");
}

using Self = const DeskHandle&;

void quote(Self self, std::optional<Number> bid, std::optional<Number> ask, Number size,
           std::optional<Number> max_position, MarketName market) {
    const At at{self, market};
    // All are read first, so that a bad one changes neither side.
    const std::array prices{bid ? to_ticks(*bid, at.terms) : Ticks{}, ask ? to_ticks(*ask, at.terms) : Ticks{}};
    const Lots qty = to_lots(size, at.terms);
    const std::optional<Lots> most = max_position ? std::optional{to_lots(*max_position, at.terms)} : std::nullopt;
    const Lots position = at.desk.position(at.id).qty;
    for (const Side side : {Side::buy, Side::sell}) {
        const Lots room = most ? *most + (side == Side::buy ? -position : position) : Lots{INT64_MAX};
        at.driver.quoter(at.id).quote(at.desk, side, prices[static_cast<std::size_t>(side)], qty, room);
    }
}

using GroupMember = std::tuple<MarketName, std::string, Number, Number>;

std::vector<std::uint64_t> place_group(Self self, const nb::typed<nb::iterable, GroupMember>& members,
                                       std::string_view tif) {
    std::vector<trader::NewOrder> orders;
    for (const nb::handle member : members) {
        const nb::tuple terms{member};
        if (terms.size() != 4) throw BadInput{"each order of a group is (market, side, price, qty)"};
        if (orders.size() == trader::max_group_size) throw refused(trader::Refusal::bad_order);
        orders.push_back(At{self, {terms[0]}}.order(text_of(terms[1]), {terms[2]}, {terms[3]}, tif));
    }
    std::vector<OrderId> ids(orders.size());
    if (const auto refusal = self.driver->desk().place(orders, ids)) throw refused(*refusal);
    std::vector<std::uint64_t> numbers(ids.size());
    std::ranges::transform(ids, numbers.begin(), [](OrderId id) { return static_cast<std::uint64_t>(id); });
    return numbers;
}

std::uint64_t place(Self self, std::string_view side, std::optional<Number> price, Number qty, std::string_view type,
                    std::string_view tif, bool post_only, bool reduce_only, std::optional<Number> stop_price,
                    std::string_view trigger_by, MarketName market) {
    const At at{self, market};
    const trader::NewOrder order{.instrument = at.id,
                                 .side = to_keyword<Side>(side),
                                 .price = price ? to_ticks(*price, at.terms) : Ticks{},
                                 .qty = to_lots(qty, at.terms),
                                 .tif = to_keyword<TimeInForce>(tif),
                                 .post_only = post_only,
                                 .type = to_keyword<OrderType>(type),
                                 .reduce_only = reduce_only,
                                 .trigger_by = to_keyword<TriggerBy>(trigger_by),
                                 .stop_price = stop_price ? to_ticks(*stop_price, at.terms) : Ticks{}};
    if (price.has_value() == (order.type == OrderType::market)) {
        throw BadInput{"a limit order needs a price, and an order with type=\"market\" takes None for it"};
    }
    if (stop_price && !order.stop_price) throw refused(trader::Refusal::bad_order);
    return id_of(at.desk.place(order));
}

std::uint64_t amend(Self self, std::uint64_t id, Number price, Number left) {
    trader::Desk& desk = self.driver->desk();
    const trader::OwnOrder* const order = desk.order(OrderId{id});
    if (order == nullptr) throw refused(trader::Refusal::not_open);
    const trader::Instrument& terms = desk.instruments()[order->instrument];
    return id_of(desk.amend(OrderId{id}, to_ticks(price, terms), to_lots(left, terms)));
}

void bind_orders(nb::class_<DeskHandle>& type) {
    const auto place_market = [](Self self, std::string_view side, Number qty, MarketName market) {
        const At at{self, market};
        return id_of(at.desk.place_market(at.id, to_keyword<Side>(side), to_lots(qty, at.terms)));
    };
    const auto order = [](Self self, std::uint64_t id) {
        const trader::OwnOrder* const found = self.driver->desk().order(OrderId{id});
        return found != nullptr ? std::optional{self.driver->record(found->instrument, *found)} : std::nullopt;
    };
    const auto orders = [](Self self) {
        std::vector<Record<trader::OwnOrder>> live;
        self.driver->desk().visit_orders(
            [&](const trader::OwnOrder& one) { live.push_back(self.driver->record(one.instrument, one)); });
        return live;
    };
    const auto best_of_others = [](Self self, std::string_view side, MarketName market) {
        const At at{self, market};
        return price_of(at.driver.quoter(at.id).best_of_others(at.desk, to_keyword<Side>(side)), at.terms);
    };
    const auto held_back = [](Self self, MarketName market) {
        return self.driver->quoter(At{self, market}.id).held_back();
    };
    type.def("quote", quote, "bid"_a.none(), "ask"_a.none(), "size"_a, nb::kw_only(), "max_position"_a = nb::none(),
             "market"_a = 0,
             "Keeps one post-only order on each side, and sends only what differs. None withdraws a side.\n\n"
             "A quote is cut to the free balance, and to what keeps the position within max_position, long or short.")
        .def("best_of_others", best_of_others, "side"_a, "market"_a = 0,
             "A side's best price but for the orders of quote, so that a quote does not follow itself.")
        .def("held_back", held_back, "market"_a = 0,
             "Whether a limit or a lack of funds kept the last quote from being placed.")
        .def("place", place, "side"_a, "price"_a.none(), "qty"_a, nb::kw_only(), "type"_a = "limit", "tif"_a = "gtc",
             "post_only"_a = false, "reduce_only"_a = false, "stop_price"_a = nb::none(), "trigger_by"_a = "last",
             "market"_a = 0,
             "Sends an order, and returns its id. Raises Refused if a limit holds it back.\n\n"
             "A market order's price is None. With a stop_price, it waits at the venue for the last price or the mark.")
        .def("place_market", place_market, "side"_a, "qty"_a, nb::kw_only(), "market"_a = 0,
             "Sends an ioc order, priced the limit max_slippage beyond the other side's best. Raises Refused.")
        .def("place_group", place_group, "orders"_a, nb::kw_only(), "tif"_a = "gtc",
             "Sends up to 16 orders together, each (market, side, price, qty). All pass the limits, or it raises "
             "Refused.")
        .def("amend", amend, "order"_a, "price"_a, "left"_a,
             "Less at the same price keeps the id and the place. Otherwise a new order replaces it. Returns the id.")
        .def(
            "cancel", [](Self self, std::uint64_t id) { self.driver->desk().cancel(OrderId{id}); }, "order"_a,
            "Never refused, and harmless for an order that is done.")
        .def(
            "cancel_all", [](Self self) { self.driver->desk().cancel_all(); }, "Cancels each of the strategy's orders.")
        .def("order", order, "id"_a, "None if it is not this strategy's, or closed thousands of orders ago.")
        .def("orders", orders, "The strategy's orders that are not done.");
}

void bind_state(nb::class_<DeskHandle>& type) {
    const auto instruments = [](Self self) {
        const auto all = self.driver->desk().instruments();
        return std::vector<trader::Instrument>{all.begin(), all.end()};
    };
    const auto book = [](Self self, MarketName market) {
        return BookHandle{self.driver, At{self, market}.id, self.driver->turn()};
    };
    const auto position = [](Self self, MarketName market) {
        const At at{self, market};
        return at.driver.record(at.id, at.desk.position(at.id));
    };
    const auto balance = [](auto member) {
        return [member](Self self, MarketName market) {
            const At at{self, market};
            return at.record((at.desk.*member)(at.id));
        };
    };
    const auto affordable = [](Self self, std::string_view side, Number price, Number qty, MarketName market) {
        const At at{self, market};
        return to_float(at.desk.affordable(at.order(side, price, qty), OrderId::none), at.terms);
    };
    const auto connected = [](Self self, MarketName market) {
        return self.driver->desk().connected(At{self, market}.id);
    };
    const auto need = [](Self self, MarketName market) { self.driver->desk().need(At{self, market}.id); };
    const char* const of_balance =
        "The account's. None for a contract, and for a simulated account that was given no balance.";
    type.def_prop_ro(
            "now", [](Self self) { return self.driver->desk().now().time_since_epoch().count(); },
            "Nanoseconds since 1970. In a backtest it is the simulated time.")
        .def("instruments", instruments, "The terms of each of the run's markets.")
        .def(
            "instrument", [](Self self, MarketName market) { return trader::Instrument{At{self, market}.terms}; },
            "market"_a = 0, "A market's terms.")
        .def("book", book, "market"_a = 0, "A market's book, as it is now.")
        .def("position", position, "market"_a = 0,
             "The strategy's own. On a live run it includes the fills of earlier runs.")
        .def("base_balance", balance(&trader::Desk::base_balance), "market"_a = 0, of_balance)
        .def("quote_balance", balance(&trader::Desk::quote_balance), "market"_a = 0, of_balance)
        .def("account_position", balance(&trader::Desk::account_position), "market"_a = 0,
             "The whole account's in a contract, with its margin and liquidation price. None for a spot market.")
        .def("margin_balance", balance(&trader::Desk::margin_balance), "market"_a = 0,
             "What backs a contract. None for a spot market, and for a simulated account that was given no balance.")
        .def("connected", connected, "market"_a = 0, "Whether orders can be sent to the market's venue.")
        .def("need", need, "market"_a,
             "While that market's venue is down, the strategy's quotes at the others are canceled and refused.")
        .def("affordable", affordable, "side"_a, "price"_a, "qty"_a, nb::kw_only(), "market"_a = 0,
             "As much of such an order as the free balance pays for.");
}

}  // namespace

void bind_desk(nb::module_& module) {
    bind_book(module);
    nb::class_<DeskHandle> type{
        module, "Desk",
        "A strategy's handle on the market, within its callbacks or its loop and on their thread.\n\n"
        "A market is given by its name, or by its place in the run. A price or a quantity must be a "
        "whole number of ticks or lots."};
    bind_state(type);
    bind_orders(type);
    const auto start_timer = [](Self self, trader::TimerId timer, Span delay) {
        const Duration length = to_duration(delay);
        self.driver->desk().start_timer(timer, length);
    };
    type.def(
            "elapse", [](Self self, Span length) { return self.driver->elapse(to_duration(length)); }, "duration"_a,
            "In a loop: sends what was asked for, and lets that much time pass. False once the run is over.")
        .def("start_timer", start_timer, "timer"_a, "delay"_a,
             "Calls on_timer once, after the delay. Timers are 0 to 15.")
        .def(
            "cancel_timer", [](Self self, trader::TimerId timer) { self.driver->desk().cancel_timer(timer); },
            "timer"_a, "Harmless for one that is not running.")
        .def(
            "record", [](Self self, std::string_view name, double value) { self.driver->desk().record(name, value); },
            "name"_a, "value"_a, "Sets a signal, which a backtest samples with the equity. A live run keeps none.")
        .def(
            "halt", [](Self self, std::string_view cause) { self.driver->desk().halt(cause); }, "cause"_a,
            "The kill switch: every order is canceled, and the run ends.");
}

}  // namespace pitside::python
