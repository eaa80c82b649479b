#include "pitside/trader/connector/link/connection_set.hpp"

#include <algorithm>

#include "pitside/transport/io/random.hpp"

namespace pitside::trader {
namespace {

/// Binance allows 300 connections in five minutes, so each of several waits longer.
transport::Backoff redial_backoff(std::size_t connections) {
    return transport::Backoff{
        {.first = std::chrono::milliseconds{20}, .longest = std::chrono::seconds{3} * static_cast<int>(connections)}};
}

/// For a dial, for silence before a ping, and for its pong.
constexpr Duration connection_patience = std::chrono::seconds{5};

}  // namespace

ConnectionSet::Member::Member(ConnectionSet& owner, std::size_t place)
    : set{owner},
      number{place},
      url{set.settings_.routes.urls.front()},
      backoff{redial_backoff(set.settings_.count)},
      redial{set.loop_, [this] { set.dial(*this); }},
      login_deadline{set.loop_, [this] { set.hang_up(number, "the login took too long"); }} {}

void ConnectionSet::Member::on_open(transport::ConnectionId /*connection*/) {
    login_deadline.start_after(2 * connection_patience);
    set.listener_.on_open(number);
}

void ConnectionSet::Member::on_message(transport::ConnectionId connection, const transport::Message& message) {
    message.text() == "pong" ? on_pong(connection, {}) : set.listener_.on_message(number, message.text());
}

void ConnectionSet::Member::on_pong(transport::ConnectionId /*connection*/, Bytes /*payload*/) {
    set.selector.note_pong(number, set.loop_.now());
}

void ConnectionSet::Member::on_close(transport::ConnectionId /*connection*/, const transport::Closure& closure) {
    ++failures;
    set.take_down(*this, closure.reason);
    if (set.closing_) return;
    if (const auto wait = set.listener_.on_closed(number, closure)) {
        redial.start_after(backoff.next({}, *wait, transport::random_value(set.loop_)));
    }
}

ConnectionSet::ConnectionSet(transport::Loop& loop, Settings settings, Listener& listener)
    : selector{settings.count},
      loop_{loop},
      settings_{std::move(settings)},
      listener_{listener},
      pool_{loop},
      ping_timer_{loop, [this] { ping_all(); }} {
    if (selector.has_choice()) {
        routes_.emplace(loop, settings_.routes);
        next_dial_ = loop.now() + settings_.routes.spacing;
    }
    for (std::size_t number = 0; number < settings_.count; ++number) members_.emplace_back(*this, number);
}

void ConnectionSet::open() {
    for (Member& member : members_) member.redial.start_after({});
    if (selector.has_choice() || !settings_.routes.ping.empty()) ping_all();
}

void ConnectionSet::dial(Member& member) {
    if (loop_.now() < next_dial_) return member.redial.start_at(next_dial_);
    next_dial_ = loop_.now() + settings_.routes.spacing;
    const std::vector<std::string>& urls = settings_.routes.urls;
    Route route = routes_ ? routes_->take(member.number) : Route{urls[member.attempts % urls.size()]};
    if (member.attempts++ > 0 && settings_.next_url) route = {settings_.next_url()};
    member.url = route.url;

    const auto refuse = [&](const Error& cause) { member.on_close({}, {.reason = cause.message}); };
    auto url = transport::Url::parse(route.url);
    if (!url) return refuse(url.error());
    if (url->target == "/") url->target = settings_.routes.path;
    if (url->tls && !tls_) {
        auto tls = transport::TlsClientContext::create(settings_.routes.tls);
        if (!tls) return refuse(tls.error());
        tls_ = *std::move(tls);
    }
    member.id = pool_.connect(
        *url, member,
        {.dial = {.connect_timeout = connection_patience, .tls = tls_, .remote_address = route.address},
         .websocket = {
             .max_message_size = 64 << 20, .ping_interval = connection_patience, .pong_timeout = connection_patience}});
}

void ConnectionSet::set_up(std::size_t connection) {
    Member& member = members_[connection];
    member.login_deadline.cancel();
    member.backoff = redial_backoff(settings_.count);
    was_up_ = true;
    if (routes_) routes_->confirm(connection);
    selector.set_up(connection, routes_ && !settings_.next_url ? routes_->of(connection).name() : member.url,
                    loop_.now());
    if (selector.has_choice()) ping(connection);
}

void ConnectionSet::ping(std::size_t connection) {
    const std::string_view text = settings_.routes.ping;
    if (!selector.note_ping(connection, loop_.now())) return;
    (void)(text.empty() ? pool_.ping(members_[connection].id) : pool_.send_text(members_[connection].id, text));
}

void ConnectionSet::ping_all() {
    ping_timer_.start_after(selector.has_choice() ? ConnectionSelector::ping_interval : connection_patience / 2);
    for (const Member& member : members_) ping(member.number);
}

void ConnectionSet::take_down(Member& member, std::string_view cause) {
    member.login_deadline.cancel();
    if (selector.set_down(member.number) && !closing_) listener_.on_down(member.number, cause);
}

void ConnectionSet::hang_up(std::size_t connection, std::string_view cause) {
    pool_.close(members_[connection].id, transport::CloseCode::going_away, cause);
    take_down(members_[connection], cause);
}

void ConnectionSet::hang_up_all(std::string_view cause) {
    for (const Member& member : members_) hang_up(member.number, cause);
}

void ConnectionSet::close() {
    closing_ = true;
    ping_timer_.cancel();
    for (Member& member : members_) {
        member.redial.cancel();
        pool_.close(member.id);
    }
    loop_.run_until([&] { return !selector.any_up(); }, std::chrono::seconds{2});
}

bool ConnectionSet::is_unreachable() const noexcept {
    const std::size_t tries = settings_.routes.urls.size();
    return !was_up_ && std::ranges::all_of(members_, [&](const Member& member) { return member.failures >= tries; });
}

}  // namespace pitside::trader
