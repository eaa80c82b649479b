#include "pitside/trader/connector/link/json_connector.hpp"

#include <fmt/core.h>

#include "pitside/base/log.hpp"
#include "pitside/trader/connector/link/json_values.hpp"

namespace pitside::trader {
namespace {

/// A run that has not begun waits out a minute's limit, but not a ban.
constexpr Duration longest_hold_at_start = std::chrono::seconds{61};
constexpr int most_holds_at_start = 4;

/// After a cancel that took longer, the price of the order that was to follow is too old.
constexpr Duration longest_replacement = std::chrono::seconds{1};

}  // namespace

JsonConnector::JsonConnector(transport::Loop& loop, ConnectorOptions options, const Protocol& protocol)
    : loop_{loop},
      options_{std::move(options)},
      protocol_{protocol},
      connections_{loop,
                   {{transport::split_urls(options_.url).or_throw<BadInput>(), std::string{protocol.path}, options_.tls,
                     protocol.ping, protocol.spacing},
                    options_.connections,
                    options_.next_url},
                   *this},
      rest_{loop,
            {.url = [this] { return hosts().rest_url; },
             .tls = options_.tls,
             .on_throttled =
                 [this](Duration delay, std::string_view cause) {
                     protocol_.shares_limits || !started_ ? take_hold(false, delay, cause) : warn(cause);
                 },
             .unstated_hold = protocol.unstated_hold}} {}

void JsonConnector::start(ClientIds ids, ReportSink& reports) {
    set_ids(ids);
    reports_ = &reports;
    started_ = true;
    if (trading_) resume();
}

void JsonConnector::resume() {
    catch_up();
    reports_->on_connected(true);
}

void JsonConnector::close() {
    reports_ = nullptr;
    started_ = true;
    connections_.close();
    rest_.close();
}

void JsonConnector::note_up() {
    if (!can_trade() || std::exchange(trading_, true) || reports_ == nullptr) return;
    log::info("connected to the venue again");
    resume();
}

void JsonConnector::note_down(const ConnectionSet& set, std::size_t connection, std::string_view cause) {
    const bool was_trading = std::exchange(trading_, trading_ && can_trade());
    if (!was_trading || reports_ == nullptr) return;
    log::warning(fmt::format("lost {}: {}: {}", trading_ ? "a connection" : "the venue", set.url(connection), cause));
    if (!trading_) return reports_->on_disconnected();
    if (!set.selector.is_covered(connection)) resume();
}

std::optional<Duration> JsonConnector::on_closed(std::size_t /*connection*/, const transport::Closure& closure) {
    if (closure.http_status == 429 || closure.http_status == 418 || closure.retry_after > Duration{}) {
        take_hold(false, closure.retry_after > Duration{} ? closure.retry_after : protocol_.unstated_hold,
                  closure.reason);
    }
    if (!failure_ && connections_.is_unreachable() && time_left(held_until_) == Duration{}) fail(closure.reason);
    if (failure_ && reports_ == nullptr) return std::nullopt;
    return hold();
}

std::optional<Refusal> JsonConnector::refuses(std::size_t /*orders*/) {
    if (time_left(held_until_) > Duration{}) return Refusal::venue_weight_limit;
    if (time_left(orders_held_until_) > Duration{}) return Refusal::venue_order_limit;
    return std::nullopt;
}

/// Whoever goes on after a 429 may be banned. Too many new orders is no reason to hold back a cancel.
void JsonConnector::take_hold(bool of_orders, Duration delay, std::string_view cause) {
    Instant& until = of_orders ? orders_held_until_ : held_until_;
    const std::int64_t seconds = std::chrono::ceil<std::chrono::seconds>(delay).count();
    if (until <= loop_.now()) {
        log::warning(fmt::format("the venue takes no {} for {} seconds: {}", of_orders ? "new order" : "request",
                                 seconds, cause));
    }
    until = std::max(until, loop_.now() + delay);
    if (!started_ && (++holds_at_start_ > most_holds_at_start || delay > longest_hold_at_start)) {
        fail(fmt::format("{}; try again in {} seconds", cause, seconds));
    }
}

bool JsonConnector::set_clock(Json milliseconds, Duration round_trip) {
    const Timestamp time = time_in(milliseconds);
    if (time == Timestamp{}) return false;
    // The venue read its clock half-way through the round trip, give or take the other half.
    clock_offset_ = time - (loop_.wall_time() - round_trip / 2);
    return true;
}

void JsonConnector::ask_for_time(std::string_view path, Json (*time_of)(Json body)) {
    if (std::exchange(reads_clock_, true)) return;
    rest_.ask([path] { return transport::HttpRequest{.target = std::string{path}}; },
              [this, time_of](const RestQueue::Answer& answer) {
                  reads_clock_ = false;
                  clock_problem_ = set_clock(time_of(answer.body), answer.round_trip) ? "" : answer.problem;
              });
}

void JsonConnector::learn_clock() {
    const std::size_t urls = transport::split_urls(options_.url)->size();
    for (; first_url_ < urls; ++first_url_) {
        read_clock();
        await(loop_, options_.url, [&] { return !reads_clock_; });
        if (clock_problem_.empty()) return;
    }
    throw std::runtime_error{printable(fmt::format("{}: {}", options_.url, clock_problem_))};
}

VenueHosts JsonConnector::hosts() const {
    const ConnectionSelector& selector = connections_.selector;
    const auto url =
        transport::Url::parse(selector.any_up() || started_ ? connections_.url(selector.fastest(connections_.now()))
                                                            : transport::split_urls(options_.url)->at(first_url_));
    return url ? hosts_of(*url) : VenueHosts{};
}

JsonDocument JsonConnector::fetch(const RestQueue::Make& make) {
    // The answer may outlast a throw.
    const auto text = std::make_shared<std::optional<std::string>>();
    rest_.ask(make, [this, text](const RestQueue::Answer& answer) {
        answer.status == 200 ? void(*text = answer.body.to_text()) : fail(answer.problem);
    });
    await(loop_, options_.url, [&] { return text->has_value(); });
    return JsonDocument::parse(text->value_or("")).or_throw();
}

Request JsonConnector::cancel_of(const Request& replacement) noexcept {
    return {.kind = Request::Kind::cancel, .order = replacement.replaced, .terms = replacement.terms};
}

void JsonConnector::place_successor(Request replacement, Timestamp canceled_at) {
    replacement.kind = Request::Kind::place;
    replacement.replaced = OrderId::none;
    const bool in_time = trading_ && venue_time() - canceled_at <= longest_replacement;
    in_time ? send({&replacement, 1}) : report_failure(replacement, Reason::at_capacity, pass_on_);
}

void JsonConnector::doubt_cancel_of(const Request& replacement) {
    report_doubt(cancel_of(replacement));
    report_failure({.order = replacement.order}, Reason::at_capacity, pass_on_);
}

void JsonConnector::report_inquiry(std::span<const OwnFill> fills, const Report& state) {
    inquiries_.erase(state.order);
    Report report{.kind = Report::Kind::fill, .order = state.order, .instrument = state.instrument};
    for (const OwnFill& fill : fills) {
        report.fill = fill;
        report.filled += fill.qty;
        pass_on_(report);
    }
    pass_on_(state);
}

void JsonConnector::warn(std::string_view message) {
    if (std::exchange(last_warning_, message) != message) log::warning("the venue says: " + last_warning_);
}

void JsonConnector::fail(std::string_view cause) {
    const std::string& url = connections_.url(connections_.selector.fastest(connections_.now()));
    failure_ = Error{printable(fmt::format("{}: {}", url, cause))};
}

}  // namespace pitside::trader
