#include "pitside/base/calendar.hpp"
#include "pitside/base/measure.hpp"
#include "pitside/protocol/script/object.hpp"
#include "pitside/protocol/script/reader.hpp"
#include "pitside/sandbox/venue.hpp"
#include "pitside/venue/gateway/admin/responses.hpp"
#include "pitside/venue/gateway/fix/gateway.hpp"

namespace pitside::sandbox {
namespace {

transport::HttpResponse written(FunctionRef<void(JsonWriter&)> write) {
    std::string body;
    JsonWriter json{body};
    write(json);
    return transport::HttpResponse::json(200, body + '\n');
}

}  // namespace

PracticeVenue::Response PracticeVenue::serve(std::string_view route, const transport::ServerRequest& request) {
    if (route == "faults") return list_faults();
    if (route == "fault") return add_fault(request.body);
    if (route == "clear_faults") return clear_faults(request.body.empty() ? "{}" : request.body);
    if (!activity_ || reset_request_) return venue::unavailable("the venue is starting, or being reset");
    if (route == "clock") return describe_clock();
    if (route == "advance") return advance(request);
    if (route == "funding_rate" || route == "follow_spot") return steer_perpetual(route, request.body);
    return route == "reset" ? ask_for_reset(request.id) : serve_scenario(request);
}

PracticeVenue::Response PracticeVenue::list_faults() const {
    return written([this](JsonWriter& json) {
        json.begin_object().key("faults").begin_array();
        for (const Fault& fault : faults_.all()) fault.write(json, core().catalog(), loop_.now());
        json.end_array().field("total", faults_.all().size()).end_object();
    });
}

PracticeVenue::Response PracticeVenue::add_fault(std::string_view body) {
    const Instant now = loop_.now();
    auto fault = Fault::read(body, core().catalog(), now);
    if (fault) fault = faults_.add(*fault);
    if (!fault) return venue::malformed(fault.error());
    for (FaultTap& tap : taps_) tap.drop_websockets();
    node_->find_gateway<venue::FixGateway>()->cut_connections(
        [this](AccountId account, std::string_view service) { return fix_tap_.drops(account, service); });
    skew_clock(faults_.standing_skew());
    return written([&](JsonWriter& json) { fault->write(json, core().catalog(), now); });
}

PracticeVenue::Response PracticeVenue::clear_faults(std::string_view body) {
    std::optional<std::uint32_t> id;
    const Status read =
        script::Reader{}.read_object("clear_faults", body, [&](script::Object& object) { object.optional("id", id); });
    if (!read) return venue::malformed(read.error());
    const std::size_t cleared = faults_.clear(id);
    if (id && cleared == 0)
        return venue::malformed({"there is no fault " + std::to_string(*id) + "; it may have ended"});
    skew_clock(faults_.standing_skew());
    return written([&](JsonWriter& json) { json.begin_object().field("cleared", cleared).end_object(); });
}

PracticeVenue::Response PracticeVenue::serve_scenario(const transport::ServerRequest& request) {
    ScenarioRunner& scenarios = activity_->scenarios();
    if (request.method == "POST") {
        std::string name;
        std::optional<Decimal> speed;
        Status status = script::Reader{}.read_object("scenario", request.body, [&](script::Object& object) {
            object.required("name", name).optional("speed", speed);
        });
        if (status) status = scenarios.run(name, speed ? std::optional{approximately(*speed)} : std::nullopt);
        if (!status) return venue::malformed(status.error());
        on_progress();
    }
    return written([&](JsonWriter& json) { scenarios.write(json); });
}

transport::HttpResponse PracticeVenue::describe_clock() const {
    return written([this](JsonWriter& json) {
        const Timestamp now = desk_->now();
        json.begin_object().field("time", std::string_view{format_time(now)}).field("speed", clock_.speed());
        activity_->write_replay(json, now);
        json.end_object();
    });
}

PracticeVenue::Response PracticeVenue::advance(const transport::ServerRequest& request) {
    std::string text;
    const Status read = script::Reader{}.read_object("advance", request.body,
                                                     [&](script::Object& object) { object.required("by", text); });
    if (!read) return venue::malformed(read.error());
    const auto by = parse_duration(text);
    if (!by) return venue::malformed({"by: " + by.error().message});
    const Status begun =
        activity_->scheduler().advance(*by, [this, id = request.id] { ports_.back()->respond(id, describe_clock()); });
    return begun ? Response{} : venue::malformed(begun.error());
}

PracticeVenue::Response PracticeVenue::steer_perpetual(std::string_view route, std::string_view body) {
    const bool is_rate = route == "funding_rate";
    std::string market;
    std::optional<Decimal> rate;
    Status status = script::Reader{}.read_object(route, body, [&](script::Object& object) {
        object.required("market", market);
        if (is_rate) object.optional("rate", rate);
    });
    if (status) status = is_rate ? activity_->marks().fix_rate(market, rate) : activity_->marks().follow_spot(market);
    if (!status) return venue::malformed(status.error());

    const std::string rule = rate ? "is " + to_string(*rate) : "follows the premium";
    const std::string message =
        is_rate ? "the funding rate of " + market + " " + rule : "the index of " + market + " follows spot";
    return written([&](JsonWriter& json) { json.begin_object().field("message", message).end_object(); });
}

PracticeVenue::Response PracticeVenue::ask_for_reset(transport::RequestId request) {
    if (options_.config.history.store == venue::HistoryStore::postgres || !options_.config.kafka.brokers.empty()) {
        return venue::failure(403, "forbidden", "a reset cannot take back what PostgreSQL or Kafka was given");
    }
    try {
        read_setup();
    } catch (const BadInput& error) {
        return venue::malformed({error.what()});
    }
    reset_request_ = request;
    return std::nullopt;
}

}  // namespace pitside::sandbox
