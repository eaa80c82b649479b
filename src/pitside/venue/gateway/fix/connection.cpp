#include "pitside/venue/gateway/fix/connection.hpp"

#include <fmt/core.h>

#include "pitside/base/log.hpp"
#include "pitside/protocol/auth/token.hpp"
#include "pitside/venue/gateway/access.hpp"
#include "pitside/venue/gateway/fix/market_session.hpp"
#include "pitside/venue/gateway/fix/order_session.hpp"
#include "pitside/venue/gateway/keyring.hpp"

namespace pitside::venue {
namespace {

constexpr std::chrono::seconds logon_timeout{10};
constexpr std::size_t longest_comp_id = 48;
constexpr std::array fix_services{fix_orders_id, fix_drop_copy_id, fix_market_data_id};

}  // namespace

FixConnection::FixConnection(FixContext& context, const std::vector<std::unique_ptr<FixConnection>>& all)
    : FixLink{context}, all_{all}, accepted_{context.services.loop.now()} {}

void FixConnection::check_progress(Instant now) {
    if (is_closed()) return;
    if (!is_prepared_) {
        if (now - accepted_ > logon_timeout) cut();
        return;
    }
    const std::size_t before = std::exchange(last_backlog_, backlog());
    if (before > context_.options.max_backlog_bytes && last_backlog_ >= before) {
        log::info(fmt::format("dropped the FIX session {}: {} bytes were waiting for it", quote(name_.view()),
                              last_backlog_));
        return cut();
    }
    session_->check_timers(has_waiting_input());
}

void FixConnection::end(std::string_view text) {
    if (!is_closed()) is_prepared_ ? session_->end(text) : cut();
}

bool FixConnection::on_message(const fix::Message& message) {
    if (is_prepared_) return session_->receive(message);
    if (message.type() != fix::type::logon) {
        cut();
        return true;
    }
    const FixSession::Readiness ready = prepare(message);
    if (!ready) {
        refuse(message, ready.error());
        return true;
    }
    is_prepared_ = *ready;
    return is_prepared_ && session_->receive(message);
}

void FixConnection::on_bad_input(fix::Frame::Kind kind) {
    // A message that is too large would be as large when it was sent again.
    if (!is_prepared_ || kind == fix::Frame::Kind::too_large)
        end(fmt::format("a message has at most {} bytes", max_message_size));
}

void FixConnection::on_closed() {
    if (session_) session_->leave();
}

FixSession::Readiness FixConnection::prepare(const fix::Message& logon) {
    if (context_.shard.is_lost()) return FixSession::Refusal{std::string{out_of_sync_text}, true};
    // The key, or the session, may be newer than this node knows.
    if (!is_current()) return false;
    if (!session_) {
        if (auto refusal = admit(logon)) return std::move(*refusal);
    }
    return session_->prepare(logon);
}

std::optional<FixSession::Refusal> FixConnection::admit(const fix::Message& logon) {
    using Refusal = FixSession::Refusal;
    const auto* const service = std::ranges::find(fix_services, logon[fix::tag::target_comp_id]);
    if (logon.begin_string() != fix::fix44) return Refusal{"BeginString must be FIX.4.4"};
    if (service == fix_services.end()) return Refusal{"TargetCompID must be PITSIDE, PITSIDE-DC or PITSIDE-MD"};
    if (!is_plain_name(logon[fix::tag::sender_comp_id], longest_comp_id))
        return Refusal{"SenderCompID must be 1 to 48 of A-Z a-z 0-9 . _ -"};
    const auto key = authenticate(logon);
    if (!key) return Refusal{key.error().message};
    if (key->rights == Rights::admin) return Refusal{"FIX takes no admin's key: use one with the rights trade or read"};
    if (*service == fix_orders_id && !may_trade(key->rights))
        return Refusal{"this key may not trade: log on to PITSIDE-DC or PITSIDE-MD"};

    name_ = Name{fmt::format("{}>{}", logon[fix::tag::sender_comp_id], *service)};
    std::size_t connections = 0;
    for (const auto& other : all_) {
        if (other->key() == nullptr || other->key()->account != key->account) continue;
        if (other->name_ == name_) return Refusal{"the session is logged on already", true};
        ++connections;
    }
    if (connections >= context_.options.sessions_per_account)
        return Refusal{fmt::format("the account has {} connections already", connections)};

    identify(*key, *service);
    if (*service == fix_market_data_id) {
        session_ = std::make_unique<FixMarketSession>(context_, *this, *key);
    } else {
        session_ = std::make_unique<FixOrderSession>(context_, *this, *key, name_, *service == fix_drop_copy_id);
    }
    return std::nullopt;
}

/// A secret is checked by the token that it makes, so the keyring alone knows what is right.
Result<Key> FixConnection::authenticate(const fix::Message& logon) const {
    const auto id = auth::parse_api_key(logon[fix::tag::username]);
    const std::string_view password = logon[fix::tag::password];
    if (!id || password.empty())
        return Error{"a Logon needs the API key as Username (553), and its secret or a token as Password (554)"};
    const Timestamp soon = context_.services.shards.real_now() + std::chrono::minutes{1};
    const bool is_token = password.find('.') != std::string_view::npos;
    auto key = context_.services.keyring.authenticate(is_token ? std::string{password}
                                                               : auth::make_token(*id, password, soon));
    if (key ? key->id != *id : !is_token) return Error{"the Username or the Password is wrong, or the key is revoked"};
    return key;
}

/// Some engines count any `Logout` as their next message, and would then miss the real one. So only a client that has
/// no numbers to lose is told why.
void FixConnection::refuse(const fix::Message& logon, const FixSession::Refusal& refusal) {
    const std::string_view client = logon[fix::tag::sender_comp_id];
    const std::string_view service = logon[fix::tag::target_comp_id];
    log::info(fmt::format("refused the FIX logon of {}: {}", quote(client), refusal.text));
    const bool has_no_numbers = logon[fix::tag::msg_seq_num] == "1" || service == fix_market_data_id;
    if (!refusal.is_passing && has_no_numbers && !client.empty() && !service.empty()) {
        fix::Framer framer{service, client};
        framer.set_time(context_.services.shards.real_now());
        fix::Framer::finish(framer.begin(output(), fix::type::logout, 1).put(fix::tag::text, refusal.text));
    }
    close();
}

}  // namespace pitside::venue
