#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "pitside/base/result.hpp"
#include "pitside/protocol/native/messages.hpp"
#include "pitside/transport/io/address.hpp"
#include "pitside/transport/tls/context.hpp"

namespace pitside::transport {
class Loop;
}

namespace pitside::trader {

/// One session at a venue's native gateway. Commands and queries are answered in the order in which they were given.
/// If the connection breaks, it resumes the session and sends again all that is unanswered, so that each command is
/// applied, and answered, exactly once. Everything runs on the loop's thread.
class NativeClient {
public:
    struct Options {
        /// The venue's address, as `serve` prints it: `http://`, `https://`, `ws://` or `wss://`, host and port. For a
        /// cluster, up to 64 with commas between: they are tried in turn, from the first.
        std::string url;
        /// Called for each login, so that it can give a fresh token.
        std::function<std::string()> token;
        /// If set, it is asked where to go before each attempt to reconnect.
        std::function<std::string()> next_url;
        transport::TlsClientSettings tls;
        native::EventScope scope{};
        bool cancel_on_disconnect = false;
        /// For queries and market data only.
        bool read_only = false;
        /// How long to go on trying after a connection broke. For the first, each address is tried only once.
        Duration reconnect_for = std::chrono::seconds{30};
        /// Treats the first connection as any later one.
        bool keeps_dialling = false;
        /// If set, it is asked before each attempt for the one address of the host to dial.
        std::function<std::optional<transport::Address>()> address;
    };

    /// What is passed is borrowed for the call. Any of these may call the client, but not destroy it.
    class Listener {
    public:
        /// After each login.
        virtual void on_ready(const native::Welcome& /*welcome*/) {}

        /// `seq` is that of the command that caused it, whose answer follows its events.
        virtual void on_event(Sequence /*seq*/, const Event& /*event*/) {}
        virtual void on_public_trade(const native::PublicTrade& /*trade*/) {}
        virtual void on_answer(std::uint64_t /*request*/, const native::Answer& /*answer*/) {}

        /// All the replies to a query. A subscription is made again, and so answered again, after each reconnection.
        virtual void on_result(std::uint64_t /*query*/, std::span<const native::Reply> /*rows*/) {}

        /// In place of an answer or a result. Only a command refused as `unavailable` is tried again.
        virtual void on_refusal(std::uint64_t /*number*/, const native::Refusal& /*refusal*/) {}

        virtual void on_pong() {}

        /// The connection broke, and the client is trying to get it back.
        virtual void on_interrupted(const Error& /*cause*/) {}

        /// The last call: after `logout`, or with the cause of giving up.
        virtual void on_ended(const Status& status) = 0;

    protected:
        ~Listener() = default;
    };

    /// Starts to connect. Throws `BadInput` if the URL is malformed.
    NativeClient(transport::Loop& loop, Options options, Listener& listener);
    NativeClient(const NativeClient&) = delete;
    NativeClient& operator=(const NativeClient&) = delete;
    ~NativeClient();

    /// The command's request number, from 1; or nothing while `native::max_unanswered` are unanswered. All that is
    /// given in one turn of the loop, or before the login, leaves together.
    [[nodiscard]] std::optional<std::uint64_t> send(const Action& action);

    /// Hands the socket what has been given, without waiting for the end of the turn.
    void flush();

    /// The query's number, from 1. Its result shows every command sent before it.
    std::uint64_t ask(const native::Query& query);

    void ping();

    /// Ends the session once all before is answered.
    void logout();

    /// Commands and queries.
    [[nodiscard]] std::size_t unanswered() const noexcept;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace pitside::trader
