#include "pitside/base/json_writer.hpp"
#include "pitside/cli/json_view.hpp"
#include "pitside/cli/subcommands.hpp"
#include "pitside/cli/venue_address.hpp"
#include "pitside/transport/http/url.hpp"

namespace pitside::cli {
namespace {

struct KeyFlags {
    VenueAddress venue;
    std::optional<std::string> account;
    std::string rights = "trade";
    std::string valid_for = "30d";
    bool list = false;
    std::optional<std::string> revoke;
    bool json = false;
};

std::string call(const KeyFlags& options) {
    if (options.list == options.revoke.has_value() && (options.list || !options.account)) {
        throw BadInput{"give an ACCOUNT to make a key for, or one of --list and --revoke"};
    }
    if (options.list) {
        const std::string filter = options.account ? "&account=" + transport::query_encode(*options.account) : "";
        return options.venue.call_admin("keys?limit=10000" + filter);
    }
    std::string body;
    JsonWriter json{body};
    if (options.revoke) {
        json.begin_object().field("api_key", *options.revoke).end_object();
        return options.venue.call_admin("revoke_key", body);
    }
    json.begin_object().field("account", *options.account).field("rights", options.rights);
    json.field("valid_for", options.valid_for).end_object();
    return options.venue.call_admin("key", body);
}

}  // namespace

void declare_key(CommandLine root) {
    const auto options = std::make_shared<KeyFlags>();
    CommandLine command =
        root.subcommand("key", "Make, list or revoke API keys",
                        "pitside key buyer --json\npitside key --list\npitside key --revoke 5f0c2a9be1d47733");
    command.option("ACCOUNT", "", &options->account, "Whose key; the account is opened if it is new")
        .option("--rights", "read|trade|admin", &options->rights, "What the key may do")
        .option("--valid-for", "DURATION", &options->valid_for,
                "How long the printed token lasts; the key itself does not expire")
        .flag("--list", &options->list, "List the keys, or one account's")
        .option("--revoke", "API_KEY", &options->revoke, "Revoke this key, and end its connections")
        .flag("--json", &options->json, "Print one JSON object");
    options->venue.declare(command);
    command.runs([options] {
        print_answer(call(*options), options->json);
        return Exit::success;
    });
}

}  // namespace pitside::cli
