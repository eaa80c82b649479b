#include "bench/fix/sender.hpp"

#include "pitside/protocol/fix/codes.hpp"

#include "bench/fix/parts.hpp"

namespace pitside::bench {

FixSender::FixSender(transport::Loop& loop, std::uint16_t port, const BotKey& key, Market market, RequestCycle requests)
    : loop_{loop},
      stream_{loop, *this},
      credentials_{fix::fields_of([&](fix::Writer& fields) {
          fields.put(fix::tag::username, key.api_key).put(fix::tag::password, key.secret);
      })},
      market_{market},
      requests_{requests} {
    stream_.connect(key.venue.host, port, false);
}

void FixSender::send_until(std::uint64_t count) {
    goal_ = count;
    session_.set_time(loop_.now(), loop_.wall_time());
    send_more();
}

bool FixSender::is_settled() const {
    if (!failure_.empty()) throw std::runtime_error{"the FIX session failed: " + printable(failure_)};
    return answered_ == goal_;
}

void FixSender::on_open() {
    session_.set_time(loop_.now(), loop_.wall_time());
    session_.log_on({}, credentials_);
    send_more();
}

std::size_t FixSender::on_data(MutableBytes bytes) {
    session_.set_time(loop_.now(), loop_.wall_time());
    // Only the end of a message that was cut is copied.
    std::string_view input = as_text(bytes);
    const bool completes = !unread_.empty();
    const std::size_t copied = completes ? std::min<std::size_t>(input.size(), 1024) : 0;
    if (completes) {
        unread_.append(bytes.first(copied));
        input = as_text(unread_.bytes());
    }
    for (fix::Frame frame;
         !input.empty() && (frame = message_.parse(input, 4096)).kind != fix::Frame::Kind::incomplete;) {
        if (frame.kind != fix::Frame::Kind::message || !session_.receive(message_)) failure_ = "a message was garbled";
        input.remove_prefix(frame.size);
    }
    if (!completes) {
        unread_.append(as_bytes(input));
        send_more();
        return bytes.size();
    }
    const bool is_still_cut = input.size() >= copied;
    unread_.drop_front(unread_.size() - (is_still_cut ? input.size() : 0));
    send_more();
    return is_still_cut ? copied : copied - input.size();
}

bool FixSender::on_message(const fix::Message& message) {
    const std::string_view step = message[fix::tag::exec_type];
    if (step.empty() || step == "8") failure_ = message.text();
    if (step == "0" || !message[fix::tag::orig_cl_ord_id].empty()) ++answered_;
    return true;
}

void FixSender::send_more() {
    const fix::TimeText now{loop_.wall_time()};
    for (; session_.is_logged_on() && sent_ < goal_ && sent_ - answered_ < native::max_unanswered; ++sent_) {
        const Request& request = requests_.next();
        const PlaceOrder order = request.order();
        const bool is_new = request.step.op == Op::add || request.step.op == Op::ioc;
        fix::Writer fields = session_.begin(is_new                          ? fix::type::new_order_single
                                            : request.step.op == Op::cancel ? fix::type::order_cancel_request
                                                                            : fix::type::order_cancel_replace_request);
        if (!is_new) fields.put(fix::tag::orig_cl_ord_id, WholeCore::client_id(request.old_id));
        if (request.step.op == Op::cancel) {
            fields.put(fix::tag::cl_ord_id, order.id).put(fix::tag::symbol, market_.name);
            fields.put(fix::tag::side, fix::code_of(order.side)).put(fix::tag::transact_time, now);
        } else {
            put_order(fields, order, market_, now);
        }
        fix::Framer::finish(fields);
    }
    if (output_.empty() || !stream_.is_open()) return;
    if (stream_.send(as_bytes(output_.text())) != transport::SendResult::queued) failure_ = "the socket takes no more";
    output_.clear();
}

}  // namespace pitside::bench
