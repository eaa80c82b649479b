#include "pitside/trader/connector/native_client.hpp"

#include <fmt/core.h>

#include <array>
#include <map>

#include "pitside/base/overloaded.hpp"
#include "pitside/trader/connector/request_queue.hpp"
#include "pitside/transport/io/loop.hpp"
#include "pitside/transport/io/random.hpp"
#include "pitside/transport/websocket/client_pool.hpp"

namespace pitside::trader {
namespace {

using namespace std::chrono_literals;
using native::RefusalCode;

constexpr transport::BackoffOptions backoff_options{.first = 10ms, .longest = 250ms};
constexpr Duration ping_interval = 10s;
constexpr Duration wait_when_unavailable = 500ms;
constexpr Duration connect_timeout_with_others = 2s;

/// Zero for an event that is no account's own.
std::uint64_t account_seq_of(const Event& event) {
    const Overloaded find{
        [](const Trade& trade) { return std::max(trade.maker.account_seq, trade.taker.account_seq); },
        [](const auto& other) -> std::uint64_t {
            if constexpr (requires { other.account_seq; }) return other.account_seq;
            return 0;
        },
    };
    return std::visit(find, event);
}

/// Whether the gateway ended the connection for a cause that another would meet too.
bool is_final(const transport::Closure& closure) {
    const auto code = static_cast<std::uint16_t>(closure.code);
    const bool may_pass = code == close_code(RefusalCode::unavailable) || code == close_code(RefusalCode::too_slow);
    return code >= close_code(RefusalCode::none) && !may_pass;
}

}  // namespace

class NativeClient::State final : transport::WebSocketHandler {
public:
    State(transport::Loop& loop, Options options, Listener& listener)
        : loop_{loop},
          options_{std::move(options)},
          listener_{listener},
          pool_{loop},
          turn_end_{loop, [this] { flush(); }},
          hold_timer_{loop, [this] { flush(); }},
          reconnect_timer_{loop, [this] { reconnect(); }} {
        urls_ = transport::split_urls(options_.url).or_throw<BadInput>();
        options_.url = urls_.front();
        connect().or_throw<BadInput>();
    }

    std::optional<std::uint64_t> send(const Action& action) {
        if (last_request_ - last_answered_ >= native::max_unanswered) return std::nullopt;
        enqueue(++last_request_, action);
        return last_request_;
    }

    std::uint64_t ask(const native::Query& query) {
        if (const auto* const subscribe = std::get_if<native::Subscribe>(&query)) {
            subscriptions_[subscribe->market] = *subscribe;
        }
        enqueue(++last_query_, query);
        return last_query_;
    }

    void logout() {
        logout_due_ = true;
        turn_end_.request();
    }

    void flush() {
        if (stage_ != Stage::ready || hold_timer_.running()) return;
        // Behind a command that is refused, it would end the session before the commands after that were sent again.
        if (logout_due_ && requests_.size() == 0) requests_.push(++last_query_, native::Logout{});
        for (Bytes frame = requests_.next_frame(); !frame.empty(); frame = requests_.next_frame()) {
            if (pool_.send_binary(connection_, frame) != transport::SendResult::queued) return;
            requests_.mark_sent(frame);
        }
    }

    void ping() { (void)pool_.ping(connection_); }

    [[nodiscard]] std::size_t unanswered() const noexcept { return requests_.size(); }

private:
    enum class Stage : std::uint8_t { connecting, logging_in, ready, ended };

    Status connect() {
        auto url = transport::Url::parse(options_.url);
        if (!url) return url.error();
        url->target = native::path;
        if (url->tls && !tls_) {
            auto tls = transport::TlsClientContext::create(options_.tls);
            if (!tls) return tls.error();
            tls_ = *std::move(tls);
        }
        transport::DialOptions dial{.tls = tls_};
        if (options_.address) dial.remote_address = options_.address();
        if (urls_.size() > 1 || options_.address) dial.connect_timeout = connect_timeout_with_others;
        connection_ = pool_.connect(*url, *this, {.dial = dial, .websocket = {.ping_interval = ping_interval}});
        return {};
    }

