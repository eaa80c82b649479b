#pragma once

#include <deque>
#include <string>

#include "pitside/transport/server/server.hpp"

namespace pitside::transport {

/// Picks the route for a request, by the rules of `Server::route`.
class Router {
public:
    void add(std::string method, std::string path, Server::Route route);

    /// Null if there is none.
    [[nodiscard]] const Server::Route* find(const HttpRequest& request) const noexcept;

    /// The 404 or 405 for a request that has no route.
    [[nodiscard]] HttpResponse refusal(const HttpRequest& request) const;

private:
    struct Entry {
        std::string method;
        std::string path;
        Server::Route route;

        /// Zero for no match, and more for a closer one.
        [[nodiscard]] std::size_t match(std::string_view asked) const noexcept;
    };

    /// Not a vector, as a route may add another while it runs.
    std::deque<Entry> entries_;
};

}  // namespace pitside::transport
