#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "pitside/base/json_writer.hpp"
#include "pitside/cli/json_view.hpp"
#include "pitside/cli/operator/route_fields.hpp"
#include "pitside/cli/subcommands.hpp"
#include "pitside/cli/venue_address.hpp"
#include "pitside/protocol/json/json.hpp"
#include "pitside/protocol/script/ops.hpp"
#include "pitside/transport/http/url.hpp"

// Each subcommand is one admin route. An op's required fields are arguments, and the others are flags.
namespace pitside::cli {
namespace {

struct AdminFlags {
    VenueAddress venue;
    std::map<std::string_view, std::optional<std::string>> fields;
    std::optional<std::string> shard;
    bool new_account = false;
    bool json = false;
};

struct AdminListing {
    const char* name;
    const char* summary;
    std::vector<std::string_view> filters;
};

const char* help_of_filter(std::string_view field) {
    static const std::map<std::string_view, const char*> by_field{
        {"min_price", "The least price"},
        {"max_price", "The greatest price"},
        {"min_market_qty", "The least quantity of a market order"},
        {"max_market_qty", "The greatest quantity of a market order"},
        {"market_step", "The step of a market order's quantity"},
        {"min_notional_for_market", "true applies --min-notional to market orders too"},
        {"max_notional_for_market", "true applies --max-notional to market orders too"},
        {"notional_minutes", "Of the average price that values a market order; 0 is the last price"},
        {"is_min_notional", "true calls the filter MIN_NOTIONAL"},
        {"bid_down", "The least bid, as a multiple of the average price"},
        {"bid_up", "The greatest bid, likewise"},
        {"ask_down", "The least ask, likewise"},
        {"ask_up", "The greatest ask, likewise"},
        {"band_minutes", "Of that average price; 0 is the last price"},
        {"is_band_by_side", "true calls the filter PERCENT_PRICE_BY_SIDE"},
        {"max_position", "The most of the base asset that an account may hold and bid for"},
        {"max_iceberg_parts", "The most slices of an iceberg"},
        {"max_amends", "The most amends of one order that keep its priority"},
        {"min_trailing_above", "The least trailing delta above the market, in basis points"},
        {"max_trailing_above", "The greatest"},
        {"min_trailing_below", "The least trailing delta below the market"},
        {"max_trailing_below", "The greatest"},
        {"max_orders", "The most orders that an account may have open"},
        {"max_stops", "The most stops among them"},
        {"max_icebergs", "The most icebergs among them"},
        {"max_lists", "The most open lists"},
        {"weight_per_minute", "Of the venue: a client's request weight"},
        {"orders_per_10s", "Of the venue: an account's new orders"},
        {"orders_per_day", "Of the venue: the same in a day"},
        {"requests_per_5m", "Of the venue: a client's requests"},
    };
    return by_field.at(field);
}

const char* help_for(std::string_view op, std::string_view field) {
    static const std::map<std::string_view, const char*> by_field{
        {"account", "The account's name"},
        {"account_orders", "The most open orders of an account with no max_open_orders of its own; 0 is no limit"},
        {"accounts", "The most accounts"},
        {"amount", "A positive decimal"},
        {"asset", "The asset's name"},
        {"auction_ends_at", "When its call ends, in nanoseconds since 1970"},
        {"auction_ends_in", "In how many seconds its call ends; 0 is when the status is set to trading (default)"},
        {"closed", "false opens a closed account again"},
        {"fee_tier", "The tier whose rates it pays; empty is none"},
        {"price_step", "What new orders' prices are multiples of; itself a multiple of the tick"},
        {"qty_step", "What new orders' quantities are multiples of; itself a multiple of the lot"},
        {"tier", "The fee tier's name; a new one is made"},
        {"volatility_call", "The seconds of a call that the volatility limit begins (default: 120)"},
        {"volatility_limit", "A move within the window, as a fraction, past which a call begins; 0 is no limit"},
        {"volatility_window", "The seconds in which that move counts (default: 60)"},
        {"why", "The reason, which history keeps with your key"},
        {"base", "The asset that is bought and sold"},
        {"cancel_slice", "The most orders that one command cancels before others get a turn; 0 is no limit"},
        {"decimals", "How finely it divides: 0 to 18"},
        {"frozen", "true cancels its orders, and refuses new ones, on every shard"},
        {"funding_interval", "For a perpetual: the seconds between fundings (default: 28800)"},
        {"index", "The index price, which is only reported"},
        {"index_timeout", "For a perpetual: the seconds without an index price that make its mark stale (default: 10)"},
        {"kind", "spot (default) or perpetual"},
        {"leverage", "A whole number from 1 to the first tier's greatest"},
        {"liquidation_fee", "For a perpetual: the fraction of a liquidation's value that goes to the insurance fund"},
        {"mode", "cross or isolated"},
        {"position_side", "In hedge mode: long or short"},
        {"price", "A positive decimal"},
        {"rate", "A fraction from -0.1 to 0.1, which longs pay if it is positive"},
        {"tiers", R"(For a perpetual: JSON such as [{"up_to":50000,"max_leverage":50,"maintenance":0.01}])"},
        {"id", "The client's id of the order"},
        {"lot", "The step of quantities"},
        {"maker_fee", "A fraction of what the maker receives; negative for a rebate"},
        {"market", "The market's name"},
        {"market_fees", "true drops its own rates and its tier"},
        {"markets", "The most markets"},
        {"max_notional", "The greatest value of an order, in the quote asset; 0 is no limit"},
        {"max_open_notional", "The greatest value of its open orders, in --asset; 0 is no limit"},
        {"max_open_orders", "The most that an account may have open; 0 is no limit"},
        {"max_qty", "The greatest quantity of an order; 0 is no limit"},
        {"min_notional", "The least value of an order, in the quote asset"},
        {"min_qty", "The least quantity of an order"},
        {"orders", "The most open orders"},
        {"price_band",
         "How far from the last trade, or a perpetual's mark, a price may be, as a fraction; 0 is no limit"},
        {"quote", "The asset that prices are in"},
        {"reference", "Sent again with the same one, it moves nothing"},
        {"search_rate",
         "The prices a second that an account's failing fok and market orders may search; 0 is no limit"},
        {"sessions", "The most sessions"},
        {"status", "trading, cancel_only, halted or auction"},
        {"taker_fee", "A fraction of what the taker receives"},
        {"tick", "The step of prices"},
    };
    if (op == "set_filters" && field == "market") return "The market's name (default: the venue's own filters)";
    if (op == "set_filters" && !by_field.contains(field)) return help_of_filter(field);
    if (op == "set_account" && field == "asset") return "The quote asset that --max-open-notional is for";
    if (op == "set_account" && field == "max_open_orders")
        return "The most that it may have open; 0 is the venue's share";
    if (op == "delist" && field == "price") return "For a perpetual: what its positions are closed at";
    if (op == "set_fees" && field == "market") return "Only in this market";
    if (op == "set_position_mode" && field == "mode") return "one_way or hedge";
    if (op == "move_margin" && field == "amount") return "What to add; negative to take";
    return by_field.at(field);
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

std::string post(std::string_view route, const AdminFlags& given) {
    std::string body;
    JsonWriter json{body};
    json.begin_object();
    for (const auto& [field, value] : given.fields) {
        if (!value) continue;
        if (field != "tiers" && field != "parts") {
            json.field(field, *value);
        } else if (const auto tiers = JsonDocument::parse(*value)) {
            json.key(field).literal(*value);
        } else {
            throw BadInput{"--tiers: " + tiers.error().message};
        }
    }
    if (given.new_account) json.field("new_account", true);
    json.end_object();
    const std::string query = given.shard ? "?shard=" + transport::query_encode(*given.shard) : "";
    return given.venue.call_admin(std::string{route} + query, body);
}

void declare_op(CommandLine& admin, std::string_view name, const std::string& example_arguments) {
    const script::Op& op = **script::find_op(name);
    const auto options = std::make_shared<AdminFlags>();
    CommandLine command = admin.subcommand(dashed(op.name), std::string{op.summary},
                                           fmt::format("pitside admin {} {}", dashed(op.name), example_arguments));
    for (const script::Field& field : op.fields()) {
        if (field.required && field.name != "why") {
            command.argument(capitals(field.name), &options->fields[field.name], help_for(op.name, field.name));
        } else {
            command.option("--" + dashed(field.name), "VALUE", &options->fields[field.name],
                           help_for(op.name, field.name));
        }
    }
    if (op.name == "deposit") command.flag("--new-account", &options->new_account, "Open the account if there is none");
    command.option("--shard", "N", &options->shard, "Through a front: the shard, where no market tells it");
    finish(command, options, [&op, &given = *options] { return post(op.name, given); });
}

void declare_transfer(CommandLine& admin) {
    const auto options = std::make_shared<AdminFlags>();
    auto& fields = options->fields;
    CommandLine command = admin.subcommand(
        "transfer", "Move an account's free funds between its wallets, or through a front between shards",
        "pitside admin transfer buyer USD 1000 spot futures\n"
        "pitside admin transfer buyer USD 1000 0 1 --id move-3");
    for (const std::string_view field : {"account", "asset", "amount"}) {
        command.argument(capitals(field), &fields[field], help_for("transfer", field));
    }
    command.argument("FROM", &fields["from"], "spot or futures; or the shard that they leave")
        .argument("TO", &fields["to"], "spot, futures or insurance; or the shard that they go to")
        .option("--id", "ID", &fields["id"], "Between shards: sent again with the same one, it moves nothing")
        .option("--shard", "N", &options->shard, "Between wallets, through a front: the shard");
    finish(command, options, [&given = *options] {
        std::string answer = post("transfer", given);
        const JsonDocument report = JsonDocument::parse(answer).or_throw();
        if (report["status"].text() != "returned") return answer;
        if (given.json) print_answer(answer, true);
        throw std::runtime_error{message_of(answer)};
    });
}

std::string parts_of(std::span<const std::string> words) {
    constexpr std::array fields{"account", "asset", "amount"};
    if (words.size() % fields.size() != 0) throw BadInput{"each part is three words: ACCOUNT ASSET AMOUNT"};
    std::string parts;
    JsonWriter json{parts};
    json.begin_array();
    for (auto word = words.begin(); word != words.end(); json.end_object()) {
        json.begin_object();
        for (const char* const field : fields) json.field(field, *word++);
    }
    json.end_array();
    return parts;
}

void declare_adjust(CommandLine& admin) {
    const auto options = std::make_shared<AdminFlags>();
    const auto words = std::make_shared<std::vector<std::string>>();
    CommandLine command = admin.subcommand("adjust", std::string{(*script::find_op("adjust"))->summary},
                                           "pitside admin adjust fees USD -12.5 buyer USD 12.5 --why 'fee refund'");
    command.argument("PARTS", words.get(), "ACCOUNT ASSET AMOUNT for each; an asset's amounts add up to zero");
    for (const std::string_view field : {"reference", "why"})
        command.option("--" + dashed(field), "VALUE", &options->fields[field], help_for("adjust", field));
    command.option("--shard", "N", &options->shard, "Through a front: the shard");
    finish(command, options, [words, &given = *options] {
        given.fields["parts"] = parts_of(*words);
        return post("adjust", given);
    });
}

void declare_accept_clock(CommandLine& admin) {
    const auto options = std::make_shared<AdminFlags>();
    CommandLine command = admin.subcommand(
        "accept-clock", "Have the venue follow a jump of its machine's clock. A step forward cannot be taken back",
        "pitside status\npitside admin accept-clock");
    finish(command, options, [&given = *options] { return post("accept_clock", given); });
}

void declare_listing(CommandLine& admin, const AdminListing& listing) {
    const auto options = std::make_shared<AdminFlags>();
    CommandLine command =
        admin.subcommand(listing.name, listing.summary, fmt::format("pitside admin {} --json", listing.name));
    for (const std::string_view filter : listing.filters) {
        command.option(fmt::format("--{}", filter), "NAME", &options->fields[filter],
                       fmt::format("Only this {}'s", filter));
    }
    command.option("--shard", "N", &options->fields["shard"], "Through a front: only this shard's");
    if (std::string_view{listing.name} != "capacity") {
        command.option("--offset", "N", &options->fields["offset"], "Skip this many rows")
            .option("--limit", "N", &options->fields["limit"], "At most this many rows (default: 1000; at most 10000)");
    }
    finish(command, options, [name = listing.name, &given = *options] {
        return given.venue.call_admin(route_with_query(name, given.fields));
    });
}

void declare_fault(CommandLine& admin) {
    const auto options = std::make_shared<AdminFlags>();
    auto& fields = options->fields;
    CommandLine command = admin.subcommand("fault", "Switch on a fault in a demo or a sandbox (docs/testing-bots.md)",
                                           "pitside admin fault timeout --account demo --count 1\n"
                                           "pitside admin fault delay --by 2s --for 1m");
    command
        .argument("KIND", &fields["kind"],
                  "delay, timeout, no_answer, rate_limit, server_error, drop, depth_gap, silence, clock_skew, "
                  "sequence_gap or missed_heartbeat")
        .option("--account", "NAME", &fields["account"], "Only for this account")
        .option("--path", "PREFIX", &fields["path"], "Only on paths that start so, such as /api/v3/order")
        .option("--count", "N", &fields["count"], "End after this many hits")
        .option("--for", "DURATION", &fields["for"], "End after this long (default: when it is cleared)")
        .option("--by", "DURATION", &fields["by"], "The size of a delay or a skew; a negative skew is behind")
        .option("--status", "N", &fields["status"], "Of a server_error (default: 503)");
    finish(command, options, [&given = *options] { return post("fault", given); });
}

void declare_practice_controls(CommandLine& admin) {
    const auto add = [&](const char* name, const char* summary, const char* example, auto declare_fields, auto call) {
        const auto options = std::make_shared<AdminFlags>();
        CommandLine command = admin.subcommand(name, summary, fmt::format("pitside admin {}{}", name, example));
        declare_fields(command, options->fields);
        finish(command, options, [call, &given = *options] { return call(given); });
    };
    const auto no_fields = [](CommandLine&, auto&) {};
    add("faults", "List the faults that are on", "", no_fields,
        [](const AdminFlags& given) { return given.venue.call_admin("faults"); });
    add(
        "clear-faults", "Switch off every fault, or one", " 3",
        [](CommandLine& command, auto& fields) { command.option("ID", "", &fields["id"], "Only this one"); },
        [](const AdminFlags& given) { return post("clear_faults", given); });
    add(
        "scenario", "Run a scenario in a demo or a sandbox, or list them", " flash-crash --speed 2",
        [](CommandLine& command, auto& fields) {
            command.option("NAME", "", &fields["name"], "The scenario to run")
                .option("--speed", "FACTOR", &fields["speed"], "How fast");
        },
        [](const AdminFlags& given) {
            const bool lists = !given.fields.at("name") && !given.fields.at("speed");
            return lists ? given.venue.call_admin("scenario") : post("scenario", given);
        });
    add(
        "funding-rate", "Fix the rate of a perpetual's coming fundings in a demo or a sandbox", " BTCUSDT-PERP 0.001",
        [](CommandLine& command, auto& fields) {
            command.argument("MARKET", &fields["market"], "The perpetual")
                .option("RATE", "", &fields["rate"], "From -0.1 to 0.1 (default: it follows the premium again)");
        },
        [](const AdminFlags& given) { return post("funding_rate", given); });
    add(
        "follow-spot", "Let go of a mark that was set in a demo or a sandbox", " BTCUSDT-PERP",
        [](CommandLine& command, auto& fields) { command.argument("MARKET", &fields["market"], "The perpetual"); },
        [](const AdminFlags& given) { return post("follow_spot", given); });
    add("clock", "Show a demo's or a sandbox's time, and its speed", "", no_fields,
        [](const AdminFlags& given) { return given.venue.call_admin("clock"); });
    add(
        "advance", "Step a demo's or a sandbox's clock, and wait for all that falls due", " 5m",
        [](CommandLine& command, auto& fields) {
            command.argument("DURATION", &fields["by"], "Such as 250ms, 5m or 1d");
        },
        [](const AdminFlags& given) { return post("advance", given); });
    add("reset", "Take a demo or a sandbox back to its start", " --data sandbox", no_fields,
        [](const AdminFlags& given) { return post("reset", given); });
}

}  // namespace

void declare_admin(CommandLine root) {
    CommandLine admin =
        root.subcommand("admin", "Change or list a running venue's assets, markets, accounts and limits",
                        "pitside admin deposit buyer USD 1000 --reference wire-17\npitside admin markets");
    declare_op(admin, "asset", "SOL 8");
    declare_op(admin, "market", "SOLUSD SOL USD 0.01 0.001 --taker-fee 0.001");
    declare_op(admin, "set_market", "BTCUSD --max-qty 5 --price-band 0.1 --status trading");
    declare_op(admin, "cancel_market", "BTCUSD --why 'stale quotes after the outage'");
    declare_op(admin, "delist", "BTCUSD-PERP --price 61000 --why 'too little trading'");
    declare_op(admin, "set_filters", "--market BTCUSD --min-notional 5 --max-stops 5");
    declare_op(admin, "set_account", "buyer --frozen true");
    declare_op(admin, "close_account", "buyer --why 'asked for by its owner'");
    declare_op(admin, "set_fees", "--tier vip --maker-fee 0 --taker-fee 0.0004");
    declare_op(admin, "set_capacity", "--orders 1000000");
    declare_op(admin, "deposit", "buyer USD 1000 --reference wire-17");
    declare_op(admin, "withdraw", "buyer USD 250 --reference payout-4");
    declare_adjust(admin);
    declare_transfer(admin);
    declare_op(admin, "cancel", "buyer b1");
    declare_op(admin, "cancel_all", "buyer --market BTCUSD");
    declare_op(admin, "set_margin", "buyer BTCUSD-PERP --leverage 5");
    declare_op(admin, "set_position_mode", "buyer hedge");
    declare_op(admin, "move_margin", "buyer BTCUSD-PERP 250");
    declare_op(admin, "mark", "BTCUSD-PERP 61000");
    declare_op(admin, "funding", "BTCUSD-PERP 0.0001");
    declare_op(admin, "index", "BTCUSD-PERP 61000.25");
    declare_op(admin, "stale_mark", "BTCUSD-PERP");
    declare_accept_clock(admin);
    declare_history_routes(admin);

    declare_listing(admin, {"assets", "List the assets"});
    declare_listing(admin, {"markets", "List the markets, with their fees and limits", {"market"}});
    declare_listing(admin, {"auctions", "List the markets that are in a call, with what each would trade", {"market"}});
    declare_listing(admin, {"fees", "List the fee tiers' rates, and accounts' rates by market", {"account", "market"}});
    declare_listing(admin, {"accounts", "List the accounts, with their fees and limits", {"account"}});
    declare_listing(admin, {"balances", "List the balances that are not zero", {"account"}});
    declare_listing(admin, {"orders", "List the open orders", {"account", "market"}});
    declare_listing(admin, {"transfers", "List the transfers that are on their way between shards", {"account"}});
    declare_listing(admin, {"marks", "List the perpetuals' marks, funding rates and open interest", {"market"}});
    declare_listing(admin, {"tiers", "List the perpetuals' margin tiers", {"market"}});
    declare_listing(admin, {"positions", "List the open positions", {"account", "market"}});
    declare_listing(admin, {"risks", "List the 100 positions that are nearest to liquidation", {"account", "market"}});
    declare_listing(admin, {"indexes", "List the latest index prices, and when they were posted", {"market"}});
    declare_listing(admin, {"wallets", "List the futures wallets that are in use", {"account"}});
    declare_listing(admin, {"insurance", "List the insurance funds"});
    declare_listing(admin, {"capacity", "Show how much the venue holds"});

    declare_fault(admin);
    declare_practice_controls(admin);
}

}  // namespace pitside::cli
