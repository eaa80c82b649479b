#pragma once

#include <functional>
#include <memory>

#include "pitside/transport/http/message.hpp"
#include "pitside/transport/http/url.hpp"
#include "pitside/transport/io/loop.hpp"
#include "pitside/transport/stream/dial_options.hpp"

namespace pitside::transport {

struct HttpClientOptions {
    DialOptions dial;
    /// A request fails once nothing has been sent or received for this long.
    Duration silence_timeout = std::chrono::seconds{30};
    std::size_t max_head_size = 64 * 1024;
    std::size_t max_body_size = std::size_t{1} << 30;
    /// Requests beyond these wait their turn. With one, they are answered in order.
    std::size_t max_connections = 1;
    std::size_t max_waiting_requests = 4096;
};

/// HTTP/1.1 to one server, over connections that are made when needed and kept alive. A GET or HEAD that meets a
/// connection which the server has just closed is sent again, once; nothing else ever is.
/// Destroying the client drops the callbacks of unanswered requests; a callback must not destroy it.
class HttpClient {
public:
    using Callback = std::function<void(Result<HttpResponse>)>;

    /// Only the scheme, host and port of `server` are used.
    HttpClient(Loop& loop, Url server, HttpClientOptions options = {});
    ~HttpClient();

    /// Adds Host and Content-Length. `done` is called once, in a later turn. Any status is a success here.
    void send(HttpRequest request, Callback done);

    /// Runs the loop until the answer is there, so it is not for use within a callback.
    Result<HttpResponse> fetch(HttpRequest request);

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace pitside::transport
