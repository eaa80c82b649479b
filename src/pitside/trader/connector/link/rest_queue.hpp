#pragma once

#include <deque>
#include <map>

#include "pitside/protocol/json/json.hpp"
#include "pitside/transport/http/client.hpp"

namespace pitside::trader {

/// Requests to a venue's REST API. They leave at a steady pace, and wait out a 429.
class RestQueue {
public:
    struct Answer {
        /// Zero if none came.
        int status = 0;
        /// An empty object if it is not JSON.
        Json body;
        /// For a person, in case the body says nothing.
        std::string problem;
        Duration round_trip{};
    };

    /// Called as the request leaves, so that its signature is fresh.
    using Make = std::function<transport::HttpRequest()>;
    using Done = std::function<void(const Answer&)>;

    struct Settings {
        /// Asked for each request.
        std::function<std::string()> url;
        transport::TlsClientSettings tls;
        /// Told how long the venue wants no request, and why.
        std::function<void(Duration, std::string_view)> on_throttled;
        /// For a 429 that names no time.
        Duration unstated_hold{};
    };

    RestQueue(transport::Loop& loop, Settings settings);

    /// For a query. After a 429 it is sent again.
    void ask(Make make, Done done);

    /// For an order or a cancel. It leaves now, and only once.
    void send(const transport::HttpRequest& request, Done done);

    /// Nothing is sent or called back after this.
    void close();

private:
    struct Query {
        Make make;
        Done done;
    };

    void send_next();
    [[nodiscard]] Result<transport::HttpClient*> client();
    void take(const Result<transport::HttpResponse>& response, Instant sent, const Done& done);

    transport::Loop& loop_;
    Settings settings_;
    std::map<std::string, transport::HttpClient> clients_;
    std::deque<Query> waiting_;
    Instant next_send_;
    transport::Timer timer_;
};

}  // namespace pitside::trader
