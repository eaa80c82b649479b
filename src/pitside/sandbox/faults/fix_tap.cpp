#include "pitside/sandbox/faults/fix_tap.hpp"

namespace pitside::sandbox {
namespace {

bool is_one_of(const fix::Message& message, std::string_view types) noexcept {
    return message.type().size() == 1 && types.find(message.type()) != std::string_view::npos;
}

bool is_session_message(const fix::Message& message) noexcept { return is_one_of(message, "012345A"); }
bool is_order_request(const fix::Message& message) noexcept { return is_one_of(message, "DEFGq"); }
bool is_order_answer(const fix::Message& message) noexcept { return is_one_of(message, "89Nr"); }

}  // namespace

std::optional<Fault> FixFaultTap::hit(FaultKind kind, const Client& client) {
    return faults_.hit(kind, {client.account, "/fix/" + std::string{client.service}});
}

bool FixFaultTap::drops(AccountId account, std::string_view service) {
    return hit(FaultKind::drop, {account, service}).has_value();
}

bool FixFaultTap::skips_heartbeat(const Client& client) { return hit(FaultKind::missed_heartbeat, client).has_value(); }

venue::FixTap::Reception FixFaultTap::on_receive(Client& client, const fix::Message& message) {
    if (hit(FaultKind::drop, client)) return {.cuts = true};
    if (is_session_message(message)) return {};
    if (hit(FaultKind::rate_limit, client)) return {.refusal = fix::BusinessReason::other, .text = "too many requests"};
    if (hit(FaultKind::server_error, client))
        return {.refusal = fix::BusinessReason::unavailable, .text = "internal error"};
    if (is_order_request(message) && client.doom == Client::Doom::none) {
        if (hit(FaultKind::timeout, client)) {
            client.doom = Client::Doom::cut;
        } else if (hit(FaultKind::no_answer, client)) {
            client.doom = Client::Doom::lost;
        }
    }
    const auto skew = hit(FaultKind::clock_skew, client);
    return {.skew = skew ? std::optional{skew->by} : std::nullopt};
}

/// A resend is never lost, as an engine asks for a gap only once.
venue::FixTap::Delivery FixFaultTap::on_send(Client& client, const fix::Message& message) {
    if (message[fix::tag::poss_dup_flag] != "Y" && !is_one_of(message, "25A")) {
        if (is_order_answer(message) && client.doom != Client::Doom::none)
            return {.cuts = std::exchange(client.doom, Client::Doom::none) == Client::Doom::cut, .is_lost = true};
        const bool is_lost =
            hit(FaultKind::sequence_gap, client) ||
            (message.type() == fix::type::market_data_incremental && hit(FaultKind::depth_gap, client)) ||
            (!is_session_message(message) && hit(FaultKind::silence, client));
        if (is_lost) return {.is_lost = true};
    }
    return {.delay = hit(FaultKind::delay, client).value_or(Fault{}).by};
}

}  // namespace pitside::sandbox
