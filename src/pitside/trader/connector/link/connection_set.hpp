#pragma once

#include <deque>

#include "pitside/trader/connector/link/routes.hpp"
#include "pitside/trader/connector/link/selector.hpp"

namespace pitside::trader {

/// WebSocket connections to one venue, by number from 0. Each is dialled again for as long as that takes.
class ConnectionSet {
public:
    struct Settings {
        Routes::Settings routes;
        std::size_t count = 1;
        /// If set, it is asked where to go before each attempt to reconnect.
        std::function<std::string()> next_url;
    };

    class Listener {
    public:
        /// It is up once `set_up` is called, which must be within ten seconds.
        virtual void on_open(std::size_t connection) = 0;
        virtual void on_message(std::size_t connection, std::string_view text) = 0;
        /// One that was up no longer is.
        virtual void on_down(std::size_t connection, std::string_view cause) = 0;
        /// After each connection or attempt. Returns the least time until the next, or nothing for no other.
        virtual std::optional<Duration> on_closed(std::size_t connection, const transport::Closure& closure) = 0;

    protected:
        ~Listener() = default;
    };

    /// With several connections, it turns the loop until the addresses are probed. Throws if none answers.
    ConnectionSet(transport::Loop& loop, Settings settings, Listener& listener);

    void open();
    /// For connections that are dialled from now on.
    void set_path(std::string path) { settings_.routes.path = std::move(path); }
    void set_up(std::size_t connection);
    void hang_up(std::size_t connection, std::string_view cause);
    void hang_up_all(std::string_view cause);
    /// For good. It turns the loop for a moment.
    void close();

    /// False if the connection is closed, or too far behind.
    bool send(std::size_t connection, std::string_view text) {
        return pool_.send_text(members_[connection].id, text) == transport::SendResult::queued;
    }

    /// For the selector. With one connection it reads no clock.
    [[nodiscard]] Instant now() const noexcept { return selector.has_choice() ? loop_.now() : Instant{}; }
    [[nodiscard]] bool is_up(std::size_t connection) const noexcept { return selector.connections()[connection].up; }
    [[nodiscard]] const std::string& url(std::size_t connection) const noexcept { return members_[connection].url; }

    /// Whether none has ever been up, although each connection and each URL has had its try.
    [[nodiscard]] bool is_unreachable() const noexcept;

    ConnectionSelector selector;

private:
    struct Member final : transport::WebSocketHandler {
        Member(ConnectionSet& owner, std::size_t place);

        void on_open(transport::ConnectionId connection) override;
        void on_message(transport::ConnectionId connection, const transport::Message& message) override;
        void on_pong(transport::ConnectionId connection, Bytes payload) override;
        void on_close(transport::ConnectionId connection, const transport::Closure& closure) override;

        ConnectionSet& set;
        std::size_t number;
        transport::ConnectionId id;
        std::string url;
        std::size_t attempts = 0;
        std::size_t failures = 0;
        transport::Backoff backoff;
        transport::Timer redial;
        transport::Timer login_deadline;
    };

    void dial(Member& member);
    void ping(std::size_t connection);
    void ping_all();
    void take_down(Member& member, std::string_view cause);

    transport::Loop& loop_;
    Settings settings_;
    Listener& listener_;
    std::optional<transport::TlsClientContext> tls_;
    std::optional<Routes> routes_;
    std::deque<Member> members_;
    Instant next_dial_;
    bool was_up_ = false;
    bool closing_ = false;
    transport::ClientPool pool_;
    transport::Timer ping_timer_;
};

}  // namespace pitside::trader
