#include <fmt/core.h>

#include "pitside/cli/json_view.hpp"
#include "pitside/cli/operator/route_fields.hpp"
#include "pitside/cli/stored_venue.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/cli/subcommands.hpp"
#include "pitside/cli/venue_address.hpp"
#include "pitside/venue/node/credentials.hpp"
#include "pitside/venue/sequencer/membership.hpp"

namespace pitside::cli {
namespace {

Exit replace_secret(const StoredVenue& stored) {
    const venue::DataDirectory data = stored.open();
    if (data.open(data.path(venue::member_file), {})) {
        throw BadInput{
            data.root() +
            " belongs to a cluster, which has one secret: copy it from another node, or use `pitside secret change`"};
    }
    const auto lock = data.claim().or_throw();
    (void)venue::make_secret(data, *transport::make_loop().or_throw()).or_throw();
    print_line(
        fmt::format("made a new {}; every token, and every key that has a secret, has stopped working. "
                    "`pitside key` revokes them and makes new ones",
                    data.path(venue::secret_file)));
    flush_output();
    return Exit::success;
}

struct SecretFlags {
    VenueAddress venue;
    RouteFields fields;
    bool json = false;
};

/// With no fields, it is a GET.
void declare_secret_route(CommandLine command, const char* route, bool has_overlap, bool has_why) {
    const auto flags = std::make_shared<SecretFlags>();
    if (has_overlap) {
        command.option(
            "--overlap", "DURATION", &flags->fields["overlap"],
            "How long the old secret and its keys go on working, such as 7d; 0s after a leak. It is required");
    }
    if (has_why) command.option("--why", "TEXT", &flags->fields["why"], "For the record");
    command.flag("--json", &flags->json, "Print one JSON object");
    flags->venue.declare(command);
    command.runs([flags, route] {
        const auto body = flags->fields.empty() ? std::nullopt : std::optional{body_of(flags->fields)};
        print_answer(flags->venue.call_admin(route, body), flags->json);
        return Exit::success;
    });
}

}  // namespace

void declare_secret(CommandLine root) {
    constexpr const char* example = "pitside secret change --overlap 7d --why 'yearly change'";
    CommandLine secret = root.subcommand("secret", "Look after the master secret of the API keys", example);
    declare_secret_route(secret.subcommand("change", "Give a running venue or cluster a new one", example),
                         "change_secret", true, true);
    declare_secret_route(secret.subcommand("retire", "End the overlap now, which revokes the old secret's keys",
                                           "pitside secret retire"),
                         "retire_secret", false, true);
    declare_secret_route(secret.subcommand("status", "Show which generations work", "pitside secret status"), "secret",
                         false, false);

    const auto stored = std::make_shared<StoredVenue>();
    CommandLine replace = secret.subcommand("replace", "Give a stopped venue that has lost its secret a new one",
                                            "pitside secret replace --data pitside-data");
    stored->declare(replace);
    replace.runs([stored] { return replace_secret(*stored); });
}

}  // namespace pitside::cli
