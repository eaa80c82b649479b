#include "pitside/protocol/fix/session.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pitside::fix {
namespace {

constexpr std::chrono::seconds longest_heartbeat = std::chrono::hours{1};

/// What a queued message counts for, besides its text.
constexpr std::size_t queue_overhead = 64;

bool is_set(const Message& message, Tag flag) noexcept { return message[flag] == "Y"; }

/// A `Reject` goes back the way that its message came.
void put_reverse_route(Writer& fields, const Message& message) {
    constexpr std::array<std::pair<Tag, Tag>, 6> routes{{{tag::on_behalf_of_comp_id, tag::deliver_to_comp_id},
                                                         {tag::on_behalf_of_sub_id, tag::deliver_to_sub_id},
                                                         {tag::deliver_to_comp_id, tag::on_behalf_of_comp_id},
                                                         {tag::deliver_to_sub_id, tag::on_behalf_of_sub_id},
                                                         {tag::on_behalf_of_location_id, tag::deliver_to_location_id},
                                                         {tag::deliver_to_location_id, tag::on_behalf_of_location_id}}};
    for (const auto& [to, from] : routes) fields.put_any(to, message[from]);
}

std::string too_low_text(std::uint64_t expected, std::uint64_t number) {
    return fmt::format("MsgSeqNum too low, expecting {} but received {}", expected, number);
}

}  // namespace

Session::Session(Options options, const Dictionary& dictionary, Handler& handler, Output& output)
    : options_{std::move(options)},
      dictionary_{dictionary},
      handler_{handler},
      output_{output},
      framer_{options_.sender, options_.target},
      next_in_{options_.next_in},
      next_out_{options_.next_out} {}

void Session::set_time(Instant now, Timestamp wall_time) noexcept {
    now_ = now;
    wall_time_ = wall_time;
    framer_.set_time(wall_time);
}

void Session::log_on(std::chrono::seconds heartbeat, std::string_view fields, bool reset) {
    heartbeat_ = heartbeat;
    state_ = State::logon_sent;
    deadline_ = now_ + options_.logon_timeout;
    if (reset) next_in_ = next_out_ = 1;
    say_logon(fields, reset);
}

void Session::log_out(std::string_view text) {
    if (state_ >= State::logout_sent) return;
    state_ = State::logout_sent;
    deadline_ = now_ + options_.logout_timeout;
    say(type::logout, fields_of([&](Writer& fields) { fields.put_any(tag::text, text); }));
}

bool Session::receive(const Message& message) {
    note_alive();
    if (!catch_up() || !take(message)) return false;
    static_cast<void>(catch_up());
    return true;
}

bool Session::catch_up() {
    while (!queued_.empty() && queued_.begin()->first <= next_in_ && !has_ended()) {
        auto entry = queued_.extract(queued_.begin());
        if (entry.key() == next_in_) {
            Message message;
            if (message.parse(entry.mapped(), entry.mapped().size()).kind != Frame::Kind::message) {
                ++next_in_;
            } else if (!take_next(message)) {
                queued_.insert(std::move(entry));
                return false;
            }
        }
        queued_bytes_ -= entry.mapped().size() + queue_overhead;
    }
    return true;
}

void Session::receive_garbled() {
    if (state_ == State::awaiting_logon) end("the first message is garbled");
}

void Session::note_alive() noexcept {
    last_received_ = now_;
    has_sent_test_request_ = false;
}

void Session::check_timers() {
    if (state_ == State::logon_sent && now_ >= deadline_) return end("the Logon was not answered");
    if (state_ == State::logout_sent && now_ >= deadline_) return end("the Logout was not answered");
    if (state_ != State::logged_on || heartbeat_.count() == 0) return;

    const Duration patience = Duration{heartbeat_} * 6 / 5;
    if (now_ - last_received_ >= 2 * patience) return end("a TestRequest was not answered");
    if (has_sent_test_request_) return;
    if (now_ - last_received_ >= patience) {
        has_sent_test_request_ = true;
        return say(type::test_request, "112=TEST\001");
    }
    if (std::exchange(gap_progress_, next_in_) != next_in_) gap_progress_at_ = now_;
    // The resend may have been garbled too.
    if (next_in_ <= gap_end_ && now_ - gap_progress_at_ >= heartbeat_ && !queued_.contains(next_in_)) ask_for_resend();
    if (now_ - last_sent_ >= heartbeat_) say(type::heartbeat, {});
}

