#include "pitside/venue/gateway/admin/responses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/protocol/auth/master_secret.hpp"
#include "pitside/protocol/script/printer.hpp"

namespace pitside::venue {
namespace {

/// A freeze may cancel a million orders, and trading waits while their JSON is written.
constexpr std::size_t max_events = 1000;

std::string explain(Reason reason, const script::Subject& subject) {
    const auto found = std::ranges::find(subject.explanations, reason, &script::Subject::Explanation::reason);
    const std::string rejected = fmt::format("{} was rejected: {}", subject.op, to_string(reason));
    return found == subject.explanations.end() ? rejected : fmt::format("{} ({})", rejected, found->message);
}

}  // namespace

transport::HttpResponse failure(int status, std::string_view error, std::string_view message) {
    std::string body;
    JsonWriter{body}.begin_object().field("error", error).field("message", message).end_object();
    return transport::HttpResponse::json(status, body + '\n');
}

transport::HttpResponse outcome_of(Sequence seq, Outcome outcome, std::span<const Event> events,
                                   const script::Subject& subject, const Catalog& catalog) {
    const bool rejected = outcome.reason != Reason::none;
    std::string body;
    JsonWriter json{body};
    json.begin_object().field("seq", seq);
    if (rejected) json.field("error", to_string(outcome.reason)).field("message", explain(outcome.reason, subject));
    if (events.size() > max_events) json.field("truncated", true);

    json.key("events").begin_array();
    script::Printer printer{catalog, [&](std::string_view event) { json.literal(event); }, {.times = true}};
    printer.events(seq, events.first(std::min(events.size(), max_events)), subject);
    json.end_array().end_object();
    return transport::HttpResponse::json(rejected ? 422 : 200, body + '\n');
}

void write_key(JsonWriter& json, const Key& key, const Catalog& catalog) {
    json.field("api_key", auth::api_key_of(key.id)).field("account", catalog.account(key.account)->name.view());
    json.field("rights", to_string(key.rights)).field("created", key.created.time_since_epoch().count());
}

}  // namespace pitside::venue
