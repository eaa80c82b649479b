#include "pitside/transport/websocket/session.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/metrics.hpp"

namespace pitside::transport {
namespace {

using Cause = Closure::Cause;
using Kind = MessageReader::Kind;

/// A span of zero is off.
Instant after(Instant start, Duration span) noexcept {
    return span > Duration::zero() && span < Instant::max() - start ? start + span : Instant::max();
}

/// As much of `reason` as is UTF-8 and fits a close frame.
std::string_view fitted(std::string_view reason) noexcept {
    reason = reason.substr(0, max_control_payload - 2);
    while (!is_utf8(as_bytes(reason))) reason.remove_suffix(1);
    return reason;
}

Closure timed_out(std::string_view what, Duration span) {
    return {Cause::timed_out, CloseCode::abnormal,
            fmt::format("{} for {:g} s", what, std::chrono::duration<double>{span}.count())};
}

}  // namespace

void SessionCounters::report(MetricsPage& page, std::string_view role) const {
    const MetricsPage::Labels labels{{"role", role}};
    page.counter("pitside_websocket_opened_total", "WebSocket handshakes completed.", opened, labels);
    page.counter("pitside_websocket_received_messages_total", "Messages delivered.", messages_received, labels);
    page.counter("pitside_websocket_sent_messages_total", "Messages queued to send.", messages_sent, labels);
    page.counter("pitside_websocket_back_pressure_total", "Sends refused by a full queue.", sends_refused, labels);
    constexpr std::array causes{
        "closed_here", "closed_by_peer", "connect_failed", "refused", "protocol_error", "timed_out", "cut"};
    static_assert(causes.size() == std::tuple_size_v<decltype(closures)>);
    for (std::size_t cause = 0; cause < causes.size(); ++cause) {
        page.counter("pitside_websocket_closures_total", "Connections ended, and attempts failed.", closures[cause],
                     {{"role", role}, {"cause", causes[cause]}});
    }
}

Session::Session(Parts parts, const WebSocketOptions& options)
    : stream_{parts.stream},
      handler_{parts.handler},
      counters_{parts.counters},
      id_{parts.id},
      keeps_time_{options.ping_interval > Duration::zero() || options.silence_timeout > Duration::zero()},
      role_{parts.role},
      reader_{parts.role, options.max_message_size, parts.deflate.has_value()},
      loop_{parts.loop},
      options_{options},
      finished_{std::move(parts.finished)},
      deflater_{parts.deflate},
      timer_{loop_, [this] { on_timer(); }} {
    ++counters_.opened;
    stream_.set_handler(*this);
    stream_.probe() = LatencyProbe{options.latency};
    // Messages may have come in the same chunk as the handshake.
    stream_.probe().received();
    stream_.resume();
    restart_clocks();
}

void Session::announce() {
    if (std::exchange(announced_, true)) return;
    if (is_open()) set_timer();
    handler_.on_open(id_);
}

[[gnu::always_inline]] inline void Session::deliver(Kind kind, Bytes payload) {
    if (!is_open()) return;
    ++counters_.messages_received;
    LatencyProbe& probe = stream_.probe();
    handler_.on_message(id_, {static_cast<MessageType>(kind), payload, probe.message()});
    probe.callback_returned();
}

/// Handles at most one item, and returns the bytes after it.
[[gnu::noinline]] MutableBytes Session::read_in_pieces(MutableBytes bytes) {
    const MessageReader::Item item = reader_.next(bytes);
    item.kind == Kind::text || item.kind == Kind::binary ? deliver(item.kind, item.payload) : on_control(item);
    return bytes;
}

std::size_t Session::on_data(MutableBytes bytes) {
    if (!announced_) [[unlikely]] {
        announce();
        return 0;
    }
    const std::uint64_t messages_before = counters_.messages_received;
    MutableBytes rest = bytes;
    while (!rest.empty() && !stream_.is_paused() && state_ != State::finished) {
        if (const MessageReader::Item whole = reader_.next_whole(rest); whole.kind != Kind::nothing) [[likely]] {
            deliver(whole.kind, whole.payload);
        } else {
            rest = read_in_pieces(rest);
        }
    }
    if (keeps_time_) note_activity(counters_.messages_received != messages_before);
    return bytes.size() - rest.size();
}

void Session::on_control(const MessageReader::Item& item) {
    if (item.kind == Kind::close || item.kind == Kind::fault) {
        const bool fault = item.kind == Kind::fault;
        if (is_open()) write_close(item.code, fault ? as_text(item.payload) : "");
        finish({fault ? Cause::protocol_error : Cause::closed_by_peer, item.code, std::string{as_text(item.payload)}},
               options_.close_timeout);
    } else if (item.kind == Kind::ping && is_open()) {
        answer_ping(item.payload);
        handler_.on_ping(id_, item.payload);
    } else if (item.kind == Kind::pong && is_open()) {
        handler_.on_pong(id_, item.payload);
    }
}

void Session::answer_ping(Bytes payload) {
    owed_pong_.reset();
    if (send(Opcode::pong, payload) == SendResult::back_pressure) owed_pong_ = as_text(payload);
}

void Session::on_drained() {
    announce();
    if (owed_pong_) answer_ping(as_bytes(std::string{*owed_pong_}));
    if (is_open() && queued_bytes() == 0) handler_.on_drained(id_);
}

void Session::on_end(const StreamEnd& end) {
    announce();
    const bool broke_tls = end.cause == StreamEnd::Cause::tls_failed;
    finish({broke_tls ? Cause::protocol_error : Cause::cut, CloseCode::abnormal, end.reason}, options_.close_timeout);
}

SendResult Session::admit(std::size_t size) noexcept {
    if (!is_open()) return SendResult::not_open;
    const std::size_t queued = queued_bytes();
    if (queued == 0 || queued + size <= options_.max_queued_bytes) return SendResult::queued;
    ++counters_.sends_refused;
    return SendResult::back_pressure;
}

SendResult Session::send(Opcode opcode, Bytes payload) {
    const bool is_message = opcode == Opcode::text || opcode == Opcode::binary;
    if (!is_message && payload.size() > max_control_payload) return SendResult::too_large;
    if (const SendResult admitted = admit(payload.size()); admitted != SendResult::queued) return admitted;
    counters_.messages_sent += is_message ? 1 : 0;
    const bool compress = is_message && deflater_ && deflater_->suits(payload);
    return write(
        {.opcode = opcode, .payload = compress ? deflater_->compress(payload) : payload, .compressed = compress});
}

SendResult Session::send_framed(Bytes frame) {
    if (const SendResult admitted = admit(frame.size()); admitted != SendResult::queued) return admitted;
    const MutableBytes space = stream_.append(frame.size());
    if (space.empty()) return SendResult::not_open;
    std::memcpy(space.data(), frame.data(), frame.size());
    ++counters_.messages_sent;
    return SendResult::queued;
}

SendResult Session::write(Frame frame) {
    if (role_ == Role::client) loop_.random_bytes(std::as_writable_bytes(std::span{&frame.mask.emplace(), 1}));
    const MutableBytes space = stream_.append(frame.size());
    if (space.empty()) return SendResult::not_open;
    frame.write_to(space.data());
    return SendResult::queued;
}

void Session::write_close(CloseCode code, std::string_view reason) {
    const auto number = static_cast<unsigned>(code);
    std::string payload;
    if (code != CloseCode::no_status && code != CloseCode::abnormal) {
        payload = {static_cast<char>(number >> 8), static_cast<char>(number)};
        payload += fitted(reason);
    }
    static_cast<void>(write({Opcode::close, as_bytes(payload)}));
}

void Session::close(CloseCode code, std::string_view reason) {
    if (!is_open()) return;
    state_ = State::closing;
    own_closure_ = {Cause::closed_here, code, std::string{reason}};
    write_close(code, reason);
    stream_.resume();
    timer_.start_after(options_.close_timeout);
}

void Session::cut() {
    if (!is_open()) return;
    state_ = State::closing;
    own_closure_ = {Cause::cut, CloseCode::abnormal, "the connection was cut"};
    timer_.start_at(Instant::min());
}

void Session::finish(Closure closure, Duration linger) {
    if (std::exchange(state_, State::finished) == State::closing) closure = std::move(own_closure_);
    timer_.cancel();
    stream_.close(linger);
    finished_(std::move(closure));
}

void Session::pause() {
    if (is_open()) stream_.pause();
}

void Session::resume() {
    if (!is_open() || !stream_.is_paused()) return;
    stream_.resume();
    if (keeps_time_) restart_clocks();
}

/// Reads the clock once a turn at most, and only after the messages have been delivered.
void Session::note_activity(bool message) {
    const std::uint64_t turn = loop_.counters().turns;
    if (std::exchange(heard_in_turn_, turn) != turn) heard_at_ = loop_.now();
    if (message) message_at_ = heard_at_;
    if (std::exchange(pinged_at_, std::nullopt) && is_open()) set_timer();
}

void Session::restart_clocks() {
    heard_at_ = message_at_ = loop_.now();
    pinged_at_.reset();
    announced_ ? set_timer() : timer_.start_at(Instant::min());
}

Instant Session::ping_deadline() const noexcept {
    if (!pinged_at_) return after(heard_at_, options_.ping_interval);
    return after(*pinged_at_,
                 options_.pong_timeout > Duration::zero() ? options_.pong_timeout : options_.ping_interval);
}

Instant Session::silence_deadline() const noexcept { return after(message_at_, options_.silence_timeout); }

void Session::set_timer() {
    keeps_time_ ? timer_.start_at(std::min(ping_deadline(), silence_deadline())) : timer_.cancel();
}

void Session::on_timer() {
    if (state_ == State::closing) {
        announce();
        return finish({}, Duration::zero());
    }
    if (!announced_) return announce();
    if (stream_.is_paused()) return;

    const Instant now = loop_.now();
    if (now >= silence_deadline()) {
        const Closure closure = timed_out("no message came", options_.silence_timeout);
        write_close(CloseCode::going_away, closure.reason);
        return finish(closure, options_.close_timeout);
    }
    if (now >= ping_deadline()) {
        if (pinged_at_ && options_.pong_timeout > Duration::zero()) {
            return finish(timed_out("a ping went unanswered", options_.pong_timeout), Duration::zero());
        }
        pinged_at_ = now;
        // Where no answer is awaited, pings to a peer that does not read must not pile up.
        if (options_.pong_timeout > Duration::zero() || queued_bytes() == 0) static_cast<void>(write({Opcode::ping}));
    }
    set_timer();
}

}  // namespace pitside::transport
