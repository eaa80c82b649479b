#include <fmt/core.h>

#include "pitside/protocol/binance/api_message.hpp"
#include "pitside/transport/http/url.hpp"
#include "pitside/venue/gateway/binance/routes.hpp"
#include "pitside/venue/gateway/thread_shares.hpp"

namespace pitside::venue::binance_gateway {
namespace {

constexpr std::size_t max_streams = 1024;

Failure invalid_request(std::string_view cause) { return {2, fmt::format("Invalid request: {}", cause)}; }

bool is_listen_key(std::string_view name) noexcept {
    return name.size() >= ListenKeys::key_size && name.find('@') == std::string_view::npos;
}

/// How a connection's path begins.
struct StreamPath {
    static StreamPath of(std::string_view path) noexcept {
        if (path.starts_with("/ws") || path.starts_with("/stream")) return {"", path.starts_with("/stream")};
        const std::size_t end = std::min(path.find('/', 1), path.size());
        return {path.substr(1, end - 1), path.substr(end).starts_with("/stream")};
    }

    /// For USD-M it is `public`, `market` or `private`, or our own `fstream` for all three. For spot it is empty.
    std::string_view root;
    bool is_combined = false;
};

/// Whose limits a connection counts against: its address's, or on loopback those of the key behind its listen key.
struct StreamClient {
    static StreamClient of(Context& context, const Product& product, const transport::Address& peer,
                           const std::vector<std::string>& names) {
        ThreadShares& shares = context.services.thread_shares;
        for (const std::string& name : names) {
            const auto owner =
                peer.is_loopback() && !context.is_strict ? product.listen_keys.owner_of(name) : std::nullopt;
            if (owner) return {spender_of(owner->id), shares.of(*owner)};
        }
        return {spender_of(peer), shares.of(peer)};
    }

    Quota::Spender spender;
    std::shared_ptr<ThreadShare> share;
};

/// One connection to the streams: those of markets by name, and an account's by its listen key.
class StreamSession final : public ClientSocket {
public:
    StreamSession(Context& context, transport::Server& server, const StreamClient& client, Dialect dialect,
                  const StreamPath& path)
        : ClientSocket{context.sockets, server, dialect},
          shards_{context.shards},
          limits_{context.product(dialect).limits},
          user_streams_{context.product(dialect).subscribers},
          listen_keys_{context.product(dialect).listen_keys},
          loop_{context.services.loop},
          is_venue_strict_{context.is_strict},
          client_{client},
          root_{path.root},
          reader_{this, path.is_combined},
          incoming_{limits_.stream_rate(dialect)} {}

    [[nodiscard]] std::optional<Failure> check(const std::vector<std::string>& names) const {
        std::size_t count = streams_.size();
        for (const std::string& name : names) {
            if (is_listen_key(name)) {
                if (!listen_keys_.owner_of(name)) return failures::no_such_listen_key();
                if (auto fault = check_root("private", "a listen key")) return fault;
            } else if (auto fault = check_public(name)) {
                return fault;
            }
            if (!streams_.contains(name) && ++count > max_streams) {
                return invalid_request(fmt::format("a connection has at most {} streams", max_streams));
            }
        }
        return std::nullopt;
    }

    /// They must have passed `check`.
    void subscribe(const std::vector<std::string>& names) {
        for (const std::string& name : names) {
            const std::optional<Key> owner = listen_keys_.owner_of(name);
            if (!streams_.emplace(name, owner ? owner->account : AccountId::none).second) continue;
            if (owner) user_streams_.subscribe(*owner, *this, name);
            if (owner) identify(owner->account);
            // Binance takes a subscription to this retired stream, as to any that it does not have, and sends nothing.
            if (dialect().is_strict && !dialect().is_futures && name == "!ticker@arr") continue;
            for (ShardState* const shard_state : sources_of(name))
                shard_state->streams_for(dialect()).subscribe(name, reader_);
        }
    }

private:
    /// A market's stream has one. The tickers of all markets come from every shard, in messages of its own.
    [[nodiscard]] std::vector<ShardState*> sources_of(const std::string& name) const {
        std::vector<ShardState*> sources;
        for (ShardState& shard_state : shards_) {
            const bool wanted = dialect().is_futures ? &shard_state == &shards_.of_perpetuals()
                                                     : sources.empty() || name.starts_with('!');
            if (wanted && shard_state.streams_for(dialect()).exists(name)) sources.push_back(&shard_state);
        }
        return sources;
    }

