#include <charconv>

#include "pitside/base/percent_encoding.hpp"
#include "pitside/transport/http/url.hpp"
#include "pitside/venue/gateway/access.hpp"
#include "pitside/venue/gateway/binance/methods/table.hpp"
#include "pitside/venue/gateway/binance/routes.hpp"

namespace pitside::venue::binance_gateway {
namespace {

using transport::HttpResponse;

std::int64_t seconds_until(Timestamp then, Timestamp now) {
    return std::chrono::ceil<std::chrono::seconds>(then - now).count();
}

/// An answer's type, and then headers that each give a number.
class AnswerHeaders {
public:
    void add(std::string_view name, std::integral auto number) noexcept {
        auto& digits = digits_[count_];
        headers_[count_++] = {name, {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr}};
    }

    [[nodiscard]] std::span<const transport::HttpHeaderView> all() const noexcept { return {headers_.data(), count_}; }

private:
    static constexpr std::size_t most = 6;

    std::array<transport::HttpHeaderView, most> headers_{{{"Content-Type", "application/json"}}};
    std::array<std::array<char, 20>, most> digits_;
    std::size_t count_ = 1;
};

class RestCall final : public Call {
public:
    RestCall(Context& shared, Parameters&& given, transport::Server& server, const transport::ServerRequest& request)
        : Call{shared.shards, shared.services.thread_shares, std::move(given), request.peer},
          context_{shared},
          server_{server},
          request_{request.id} {}

    void fail_until(const Limits::Excess& excess) override {
        retry_at_ = excess.until;
        fail(excess.failure);
    }

private:
    void identify_connection() override {
        server_.identify(request_.connection, static_cast<std::uint64_t>(key.account));
    }

    void respond(int code, int status, WriteJson content) override {
        const std::string_view body = context_.answer.write(content);
        context_.count_answer(code, *this, body.size());
        AnswerHeaders headers;
        add_limits(headers);
        server_.respond_from(request_, {status, headers.all(), body});
    }

    void respond_with(std::string&& result) override {
        context_.count_answer(0, *this, result.size());
        AnswerHeaders headers;
        add_limits(headers);
        HttpResponse response{.body = std::move(result)};
        for (const auto& [name, value] : headers.all())
            response.headers.push_back({std::string{name}, std::string{value}});
        server_.respond(request_, std::move(response));
    }

    void add_limits(AnswerHeaders& headers) const {
        const Timestamp now = shards.turn_time();
        const Limits& limits = context_.product(dialect()).limits;
        const std::uint64_t weight = limits.weight.spent(client, now);
        headers.add("x-mbx-used-weight", weight);
        headers.add(limits.weight.header, weight);
        for (const Allowance& orders : limits.orders) {
            if (counts_orders_) headers.add(orders.header, orders.spent(spender_of(key.account), now));
        }
        if (retry_at_) headers.add("Retry-After", seconds_until(*retry_at_, now));
    }