bool Session::take(const Message& message) {
    if (has_ended()) return true;
    const std::string_view kind = message.type();
    const auto number = read_unsigned(message[tag::msg_seq_num]);
    if (state_ < State::logged_on) {
        if (kind == type::logon && number) {
            take_logon(message, *number);
        } else {
            end(kind == type::logout && !message[tag::text].empty() ? message[tag::text]
                                                                    : "the first message is no Logon");
        }
        return true;
    }
    if (!number) {
        abort("MsgSeqNum is missing");
        return true;
    }
    if (!is_from_peer(message)) {
        if (*number == next_in_) ++next_in_;
        return true;
    }
    const bool heeds_number = kind == type::logon            ? !is_set(message, tag::reset_seq_num_flag)
                              : kind == type::sequence_reset ? is_set(message, tag::gap_fill_flag)
                                                             : true;
    if (*number == next_in_ && heeds_number) return take_next(message);
    if (!heeds_number && kind == type::logon) {
        if (is_logged_on()) take_logon(message, *number);
    } else {
        take_out_of_turn(message, *number);
    }
    return true;
}

/// A header field that is missing or has no value is left to the dictionary.
bool Session::is_from_peer(const Message& message) {
    if (message.begin_string() != fix44) {
        log_out("Incorrect BeginString");
        return false;
    }
    const auto differs = [&](Tag tag, std::string_view known) {
        return message[tag] != known && !message[tag].empty();
    };
    const bool is_strangers =
        differs(tag::sender_comp_id, options_.target) || differs(tag::target_comp_id, options_.sender);
    if (!is_strangers && is_timely(message[tag::sending_time])) return true;
    if (state_ == State::logged_on)
        reject(message, {is_strangers ? RejectReason::comp_id : RejectReason::sending_time});
    log_out();
    return false;
}

bool Session::is_timely(std::string_view sending_time) noexcept {
    if (sending_time != last_sending_text_ || sending_time.empty()) {
        if (!is_timestamp(sending_time)) return true;
        last_sending_text_ = sending_time;
        last_sending_time_ = read_timestamp(sending_time).value_or(Timestamp{});
    }
    return std::chrono::abs(last_sending_time_ - wall_time_) <= options_.max_skew;
}

/// Of a message that has `PossDupFlag`.
bool Session::has_valid_first_time(const Message& message) {
    if (message.type() == type::sequence_reset) return true;
    if (message[tag::orig_sending_time].empty()) {
        reject(message, {RejectReason::missing_tag, tag::orig_sending_time.number});
        return false;
    }
    if (read_timestamp(message[tag::orig_sending_time]) <= read_timestamp(message[tag::sending_time])) return true;
    reject(message, {RejectReason::sending_time});
    log_out();
    return false;
}

void Session::take_logon(const Message& message, std::uint64_t number) {
    if (message.begin_string() != fix44) return end("the Logon's BeginString is not FIX.4.4");
    if (message[tag::sender_comp_id] != options_.target || message[tag::target_comp_id] != options_.sender)
        return end("the Logon's CompIDs are not the session's");
    if (!is_timely(message[tag::sending_time])) return end("the Logon's SendingTime is too far from this clock");
    if (const auto violation = dictionary_.check(message))
        return abort(fmt::format("{}: {}", describe(violation->reason), violation->tag.value_or(0)));
    const auto seconds = read_unsigned(message[tag::heart_bt_int]);
    if (!seconds || std::chrono::seconds{*seconds} > longest_heartbeat)
        return abort("HeartBtInt must be from 0 to 3600");

    const bool reset = is_set(message, tag::reset_seq_num_flag);
    const bool answers = state_ != State::logon_sent;
    if (reset && number != 1) return abort("a Logon with ResetSeqNumFlag must have MsgSeqNum 1");
    if (reset) {
        next_in_ = 1;
        if (answers) next_out_ = 1;
        queued_.clear();
        queued_bytes_ = gap_end_ = 0;
    }
    if (number < next_in_) return abort(too_low_text(next_in_, number));

    const bool has_gap = number > next_in_;
    if (!has_gap) ++next_in_;
    state_ = State::logged_on;
    if (answers) heartbeat_ = std::chrono::seconds{*seconds};
    handler_.on_logon(message);
    if (answers) say_logon({}, reset);
    if (has_gap) queue(number, {});
}

