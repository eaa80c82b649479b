#pragma once

#include <memory>

#include "pitside/transport/websocket/client_pool.hpp"

namespace pitside::trader {

/// One way to a venue.
struct Route {
    std::string url;
    /// If not set, the host's addresses are tried in turn.
    std::optional<transport::Address> address;
    /// The least of its probe's pings, or `Duration::max()` if it gave no answer.
    Duration round_trip = Duration::max();

    [[nodiscard]] std::string name() const;
};

/// Gives each of several connections to a venue a route of its own, as far as there are enough, and the fastest first.
/// To find them it probes each address of each host, with a WebSocket that it pings and closes.
class Routes final : transport::WebSocketHandler {
public:
    static constexpr std::size_t max_addresses = 16;

    struct Settings {
        std::vector<std::string> urls;
        /// For a URL that has none.
        std::string path;
        transport::TlsClientSettings tls;
        /// A text that the venue answers, in place of a WebSocket ping.
        std::string_view ping;
        /// The least time between two new connections.
        Duration spacing{};
    };

    /// Turns the loop until the first probes are done. Throws if no address answers.
    Routes(transport::Loop& loop, Settings settings);

    /// For the connection's next attempt. Unless it has been `confirm`ed, its last route counts as having failed.
    const Route& take(std::size_t connection);
    void confirm(std::size_t connection);

    /// What `take` last gave it.
    [[nodiscard]] const Route& of(std::size_t connection) const { return users_.at(connection).route; }

private:
    struct Candidate {
        Route route;
        int failures = 0;
    };

    struct Probe {
        Route route;
        transport::ConnectionId connection;
        Instant pinged;
        int pongs = 0;
        bool done = false;
    };

    struct User {
        Route route;
        bool confirmed = true;
    };

    void begin_round();
    void take_addresses(const std::string& url, const transport::IoResult<std::vector<transport::Address>>& addresses);
    void dial_next();
    void ping(Probe& probe);
    void take_pong(transport::ConnectionId connection);
    void end_round_if_done();
    void end_round();
    void note_failure(const Route& route);
    [[nodiscard]] Probe* probe_of(transport::ConnectionId connection);

    void on_open(transport::ConnectionId connection) override;
    void on_message(transport::ConnectionId connection, const transport::Message& message) override;
    void on_pong(transport::ConnectionId connection, Bytes payload) override;
    void on_close(transport::ConnectionId connection, const transport::Closure& closure) override;

    transport::Loop& loop_;
    Settings settings_;
    std::optional<transport::TlsClientContext> tls_;
    std::vector<Candidate> candidates_;
    std::vector<User> users_;
    std::vector<Probe> probes_;
    std::size_t lookups_ = 0;
    std::size_t dialled_ = 0;
    /// Set during a round. Lookups hold it weakly, as they may outlast it.
    std::shared_ptr<Routes*> round_;
    Instant round_ended_;
    std::string last_failure_ = "no address answered";
    transport::ClientPool pool_;
    transport::Timer dial_timer_;
    transport::Timer deadline_;
};

}  // namespace pitside::trader
