#include "pitside/trader/live/status.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/trader/live/account_status.hpp"
#include "pitside/trader/orders/figures.hpp"

namespace pitside::trader {
namespace {

std::string_view state_of(const Trader& trader) noexcept {
    if (trader.orders().stopped()) return trader.orders().live().empty() ? "stopped" : "stopping";
    if (!trader.orders().connected()) return "disconnected";
    return trader.started() ? "trading" : "reconciling";
}

using HoldingVisitor = FunctionRef<void(const std::string& label, const Instrument&, const Position&, double mark)>;

void visit_holdings(const Trader& trader, HoldingVisitor visit) {
    for (std::uint32_t owner = 0; owner < trader.labels().size(); ++owner) {
        for (InstrumentId id = 0; id < trader.instruments().size() && trader.instruments()[id].tradable; ++id) {
            visit(trader.labels()[owner], trader.instruments()[id], trader.orders().position(owner, id),
                  trader.orders().mark(id));
        }
    }
}

/// By market, with the highest price first.
std::vector<const TrackedOrder*> sorted_orders(const Trader& trader) {
    std::vector<const TrackedOrder*> orders{trader.orders().live().begin(), trader.orders().live().end()};
    std::ranges::sort(orders, {},
                      [](const auto* order) { return std::tuple{order->instrument, -order->price, order->id}; });
    return orders;
}

std::size_t name_width(const Trader& trader) {
    std::size_t width = 10;
    for (const Instrument& instrument : trader.instruments()) {
        if (instrument.tradable) width = std::max(width, instrument.name.size());
    }
    return width;
}

void add_books(std::vector<std::string>& rows, const Trader& trader) {
    constexpr std::string_view columns = "{:<22}{:>10}{:>16}{:>16}{:>16}{:>16}";
    rows.push_back(fmt::format(columns, "market", "book", "bid qty", "bid", "ask", "ask qty"));
    for (InstrumentId id = 0; id < trader.instruments().size(); ++id) {
        const Instrument& instrument = trader.instruments()[id];
        const BookView& book = trader.book(id);
        const auto shown = [&](auto amount) { return amount ? instrument.to_string(amount) : "-"; };
        rows.push_back(fmt::format(columns, printable(instrument.name), book.live() ? "live" : "NOT LIVE",
                                   shown(book.bid().qty), shown(book.bid().price), shown(book.ask().price),
                                   shown(book.ask().qty)));
    }
}

void add_positions(std::vector<std::string>& rows, const Trader& trader) {
    constexpr std::string_view columns = "{:<22}{:<{}}{:>8}{:>12} {:>15}{:>16}{:>14}{:>14}  {}";
    const std::size_t width = name_width(trader);
    rows.push_back(fmt::format(columns, "strategy", "market", width, "fills", "position", "held", "pnl", "unrealised",
                               "fees", "in"));
    visit_holdings(
        trader, [&](const std::string& label, const Instrument& instrument, const Position& position, double mark) {
            rows.push_back(fmt::format(
                columns, label, printable(instrument.name), width, position.fills, instrument.to_string(position.qty),
                feed::to_string(position.held), money(position.profit(mark, instrument), instrument),
                money(position.unrealised(mark, instrument), instrument), money(position.fees, instrument),
                instrument.settlement_asset().empty() ? "its quote asset" : printable(instrument.settlement_asset())));
        });
}

void add_orders(std::vector<std::string>& rows, const Trader& trader, std::size_t most) {
    constexpr std::string_view columns = "{:<22}{:<{}}{:>8}{:>12}{:>16}{:>28}";
    const std::size_t width = name_width(trader);
    const std::vector<const TrackedOrder*> orders = sorted_orders(trader);
    rows.push_back(fmt::format(columns, "order of", "market", width, "side", "left", "price", "state"));
    for (const TrackedOrder* order : std::span{orders}.first(std::min(orders.size(), most))) {
        const Instrument& instrument = trader.instruments()[order->instrument];
        rows.push_back(fmt::format(
            columns, trader.labels()[order->owner], printable(instrument.name), width, to_string(order->side),
            instrument.to_string(order->left()),
            order->stop_price ? "stop " + instrument.to_string(order->stop_price) : instrument.to_string(order->price),
            to_string(order->state)));
    }
    if (orders.size() > most) rows.push_back(fmt::format("and {} more", orders.size() - most));
}

}  // namespace

std::string status_as_json(const LiveRun& run) {
    const Trader& trader = run.trader();
    std::string text;
    JsonWriter json{text};
    json.begin_object().field("state", state_of(trader)).field("paper", run.on_paper());
    json.field("fills", trader.orders().counters().fills);
    write_counters(json, trader.orders().counters(), trader.orders().halt_cause());
    if (run.on_paper()) write_fee_rates(json, trader.instruments());
    json.key("positions").begin_array();
    visit_holdings(trader,
                   [&](const std::string& label, const Instrument& instrument, const Position& position, double mark) {
                       write_position(json.begin_object().field("strategy", label), position, mark, instrument);
                       json.key("funding").literal(figure(position.funding)).end_object();
                   });
    write_accounts(json.end_array(), run);
    json.field("merged_updates", run.conflation().merged).field("missed_trades", run.conflation().missed_trades);
    json.key("open_orders").begin_array();
    for (const TrackedOrder* order : sorted_orders(trader)) {
        const Instrument& instrument = trader.instruments()[order->instrument];
        json.begin_object().field("id", run.ids(instrument.venue).name(order->id).view());
        json.field("strategy", trader.labels()[order->owner]).field("market", instrument.name);
        json.field("side", to_string(order->side)).key("price").literal(instrument.to_string(order->price));
        if (order->stop_price) json.key("stop_price").literal(instrument.to_string(order->stop_price));
        json.key("left").literal(instrument.to_string(order->left()));
        json.field("state", to_string(order->state)).end_object();
    }
    json.end_array().end_object();
    return text;
}

void report_metrics(const LiveRun& run, MetricsPage& page) {
    const Trader& trader = run.trader();
    const OrderTracker& orders = trader.orders();
    const OrderCounters& counters = orders.counters();
    page.gauge("pitside_trader_connected", "1 while orders can be sent to every venue.", orders.connected() ? 1 : 0);
    page.gauge("pitside_trader_live_orders", "Orders that are not done.", static_cast<double>(orders.live().size()));
    page.counter("pitside_trader_requests_total", "Requests sent, of any kind.", counters.requests);
    page.counter("pitside_trader_orders_total", "Orders sent.", counters.orders);
    page.counter("pitside_trader_fills_total", "Fills.", counters.fills);
    page.counter("pitside_trader_inquiries_total", "Questions about orders in doubt.", counters.inquiries);
    page.counter("pitside_trader_rejections_total", "Orders that the venue rejected.", counters.rejections);
    for (std::size_t index = 0; index < counters.refusals.size(); ++index) {
        page.counter("pitside_trader_refusals_total", "What the trader would not send.", counters.refusals[index],
                     {{"reason", to_string(static_cast<Refusal>(index))}});
    }
    for (InstrumentId id = 0; id < trader.instruments().size(); ++id) {
        page.gauge("pitside_trader_book_live", "1 while the book can be trusted.", trader.book(id).live() ? 1 : 0,
                   {{"market", trader.instruments()[id].name}});
    }
    visit_holdings(trader, [&](const std::string& label, const Instrument& instrument, const Position& position,
                               double mark) {
        const MetricsPage::Labels labels{{"strategy", label}, {"market", instrument.name}};
        page.gauge("pitside_trader_position", "In the base asset, or in contracts.", instrument.to_double(position.qty),
                   labels);
        page.gauge("pitside_trader_held", "The position, less fees in the base asset.", feed::to_double(position.held),
                   labels);
        page.gauge("pitside_trader_pnl", "In the quote asset, after fees.", position.profit(mark, instrument), labels);
        page.gauge("pitside_trader_fees", "In the quote asset.", position.fees, labels);
        if (!instrument.is_contract()) return;
        page.gauge("pitside_trader_funding", "Paid, less received.", position.funding, labels);
    });
    page.counter("pitside_trader_merged_updates_total", "Changes of a book that the strategies were too slow for.",
                 run.conflation().merged);
    page.counter("pitside_trader_missed_trades_total", "Trades that the strategies were too slow for.",
                 run.conflation().missed_trades);
    report_accounts(run, page);
}

std::vector<std::string> status_rows(const LiveRun& run, std::size_t max_orders) {
    const Trader& trader = run.trader();
    const OrderCounters& counters = trader.orders().counters();
    const std::string trouble = describe_trouble(counters);
    std::vector<std::string> rows{
        fmt::format("{}{}: {} orders, {} fills{}{}", state_of(trader), run.on_paper() ? " on paper" : "",
                    counters.orders, counters.fills, trouble.empty() ? "" : ", ", trouble),
        ""};
    add_books(rows, trader);
    rows.emplace_back();
    add_positions(rows, trader);
    for (const Instrument& instrument : trader.instruments()) {
        if (!run.on_paper() || !instrument.tradable) continue;
        rows.push_back(fmt::format("{} charges a maker {} and a taker {}", printable(instrument.name),
                                   describe(instrument.fees.maker), describe(instrument.fees.taker)));
    }
    add_account_rows(rows, run);
    if (trader.orders().live().empty()) return rows;
    rows.emplace_back();
    add_orders(rows, trader, max_orders);
    return rows;
}

}  // namespace pitside::trader