void Session::take_out_of_turn(const Message& message, std::uint64_t number) {
    const std::string_view kind = message.type();
    if (kind == type::logout) return take_logout(message);
    const bool is_reset = kind == type::sequence_reset && !is_set(message, tag::gap_fill_flag);
    // A `ResendRequest` is served at once, or two sides that each have a gap would wait for one another.
    if (!is_reset && kind != type::resend_request)
        return number < next_in_ ? take_too_low(message, number) : queue(number, message.text());

    if (const auto violation = dictionary_.check(message)) {
        reject(message, *violation);
    } else if (is_reset) {
        take_sequence_reset(message);
    } else {
        take_resend_request(message);
    }
    if (!is_reset && number > next_in_) queue(number, {});
}

bool Session::take_next(const Message& message) {
    ++next_in_;
    if (const auto violation = dictionary_.check(message)) {
        reject(message, *violation);
        return true;
    }
    if (is_set(message, tag::poss_dup_flag) && !has_valid_first_time(message)) return true;
    switch (message.type().size() == 1 ? message.type().front() : '\0') {
    case type::heartbeat.front(): break;
    case type::test_request.front():
        say(type::heartbeat,
            fields_of([&](Writer& fields) { fields.put(tag::test_req_id, message[tag::test_req_id]); }));
        break;
    case type::resend_request.front(): take_resend_request(message); break;
    case type::sequence_reset.front(): take_sequence_reset(message); break;
    case type::logout.front(): take_logout(message); break;
    case type::logon.front(): abort("the session is logged on already"); break;
    default:
        if (handler_.on_message(message)) break;
        --next_in_;
        return false;
    }
    return true;
}

void Session::take_logout(const Message& message) {
    log_out();
    end(message[tag::text].empty() ? "logged out" : message[tag::text]);
}

void Session::take_resend_request(const Message& message) {
    const std::uint64_t first = read_unsigned(message[tag::begin_seq_no]).value_or(0);
    const std::uint64_t asked = read_unsigned(message[tag::end_seq_no]).value_or(0);
    if (first == 0) return reject(message, {RejectReason::wrong_value, tag::begin_seq_no.number});
    if (asked != 0 && asked < first) return reject(message, {RejectReason::wrong_value, tag::end_seq_no.number});
    const std::uint64_t last = asked == 0 ? next_out_ - 1 : std::min(asked, next_out_ - 1);
    if (first <= last) handler_.on_resend_request(first, last);
}

void Session::take_sequence_reset(const Message& message) {
    const std::uint64_t next = read_unsigned(message[tag::new_seq_no]).value_or(0);
    if (next < next_in_) return reject(message, {RejectReason::wrong_value});
    next_in_ = next;
}

void Session::take_too_low(const Message& message, std::uint64_t number) {
    if (!is_set(message, tag::poss_dup_flag)) return abort(too_low_text(next_in_, number));
    static_cast<void>(has_valid_first_time(message));
}

void Session::queue(std::uint64_t number, std::string_view text) {
    const std::size_t size = text.size() + queue_overhead;
    if (queued_bytes_ + size <= options_.max_queued_bytes && queued_.emplace(number, text).second)
        queued_bytes_ += size;
    if (next_in_ <= gap_end_) return;
    gap_end_ = number - 1;
    ask_for_resend();
}

void Session::ask_for_resend() {
    gap_progress_ = next_in_;
    gap_progress_at_ = now_;
    say(type::resend_request,
        fields_of([&](Writer& fields) { fields.put(tag::begin_seq_no, next_in_).put(tag::end_seq_no, '0'); }));
}

void Session::say(std::string_view type, std::string_view fields) {
    last_sent_ = now_;
    handler_.on_session_message(*this, type, fields);
}

void Session::say_logon(std::string_view fields, bool reset) {
    say(type::logon, fields_of([&](Writer& logon) {
            logon.put(tag::encrypt_method, '0').put(tag::heart_bt_int, static_cast<std::uint64_t>(heartbeat_.count()));
            if (reset) logon.put(tag::reset_seq_num_flag, 'Y');
            logon.raw(fields);
        }));
}

void Session::reject(const Message& message, const Violation& violation) {
    say(type::reject, fields_of([&](Writer& fields) {
            put_reverse_route(fields, message);
            fields.put(tag::ref_seq_num, message[tag::msg_seq_num]).put(tag::text, describe(violation.reason));
            if (violation.tag) fields.put(tag::ref_tag_id, std::to_string(*violation.tag));
            fields.put_any(tag::ref_msg_type, message.type());
            fields.put(tag::session_reject_reason, static_cast<std::uint64_t>(violation.reason));
        }));
}

void Session::abort(std::string_view text) {
    log_out(text);
    end(text);
}

void Session::end(std::string_view cause) {
    if (std::exchange(state_, State::ended) != State::ended) handler_.on_ended(cause);
}

}  // namespace pitside::fix