    void reconnect() {
        ++reconnections_;
        options_.url = options_.next_url ? options_.next_url() : urls_[reconnections_ % urls_.size()];
        if (const Status started = connect(); !started) end(started);
    }

    void enqueue(std::uint64_t number, const auto& request) {
        requests_.push(number, request);
        turn_end_.request();
    }

    void on_open(transport::ConnectionId) override {
        const std::string token = options_.token();
        if (token.size() > native::max_text_size) return end(Error{"the token is too long"});
        const native::Login login{
            native::protocol_version, token, session_, account_seq_, options_.scope, options_.cancel_on_disconnect,
            options_.read_only};
        std::array<std::byte, native::max_message_size> frame;
        stage_ = Stage::logging_in;
        (void)pool_.send_binary(connection_, {frame.data(), native::encode(frame.data(), 0, login)});
    }

    void on_pong(transport::ConnectionId, Bytes) override { listener_.on_pong(); }

    void on_drained(transport::ConnectionId) override { flush(); }

    void on_message(transport::ConnectionId, const transport::Message& frame) override {
        for (Bytes rest = frame.payload; !rest.empty() && stage_ != Stage::ended;) {
            const auto message = native::first_message(rest);
            const auto fault = message ? receive(*message) : native::DecodeFault::cut_off;
            if (fault != native::DecodeFault::none && fault != native::DecodeFault::unknown_type) {
                return end(Error{fmt::format("a message from {} {}", options_.url, describe(fault))});
            }
            rest = rest.subspan(message->size());
        }
        if (logout_due_) turn_end_.request();
    }

    native::DecodeFault receive(const native::Message& message) {
        if (message.is_query_or_reply()) {
            const auto fault = native::decode(message, reply_);
            if (fault == native::DecodeFault::none)
                std::visit([&](const auto& reply) { take(message.number, reply); }, reply_);
            return fault;
        }
        const auto fault = native::decode(message, event_);
        if (fault != native::DecodeFault::none) return fault;
        if (const std::uint64_t seen = account_seq_of(event_); seen != 0 && account_seq_) account_seq_ = seen;
        listener_.on_event(message.number, event_);
        return fault;
    }

    void take(std::uint64_t, const native::Welcome& welcome) {
        if (session_ != SessionId::none && welcome.last_request < last_answered_) {
            return end(Error{fmt::format("the venue has lost answered commands: it knows {} of this session's {}",
                                         welcome.last_request, last_answered_)});
        }
        stage_ = Stage::ready;
        session_ = welcome.session;
        if (options_.scope == native::EventScope::account) account_seq_ = welcome.account_seq;
        rows_.clear();
        requests_.rewind();
        if (std::exchange(was_ready_, true)) {
            for (const auto& [market, subscribe] : subscriptions_) requests_.push(++last_query_, subscribe);
        }
        turn_end_.request();
        listener_.on_ready(welcome);
    }

    void take(std::uint64_t request, const native::Answer& answer) {
        if (!is_first(request, true)) return;
        requests_.pop();
        last_answered_ = request;
        if (request != blanked_request_) listener_.on_answer(request, answer);
    }

    void take(std::uint64_t number, const native::Refusal& refusal) {
        if (!is_first(number, refusal.of_command)) return;
        if (!refusal.of_command || session_ == SessionId::none) {
            // A login with no session has each of its commands refused on its own.
            requests_.pop();
            if (refusal.of_command) last_answered_ = number;
        } else if (refusal.code == RefusalCode::unavailable) {
            hold_timer_.start_after(wait_when_unavailable);
            requests_.rewind();
        } else {
            requests_.blank_front();
            blanked_request_ = number;
            requests_.rewind();
        }
        turn_end_.request();
        listener_.on_refusal(number, refusal);
    }

    void take(std::uint64_t query, const native::End&) {
        if (!is_first(query, false)) return;
        requests_.pop();
        listener_.on_result(query, rows_);
        rows_.clear();
    }

