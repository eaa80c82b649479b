// How a connection enters and leaves its session. The login stays first in line until it is answered, and each offer
// of it goes as far as it can.
#include <fmt/core.h>

#include "pitside/venue/gateway/native/connection.hpp"

namespace pitside::venue {

using native::RefusalCode;

NativeLink::Progress Connection::log_in(const native::Message& message) {
    native::Query query;
    if (message.type != native::type_of<native::Login>()) return on_bad_frame("the first message must be a login");
    if (const auto fault = native::decode(message, query); fault != native::DecodeFault::none) {
        return on_bad_frame(fmt::format("the login {}", describe(fault)));
    }
    const auto& login = std::get<native::Login>(query);

    if (stage_ == Stage::anonymous) {
        if (gateway_.sequencer_.refusal() == SubmitError::out_of_sync) return wait_for_room();
        // The key, or the session, may be newer than this node knows.
        if (!is_current()) return Progress::wait;
        admit(login);
    }
    if (stage_ == Stage::authenticated && join(login) == Progress::wait) return Progress::wait;
    if (stage_ == Stage::joining) return Progress::wait;
    if (stage_ == Stage::joined) {
        // The client takes the orders of its last connection to be gone.
        if (login.session != SessionId::none && gateway_.sequencer_.core().is_canceling(caller_.account))
            return Progress::wait;
        welcome(message.number, login);
    }
    currency_ = Currency::unknown;
    return Progress::taken;
}

void Connection::admit(const native::Login& login) {
    if (login.version != native::protocol_version) {
        return end(RefusalCode::unsupported, fmt::format("this venue speaks version {} of the protocol, not {}",
                                                         native::protocol_version, login.version));
    }
    if (login.scope > native::EventScope::caused) return end(RefusalCode::unsupported, "the event scope is unknown");

    const auto key = gateway_.keyring_.authenticate(login.token);
    if (!key) return end(RefusalCode::bad_token, key.error().message);

    caller_ = *key;
    if (key->rights == Rights::admin) {
        if (!admits_admins_) return end(RefusalCode::forbidden, "an admin must use the admin port");
    } else {
        if (login.scope == native::EventScope::caused) return end(RefusalCode::forbidden, "that scope is an admin's");
        NativeGateway::AccountUse& use = gateway_.use_of(key->account);
        SessionHolder* const replaced = may_resume(login) ? gateway_.sessions_.holder(login.session) : nullptr;
        if (replaced != nullptr) replaced->on_replaced();
        if (use.connections >= gateway_.options_.connections_per_account) {
            return end(RefusalCode::too_many, fmt::format("the account has {} connections already", use.connections));
        }
        ++use.connections;
        account_use_ = &use;
    }
    share_ = gateway_.thread_shares_.of(*key);
    identify(key->account);
    scope_ = login.scope;
    stage_ = Stage::authenticated;
}

bool Connection::may_resume(const native::Login& login) const noexcept {
    const auto session = gateway_.sequencer_.core().session(login.session);
    return !login.read_only && session && !session->of_node && session->name.empty() &&
           session->account == caller_.account && session->rights == caller_.rights;
}

/// A login counts as a request, as it may write to the journal or bring many missed events.
NativeLink::Progress Connection::join(const native::Login& login) {
    if (account_use_ != nullptr &&
        !is_due(std::max(account_use_->rate.next_allowed(), account_use_->rows.next_allowed()))) {
        return Progress::wait;
    }
    if (login.read_only || caller_.rights == Rights::read) {
        stage_ = Stage::joined;
    } else {
        if (share_->has_used_up_rejections() && !is_due(share_->rejected_until())) return Progress::wait;
        const Progress progress = login.session == SessionId::none ? open_session(login) : resume_session(login);
        if (progress == Progress::wait) return progress;
        share_->count_without_effect(2);  // the login, and the end of its connection
    }
    if (account_use_ != nullptr) account_use_->rate.spend(gateway_.loop_.now());
    return Progress::taken;
}

NativeLink::Progress Connection::open_session(const native::Login& login) {
    if (account_use_ != nullptr)
        gateway_.sessions_.limit_abandoned(caller_.account, gateway_.options_.connections_per_account);
    const OpenSession open{caller_.account, caller_.rights, login.cancel_on_disconnect};
    if (!gateway_.sessions_.open(caller_.id, open, self_)) return wait_for_room();
    stage_ = Stage::joining;
    return Progress::taken;
}

NativeLink::Progress Connection::resume_session(const native::Login& login) {
    if (!may_resume(login)) {
        on_joined({}, Reason::unknown_session);
        return Progress::taken;
    }
    if (SessionHolder* const holder = gateway_.sessions_.holder(login.session)) holder->on_replaced();
    if (!gateway_.sessions_.resume(caller_.id, login.session, self_)) return wait_for_room();
    stage_ = Stage::joining;
    return Progress::taken;
}

NativeLink::Progress Connection::wait_for_room() {
    const SubmitError refusal = gateway_.sequencer_.refusal();
    if (refusal != SubmitError::disk_full && refusal != SubmitError::out_of_sync) return Progress::wait;
    end(RefusalCode::unavailable, refusal == SubmitError::out_of_sync ? out_of_sync_text : disk_full_text);
    return Progress::taken;
}

void Connection::on_joined(SessionId session, Reason reason) {
    if (reason == Reason::none) {
        session_ = session;
        stage_ = Stage::joined;
    } else if (reason == Reason::at_capacity) {
        end(RefusalCode::too_many, "the venue has as many sessions as its capacity allows");
    } else {
        end(RefusalCode::unknown_session, "the session has ended, or is not this key's to resume");
    }
}

void Connection::on_replaced() { end(RefusalCode::replaced, "another connection resumed the session"); }

void Connection::on_session_lost() { end(RefusalCode::unavailable, "another node has resumed or ended the session"); }

void Connection::welcome(std::uint64_t number, const native::Login& login) {
    const Core& core = gateway_.sequencer_.core();
    const auto session = core.session(session_);
    native::Welcome welcome{.version = native::protocol_version,
                            .account = caller_.account,
                            .rights = caller_.rights,
                            .session = session_,
                            .last_request = session ? session->last_request : 0,
                            .account_seq = core.last_account_seq(caller_.account)};
    std::optional<std::vector<Bytes>> missed;
    if (scope_ == native::EventScope::account) {
        gateway_.publisher_.follow_account(*this, caller_.account, true);
        const std::uint64_t seen = login.events_after.value_or(welcome.account_seq);
        if (seen <= welcome.account_seq)
            missed = gateway_.publisher_.recent().last(caller_.account, welcome.account_seq - seen);
        welcome.events_lost = !missed;
        if (missed) welcome.account_seq = seen;
    }
    if (scope_ == native::EventScope::caused && session) gateway_.publisher_.follow_session(*this, session_);
    outbox().put(number, welcome);
    if (missed) {
        for (const Bytes event : *missed) outbox().put_encoded(event);
        count_rows(missed->size());
    }
    stage_ = Stage::open;
}

NativeLink::Progress Connection::log_out() {
    if (session_ != SessionId::none) {
        gateway_.publisher_.leave_session(*this, session_);
        gateway_.sessions_.close(std::exchange(session_, {}));
        barrier_ = gateway_.sequencer_.last_submitted();
    }
    stage_ = Stage::leaving;
    if (settled()) flush();
    if (!settled() || backlog() > 0) return Progress::wait;
    leave();
    close(transport::CloseCode::normal, "logged out");
    return Progress::taken;
}

void Connection::leave() {
    if (std::exchange(stage_, Stage::ended) == Stage::ended) return;
    *self_ = nullptr;
    if (session_ != SessionId::none) gateway_.sessions_.detach(session_);
    if (account_use_ != nullptr) --account_use_->connections;
    gateway_.publisher_.leave_session(*this, session_);
    gateway_.publisher_.follow_account(*this, caller_.account, false);
    for (const MarketId market : markets_) gateway_.publisher_.follow_market(*this, {.market = market});
}

}  // namespace pitside::venue
