// `pitside trade` with a strategy that a test drives. It carries out each line that is added to `commands.jsonl`, and
// adds what it hears to `events.jsonl`. The test gives each order a name.

#include <fstream>
#include <map>

#include "pitside/base/json_writer.hpp"
#include "pitside/cli/trader/main.hpp"
#include "pitside/protocol/json/json.hpp"

namespace pitside::trader {
namespace {

class Remote final : public Strategy {
public:
    void on_start(Desk& desk) override { on_timer(desk, 0); }

    void on_timer(Desk& desk, TimerId /*timer*/) override {
        desk.start_timer(0, std::chrono::milliseconds{5});
        if (!desk.book(0).live()) return;
        commands_.clear();
        for (std::string line; std::getline(commands_, line);)
            carry_out(desk, JsonDocument::parse(line).or_throw().root());
    }

    void on_order(Desk& /*desk*/, const OwnOrder& order) override {
        tell(names_[order.id], to_string(order.state), to_string(order.reason));
    }

    void on_fill(Desk& /*desk*/, const OwnFill& fill) override {
        if (fill.cause != FillCause::order) tell("position", to_string(fill.cause));
    }

private:
    static NewOrder terms_of(Json order, const Instrument& instrument) {
        const auto number = [&](std::string_view name) {
            return order[name] ? std::stod(std::string{order[name].text()}) : 0;
        };
        return {.side = order["side"] == "sell" ? Side::sell : Side::buy,
                .price = instrument.round_down(number("price")),
                .qty = instrument.lots_within(number("qty")),
                .tif = parse_keyword<TimeInForce>(order["tif"].text()).value_or(TimeInForce::gtc),
                .post_only = order["post_only"] == "true",
                .type = order["price"] ? OrderType::limit : OrderType::market,
                .reduce_only = order["reduce_only"] == "true",
                .trigger_by = order["trigger_by"] == "mark" ? TriggerBy::mark : TriggerBy::last,
                .stop_price = instrument.round_down(number("stop_price"))};
    }

    void carry_out(Desk& desk, Json command) {
        const std::string name{command["name"].text()};
        const OrderId earlier = ids_[std::string{command["of"].text()}];
        if (command["op"] == "cancel") return desk.cancel(earlier);
        const NewOrder terms = terms_of(command, desk.instruments()[0]);
        const auto id = command["op"] == "amend" ? desk.amend(earlier, terms.price, terms.qty) : desk.place(terms);
        if (!id) return tell(name, "refused", to_string(id.error()));
        ids_[name] = *id;
        names_[*id] = name;
    }

    void tell(std::string_view name, std::string_view state, std::string_view reason = "none") {
        std::string line;
        JsonWriter{line}.begin_object().field("name", name).field("state", state).field("reason", reason).end_object();
        events_ << line << '\n' << std::flush;
    }

    std::ifstream commands_{"commands.jsonl"};
    std::ofstream events_{"events.jsonl"};
    std::map<std::string, OrderId> ids_;
    std::map<OrderId, std::string> names_;
};

}  // namespace
}  // namespace pitside::trader

int main(int argc, char** argv) {
    pitside::trader::Registry strategies;
    strategies.add<pitside::trader::Remote>("remote", "Does what commands.jsonl says");
    return pitside::cli::trader_main(argc, argv, strategies);
}
