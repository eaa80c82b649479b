#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "pitside/base/json_writer.hpp"
#include "pitside/cli/json_view.hpp"
#include "pitside/cli/subcommands.hpp"
#include "pitside/cli/venue_address.hpp"
#include "pitside/protocol/script/ops.hpp"
#include "pitside/transport/http/url.hpp"

// Each subcommand is one admin route. An op's required fields are arguments, and the others are flags.
namespace pitside::cli {
namespace {

struct AdminFlags {
    VenueAddress venue;
    std::map<std::string_view, std::optional<std::string>> fields;
    bool json = false;
};

struct Listing {
    const char* name;
    const char* summary;
    std::vector<std::string_view> filters;
};

const char* help_for(std::string_view op, std::string_view field) {
    static const std::map<std::string_view, const char*> by_field{
        {"account", "The account's name"},
        {"accounts", "The most accounts"},
        {"amount", "A positive decimal"},
        {"asset", "The asset's name"},
        {"base", "The asset that is bought and sold"},
        {"decimals", "How finely it divides: 0 to 18"},
        {"frozen", "true cancels its orders, and refuses new ones"},
        {"id", "The client's id of the order"},
        {"lot", "The step of quantities"},
        {"maker_fee", "A fraction of what the maker receives; negative for a rebate"},
        {"market", "The market's name"},
        {"market_fees", "true goes back to each market's rates"},
        {"markets", "The most markets"},
        {"max_notional", "The greatest value of an order, in the quote asset; 0 is no limit"},
        {"max_open_notional", "The greatest value of its open orders, in --asset; 0 is no limit"},
        {"max_open_orders", "The most that an account may have open; 0 is no limit"},
        {"max_qty", "The greatest quantity of an order; 0 is no limit"},
        {"min_notional", "The least value of an order, in the quote asset"},
        {"min_qty", "The least quantity of an order"},
        {"orders", "The most open orders"},
        {"price_band", "How far from the last trade a price may be, as a fraction; 0 is no limit"},
        {"quote", "The asset that prices are in"},
        {"reference", "Sent again with the same one, it moves nothing"},
        {"sessions", "The most sessions"},
        {"status", "trading, cancel_only or halted"},
        {"taker_fee", "A fraction of what the taker receives"},
        {"tick", "The step of prices"},
    };
    return op == "set_account" && field == "asset" ? "The quote asset that --max-open-notional is for"
                                                   : by_field.at(field);
}

std::string dashed(std::string_view name) {
    std::string text{name};
    std::ranges::replace(text, '_', '-');
    return text;
}

std::string capitals(std::string_view name) {
    std::string text{name};
    for (char& c : text) c = static_cast<char>(std::toupper(c));
    return text;
}

void finish(CommandLine& command, const std::shared_ptr<AdminFlags>& options, std::function<std::string()> call) {
    command.flag("--json", &options->json, "Print one JSON object");
    options->venue.declare(command);
    command.runs([options, call = std::move(call)] {
        print_answer(call(), options->json);
        return Exit::success;
    });
}

void declare_op(CommandLine& admin, std::string_view name, const std::string& example_arguments) {
    const script::Op& op = **script::find_op(name);
    const auto options = std::make_shared<AdminFlags>();
    CommandLine command = admin.subcommand(dashed(op.name), std::string{op.summary},
                                           fmt::format("pitside admin {} {}", dashed(op.name), example_arguments));
    for (const script::Field& field : op.fields()) {
        if (field.required) {
            command.argument(capitals(field.name), &options->fields[field.name], help_for(op.name, field.name));
        } else {
            command.option("--" + dashed(field.name), "VALUE", &options->fields[field.name],
                           help_for(op.name, field.name));
        }
    }
    finish(command, options, [&op, &given = *options] {
        std::string body;
        JsonWriter json{body};
        json.begin_object();
        for (const auto& [field, value] : given.fields) {
            if (value) json.field(field, *value);
        }
        json.end_object();
        return given.venue.call_admin(op.name, body);
    });
}

void declare_listing(CommandLine& admin, const Listing& listing) {
    const auto options = std::make_shared<AdminFlags>();
    CommandLine command =
        admin.subcommand(listing.name, listing.summary, fmt::format("pitside admin {} --json", listing.name));
    for (const std::string_view filter : listing.filters) {
        command.option(fmt::format("--{}", filter), "NAME", &options->fields[filter],
                       fmt::format("Only this {}'s", filter));
    }
    if (std::string_view{listing.name} != "capacity") {
        command.option("--offset", "N", &options->fields["offset"], "Skip this many rows")
            .option("--limit", "N", &options->fields["limit"], "At most this many rows (default: 1000; at most 10000)");
    }
    finish(command, options, [name = listing.name, &given = *options] {
        std::string route = name;
        char separator = '?';
        for (const auto& [field, value] : given.fields) {
            if (value)
                route += fmt::format("{}{}={}", std::exchange(separator, '&'), field, transport::query_encode(*value));
        }
        return given.venue.call_admin(route);
    });
}

}  // namespace

void declare_admin(CommandLine root) {
    CommandLine admin =
        root.subcommand("admin", "Change or list a running venue's assets, markets, accounts and limits",
                        "pitside admin deposit buyer USD 1000 --reference wire-17\npitside admin markets");
    declare_op(admin, "asset", "SOL 8");
    declare_op(admin, "market", "SOLUSD SOL USD 0.01 0.001 --taker-fee 0.001");
    declare_op(admin, "set_market", "BTCUSD --max-qty 5 --price-band 0.1 --status trading");
    declare_op(admin, "set_account", "buyer --frozen true");
    declare_op(admin, "set_capacity", "--orders 1000000");
    declare_op(admin, "deposit", "buyer USD 1000 --reference wire-17");
    declare_op(admin, "withdraw", "buyer USD 250 --reference payout-4");
    declare_op(admin, "cancel", "buyer b1");
    declare_op(admin, "cancel_all", "buyer --market BTCUSD");

    declare_listing(admin, {"assets", "List the assets"});
    declare_listing(admin, {"markets", "List the markets, with their fees and limits", {"market"}});
    declare_listing(admin, {"accounts", "List the accounts, with their fees and limits", {"account"}});
    declare_listing(admin, {"balances", "List the balances that are not zero", {"account"}});
    declare_listing(admin, {"orders", "List the open orders", {"account", "market"}});
    declare_listing(admin, {"capacity", "Show how much the venue holds"});
}

}  // namespace pitside::cli