    [[nodiscard]] std::optional<Failure> check_public(const std::string& name) const {
        const std::vector<ShardState*> sources = sources_of(name);
        if (sources.empty()) {
            return invalid_request("unknown stream " + quote(name));
        }
        if (sources.size() == 1 && !sources.front()->shard.is_up()) return sources.front()->outage();
        return dialect().is_futures ? check_root(binance::StreamName::parse(name, true)->futures_path(), quote(name))
                                    : std::nullopt;
    }

    /// Binance sends nothing of a stream that was asked for at another path than its own.
    [[nodiscard]] std::optional<Failure> check_root(std::string_view wanted, std::string_view what) const {
        if (!dialect().is_futures || !dialect().is_strict || root_ == wanted || root_ == "fstream") return std::nullopt;
        return invalid_request(fmt::format("{} is served at /{}, not at /{}", what, wanted, root_));
    }

    void unsubscribe(const std::string& name) {
        const auto ended = streams_.extract(name);
        if (!ended) return;
        if (ended.mapped() != AccountId::none) {
            return user_streams_.unsubscribe(ended.mapped(), *this, ended.key());
        }
        for (ShardState& shard_state : shards_) shard_state.streams_for(dialect()).unsubscribe(ended.key(), reader_);
    }

    void forget_ended_listen_keys() {
        for (auto next = streams_.begin(); next != streams_.end();) {
            const auto& [name, account] = *next++;
            if (account != AccountId::none && !listen_keys_.owner_of(name)) unsubscribe(name);
        }
    }

    void on_gone() override {
        while (!streams_.empty()) unsubscribe(streams_.begin()->first);
    }

    void send_private(std::string_view listen_key, std::string_view event) override {
        if (!reader_.combined) return send(event);
        send_json([&](JsonWriter& json) {
            json.begin_object().field("stream", listen_key).key("data").literal(event).end_object();
        });
    }

    /// If it is false, the connection is closing.
    bool count_incoming() {
        const bool is_allowed = incoming_.try_spend(loop_.now());
        if (!is_allowed) close(transport::CloseCode::policy_violation, "Too many requests");
        return is_allowed;
    }

    void on_ping(transport::ConnectionId, Bytes) override { count_incoming(); }
    void on_pong(transport::ConnectionId, Bytes) override { count_incoming(); }

    void on_message(transport::ConnectionId, const transport::Message& message) override {
        if (!count_incoming()) return;
        if (client_.share->may_begin()) {
            const Instant began = loop_.now();
            answer(message.text());
            return client_.share->charge(began);
        }
        hold();
        client_.share->wait([this, self = shared_from_this(), text = std::string{message.text()}] {
            if (!is_open()) return;
            answer(text);
            release();
        });
    }

    void answer(std::string_view message) {
        if (!is_venue_strict_ && limits_.spend_weight(client_.spender, 1, shards_.served.real_now())) {
            return close(transport::CloseCode::policy_violation, "Too many requests");
        }
        const auto request = JsonDocument::parse(message);
        const bool has_id = request && binance::is_message_id((*request)["id"]);
        const Result<std::string, Failure> result = !request ? Failure{3, "Invalid JSON: " + request.error().message}
                                                    : !has_id
                                                        ? invalid_request("request ID must be an unsigned integer")
                                                        : carry_out((*request)["method"], (*request)["params"]);
        send(to_json([&](JsonWriter& json) {
            json.begin_object();
            if (result) {
                json.key("result").literal(*result);
            } else {
                result.error().write(json.key("error"));
            }
            json.key("id").literal(has_id ? (*request)["id"].to_text() : "null").end_object();
        }));
    }

