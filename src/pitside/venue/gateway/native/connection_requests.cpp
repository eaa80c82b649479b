// The commands and queries of a connection that has logged in.
#include <fmt/core.h>

#include "pitside/base/overloaded.hpp"
#include "pitside/venue/gateway/native/connection.hpp"

namespace pitside::venue {
namespace {

using native::DecodeFault;
using native::RefusalCode;

RefusalCode code_of(DecodeFault fault) noexcept {
    const bool is_newer = fault == DecodeFault::unknown_type || fault == DecodeFault::unknown_fields;
    return is_newer ? RefusalCode::unsupported : RefusalCode::malformed;
}

std::string explain(const native::Message& message, DecodeFault fault) {
    return fmt::format("a message of type {} {}", message.type, describe(fault));
}

}  // namespace

bool Connection::is_rate_limited() const noexcept {
    return account_use_ != nullptr && (gateway_.options_.connection_rate != 0 || gateway_.options_.account_rate != 0);
}

bool Connection::within_limits() {
    if (unanswered_ >= native::max_unanswered || backlog() > gateway_.options_.max_backlog_bytes) return false;
    return !is_rate_limited() || is_due(std::max(rate_.next_allowed(), account_use_->rate.next_allowed()));
}

void Connection::count_rows(std::size_t rows) {
    if (account_use_ != nullptr) account_use_->rows.spend(gateway_.loop_.now(), static_cast<std::int64_t>(rows));
}

bool Connection::is_due(Instant allowed) {
    if (allowed <= gateway_.loop_.now()) return true;
    if (!rate_timer_.running()) ++gateway_.slowdowns_;
    rate_timer_.start_at(allowed);
    return false;
}

NativeLink::Progress Connection::take_command(const native::Message& message) {
    const std::uint64_t request = message.number;
    has_dropped_commands_ = refused_request_ && request > *refused_request_;
    if (has_dropped_commands_) return Progress::taken;
    refused_request_.reset();
    if (session_ == SessionId::none) return refuse_command(request, RefusalCode::forbidden, "this login may only read");

    if (follows_mass_cancel_ && !settled()) return Progress::wait;
    Action action;
    if (const DecodeFault fault = native::decode(message, action); fault != DecodeFault::none) {
        return refuse_command(request, code_of(fault), explain(message, fault));
    }
    if (const Status allowed = authorize(caller_, action); !allowed) {
        return refuse_command(request, RefusalCode::forbidden, allowed.error().message);
    }
    if (share_->has_used_up_rejections() && !cancels_open_order(gateway_.sequencer_.core(), action) &&
        !is_due(share_->rejected_until())) {
        return Progress::wait;
    }
    const auto ticket = gateway_.sequencer_.submit({caller_.id, session_, request}, action);
    if (!ticket) {
        if (ticket.error() == SubmitError::old_rules)
            return refuse_command(request, RefusalCode::unsupported, old_rules_text);
        if (ticket.error() != SubmitError::disk_full) return Progress::wait;
        return refuse_command(request, RefusalCode::unavailable, disk_full_text);
    }
    share_->on_submitted(gateway_.shard_, *ticket);
    barrier_ = *ticket;
    follows_mass_cancel_ = gateway_.mass_cancels_.may_take_slices(action, unanswered_);
    ++unanswered_;
    return Progress::taken;
}

NativeLink::Progress Connection::refuse_command(std::uint64_t request, RefusalCode code, std::string_view text) {
    if (!settled()) return Progress::wait;
    if (session_ != SessionId::none) refused_request_ = request;
    refuse(request, {.code = code, .of_command = true, .text = text});
    return Progress::taken;
}

void Connection::refuse(std::uint64_t number, const native::Refusal& refusal) {
    ++gateway_.refusals_[refusal.code];
    outbox().put(number, refusal);
}

void Connection::look_up(std::uint64_t number, const auto& query) {
    auto started = Lookup::start(gateway_.sequencer_.core(), caller_, query);
    if (!started) return refuse(number, {.code = RefusalCode::forbidden, .text = started.error().message});
    lookup_ = std::move(*started);
}

/// A client that does not read gets no more rows than its backlog has room for.
NativeLink::Progress Connection::write_rows(std::uint64_t number) {
    if (backlog() - held_bytes() > gateway_.options_.max_backlog_bytes) return Progress::wait;
    least_backlog_ = 0;
    // Long answers on many connections would else run up a debt that keeps the account from logging in.
    if (account_use_ != nullptr && !is_due(account_use_->rows.next_allowed())) return Progress::wait;
    Rows rows{number, outbox_ahead()};
    const bool has_more = lookup_->write_slice(rows);
    count_rows(rows.count());
    if (has_more) {
        hold_events();
        return Progress::more;
    }
    lookup_.reset();
    outbox_ahead().put(number, native::End{});
    release_events();
    return Progress::taken;
}

NativeLink::Progress Connection::take_query(const native::Message& message) {
    if (!settled() || !is_current()) return Progress::wait;
    if (pending_) return collect_history(message.number);
    if (account_use_ != nullptr && !is_due(account_use_->rows.next_allowed())) return Progress::wait;
    native::Query query;
    if (const DecodeFault fault = native::decode(message, query); fault != DecodeFault::none) {
        refuse(message.number, {.code = code_of(fault), .text = explain(message, fault)});
        return Progress::taken;
    }
    if (std::holds_alternative<native::Logout>(query) && !has_dropped_commands_) return log_out();

    const auto subscribe = [&](const native::Subscribe& wanted) {
        if (gateway_.sequencer_.core().catalog().market(wanted.market) == nullptr) {
            return refuse(message.number, {.code = RefusalCode::unknown_market, .text = "there is no such market"});
        }
        markets_.insert(wanted.market);
        gateway_.publisher_.follow_market(*this, wanted);
        look_up(message.number, wanted);
    };
    std::visit(Overloaded{
                   subscribe,
                   [&](const native::Login&) { end(RefusalCode::malformed, "a connection logs in only once"); },
                   [&](const native::Logout&) {
                       refuse(message.number,
                              {.code = RefusalCode::forbidden, .text = "commands behind a refused one are unanswered"});
                   },
                   [&](const native::FindOrder& past) { ask_history(message.number, past); },
                   [&](const native::GetPastOrders& past) { ask_history(message.number, past); },
                   [&](const native::GetPastTrades& past) { ask_history(message.number, past); },
                   [&](const native::GetPastFunding& past) { ask_history(message.number, past); },
                   [&](const auto& other) { look_up(message.number, other); },
               },
               query);
    if (lookup_) return write_rows(message.number);
    return pending_ ? Progress::wait : Progress::taken;
}

}  // namespace pitside::venue
