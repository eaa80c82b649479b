#include "pitside/venue/gateway/native/link.hpp"

namespace pitside::venue {
namespace {

/// Little waits below the outbox, so that the cause of a close is never far from the wire.
constexpr std::size_t max_queued_bytes = 4 * native::max_frame_size;

/// Time for a slow reader to reach that cause.
constexpr std::chrono::seconds close_timeout{10};

}  // namespace

LinkSchedule::LinkSchedule(transport::Loop& loop) : turn_end_{loop, [this] { serve(); }} {}

void LinkSchedule::wake_waiting() {
    woken_ = true;
    turn_end_.request();
}

void LinkSchedule::flush() {
    for (NativeLink* const link : unflushed_) link->flush();
    unflushed_.clear();
}

void LinkSchedule::serve() {
    if (std::exchange(woken_, false)) {
        retrying_.swap(waiting_);
        for (NativeLink* const link : retrying_) link->retry();
        retrying_.clear();
    }
    flush();
}

NativeLink::NativeLink(LinkSchedule& schedule, transport::Server& server) noexcept
    : schedule_{schedule}, server_{server}, outbox_{schedule.spares_} {}

NativeLink::~NativeLink() {
    std::erase(schedule_.unflushed_, this);
    std::erase(schedule_.waiting_, this);
}

bool NativeLink::accept(transport::RequestId request, Duration ping_interval) {
    const transport::WebSocketOptions options{.max_message_size = native::max_frame_size,
                                              .max_queued_bytes = max_queued_bytes,
                                              .ping_interval = ping_interval,
                                              .pong_timeout = ping_interval,
                                              .close_timeout = close_timeout};
    id_ = server_.accept(request, *this, {.websocket = options});
    return static_cast<bool>(id_);
}

void NativeLink::close(transport::CloseCode code, std::string_view cause) {
    flush();
    closed_ = true;
    while (!outbox_.empty()) outbox_.pop_frame();
    server_.close(id_, code, cause);
}

void NativeLink::on_message(transport::ConnectionId, const transport::Message& message) {
    if (message.type != transport::MessageType::binary) {
        on_gone();
        close(transport::CloseCode::unsupported_data, "the native protocol is binary");
        return;
    }
    const Bytes rest = offer(message.payload);
    if (rest.empty()) return;
    unread_.assign(rest.begin(), rest.end());
    next_unread_ = unread_;
    server_.pause(id_);
    schedule_.waiting_.push_back(this);
}

void NativeLink::on_drained(transport::ConnectionId) {
    flush();
    if (!next_unread_.empty()) schedule_.wake_waiting();
}

void NativeLink::on_close(transport::ConnectionId, const transport::Closure&) {
    closed_ = gone_ = true;
    on_gone();
}

Bytes NativeLink::offer(Bytes frame) {
    while (!frame.empty() && !closed_) {
        const auto message = native::first_message(frame);
        const Progress progress = message ? on_request(*message) : on_bad_frame("a frame ends inside a message");
        if (progress == Progress::wait) return frame;
        if (message) frame = frame.subspan(message->size());
    }
    return {};
}

void NativeLink::retry() {
    next_unread_ = offer(next_unread_);
    if (next_unread_.empty()) {
        server_.resume(id_);
    } else {
        schedule_.waiting_.push_back(this);
    }
}

void NativeLink::schedule_flush() {
    schedule_.unflushed_.push_back(this);
    schedule_.turn_end_.request();
}

void NativeLink::flush() {
    while (!outbox_.empty() &&
           server_.send_binary(id_, outbox_.first_frame()) != transport::SendResult::back_pressure) {
        outbox_.pop_frame();
    }
}

}  // namespace pitside::venue
