#include "pitside/venue/gateway/admin/door.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "pitside/base/measure.hpp"
#include "pitside/protocol/auth/token.hpp"
#include "pitside/protocol/binance/signature.hpp"
#include "pitside/protocol/script/object.hpp"
#include "pitside/protocol/script/ops.hpp"
#include "pitside/venue/core/scripting.hpp"
#include "pitside/venue/gateway/admin/listings.hpp"
#include "pitside/venue/gateway/admin/responses.hpp"
#include "pitside/venue/gateway/admin/script_run.hpp"

namespace pitside::venue {
namespace {

using transport::HttpResponse;

constexpr std::string_view prefix = "/admin/v1/";
constexpr std::string_view bearer = "Bearer ";

HttpResponse with_header(HttpResponse response, std::string name, std::string value) {
    response.headers.push_back({std::move(name), std::move(value)});
    return response;
}

bool is_practice_route(std::string_view method, std::string_view name) noexcept {
    if (name == "scenario") return true;
    return method == "POST" ? name == "fault" || name == "clear_faults" || name == "reset" : name == "faults";
}

HttpResponse unavailable(std::string_view cause) {
    return with_header(failure(503, "unavailable", cause), "Retry-After", "1");
}

}  // namespace

AdminDoor::AdminDoor(transport::Loop& loop, Sequencer& sequencer, const auth::MasterSecret& master,
                     transport::Server& server, PracticeRoutes practice)
    : loop_{loop}, sequencer_{sequencer}, master_{master}, server_{server}, practice_{std::move(practice)} {
    for (const char* const method : {"GET", "POST"}) {
        server.route(method, fmt::format("{}*", prefix), [this](const auto& request) { serve(request); });
    }
}

void AdminDoor::on_room_changed() {
    if (sequencer_.refusal() != Refusal::adrift) return;
    const std::string cause = fmt::format("{}. If this was a command, it may yet be carried out", adrift_text);
    for (const auto request : std::exchange(unanswered_, {})) server_.respond(request, unavailable(cause));
}

void AdminDoor::serve(const transport::ServerRequest& request) {
    unanswered_.push_back(request.id);
    // A node says where it stands also when it is cut off.
    const bool asks_status = request.method == "GET" && request.path().substr(prefix.size()) == "status";
    if (asks_status || !sequencer_.in_cluster()) return take(request);
    if (sequencer_.refusal() == Refusal::adrift) return respond(request.id, unavailable(adrift_text));

    sequencer_.when_current([this, request] {
        if (std::ranges::find(unanswered_, request.id) != unanswered_.end()) take(request);
    });
}

void AdminDoor::take(const transport::ServerRequest& request) {
    const auto response = [&]() -> std::optional<HttpResponse> {
        const auto caller = caller_of(request);
        if (!caller)
            return with_header(failure(401, "bad_token", caller.error().message), "WWW-Authenticate", "Bearer");
        if (const Status allowed = authorize_admin(*caller); !allowed) {
            return failure(403, "forbidden", allowed.error().message);
        }
        const std::string_view name = request.path().substr(prefix.size());
        if (is_practice_route(request.method, name)) {
            if (!practice_.serve)
                return failure(403, "forbidden",
                               "only a venue that was started with --demo or --sandbox has this route");
            auto served = practice_.serve(name, request);
            if (!served) std::erase(unanswered_, request.id);
            return served;
        }
        if (request.method == "POST") return submit(*caller, name, request);
        return list(sequencer_, practice_.mode, name, request.query());
    }();
    if (response) respond(request.id, *response);
}

void AdminDoor::respond(transport::RequestId request, const HttpResponse& response) {
    const auto waiting = std::ranges::find(unanswered_, request);
    if (waiting == unanswered_.end()) return;
    unanswered_.erase(waiting);
    server_.respond(request, response);
}

Result<Key> AdminDoor::caller_of(const transport::ServerRequest& request) const {
    const std::string_view credentials = request.header("Authorization").value_or("");
    if (!equal_ignoring_case(credentials.substr(0, bearer.size()), bearer)) {
        return Error{"send an admin's token in the header Authorization: Bearer TOKEN"};
    }
    return authenticate(credentials.substr(bearer.size()), master_, sequencer_.core(), loop_.wall_time());
}

std::optional<HttpResponse> AdminDoor::submit(const Key& caller, std::string_view op,
                                              const transport::ServerRequest& request) {
    if (op == "script") {
        run_script(sequencer_, caller.id, request.body,
                   [this, id = request.id](const HttpResponse& response) { respond(id, response); });
        return std::nullopt;
    }
    const bool about_keys = op == "key" || op == "revoke_key";
    if (const auto known = script::find_op(op); !known && !about_keys) {
        return failure(404, "unknown_route", known.error().message);
    }
    auto translated = !about_keys   ? translate_op(op, request.body)
                      : op == "key" ? translate_new_key(request.body)
                                    : translate_revocation(request.body);
    if (!translated) return failure(400, "malformed", translated.error().message);

    translated->pending.request = request.id;
    const Refusal refusal = sequencer_.request(
        caller.id, translated->action, [this, pending = std::move(translated->pending)](const auto&... applied) {
            this->answer(pending, applied...);
        });
    if (refusal == Refusal::none) return std::nullopt;
    return unavailable(refusal == Refusal::disk_full ? disk_full_text : "the venue is busy or stopping");
}

Result<AdminDoor::Translated> AdminDoor::translate_op(std::string_view op, std::string_view body) {
    const auto instruction = reader_.read(op, body);
    if (!instruction) return instruction.error();
    if (std::holds_alternative<script::TimeLine>(*instruction)) return Error{"a live venue keeps its own time"};
    auto [action, subject] = translate(*instruction, sequencer_.core());
    return Translated{action, {.subject = std::move(subject)}};
}

Result<AdminDoor::Translated> AdminDoor::translate_new_key(std::string_view body) {
    AddKey add{.rights = Rights::trade};
    std::string valid_for = "30d";
    std::string pem;
    const Status read = reader_.read_object("key", body, [&](script::Object& object) {
        object.required("account", add.account).optional("rights", add.rights).optional("valid_for", valid_for);
        object.optional("ed25519", pem);
    });
    if (!read) return read.error();
    const auto lifetime = parse_duration(valid_for);
    if (!lifetime) return Error{"valid_for: " + lifetime.error().message};
    if (!pem.empty()) {
        const auto public_key = binance::read_public_key(pem);
        if (!public_key) return Error{"ed25519: " + public_key.error().message};
        add.public_key = *public_key;
    }
    while (add.key <= KeyId::root) loop_.random_bytes(std::as_writable_bytes(std::span{&add.key, 1}));
    return Translated{add,
                      {.subject = {.op = "key", .account = std::string{add.account.view()}}, .valid_for = *lifetime}};
}

Result<AdminDoor::Translated> AdminDoor::translate_revocation(std::string_view body) {
    std::string api_key;
    const Status read =
        reader_.read_object("revoke_key", body, [&](script::Object& object) { object.required("api_key", api_key); });
    if (!read) return read.error();
    const auto key = auth::parse_api_key(api_key);
    if (!key) return Error{fmt::format("api_key {} is not 16 hex digits", quote(api_key))};
    return Translated{RevokeKey{*key}, {.subject = {.op = "revoke_key"}}};
}

void AdminDoor::answer(const Pending& pending, const Command& command, Outcome outcome, std::span<const Event> events) {
    const auto* const added = std::get_if<AddKey>(&command.action);
    if (added != nullptr && outcome.reason == Reason::none) {
        const std::string body = describe_new_key(*sequencer_.core().key(added->key), pending.valid_for);
        respond(pending.request, with_header(HttpResponse::json(200, body), "Cache-Control", "no-store"));
    } else {
        respond(pending.request,
                outcome_of(command.seq, outcome, events, pending.subject, sequencer_.core().catalog()));
    }
}

std::string AdminDoor::describe_new_key(const Key& key, Duration valid_for) const {
    const std::string secret = master_.secret_of(key.id);
    std::string body;
    JsonWriter json{body};
    write_key(json.begin_object(), key, sequencer_.core().catalog());
    if (key.public_key.empty()) {
        json.field("secret", secret).field("token", auth::make_token(key.id, secret, loop_.wall_time() + valid_for));
    }
    json.end_object();
    return body + '\n';
}

}  // namespace pitside::venue
