#include "pitside/cli/json_view.hpp"
#include "pitside/cli/operator/route_fields.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/cli/subcommands.hpp"
#include "pitside/cli/venue_address.hpp"

// The admin's commands that need a venue's history.
namespace pitside::cli {
namespace {

struct HistoryRouteFlags {
    VenueAddress venue;
    RouteFields fields;
    bool no_lines = false;
    bool json = false;

    void declare_period(CommandLine& command) {
        command
            .option("--from", "TIME", &fields["from"], "From this time on, such as 2031-04-09 or 2031-04-09T14:30:00Z")
            .option("--to", "TIME", &fields["to"], "Before this time")
            .option("--shard", "N", &fields["shard"], "Through a front: the shard");
    }

    void declare_rest(CommandLine& command) {
        command.flag("--json", &json, "Print one JSON object");
        venue.declare(command);
    }
};

void declare_statement(CommandLine& admin) {
    const auto flags = std::make_shared<HistoryRouteFlags>();
    CommandLine command =
        admin.subcommand("statement", "Print an account's balances and movements in a period, as CSV",
                         "pitside admin statement buyer --from 2031-04-01 --to 2031-05-01 > april.csv");
    command.argument("ACCOUNT", &flags->fields["account"], "The account's name");
    flags->declare_period(command);
    command.flag("--balances-only", &flags->no_lines, "Leave out the movements");
    flags->declare_rest(command);
    command.runs([flags] {
        flags->fields["format"] = flags->json ? "json" : "csv";
        flags->fields["lines"] = flags->no_lines ? "false" : "true";
        const std::string text = flags->venue.call_admin(route_with_query("statement", flags->fields));
        print_line(std::string_view{text}.substr(0, text.size() - 1));
        flush_output();
        return Exit::success;
    });
}

void declare_operations(CommandLine& admin) {
    const auto flags = std::make_shared<HistoryRouteFlags>();
    auto& fields = flags->fields;
    CommandLine command = admin.subcommand("operations", "List what the operators have done and why, newest first",
                                           "pitside admin operations --market BTCUSD --from 2031-04-09");
    command.option("--account", "NAME", &fields["account"], "Only what was done to this account")
        .option("--market", "NAME", &fields["market"], "Only what was done to this market")
        .option("--op", "NAME", &fields["op"], "Only this kind, such as bust or set_market")
        .option("--limit", "N", &fields["limit"], "At most this many rows (default: 100; at most 1000)");
    flags->declare_period(command);
    flags->declare_rest(command);
    command.runs([flags] {
        print_answer(flags->venue.call_admin(route_with_query("operations", flags->fields)), flags->json);
        return Exit::success;
    });
}

void declare_bust(CommandLine& admin) {
    const auto flags = std::make_shared<HistoryRouteFlags>();
    auto& fields = flags->fields;
    CommandLine command = admin.subcommand("bust", "Take back a spot trade, with its fees",
                                           "pitside admin bust BTCUSD 4107 --why 'fat finger'\n"
                                           "pitside admin bust BTCUSD 4107 --last-trade 4112 --why 'fat finger'");
    command.argument("MARKET", &fields["market"], "The market's name")
        .argument("TRADE", &fields["trade"], "The trade's number, as `pitside export trades` shows it")
        .option("--last-trade", "N", &fields["last_trade"], "Also those up to this one, newest first (at most 1000)")
        .option("--why", "TEXT", &fields["why"], "For the record; it is required");
    flags->declare_rest(command);
    command.runs([flags] {
        print_answer(flags->venue.call_admin("bust", body_of(flags->fields)), flags->json);
        return Exit::success;
    });
}

}  // namespace

void declare_history_routes(CommandLine& admin) {
    declare_bust(admin);
    declare_statement(admin);
    declare_operations(admin);
}

}  // namespace pitside::cli
