#include "pitside/venue/gateway/fix/session.hpp"

#include <fmt/core.h>

#include "pitside/base/log.hpp"
#include "pitside/protocol/fix/securities.hpp"

namespace pitside::venue {

void FixSession::start(const fix::Message& logon, std::uint64_t next_in, std::uint64_t next_out) {
    fix::Session::Options options{.sender = std::string{logon[fix::tag::target_comp_id]},
                                  .target = std::string{logon[fix::tag::sender_comp_id]},
                                  .next_in = next_in,
                                  .next_out = next_out};
    client_ = options.target + " to " + options.sender;
    layer_.emplace(std::move(options), fix::venue_dictionary(), static_cast<fix::Session::Handler&>(*this),
                   link_.output());
    update_time();
}

void FixSession::update_time(std::optional<Duration> skew) {
    const GatewayServices& services = context_.services;
    const Timestamp now = services.shards.real_now();
    layer_->set_time(services.loop.now(), skew ? now + *skew : services.client_clock.at(now));
}

void FixSession::start_output() {
    update_time();
    link_.schedule_flush();
}

bool FixSession::on_turn() {
    update_time();
    return is_ready() && layer_->catch_up();
}

bool FixSession::receive(const fix::Message& message) {
    if (!is_ready()) return false;
    FixTap* const tap = link_.active_tap();
    if (tap == nullptr && !reception_) return layer_->receive(message);

    if (!reception_) reception_ = tap->on_receive(link_.tap_client(), message);
    reception_number_ = fix::read_unsigned(message[fix::tag::msg_seq_num]).value_or(0);
    if (reception_->cuts) {
        link_.cut();
        return true;
    }
    update_time(reception_->skew);
    const bool is_taken = layer_->receive(message);
    update_time();
    if (is_taken) reception_.reset();
    return is_taken;
}

bool FixSession::on_message(const fix::Message& message) {
    if (message.type() == fix::type::reject || message.type() == fix::type::business_message_reject) return true;
    if (!reception_ || !reception_->refusal || reception_number_ + 1 != layer_->next_in())
        return is_ready() && on_request(message);
    send_kept(fix::business_reject(message, *reception_->refusal, reception_->text));
    return true;
}

void FixSession::on_session_message(fix::Session& /*session*/, std::string_view type, std::string_view fields) {
    FixTap* const tap = link_.active_tap();
    if (tap != nullptr && type == fix::type::heartbeat && tap->skips_heartbeat(link_.tap_client())) return;
    fix::Reply reply{type, std::string{fields}};
    type == fix::type::reject ? send_kept(reply) : send_passing({std::move(reply)});
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a journalled session keeps them
void FixSession::send_passing(std::vector<fix::Reply> replies) {
    for (const fix::Reply& reply : replies) send(reply);
}

void FixSession::check_timers(bool has_waiting_input) {
    update_time();
    // A client that does not read has only itself to blame for its input's wait.
    if (has_waiting_input && link_.sent_backlog() <= FixLink::busy_backlog) layer_->note_alive();
    layer_->check_timers();
}

void FixSession::end(std::string_view text) {
    if (!layer_) return link_.close();
    layer_->log_out(text);
    on_ended(text);
}

void FixSession::on_ended(std::string_view cause) {
    log::info(fmt::format("the FIX session of {} ended: {}", client_, printable(cause.substr(0, 200))));
    wind_up();
}

void FixSession::answer_other(const fix::Message& request) {
    const Core& core = context_.core();
    if (request.type() == fix::type::security_list_request)
        return send_passing(fix::security_list(request, core.catalog()));
    if (request.type() != fix::type::security_status_request) {
        return send_kept(fix::business_reject(
            request, fix::BusinessReason::unsupported_type,
            "this session does not take it: orders go to PITSIDE, and market data requests to PITSIDE-MD"));
    }
    const std::string_view id = request[fix::tag::security_status_req_id];
    const Market* const market = core.catalog().market(request[fix::tag::symbol]);
    send_passing({market == nullptr ? fix::unknown_security_status(id, request[fix::tag::symbol])
                                    : fix::security_status(id, *market, core.indication(market->id), false)});
}

}  // namespace pitside::venue
