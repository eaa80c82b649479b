#include "python/native/records.hpp"

#include <functional>

#include "python/native/values.hpp"

namespace pitside::python {
namespace {

using namespace nb::literals;
using trader::Instrument;

double shown(Ticks price, const Instrument& terms) { return to_float(price, terms); }
double shown(Lots qty, const Instrument& terms) { return to_float(qty, terms); }
double shown(feed::Quantity amount, const Instrument& /*terms*/) { return feed::to_double(amount); }
std::int64_t shown(Timestamp time, const Instrument& /*terms*/) { return time.time_since_epoch().count(); }
std::uint64_t shown(trader::OrderId id, const Instrument& /*terms*/) { return static_cast<std::uint64_t>(id); }
std::string_view shown(Keyword auto word, const Instrument& /*terms*/) { return to_string(word); }

template <class Plain>
    requires std::is_arithmetic_v<Plain>
Plain shown(Plain value, const Instrument& /*terms*/) {
    return value;
}

/// A class of read-only fields, which prints them all.
template <class Value>
class RecordClass {
public:
    RecordClass(nb::module_& module, const char* name, const char* doc) : type_{module, name, doc} {
        type_.attr("_fields") = fields_;
        type_.def("__repr__", [name](nb::handle self) {
            nb::list parts;
            for (const nb::handle field : self.attr("_fields"))
                parts.append(nb::str{"{}={!r}"}.format(field, self.attr(field)));
            return nb::str{"{}({})"}.format(name, nb::str{", "}.attr("join")(parts));
        });
        fields_.append("market");
        type_.def_prop_ro("market", [](const Record<Value>& self) { return self.terms->name; }, "The market's name.");
    }

    RecordClass& field(const char* name, auto member, const char* doc) {
        fields_.append(name);
        type_.def_prop_ro(
            name, [member](const Record<Value>& self) { return shown(std::invoke(member, self.value), *self.terms); },
            doc);
        return *this;
    }

