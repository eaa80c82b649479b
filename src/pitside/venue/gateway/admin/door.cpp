#include "pitside/venue/gateway/admin/door.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "pitside/base/measure.hpp"
#include "pitside/protocol/auth/token.hpp"
#include "pitside/protocol/binance/signature.hpp"
#include "pitside/protocol/script/object.hpp"
#include "pitside/protocol/script/ops.hpp"
#include "pitside/transport/http/url.hpp"
#include "pitside/transport/io/random.hpp"
#include "pitside/venue/core/scripting.hpp"
#include "pitside/venue/gateway/admin/listings.hpp"
#include "pitside/venue/gateway/admin/responses.hpp"
#include "pitside/venue/gateway/admin/script_run.hpp"

namespace pitside::venue {
namespace {

using transport::HttpResponse;

constexpr std::string_view prefix = "/admin/v1/";
constexpr std::string_view bearer = "Bearer ";
constexpr std::string_view which_shard =
    "this node serves several shards, and the request names no market of theirs: give --shard N, or ?shard=N";

/// A request waits for the cluster as a copy, and before its token is checked, as its key may be newer than this node.
constexpr std::size_t max_waiting_bytes = 64 << 20;
constexpr std::size_t bytes_for_a_head = 16 << 10;

HttpResponse with_header(HttpResponse response, std::string name, std::string value) {
    response.headers.push_back({std::move(name), std::move(value)});
    return response;
}

bool is_practice_route(std::string_view method, std::string_view name) noexcept {
    if (name == "scenario") return true;
    return method == "POST" ? name == "fault" || name == "clear_faults" || name == "reset" : name == "faults";
}

/// Null on a front, if the query names none.
Result<const ServedShard*> shard_named(const Shards& shards, std::string_view query) {
    const auto text = transport::query_value(query, "shard");
    const auto number = parse_count(text.value_or(std::to_string(shards.home().number())));
    if (!number) return Error{"shard: " + number.error().message};
    const ServedShard* const shard = shards.find(*number);
    if (shard == nullptr) return Error{fmt::format("this node does not serve shard {}", *number)};
    return text || !shards.are_several() ? shard : nullptr;
}

HttpResponse report_transfer(const Result<Teller::Report, Teller::Fault>& report, const ClientId& id) {
    if (!report) {
        const auto& [reason, cause] = report.error();
        if (reason == Reason::none) return unavailable(cause);
        return failure(422, to_string(reason),
                       fmt::format("transfer was rejected as {}: {}", to_string(reason), cause));
    }
    std::string body;
    JsonWriter json{body};
    json.begin_object().field("transfer", report->name).field("id", id.view());
    json.field("status", to_string(report->state)).end_object();
    return HttpResponse::json(200, body + '\n');
}

}  // namespace

AdminDoor::AdminDoor(transport::Loop& loop, const Shards& shards, Teller& teller, const auth::MasterSecret& master,
                     transport::Server& server, PracticeRoutes practice)
    : loop_{loop}, shards_{shards}, teller_{teller}, master_{master}, server_{server}, practice_{std::move(practice)} {
    for (const char* const method : {"GET", "POST"}) {
        server.route(method, fmt::format("{}*", prefix), [this](const auto& request) { serve(request); });
    }
}

void AdminDoor::on_room_changed(const ServedShard& shard) {
    if (!shard.is_lost()) return;
    const std::string cause = fmt::format("{}. The command may yet be carried out", outage_of(shard, shards_));
    for (const Unanswered& each : std::deque{unanswered_}) {
        if (each.shard == &shard) respond(each.request, unavailable(cause));
    }
}

void AdminDoor::serve(const transport::ServerRequest& request) {
    unanswered_.push_back({request.id});
    // A node says where it stands also when it is cut off.
    const bool asks_status = request.method == "GET" && request.path().substr(prefix.size()) == "status";
    if (asks_status || !shards_.home().sequencer().in_cluster()) return take(request);

    const std::size_t bytes = request.body.size() + bytes_for_a_head;
    if (waiting_bytes_ + bytes > max_waiting_bytes) {
        return respond(request.id, unavailable("too many requests are waiting for the cluster"));
    }
    waiting_bytes_ += bytes;
    shards_.when_known([this, request, bytes] {
        waiting_bytes_ -= bytes;
        const bool all_lost = std::all_of(shards_.begin(), shards_.end(), std::mem_fn(&ServedShard::is_lost));
        all_lost ? respond(request.id, unavailable(adrift_text)) : take(request);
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
            if (!served) std::erase_if(unanswered_, [&](const Unanswered& each) { return each.request == request.id; });
            return served;
        }
        const auto shard = shard_named(shards_, request.query());
        if (!shard) return failure(400, "malformed", shard.error().message);
        if (request.method == "POST") return submit(*caller, name, *shard, request);
        return list(shards_, *shard, practice_.mode, name, request.query());
    }();
    if (response) respond(request.id, *response);
}

void AdminDoor::respond(transport::RequestId request, const HttpResponse& response) {
    const auto waiting = std::ranges::find(unanswered_, request, &Unanswered::request);
    if (waiting == unanswered_.end()) return;
    unanswered_.erase(waiting);
    server_.respond(request, response);
}

Result<Key> AdminDoor::caller_of(const transport::ServerRequest& request) const {
    const std::string_view credentials = request.header("Authorization").value_or("");
    if (!equal_ignoring_case(credentials.substr(0, bearer.size()), bearer)) {
        return Error{"send an admin's token in the header Authorization: Bearer TOKEN"};
    }
    return authenticate(credentials.substr(bearer.size()), master_, shards_.home().core(), loop_.wall_time());
}

std::optional<HttpResponse> AdminDoor::submit(const Key& caller, std::string_view op, const ServedShard* shard,
                                              const transport::ServerRequest& request) {
    if (op == "transfer") return transfer(caller, request);
    if (op == "script") {
        if (shard == nullptr) return failure(400, "malformed", which_shard);
        if (shard->is_lost()) return unavailable(outage_of(*shard, shards_));
        await(request.id, shard);
        run_script(shard->sequencer(), shards_.key_on(*shard, caller.id), request.body,
                   [this, id = request.id](const HttpResponse& response) { respond(id, response); });
        return std::nullopt;
    }
    const bool about_keys = op == "key" || op == "revoke_key";
    if (const auto known = script::find_op(op); !known && !about_keys) {
        return failure(404, "unknown_route", known.error().message);
    }
    if (about_keys && shard != nullptr && shard != &shards_.home()) {
        return failure(400, "malformed", "a front's keys are those of shard 0");
    }
    auto translated = !about_keys   ? translate_op(op, request.body, shard)
                      : op == "key" ? translate_new_key(request.body)
                                    : translate_revocation(request.body);
    if (!translated) return failure(400, "malformed", translated.error().message);

    const ServedShard& target = about_keys ? shards_.home() : *translated->pending.shard;
    if (target.is_lost()) return unavailable(outage_of(target, shards_));
    translated->pending.request = request.id;
    translated->pending.shard = &target;
    await(request.id, &target);
    const Refusal refusal =
        target.sequencer().request(shards_.key_on(target, caller.id), translated->action,
                                   [this, pending = std::move(translated->pending)](const auto&... applied) {
                                       this->answer(pending, applied...);
                                   });
    if (refusal == Refusal::none) return std::nullopt;
    return unavailable(refusal == Refusal::disk_full ? disk_full_text : "the venue is busy or stopping");
}

std::optional<HttpResponse> AdminDoor::transfer(const Key& caller, const transport::ServerRequest& request) {
    Teller::Request asked;
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::optional<ClientId> id;
    const Status read = reader_.read_object("transfer", request.body, [&](script::Object& object) {
        object.required("account", asked.account).required("asset", asked.asset).required("amount", asked.amount);
        object.required("from", from).required("to", to).optional("id", id);
    });
    if (!read) return failure(400, "malformed", read.error().message);
    asked.from = from;
    asked.to = to;
    asked.id = id ? *id : ClientId{fmt::format("{:016x}", transport::random_value(loop_))};

    await(request.id, shards_.find(from));
    teller_.transfer(caller.id, asked, [this, answered = request.id, used = asked.id](const auto& report) {
        this->respond(answered, report_transfer(report, used));
    });
    return std::nullopt;
}

void AdminDoor::await(transport::RequestId request, const ServedShard* shard) {
    const auto waiting = std::ranges::find(unanswered_, request, &Unanswered::request);
    if (waiting != unanswered_.end()) waiting->shard = shard;
}

Result<AdminDoor::Translated> AdminDoor::translate_op(std::string_view op, std::string_view body,
                                                      const ServedShard* shard) {
    const auto instruction = reader_.read(op, body);
    if (!instruction) return instruction.error();
    if (std::holds_alternative<script::TimeLine>(*instruction)) return Error{"a live venue keeps its own time"};
    if (shards_.are_several()) {
        const std::string market = translate(*instruction, shards_.home().core()).subject.market;
        const ServedShard* const holder = shards_.with_market(market);
        if (shard == nullptr) shard = holder;
        if (shard == nullptr) return Error{std::string{which_shard}};
        if (holder != nullptr && holder != shard) {
            return Error{fmt::format("the market {} is on shard {}", quote(market), holder->number())};
        }
    }
    auto [action, subject] = translate(*instruction, shard->core());
    return Translated{action, {.subject = std::move(subject), .shard = shard}};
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
        const std::string body = describe_new_key(*shards_.home().core().key(added->key), pending.valid_for);
        respond(pending.request, with_header(HttpResponse::json(200, body), "Cache-Control", "no-store"));
    } else {
        respond(pending.request,
                outcome_of(command.seq, outcome, events, pending.subject, pending.shard->core().catalog()));
    }
}

std::string AdminDoor::describe_new_key(const Key& key, Duration valid_for) const {
    const std::string secret = master_.secret_of(key.id);
    std::string body;
    JsonWriter json{body};
    write_key(json.begin_object(), key, shards_.home().core().catalog());
    if (key.public_key.empty()) {
        json.field("secret", secret).field("token", auth::make_token(key.id, secret, loop_.wall_time() + valid_for));
    }
    json.end_object();
    return body + '\n';
}

}  // namespace pitside::venue
