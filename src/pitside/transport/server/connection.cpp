#include "pitside/transport/server/connection.hpp"

#include <algorithm>

#include "pitside/base/log.hpp"
#include "pitside/base/text.hpp"
#include "pitside/transport/websocket/handshake.hpp"

namespace pitside::transport {
namespace {

using Progress = HttpParser::Progress;

bool has_body(int status) noexcept { return status >= 200 && status != 204 && status != 304; }

/// A request that came through a proxy may name the whole URL.
void drop_origin(std::string& target) {
    if (target.starts_with('/')) return;
    if (Result<Url> url = Url::parse(target)) target = std::move(url->target);
}

std::size_t memory_of(const HttpRequest& request) noexcept {
    return request.body.capacity() + request.headers.capacity() * sizeof(HttpHeader);
}

}  // namespace

void ServerState::shed_largest() {
    std::vector<ServerConnection*> holders;
    connections.for_each([&](ServerConnection& connection) { holders.push_back(&connection); });
    std::ranges::sort(holders, std::greater{}, &ServerConnection::held_bytes);
    for (ServerConnection* const holder : holders) {
        if (held_bytes <= options.max_held_bytes / 4 * 3) return;
        ++shed;
        holder->shed();
    }
}

ServerConnection::ServerConnection(ServerState& server, const Address& peer)
    : server_{server}, peer_{peer}, stream_{server.loop, *this}, timer_{server.loop, [this] { on_timer(); }} {}

SocketHandler* ServerConnection::start(ConnectionId id, SocketId socket) {
    id_ = id;
    timer_.start_after(server_.options.handshake_timeout);
    SocketHandler* const handler = stream_.adopt(socket, server_.options.tls);
    if (!handler) drop();
    return handler;
}

std::size_t ServerConnection::on_data(MutableBytes bytes) {
    if (phase_ == Phase::idle) begin_request();
    HttpParser& parser = exchange_->parser;
    const Progress before = parser.progress();
    Bytes rest = bytes;
    switch (parser.feed(rest)) {
    case Progress::head: break;
    case Progress::body:
        if (before == Progress::head) begin_body();
        timer_.start_after(server_.options.idle_timeout);
        hold(memory_of(exchange_->request));
        break;
    case Progress::complete: dispatch(); break;
    case Progress::failed: refuse(parser.fault().status, parser.fault().message); break;
    }
    return bytes.size() - rest.size();
}

void ServerConnection::hold(std::size_t bytes) {
    server_.held_bytes += bytes - std::exchange(held_bytes_, bytes);
    if (server_.held_bytes > server_.options.max_held_bytes) server_.shedding.request();
}

void ServerConnection::shed() {
    if (phase_ == Phase::reading) return refuse(503, "the server is short of memory for requests; try again");
    drop(Duration::zero());
}

void ServerConnection::begin_request() {
    phase_ = Phase::reading;
    exchange_ = std::make_shared<Exchange>(HttpLimits{server_.options.max_head_size, server_.options.max_body_size});
    // The first request's time has been running since the connection was accepted.
    if (++requests_ > 1) timer_.start_after(server_.options.handshake_timeout);
}

void ServerConnection::begin_body() {
    if (exchange_->parser.is_http_1_0() || !header_has(exchange_->request.headers, "Expect", "100-continue")) return;
    static_cast<void>(stream_.send(as_bytes("HTTP/1.1 100 Continue\r\n\r\n")));
}

void ServerConnection::dispatch() {
    const std::shared_ptr<Exchange> exchange = exchange_;
    ServerRequest& request = exchange->request;
    drop_origin(request.target);
    request.id = {id_, requests_};
    request.peer = peer_;
    request.upgrade = asks_for_upgrade(request);
    keep_alive_ = exchange->parser.keep_alive();

    phase_ = Phase::awaiting_answer;
    hold(0);
    stream_.pause();
    timer_.start_after(server_.options.answer_timeout);
    if (auto refusal = server_.options.screen ? server_.options.screen(request) : std::nullopt) {
        respond(*std::move(refusal));
    } else if (server_.tap) {
        server_.tap->on_request(request, [&] { route(request); });
    } else {
        route(request);
    }
    std::string{}.swap(request.body);
}

void ServerConnection::route(const ServerRequest& request) {
    const Server::Route* const found = server_.router.find(request);
    found ? (*found)(request) : respond(server_.router.refusal(request));
}

bool ServerConnection::awaits(RequestId request) const noexcept {
    return phase_ == Phase::awaiting_answer && request.number == requests_;
}

HttpHeaders ServerConnection::added_headers(const HttpResponse& response) const {
    HttpHeaders added;
    if (has_body(response.status)) added.push_back({"Content-Length", std::to_string(response.body.size())});
    if (!keep_alive_) added.push_back({"Connection", "close"});
    if (keep_alive_ && exchange_->parser.is_http_1_0()) added.push_back({"Connection", "keep-alive"});
    return added;
}

void ServerConnection::respond(HttpResponse response) {
    if (header_has(response.headers, "Connection", "close")) keep_alive_ = false;
    std::erase_if(response.headers, [](const HttpHeader& header) {
        return equal_ignoring_case(header.name, "Content-Length") || equal_ignoring_case(header.name, "Connection");
    });
    const Result<std::string> head = format_head(response, added_headers(response));
    if (!head) {
        log::error("cannot answer " + quote(exchange_->request.path()) + ": " + head.error().message);
        return respond(HttpResponse::text(500, "the answer could not be put into HTTP\n"));
    }
    ++server_.responses[response.status / 100];
    const bool send_body = has_body(response.status) && exchange_->request.method != "HEAD";
    exchange_.reset();
    phase_ = Phase::writing;
    timer_.start_after(server_.options.idle_timeout);
    hold(send_body ? response.body.size() : 0);
    sender_.start(stream_, *head, send_body ? std::move(response.body) : "");
}

void ServerConnection::refuse(int status, const std::string& reason) {
    keep_alive_ = false;
    stream_.pause();
    respond(HttpResponse::text(status, reason + "\n"));
}

bool ServerConnection::accept(WebSocketHandler& handler, const AcceptOptions& options) {
    UpgradeAnswer answer = answer_upgrade(exchange_->request, options.subprotocol, options.websocket.deflate);
    if (!answer.terms) {
        respond(std::move(answer.response));
        return false;
    }
    ++server_.responses[1];
    exchange_.reset();
    phase_ = Phase::websocket;
    timer_.cancel();
    static_cast<void>(stream_.send(as_bytes(*format_head(answer.response))));
    const auto finished = [this, &handler](const Closure& closure) {
        drop();
        server_.websockets.count(closure);
        handler.on_close(id_, closure);
    };
    if (server_.tap) tapped_ = std::make_unique<TappedHandler>(*server_.tap, handler);
    session_.emplace(Session::Parts{server_.loop, stream_, tapped_ ? *tapped_ : handler, server_.websockets, id_,
                                    Role::server, answer.terms->deflate, finished},
                     options.websocket);
    if (server_.tap) server_.tap->on_upgrade({id_, requests_});
    return true;
}

/// The next request waits for this, so a client that sends requests and reads no answers costs one answer's memory.
void ServerConnection::on_drained() {
    if (phase_ != Phase::writing) return;
    timer_.start_after(server_.options.idle_timeout);
    if (!sender_.done()) return sender_.send_more(stream_);
    sender_.clear();
    hold(0);
    if (!keep_alive_) return drop();
    phase_ = Phase::idle;
    stream_.resume();
}

void ServerConnection::on_end(const StreamEnd& end) {
    server_.tls_failures += end.cause == StreamEnd::Cause::tls_failed ? 1 : 0;
    drop();
}

void ServerConnection::on_timer() {
    if (phase_ != Phase::idle || requests_ == 0) ++server_.timed_out;
    switch (phase_) {
    case Phase::reading: return refuse(408, "the request did not arrive in time");
    case Phase::awaiting_answer: return refuse(504, "no answer was ready in time");
    case Phase::writing: return drop(Duration::zero());
    default: return drop();
    }
}

void ServerConnection::shut_down(CloseCode code, std::string_view reason) {
    keep_alive_ = false;
    switch (phase_) {
    case Phase::websocket: return session_->close(code, reason);
    case Phase::awaiting_answer: refuse(503, "the server is shutting down"); [[fallthrough]];
    case Phase::writing: return timer_.start_after(Stream::default_linger);
    default: return drop();
    }
}

void ServerConnection::cut() { phase_ == Phase::websocket ? session_->cut() : drop(Duration::zero()); }

void ServerConnection::disown(RequestId spared) {
    if (phase_ == Phase::awaiting_answer && spared != RequestId{id_, requests_})
        refuse(503, "the server is restarting");
    if (phase_ != Phase::websocket) return;
    session_->close(CloseCode::service_restart, "the server is restarting");
    drop();
    session_.reset();
}

void ServerConnection::drop(Duration linger) {
    if (server_.tap) server_.tap->on_gone(id_);
    phase_ = Phase::gone;
    hold(0);
    timer_.cancel();
    stream_.close(linger);
    server_.retired.add(server_.connections.remove(id_));
}

}  // namespace pitside::transport