    void take(std::uint64_t, const native::PublicTrade& trade) { listener_.on_public_trade(trade); }

    void take(std::uint64_t query, const auto& row) {
        if (is_first(query, false)) rows_.emplace_back(row);
    }

    /// Anything else answers a query that was sent behind a refused command, and has since been sent again.
    [[nodiscard]] bool is_first(std::uint64_t number, bool is_command) const noexcept {
        const auto first = requests_.front();
        return first && first->number == number && first->is_query_or_reply() != is_command;
    }

    void on_close(transport::ConnectionId, const transport::Closure& closure) override {
        if (stage_ == Stage::ended) return;
        // With only the logout left there is nothing to resume, whether or not it arrived.
        const auto first = requests_.front();
        if (was_ready_ && first && first->type == native::type_of<native::Logout>()) return end({});

        const Error cause{fmt::format("{}: {}", options_.url, closure.reason)};
        if (is_final(closure)) return end(cause);
        if (!was_ready_ && !options_.keeps_dialling) return try_another(cause);
        // A result too large for the venue to hold would be asked for again and again.
        const bool too_slow = static_cast<std::uint16_t>(closure.code) == close_code(RefusalCode::too_slow);
        if (too_slow && first && first->is_query_or_reply() &&
            std::exchange(dropped_query_, first->number) == first->number) {
            return end(cause);
        }
        if (std::exchange(stage_, Stage::connecting) == Stage::ready) {
            broken_since_ = loop_.now();
            backoff_ = transport::Backoff{backoff_options};
            listener_.on_interrupted(cause);
        }
        if (loop_.now() - broken_since_ >= options_.reconnect_for) return end(cause);
        const std::uint64_t random = transport::random_value(loop_);
        reconnect_timer_.start_after(backoff_.next({}, closure.retry_after, random));
    }

    void try_another(const Error& cause) {
        first_failures_ += (first_failures_.empty() ? "" : "; ") + cause.message;
        if (reconnections_ + 1 >= urls_.size()) return end(Error{first_failures_});
        stage_ = Stage::connecting;
        reconnect_timer_.start_after({});
    }

    void end(const Status& status) {
        stage_ = Stage::ended;
        pool_.close(connection_);
        listener_.on_ended(status);
    }

    transport::Loop& loop_;
    Options options_;
    Listener& listener_;
    transport::ClientPool pool_;
    transport::ConnectionId connection_;
    transport::TurnEnd turn_end_;
    transport::Timer hold_timer_;
    transport::Timer reconnect_timer_;
    transport::Backoff backoff_{backoff_options};
    std::optional<transport::TlsClientContext> tls_;

    std::vector<std::string> urls_;
    std::size_t reconnections_ = 0;
    std::string first_failures_;

    Stage stage_ = Stage::connecting;
    bool was_ready_ = false;
    bool logout_due_ = false;
    Instant broken_since_;
    SessionId session_{};
    std::optional<std::uint64_t> account_seq_;
    std::map<MarketId, native::Subscribe> subscriptions_;

    RequestQueue requests_;
    std::uint64_t last_request_ = 0;
    std::uint64_t last_answered_ = 0;
    std::uint64_t blanked_request_ = 0;
    std::uint64_t last_query_ = 0;
    std::uint64_t dropped_query_ = 0;

    Event event_;
    native::Reply reply_;
    std::vector<native::Reply> rows_;
};

NativeClient::NativeClient(transport::Loop& loop, Options options, Listener& listener)
    : state_{std::make_unique<State>(loop, std::move(options), listener)} {}

NativeClient::~NativeClient() = default;

std::optional<std::uint64_t> NativeClient::send(const Action& action) { return state_->send(action); }

void NativeClient::flush() { state_->flush(); }

std::uint64_t NativeClient::ask(const native::Query& query) { return state_->ask(query); }

void NativeClient::ping() { state_->ping(); }

void NativeClient::logout() { state_->logout(); }

std::size_t NativeClient::unanswered() const noexcept { return state_->unanswered(); }

}  // namespace pitside::trader