    Context& context_;
    transport::Server& server_;
    transport::RequestId request_;
    std::optional<Timestamp> retry_at_;
};

/// A path is any bytes, and JSON is not.
std::string shown_path(std::string_view path) {
    std::string shown;
    for (const char c : path.substr(0, 100)) shown += c == '/' ? "/" : percent_encode({&c, 1});
    return shown;
}

bool is_for_futures(std::string_view path) noexcept {
    constexpr auto roots = std::to_array<std::string_view>(
        {"/fapi/", "/ws-fapi/", "/futures/", "/public/", "/market/", "/private/", "/fstream/"});
    return std::ranges::any_of(roots, [&](std::string_view root) { return path.starts_with(root); });
}

/// Some clients still ask for public data under version 1.
const Method* method_for(const transport::ServerRequest& request) {
    std::string_view path = request.path();
    if (path.starts_with("/api/v3/") || path.starts_with("/api/v1/")) {
        path.remove_prefix(8);
        if (path.starts_with('/')) return nullptr;
    }
    return find_route(request.method == "HEAD" ? "GET" : std::string_view{request.method}, path,
                      is_for_futures(request.path()));
}

/// Binance's web server answers for what has been retired, and not in JSON.
HttpResponse gone() {
    return {.status = 410,
            .headers = {{"Content-Type", "text/html"}},
            .body =
                "<html>\n<head><title>410 Gone</title></head>\n<body>\n<center><h1>410 "
                "Gone</h1></center>\n</body>\n</html>\n"};
}

Result<Dialect, Failure> dialect_of(const Context& context, const transport::ServerRequest& request) {
    if (request.header("X-MBX-SBE") || transport::query_value(request.query(), "responseFormat") == "sbe") {
        return Failure{-1155, "SBE is not enabled."};
    }
    const auto with_unit = [is_futures = is_for_futures(request.path())](std::string_view unit,
                                                                         bool is_strict) -> Result<Dialect, Failure> {
        if (equal_ignoring_case(unit, "MILLISECOND")) return Dialect{false, is_strict, is_futures};
        if (equal_ignoring_case(unit, "MICROSECOND")) return Dialect{true, is_strict, is_futures};
        return Failure{-1194, "Invalid value for time unit; expected either MICROSECOND or MILLISECOND."};
    };
    if (!request.upgrade)
        return with_unit(request.header("X-MBX-TIME-UNIT").value_or("MILLISECOND"), context.is_strict);
    return with_unit(transport::query_value(request.query(), "timeUnit").value_or("MILLISECOND"),
                     context.is_strict && transport::query_value(request.query(), "client") != "page");
}

}  // namespace

HttpResponse response_for(const Failure& failure) {
    return HttpResponse::json(failure.status, to_json([&](JsonWriter& json) { failure.write(json); }));
}

void serve_rest(Context& context, transport::Server& server, const transport::ServerRequest& request) {
    const Instant began = context.services.loop.now();
    const Method* const method = method_for(request);
    if (context.is_strict && method != nullptr &&
        (method->at_binance == AtBinance::retired || request.path().starts_with("/api/v1/"))) {
        return void(server.respond(request.id, gone()));
    }
    auto parameters = Parameters::from_form(request.query(), request.body);
    const auto call =
        make_recycled<RestCall>(context, parameters ? std::move(*parameters) : Parameters{}, server, request);
    if (method == nullptr) {
        call->fail(context.lacks(shown_path(request.method) + ' ' + shown_path(request.path()), 404));
    } else if (!parameters) {
        call->fail(parameters.error());
    } else if (const auto dialect = dialect_of(context, request); !dialect) {
        call->fail(dialect.error());
    } else {
        call->parameters.dialect = *dialect;
        dispatch(context, *method, call, request.header("X-MBX-APIKEY").value_or(""), began);
    }
    call->share().charge(began);
}

std::optional<Dialect> may_upgrade(Context& context, transport::Server& server, const transport::ServerRequest& request,
                                   std::optional<Quota::Spender> client) {
    const auto refuse = [&](HttpResponse response) {
        server.respond(request.id, std::move(response));
        return std::nullopt;
    };
    const Timestamp now = context.shards.turn_time();
    if (!context.services.shards.is_any_up()) return refuse(response_for(failures::unavailable(out_of_sync_text)));
    const auto dialect = dialect_of(context, request);
    if (!dialect) return refuse(response_for(dialect.error()));
    Limits& limits = context.product(*dialect).limits;
    const auto excess = client && limits.bind(*dialect) ? limits.spend_connection(*client, now) : std::nullopt;
    if (!excess) return *dialect;
    HttpResponse response = response_for(excess->failure);
    response.headers.push_back({"Retry-After", std::to_string(seconds_until(excess->until, now))});
    return refuse(std::move(response));
}

}  // namespace pitside::venue::binance_gateway
