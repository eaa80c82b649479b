#include "pitside/venue/gateway/admin/gateway.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "pitside/protocol/auth/token.hpp"
#include "pitside/protocol/script/object.hpp"
#include "pitside/transport/io/random.hpp"
#include "pitside/venue/gateway/admin/account_names.hpp"
#include "pitside/venue/gateway/admin/caller.hpp"
#include "pitside/venue/gateway/admin/clock.hpp"
#include "pitside/venue/gateway/admin/responses.hpp"
#include "pitside/venue/gateway/admin/script_run.hpp"
#include "pitside/venue/gateway/admin/secrets.hpp"

namespace pitside::venue {
namespace {

using transport::HttpResponse;

constexpr std::string_view accept_clock_route = "accept_clock";

/// A request waits for the cluster as a copy, and before its token is checked, as its key may be newer than this node.
constexpr std::size_t max_waiting_bytes = 64 << 20;
constexpr std::size_t bytes_for_a_head = 16 << 10;

std::string describe_transfer(const TransferService::Report& report, const TransferService::Request& asked) {
    const std::string what =
        report.repeated ? fmt::format("moved nothing: the id {} was carried out before", quote(asked.id.view()))
                        : fmt::format("sent {} {} of {} from shard {}", to_string(asked.amount), asked.asset.view(),
                                      quote(asked.account.view()), asked.from);
    const std::string_view end = report.state == TransferState::credited  ? "has credited the funds"
                                 : report.state == TransferState::pending ? "has yet to credit the funds"
                                                                          : "had no room, and has returned the funds";
    return fmt::format("{}; shard {} {}", what, asked.to, end);
}

HttpResponse report_transfer(const Result<TransferService::Report, TransferService::Fault>& report,
                             const TransferService::Request& asked) {
    if (!report) {
        const auto& [reason, cause] = report.error();
        return reason == Reason::none ? unavailable(cause) : rejection("transfer", reason, cause);
    }
    std::string body;
    JsonWriter json{body};
    json.begin_object().field("message", describe_transfer(*report, asked)).field("transfer", report->name);
    json.field("id", asked.id.view()).field("status", to_string(report->state));
    json.field("moved", !report->repeated && report->state != TransferState::returned).end_object();
    return HttpResponse::json(200, body + '\n');
}

/// A transfer is between two wallets, or between two shards, which have numbers.
bool names_a_wallet(std::string_view body) {
    const auto transfer = JsonDocument::parse(body);
    return transfer &&
           (parse_keyword<Wallet>((*transfer)["from"].text()) || parse_keyword<Wallet>((*transfer)["to"].text()));
}

KeyId random_key_id(transport::Loop& loop) {
    KeyId id{};
    while (id <= KeyId::root) loop.random_bytes(std::as_writable_bytes(std::span{&id, 1}));
    return id;
}

}  // namespace

AdminGateway::AdminGateway(const GatewayServices& services, std::string_view mode, const DiskStatus& disk)
    : loop_{services.loop},
      shards_{services.shards},
      transfer_service_{services.transfers},
      keyring_{services.keyring},
      mode_{mode},
      disk_{disk},
      listing_timer_{loop_, [this] { advance_listing(); }} {}

void AdminGateway::serve_on(const GatewayPort& port) {
    if (!port.is_for_admins) return;
    server_ = &port.server;
    for (const char* const method : {"GET", "POST"}) {
        server_->route(method, fmt::format("{}*", admin_prefix), [this](const auto& request) { serve(request); });
    }
}

void AdminGateway::on_room_changed(const ServedShard& shard) {
    if (!shard.is_lost()) return;
    const std::string cause = fmt::format("{}. The command may yet be carried out", outage_of(shard, shards_));
    std::vector<transport::RequestId> affected;
    for (Unanswered& each : unanswered_) {
        if (std::erase(each.awaited, &shard) != 0) affected.push_back(each.request);
    }
    for (const transport::RequestId request : affected) {
        const Unanswered* const waiting = find(request);
        if (waiting == nullptr) continue;
        if (waiting->pending) {
            waiting->pending->report.add_outage(cause);
            respond_if_done(*waiting);
        } else {
            respond(request, unavailable(cause));
        }
    }
}

void AdminGateway::serve(const transport::ServerRequest& request) {
    unanswered_.push_back({request.id});
    // A node says where it stands also when it is cut off.
    const bool asks_status = request.method == "GET" && request.path().substr(admin_prefix.size()) == "status";
    if (asks_status || !shards_.home().sequencer().in_cluster()) return take(request);

    const std::size_t bytes = request.body.size() + bytes_for_a_head;
    if (waiting_bytes_ + bytes > max_waiting_bytes) {
        return respond(request.id, unavailable("too many requests are waiting for the cluster"));
    }
    waiting_bytes_ += bytes;
    shards_.when_known([this, request, bytes] {
        waiting_bytes_ -= bytes;
        const bool all_lost = std::all_of(shards_.begin(), shards_.end(), std::mem_fn(&ServedShard::is_lost));
        // A wrong clock may be the very reason that the cluster has no primary.
        const bool accepts_clock = request.path().substr(admin_prefix.size()) == accept_clock_route;
        all_lost && !accepts_clock ? respond(request.id, unavailable(out_of_sync_text)) : take(request);
    });
}

void AdminGateway::take(const transport::ServerRequest& request) {
    const auto response = [&]() -> std::optional<HttpResponse> {
        const auto caller = admin_of(request, keyring_);
        if (!caller) return caller.error();
        server_->identify(request.id.connection, static_cast<std::uint64_t>(caller->account));
        const std::string_view name = request.path().substr(admin_prefix.size());
        if (request.method == "POST" && name == accept_clock_route) {
            const Status read =
                reader_.read_object(name, request.body.empty() ? "{}" : request.body, [](script::Object&) {});
            return read ? accept_clock(shards_) : malformed(read.error());
        }
        const auto shard = shard_named(shards_, request.query());
        if (!shard) return malformed(shard.error());
        if (request.method == "POST") return submit(*caller, name, *shard, request);
        if (name == "status") return describe_status(shards_, *shard, mode_, disk_);
        if (name == "secret") return describe_secret(shards_.home().core());
        if (name == "capacity") return describe_capacity(shards_, *shard);
        return list(request.id, *shard, name, request.query());
    }();
    if (response) respond(request.id, *response);
}

std::optional<HttpResponse> AdminGateway::list(transport::RequestId request, const ServedShard* only,
                                               std::string_view name, std::string_view query) {
    auto listing = Listing::start(shards_, only, name, query);
    if (!listing) return listing.error();
    listings_.emplace_back(request, *std::move(listing));
    if (listings_.size() == 1) advance_listing();
    return std::nullopt;
}

void AdminGateway::advance_listing() {
    auto& [request, listing] = listings_.front();
    if (auto response = listing.advance()) {
        respond(request, *std::move(response));
        listings_.pop_front();
    }
    if (!listings_.empty()) listing_timer_.start_after({});
}

void AdminGateway::respond(transport::RequestId request, HttpResponse response) {
    const auto waiting = std::ranges::find(unanswered_, request, &Unanswered::request);
    if (waiting == unanswered_.end()) return;
    unanswered_.erase(waiting);
    server_->respond(request, std::move(response));
}

std::optional<HttpResponse> AdminGateway::submit(const Key& caller, std::string_view op, const ServedShard* shard,
                                                 const transport::ServerRequest& request) {
    if (op == "transfer" && !names_a_wallet(request.body)) return transfer(caller, request);
    if (op == "bust") return bust(caller, request);
    if (op == "script") {
        if (shard == nullptr) return failure(400, "malformed", which_shard_text);
        if (shard->is_lost()) return unavailable(outage_of(*shard, shards_));
        await(request.id, shard);
        run_script(*shard, shards_.key_on(*shard, caller.id), request.body,
                   [this, id = request.id](const HttpResponse& response) { respond(id, response); });
        return std::nullopt;
    }
    const bool about_keys = op == "key" || op == "revoke_key" || op == "change_secret" || op == "retire_secret";
    if (about_keys && shard != nullptr && shard != &shards_.home()) {
        return failure(400, "malformed", "a front's keys are those of shard 0");
    }
    const ReadOperation operation = !about_keys   ? read_script_op(reader_, op, request.body, shards_, shard)
                                    : op == "key" ? read_new_key(reader_, request.body, shards_, random_key_id(loop_))
                                    : op == "revoke_key" ? read_revocation(reader_, request.body, shards_)
                                                         : read_secret_op(reader_, op, request.body, shards_);
    if (!operation) return operation.error();
    start(request.id, caller, *operation);
    return std::nullopt;
}

std::optional<HttpResponse> AdminGateway::transfer(const Key& caller, const transport::ServerRequest& request) {
    TransferService::Request asked;
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::optional<ClientId> id;
    const Status read = reader_.read_object("transfer", request.body, [&](script::Object& object) {
        object.required("account", asked.account).required("asset", asked.asset).required("amount", asked.amount);
        object.required("from", from).required("to", to).optional("id", id);
    });
    if (!read) return malformed(read.error());
    const script::Subject subject{.op = "transfer", .account = std::string{asked.account.view()}};
    if (auto refusal = check_account(shards_, subject, Opening::never)) return refusal;
    asked.from = from;
    asked.to = to;
    asked.id = id ? *id : ClientId{fmt::format("{:016x}", transport::random_value(loop_))};

    await(request.id, shards_.find(from));
    transfer_service_.transfer(caller.id, asked, [this, answered = request.id, asked](const auto& report) {
        this->respond(answered, report_transfer(report, asked));
    });
    return std::nullopt;
}

std::optional<HttpResponse> AdminGateway::bust(const Key& caller, const transport::ServerRequest& request) {
    const auto asked = busts_.read(reader_, request.body);
    if (!asked) return asked.error();
    await(request.id, asked->shard);
    busts_.start(*asked, caller.id, [this, id = request.id](const HttpResponse& response) { respond(id, response); });
    return std::nullopt;
}

void AdminGateway::await(transport::RequestId request, const ServedShard* shard) {
    if (Unanswered* const waiting = find(request)) waiting->awaited = {shard};
}

AdminGateway::Unanswered* AdminGateway::find(transport::RequestId request) noexcept {
    const auto waiting = std::ranges::find(unanswered_, request, &Unanswered::request);
    return waiting == unanswered_.end() ? nullptr : &*waiting;
}

AdminGateway::Unanswered* AdminGateway::find_awaiting(transport::RequestId request, const ServedShard& shard) noexcept {
    Unanswered* const waiting = find(request);
    return waiting != nullptr && std::ranges::count(waiting->awaited, &shard) != 0 ? waiting : nullptr;
}

void AdminGateway::start(transport::RequestId request, const Key& caller, const AdminOperation& operation) {
    Unanswered& waiting = *find(request);
    waiting.pending = std::make_unique<Pending>(Pending{{shards_, operation.subject}, operation.valid_for});
    for (const AdminOperation::Step& step : operation.steps) {
        const ServedShard& shard = *step.shard;
        const SubmitError refusal = shard.is_lost()
                                        ? SubmitError::out_of_sync
                                        : shard.sequencer().request(shards_.key_on(shard, caller.id), step.action,
                                                                    [this, request, &shard](const auto&... applied) {
                                                                        this->on_answer(request, shard, applied...);
                                                                    });
        switch (refusal) {
        case SubmitError::none: waiting.awaited.push_back(&shard); break;
        case SubmitError::out_of_sync: waiting.pending->report.add_outage(outage_of(shard, shards_)); break;
        case SubmitError::disk_full: waiting.pending->report.add_outage(std::string{disk_full_text}); break;
        case SubmitError::old_rules: waiting.pending->report.add_outage(std::string{old_rules_text}); break;
        default: waiting.pending->report.add_outage("the venue is busy or stopping");
        }
    }
    respond_if_done(waiting);
}

void AdminGateway::on_answer(transport::RequestId request, const ServedShard& shard, const Command& command,
                             Outcome outcome, const Effects& effects) {
    Unanswered* const waiting = find_awaiting(request, shard);
    if (waiting == nullptr) return;
    const auto* const added = command.action.get_if<AddKey>();
    if (added != nullptr && outcome.reason == Reason::none) {
        const std::string body = describe_new_key(*shard.core().key(added->key), waiting->pending->valid_for);
        HttpResponse response = HttpResponse::json(200, body);
        response.headers.push_back({"Cache-Control", "no-store"});
        return respond(request, response);
    }
    waiting->pending->report.add_events(shard, command.seq, effects.events());
    if (!shard.mass_cancels().is_unfinished(command, outcome))
        return finish(*waiting, shard, command, outcome, effects.events());
    shard.mass_cancels().follow(command, [this, request, &shard, command](const MassCancels::Slice& slice) {
        Unanswered* const still_waiting = find_awaiting(request, shard);
        if (still_waiting == nullptr) return;
        still_waiting->pending->report.add_events(shard, slice.seq, slice.closed());
        if (slice.is_last) finish(*still_waiting, shard, command, {}, {});
    });
}

void AdminGateway::finish(Unanswered& waiting, const ServedShard& shard, const Command& command, Outcome outcome,
                          std::span<const Event> events) {
    std::erase(waiting.awaited, &shard);
    waiting.pending->report.add_outcome(shard, command, outcome, events);
    respond_if_done(waiting);
}

void AdminGateway::respond_if_done(const Unanswered& waiting) {
    if (waiting.awaited.empty()) respond(waiting.request, waiting.pending->report.response());
}

std::string AdminGateway::describe_new_key(const Key& key, Duration valid_for) const {
    const std::string secret = keyring_.secret_of(key.id);
    std::string body;
    JsonWriter json{body};
    write_key(json.begin_object(), key, shards_.home().core());
    if (key.public_key.empty()) {
        json.field("secret", secret).field("token", auth::make_token(key.id, secret, shards_.real_now() + valid_for));
    }
    json.end_object();
    return body + '\n';
}

}  // namespace pitside::venue