    /// The result is JSON.
    Result<std::string, Failure> carry_out(Json method, Json params) {
        if (method.kind() != Json::Kind::string) return invalid_request("missing field `method`");
        forget_ended_listen_keys();
        if (method.text() == "SUBSCRIBE" || method.text() == "UNSUBSCRIBE")
            return change(params, method.text() == "SUBSCRIBE");
        if (method.text() == "SET_PROPERTY" || method.text() == "GET_PROPERTY") {
            return property(params, method.text() == "SET_PROPERTY");
        }
        if (method.text() != "LIST_SUBSCRIPTIONS") {
            return invalid_request(
                fmt::format("unknown variant {}, expected one of `SUBSCRIBE`, `UNSUBSCRIBE`, "
                            "`LIST_SUBSCRIPTIONS`, `SET_PROPERTY`, `GET_PROPERTY`",
                            quote(method.text())));
        }
        return to_json([&](JsonWriter& json) {
            json.begin_array();
            for (const auto& [name, account] : streams_) json.value(name);
            json.end_array();
        });
    }

    Result<std::string, Failure> change(Json params, bool subscribing) {
        if (params.kind() != Json::Kind::array) return invalid_request("params must be an array of stream names");
        std::vector<std::string> names;
        names.reserve(params.size());
        for (const Json item : params) names.emplace_back(item.text());
        if (!subscribing) {
            for (const std::string& name : names) unsubscribe(name);
        } else if (auto fault = check(names)) {
            return *std::move(fault);
        } else {
            subscribe(names);
        }
        return std::string{"null"};
    }

    Result<std::string, Failure> property(Json params, bool setting) {
        if (params.at(0).kind() != Json::Kind::string) return invalid_request("property name must be a string");
        if (params.size() > (setting ? 2 : 1)) return invalid_request("too many parameters");
        if (params.at(0) != "combined") return Failure{0, "Unknown property"};
        if (!setting) return std::string{reader_.combined ? "true" : "false"};
        if (params.at(1).kind() != Json::Kind::boolean) return Failure{1, "Invalid value type: expected Boolean"};
        reader_.combined = params.at(1) == "true";
        return std::string{"null"};
    }

    ShardStates& shards_;
    Limits& limits_;
    Subscribers& user_streams_;
    const ListenKeys& listen_keys_;
    transport::Loop& loop_;
    bool is_venue_strict_;
    StreamClient client_;
    std::string root_;
    MarketStreams::Reader reader_;
    TokenBucket incoming_;
    /// With the account of a listen key.
    std::map<std::string, AccountId> streams_;
};

}  // namespace

/// Clients also put a number or a word of their own in the path, to tell their connections apart.
std::vector<std::string> streams_in(const transport::ServerRequest& request) {
    const std::string path = transport::query_decode(request.path());
    const std::string listed = transport::query_value(request.query(), "streams").value_or("");
    std::vector<std::string> names;
    for (const std::string_view part : transport::split_items(path, '/')) {
        if (part.find('@') != std::string_view::npos || is_listen_key(part)) names.emplace_back(part);
    }
    for (const std::string_view part : transport::split_items(listed, '/')) names.emplace_back(part);
    if (auto listen_key = transport::query_value(request.query(), "listenKey")) names.push_back(*std::move(listen_key));
    // The plus of a time zone arrives as a space.
    for (std::string& name : names) std::ranges::replace(name, ' ', '+');
    return names;
}

void serve_streams(Context& context, transport::Server& server, const transport::ServerRequest& request) {
    const std::vector<std::string> names = streams_in(request);
    const StreamPath path = StreamPath::of(request.path());
    const StreamClient client =
        StreamClient::of(context, path.root.empty() ? context.spot : context.perpetuals, request.peer, names);
    const auto dialect = may_upgrade(context, server, request, client.spender);
    if (!dialect) return;
    const auto session = std::make_shared<StreamSession>(context, server, client, *dialect, path);
    if (const auto fault = session->check(names)) {
        server.respond(request.id, response_for(*fault));
    } else if (context.sockets.accept(session, request.id)) {
        session->subscribe(names);
    }
}

}  // namespace pitside::venue::binance_gateway
