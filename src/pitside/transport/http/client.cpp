#include "pitside/transport/http/client.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <list>

#include "pitside/transport/http/body_sender.hpp"
#include "pitside/transport/http/parser.hpp"

namespace pitside::transport {
namespace {

struct Call {
    std::string method;
    std::string head;
    std::string body;
    HttpClient::Callback done;
};

bool only_reads(std::string_view method, std::string_view body) noexcept {
    return (method == "GET" || method == "HEAD") && body.empty();
}

/// Carries one call at a time.
class Connection final : private StreamHandler {
public:
    Connection(Loop& loop, const Url& server, const HttpClientOptions& options, TurnEnd& on_free)
        : server_{server},
          options_{options},
          on_free_{on_free},
          stream_{loop, *this},
          silence_{loop, [this] { fail("it was silent for too long"); }} {}

    [[nodiscard]] bool busy() const noexcept { return call_.has_value(); }

    void start(Call call) {
        call_ = std::move(call);
        parser_.emplace(response_, HttpLimits{options_.max_head_size, options_.max_body_size}, call_->method == "HEAD");
        may_repeat_ = stream_.is_open() && only_reads(call_->method, call_->body);
        stream_.is_open() ? on_open() : dial();
    }

private:
    void dial() {
        silence_.cancel();
        stream_.connect(server_.host, server_.port, server_.tls, options_.dial);
    }

    void on_open() override {
        silence_.start_after(options_.silence_timeout);
        sender_.start(stream_, call_->head, std::exchange(call_->body, {}));
    }

    void on_drained() override {
        if (!call_) return;
        silence_.start_after(options_.silence_timeout);
        sender_.send_more(stream_);
    }

    std::size_t on_data(MutableBytes bytes) override {
        if (!call_) {
            stream_.close();
            return bytes.size();
        }
        may_repeat_ = false;
        silence_.start_after(options_.silence_timeout);
        Bytes rest = bytes;
        const HttpParser::Progress progress = parser_->feed(rest);
        if (progress == HttpParser::Progress::failed) fail(parser_->fault().message);
        if (progress == HttpParser::Progress::complete) {
            if (!parser_->keep_alive() || !rest.empty() || !sender_.done() || response_.status == 101) stream_.close();
            finish(std::move(response_));
        }
        return bytes.size();
    }

    void on_end(const StreamEnd& end) override {
        if (!call_) return;
        if (std::exchange(may_repeat_, false)) return dial();
        const bool orderly = end.cause == StreamEnd::Cause::closed;
        orderly && parser_->finish() == HttpParser::Progress::complete ? finish(std::move(response_))
                                                                       : fail(end.reason);
    }

    void fail(std::string_view reason) {
        stream_.close(Duration::zero());
        const std::string name = server_.authority();
        const bool named = reason.find(name) != std::string_view::npos;
        finish(Error{named ? std::string{reason} : fmt::format("no answer from {}: {}", name, reason)});
    }

    void finish(Result<HttpResponse> outcome) {
        silence_.cancel();
        sender_.clear();
        on_free_.request();
        std::exchange(call_, std::nullopt)->done(std::move(outcome));
    }

    const Url& server_;
    const HttpClientOptions& options_;
    TurnEnd& on_free_;
    Stream stream_;
    Timer silence_;
    std::optional<Call> call_;
    BodySender sender_;
    HttpResponse response_;
    std::optional<HttpParser> parser_;
    /// The call is harmless, and went out on an old connection, which the server may have been closing just then.
    bool may_repeat_ = false;
};

}  // namespace

class HttpClient::State {
public:
    State(Loop& loop, Url server, HttpClientOptions options)
        : loop_{loop},
          server_{std::move(server)},
          options_{std::move(options)},
          dispatch_{loop, [this] { dispatch(); }} {}

    void send(HttpRequest request, Callback done) {
        dispatch_.request();
        Result<std::string> head = format_head(request, added_headers(request));
        if (waiting_.size() >= options_.max_waiting_requests) {
            head = Error{fmt::format("{} requests to {} are waiting already", waiting_.size(), server_.authority())};
        }
        if (head) {
            waiting_.push_back({std::move(request.method), *std::move(head), std::move(request.body), std::move(done)});
        } else {
            refused_.emplace_back(std::move(done), head.error());
        }
    }

    [[nodiscard]] Loop& loop() const noexcept { return loop_; }

private:
    [[nodiscard]] HttpHeaders added_headers(const HttpRequest& request) const {
        HttpHeaders added;
        if (!request.header("Host")) added.push_back({"Host", server_.authority()});
        if (!only_reads(request.method, request.body) && !request.header("Content-Length")) {
            added.push_back({"Content-Length", std::to_string(request.body.size())});
        }
        return added;
    }

    /// Only at the end of a turn, by when the loop has seen any connection close that the server gave up meanwhile.
    void dispatch() {
        for (const auto& [done, error] : std::exchange(refused_, {})) done(error);
        while (!waiting_.empty()) {
            auto free = std::find_if(connections_.begin(), connections_.end(), [](auto& one) { return !one.busy(); });
            if (free == connections_.end()) {
                if (connections_.size() >= std::max<std::size_t>(options_.max_connections, 1)) return;
                free = connections_.emplace(free, loop_, server_, options_, dispatch_);
            }
            free->start(std::move(waiting_.front()));
            waiting_.pop_front();
        }
    }

    Loop& loop_;
    Url server_;
    HttpClientOptions options_;
    TurnEnd dispatch_;
    std::deque<Call> waiting_;
    std::vector<std::pair<Callback, Error>> refused_;
    std::list<Connection> connections_;
};

HttpClient::HttpClient(Loop& loop, Url server, HttpClientOptions options)
    : state_{std::make_unique<State>(loop, std::move(server), std::move(options))} {}

HttpClient::~HttpClient() = default;

void HttpClient::send(HttpRequest request, Callback done) { state_->send(std::move(request), std::move(done)); }

Result<HttpResponse> HttpClient::fetch(HttpRequest request) {
    std::optional<Result<HttpResponse>> outcome;
    send(std::move(request), [&](Result<HttpResponse> result) { outcome = std::move(result); });
    state_->loop().run_until([&] { return outcome.has_value(); });
    return *std::move(outcome);
}

}  // namespace pitside::transport
