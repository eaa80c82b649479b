#include "pitside/trader/connector/link/rest_queue.hpp"

#include <fmt/core.h>

#include "pitside/base/text.hpp"

namespace pitside::trader {
namespace {

/// OKX allows 30 order queries a second, and Binance 40.
constexpr Duration query_spacing = std::chrono::milliseconds{40};

constexpr bool is_throttling(int status) noexcept { return status == 429 || status == 418; }

}  // namespace

RestQueue::RestQueue(transport::Loop& loop, Settings settings)
    : loop_{loop}, settings_{std::move(settings)}, timer_{loop, [this] { send_next(); }} {}

void RestQueue::ask(Make make, Done done) {
    waiting_.push_back({std::move(make), std::move(done)});
    if (!timer_.running()) timer_.start_at(next_send_);
}

void RestQueue::send_next() {
    if (loop_.now() < next_send_) return timer_.start_at(next_send_);
    next_send_ = loop_.now() + query_spacing;
    const Query query = std::move(waiting_.front());
    waiting_.pop_front();
    if (!waiting_.empty()) timer_.start_at(next_send_);
    send(query.make(), [this, query](const Answer& answer) {
        is_throttling(answer.status) ? ask(query.make, query.done) : query.done(answer);
    });
}

void RestQueue::send(const transport::HttpRequest& request, Done done) {
    const auto http = client();
    if (!http) return take(http.error(), loop_.now(), done);
    (*http)->send(request, [this, sent = loop_.now(), done = std::move(done)](const auto& response) {
        take(response, sent, done);
    });
}

Result<transport::HttpClient*> RestQueue::client() {
    const std::string text = settings_.url();
    if (const auto known = clients_.find(text); known != clients_.end()) return &known->second;
    const auto url = transport::Url::parse(text);
    if (!url) return url.error();
    constexpr std::chrono::seconds patience{5};
    transport::HttpClientOptions options{.dial = {.connect_timeout = patience},
                                         .silence_timeout = patience,
                                         .max_body_size = 64 << 20,
                                         .max_connections = 4};
    if (url->tls) {
        auto tls = transport::TlsClientContext::create(settings_.tls);
        if (!tls) return tls.error();
        options.dial.tls = *std::move(tls);
    }
    return &clients_.try_emplace(text, loop_, *url, options).first->second;
}

void RestQueue::take(const Result<transport::HttpResponse>& response, Instant sent, const Done& done) {
    auto body = JsonDocument::parse(response ? std::string_view{response->body} : "{}");
    if (!response) return done({0, body->root(), response.error().message});
    const bool is_json = static_cast<bool>(body);
    if (!is_json) body = JsonDocument::parse("{}");
    const std::string_view message = (*body)["msg"].text();
    const Answer answer{
        is_json || response->status != 200 ? response->status : 0, body->root(),
        message.empty() ? fmt::format("HTTP {}: {}", response->status, quote(response->body)) : std::string{message},
        loop_.now() - sent};
    if (is_throttling(answer.status)) {
        const Duration stated = transport::retry_after(*response, loop_.wall_time());
        const Duration hold = stated > Duration{} ? stated : settings_.unstated_hold;
        next_send_ = std::max(next_send_, loop_.now() + hold);
        settings_.on_throttled(hold, answer.problem);
    }
    done(answer);
}

void RestQueue::close() {
    timer_.cancel();
    waiting_.clear();
    clients_.clear();
}

}  // namespace pitside::trader
