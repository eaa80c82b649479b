#include "pitside/venue/gateway/fix/link.hpp"

namespace pitside::venue {
namespace {

/// The link reads the clock only once for so many.
constexpr int messages_at_a_time = 64;

constexpr std::size_t kept_capacity = 4 << 20;

}  // namespace

FixLink::FixLink(FixContext& context)
    : context_{context},
      stream_{context.services.loop, *this},
      turn_end_{context.services.loop, [this] { end_turn(); }},
      delay_timer_{context.services.loop, [this] { send_delayed(); }} {}

FixLink::~FixLink() {
    *handle_ = nullptr;
    std::erase(context_.waiting, this);
}

void FixLink::identify(const Key& key, std::string_view service) {
    share_ = context_.services.thread_shares.of(key);
    tap_client_ = {key.account, service};
}

void FixLink::wake() {
    is_woken_ = true;
    turn_end_.request();
}

bool FixLink::is_current() {
    if (currency_ == Currency::unknown) {
        currency_ = Currency::asked;
        context_.sequencer.after_read_barrier([handle = handle_] {
            if (*handle == nullptr) return;
            (*handle)->currency_ = Currency::confirmed;
            (*handle)->wake();
        });
    }
    return currency_ == Currency::confirmed;
}

void FixLink::close() {
    if (is_closed_) return;
    holds_output_ = false;
    flush();
    for (const Delayed& delayed : std::exchange(delayed_, {})) send_now(delayed.message);
    stream_.close();
    cut();
}

void FixLink::cut() {
    if (std::exchange(is_closed_, true)) return;
    *handle_ = nullptr;
    stream_.close({});
    on_closed();
}

std::size_t FixLink::on_data(MutableBytes bytes) {
    if (unread_.empty() && !waits_for_share_) {
        unread_.append(as_bytes(offer(as_text(bytes), false)));
    } else {
        unread_.append(bytes);
        offer_unread(false);
    }
    return bytes.size();
}

void FixLink::on_drained() {
    context_.resends.advance();
    if (has_waiting_input()) wake();
}

void FixLink::offer_unread(bool has_turn) {
    if (is_closed_ || waits_for_share_) return;
    unread_.drop_front(unread_.size() - offer(as_text(unread_.bytes()), has_turn).size());
}

std::string_view FixLink::offer(std::string_view input, bool has_turn) {
    const Instant began = context_.services.loop.now();
    Progress progress = Progress::more;
    for (bool may_go = has_turn || !share_ || share_->may_begin(); may_go;) {
        progress = offer_some(input);
        if (share_) share_->charge(began);
        may_go = progress == Progress::more && (!share_ || share_->has_room());
    }
    if (is_closed_) return {};
    if (!output_.empty()) schedule_flush();
    progress == Progress::done ? stream_.resume() : stream_.pause();
    if (progress == Progress::wait && !std::exchange(is_listed_, true)) context_.waiting.push_back(this);
    if (progress != Progress::more) return input;
    waits_for_share_ = true;
    share_->wait([handle = handle_] {
        if (*handle == nullptr) return;
        (*handle)->waits_for_share_ = false;
        (*handle)->offer_unread(true);
    });
    return input;
}

FixLink::Progress FixLink::offer_some(std::string_view& input) {
    if (!on_turn() || backlog() > busy_backlog + (holds_output_ ? output_.size() : 0)) return Progress::wait;
    for (int count = 0; count < messages_at_a_time; ++count) {
        if (input.empty() || is_closed_) return Progress::done;
        const fix::Frame frame = message_.parse(input, max_message_size);
        if (frame.kind == fix::Frame::Kind::incomplete) return Progress::done;
        if (frame.kind != fix::Frame::Kind::message) {
            ++context_.garbled;
            on_bad_input(frame.kind);
        } else if (on_message(message_)) {
            ++context_.received;
            currency_ = Currency::unknown;
        } else {
            return Progress::wait;
        }
        input.remove_prefix(frame.size);
        if (share_ && !share_->has_window()) break;
    }
    return Progress::more;
}

void FixLink::end_turn() {
    if (std::exchange(is_woken_, false)) offer_unread(false);
    flush();
}

void FixLink::hold_output(bool holds) {
    if (holds) flush();
    holds_output_ = holds;
    if (!holds) schedule_flush();
}

void FixLink::flush() {
    if (holds_output_ || output_.empty()) return;
    send_ahead(output_.text());
    output_.clear(kept_capacity);
}

void FixLink::send_ahead(std::string_view messages) {
    const bool is_tapped =
        active_tap() != nullptr || !delayed_.empty() || tap_client_.doom != FixTap::Client::Doom::none;
    is_tapped ? send_through_tap(messages) : send_now(messages);
}

void FixLink::send_through_tap(std::string_view messages) {
    fix::Message message;
    while (!messages.empty() && !is_closed_) {
        const fix::Frame frame = message.parse(messages, messages.size());
        PITSIDE_INVARIANT(frame.kind == fix::Frame::Kind::message);
        messages.remove_prefix(frame.size);
        const FixTap::Delivery delivery = context_.tap->on_send(tap_client_, message);
        if (delivery.cuts) return cut();
        if (delivery.is_lost) continue;
        if (delivery.delay == Duration{} && delayed_.empty()) {
            send_now(message.text());
            continue;
        }
        delayed_.push_back({context_.services.loop.now() + delivery.delay, std::string{message.text()}});
        delayed_bytes_ += frame.size;
        if (!delay_timer_.running()) delay_timer_.start_at(delayed_.front().due);
    }
}

void FixLink::send_delayed() {
    for (const Instant now = context_.services.loop.now(); !delayed_.empty(); delayed_.pop_front()) {
        if (delayed_.front().due > now) return delay_timer_.start_at(delayed_.front().due);
        send_now(delayed_.front().message);
        delayed_bytes_ -= delayed_.front().message.size();
    }
}

void FixLink::send_now(std::string_view messages) {
    if (messages.empty()) return;
    const MutableBytes room = stream_.append(messages.size());
    if (room.size() == messages.size()) std::memcpy(room.data(), messages.data(), messages.size());
}

}  // namespace pitside::venue