    nb::class_<Record<Value>>& type() noexcept { return type_; }

private:
    nb::class_<Record<Value>> type_;
    nb::list fields_;
};

void bind_instrument(nb::module_& module) {
    using Self = const Instrument&;
    nb::class_<Instrument>(module, "Instrument", "A market's terms.")
        .def_prop_ro(
            "name", [](Self self) { return self.name; }, "As the run calls it.")
        .def_prop_ro(
            "base", [](Self self) { return self.base; }, "The asset's name, or empty if the data has none.")
        .def_prop_ro(
            "quote", [](Self self) { return self.quote; }, "The asset's name, or empty if the data has none.")
        .def_prop_ro(
            "kind", [](Self self) { return to_string(self.kind); }, "spot, linear or inverse.")
        .def_prop_ro(
            "tick", [](Self self) { return to_float(Ticks{1}, self); }, "The step of prices.")
        .def_prop_ro(
            "lot", [](Self self) { return to_float(Lots{1}, self); }, "The step of quantities.")
        .def_prop_ro(
            "multiplier", [](Self self) { return self.multiplier.size(); }, "The size of a contract.")
        .def_prop_ro(
            "tradable", [](Self self) { return self.tradable; }, "False if it is only watched.")
        .def(
            "round_down", [](Self self, double price) { return to_float(self.round_down(price), self); }, "price"_a,
            "The price on a tick at or below this one; 0 for what is not a positive number.")
        .def(
            "round_up", [](Self self, double price) { return to_float(self.round_up(price), self); }, "price"_a,
            "The price on a tick at or above this one; 0 for what is not a positive number.")
        .def(
            "round_qty", [](Self self, double qty) { return to_float(self.lots_within(qty), self); }, "qty"_a,
            "The most whole lots within this quantity.")
        .def(
            "least_qty", [](Self self, Number price) { return to_float(self.least_qty(to_ticks(price, self)), self); },
            "price"_a, "The smallest order that the venue takes at this price.")
        .def("__repr__", [](Self self) {
            return nb::str{"Instrument({!r}, tick={}, lot={})"}.format(self.name, self.to_string(Ticks{1}),
                                                                       self.to_string(Lots{1}));
        });
}

void bind_margin(nb::module_& module) {
    using trader::AccountPosition, trader::MarginBalance;
    RecordClass<AccountPosition>{module, "AccountPosition",
                                 "The whole account's position in a contract. A figure that is not known is 0."}
        .field("qty", &AccountPosition::qty, "In contracts; negative if short.")
        .field("liquidation_price", &AccountPosition::liquidation_price, "After the last fill; 0 if there is none.")
        .field("entry_price", &AccountPosition::entry_price, "This and the rest are as the venue last reported them.")
        .field("mark_price", &AccountPosition::mark_price, "At which the venue values it.")
        .field("margin", &AccountPosition::margin, "An isolated position's balance, or a cross one's initial margin.")
        .field("maintenance_margin", &AccountPosition::maintenance_margin, "It is liquidated at this equity.")
        .field("leverage", &AccountPosition::leverage, "The account's setting.")
        .field("mode", &AccountPosition::mode, "cross or isolated.");
    RecordClass<MarginBalance>{module, "MarginBalance", "What backs the cross positions that settle in one asset."}
        .field("wallet", &MarginBalance::wallet, "Deposits and realised profit, less fees and funding.")
        .field("equity", &MarginBalance::equity, "With the unrealised profit.")
        .field("available", &MarginBalance::available, "For new orders.");
}

}  // namespace

void bind_records(nb::module_& module) {
    using trader::AssetBalance, trader::MarketTrade, trader::OwnFill, trader::OwnOrder, trader::Position;
    bind_instrument(module);
    RecordClass<OwnOrder>{module, "Order", "One of the strategy's orders, as it was when this was made."}
        .field("id", &OwnOrder::id, "The trader's own rising number.")
        .field("side", &OwnOrder::side, "buy or sell.")
        .field("price", &OwnOrder::price, "Its limit.")
        .field("qty", &OwnOrder::qty, "With what is filled.")
        .field("filled", &OwnOrder::filled, "What it has traded.")
        .field("left", &OwnOrder::left, "What it may still trade.")
        .field("tif", &OwnOrder::tif, "gtc, ioc or fok.")
        .field("type", &OwnOrder::type, "limit or market. A market order's price is what the limits counted it at.")
        .field("reduce_only", &OwnOrder::reduce_only, "Whether it may only shrink the account's position.")
        .field("stop_price", &OwnOrder::stop_price, "0 unless it is a stop.")
        .field("trigger_by", &OwnOrder::trigger_by, "What a stop watches: last or mark.")
        .field("post_only", &OwnOrder::post_only, "Whether it is rejected rather than trade on arrival.")
        .field("state", &OwnOrder::state,
               "pending_new, open, pending_amend, pending_cancel or unknown; at last filled, canceled, expired, "
               "rejected or lost.")
        .field("done", &OwnOrder::done, "Whether its state is final.")
        .field("reason", &OwnOrder::reason, "Why the venue rejected it, or the last change to it; or none.");
    RecordClass<OwnFill>{module, "Fill", "A trade of one of the strategy's orders."}
        .field("order", &OwnFill::order, "The order's id.")
        .field("side", &OwnFill::side, "buy or sell.")
        .field("price", &OwnFill::price, "At which it traded.")
        .field("qty", &OwnFill::qty, "Before fees.")
        .field("maker", &OwnFill::maker, "Whether the order was resting.")
        .field("fee", &OwnFill::fee, "Its value in the settlement asset; negative for a rebate.")
        .field("cause", &OwnFill::cause, "order; or liquidation or deleveraging, which have the order 0.")
        .field("time", &OwnFill::time, "Nanoseconds since 1970, by the venue's clock.");
    RecordClass<MarketTrade>{module, "Trade", "Anybody's trade."}
        .field("taker_side", &MarketTrade::taker_side, "buy or sell.")
        .field("price", &MarketTrade::price, "At which it traded.")
        .field("qty", &MarketTrade::qty, "How much traded.")
        .field("missed", &MarketTrade::missed, "How many trades before this one the strategy was too slow for.");
    RecordClass<Position>{module, "Position",
                          "What the strategy's fills in one market add up to. Money is in the settlement asset."}
        .field("qty", &Position::qty, "Bought less sold.")
        .field("held", &Position::held, "qty, less the fees that were taken in the base asset.")
        .field("realised", &Position::realised, "Profit by average cost, before fees.")
        .field("fees", &Position::fees, "Paid, less rebates.")
        .field("funding", &Position::funding, "Paid, less received.")
        .field("fills", &Position::fills, "How many there were.")
        .type()
        .def(
            "profit", [](const Record<Position>& self, double mark) { return self.value.profit(mark, *self.terms); },
            "mark"_a, "After fees and funding, with what is held valued at that price.");
    RecordClass<AssetBalance>{module, "Balance", "What the account has of one asset."}
        .field("free", &AssetBalance::free, "What a new order may spend.")
        .field("locked", &AssetBalance::locked, "By orders that are open, or on their way.");
    bind_margin(module);
}

}  // namespace pitside::python
