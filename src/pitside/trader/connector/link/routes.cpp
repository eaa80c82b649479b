#include "pitside/trader/connector/link/routes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "pitside/base/text.hpp"

namespace pitside::trader {
namespace {

constexpr int pings_in_probe = 3;
constexpr Duration probe_patience = std::chrono::seconds{3};
/// A host's addresses change, so they are looked up and probed again when a connection is redialled after this long.
constexpr Duration probes_last = std::chrono::seconds{30};

bool is_same_route(const Route& one, const Route& other) {
    return one.url == other.url && one.address == other.address;
}

}  // namespace

std::string Route::name() const {
    const bool is_plain = !address || url.find(address->ip_text()) != std::string::npos;
    return is_plain ? url : fmt::format("{} ({})", url, address->ip_text());
}

Routes::Routes(transport::Loop& loop, Settings settings)
    : loop_{loop},
      settings_{std::move(settings)},
      pool_{loop},
      dial_timer_{loop, [this] { dial_next(); }},
      deadline_{loop, [this] { end_round(); }} {
    const auto has_tls = [](const std::string& url) { return transport::Url::parse(url).or_throw<BadInput>().tls; };
    if (std::ranges::any_of(settings_.urls, has_tls)) {
        tls_ = transport::TlsClientContext::create(settings_.tls).or_throw();
    }
    begin_round();
    loop.run_until([&] { return !round_; });
    if (candidates_.empty()) throw std::runtime_error{printable(last_failure_)};
}

const Route& Routes::take(std::size_t connection) {
    if (users_.size() <= connection) users_.resize(connection + 1);
    if (const User last = std::exchange(users_[connection], {}); !last.confirmed) note_failure(last.route);
    const auto rank = [&](const Candidate& candidate) {
        const auto uses_it = [&](const User& user) { return is_same_route(user.route, candidate.route); };
        return std::tuple{std::ranges::count_if(users_, uses_it), candidate.failures, candidate.route.round_trip};
    };
    users_[connection] = {std::ranges::min(candidates_, {}, rank).route, false};
    if (!round_ && loop_.now() - round_ended_ > probes_last) begin_round();
    return users_[connection].route;
}

void Routes::confirm(std::size_t connection) { users_.at(connection).confirmed = true; }

void Routes::note_failure(const Route& route) {
    for (Candidate& candidate : candidates_) candidate.failures += is_same_route(candidate.route, route) ? 1 : 0;
}

void Routes::begin_round() {
    round_ = std::make_shared<Routes*>(this);
    lookups_ = settings_.urls.size();
    dialled_ = 0;
    deadline_.start_after(2 * probe_patience);
    for (const std::string& text : settings_.urls) {
        const transport::Url url = *transport::Url::parse(text);
        loop_.resolve(url.host, url.port, [round = std::weak_ptr{round_}, text](const auto& addresses) {
            if (const auto routes = round.lock()) (*routes)->take_addresses(text, addresses);
        });
    }
}

void Routes::take_addresses(const std::string& url,
                            const transport::IoResult<std::vector<transport::Address>>& addresses) {
    --lookups_;
    if (!addresses) {
        last_failure_ = fmt::format("{}: {}", url, addresses.error().message);
        return end_round_if_done();
    }
    for (const transport::Address& address : std::span{*addresses}.first(std::min(addresses->size(), max_addresses))) {
        probes_.push_back({{url, address}});
    }
    if (!dial_timer_.running()) dial_timer_.start_after({});
}

void Routes::dial_next() {
    if (dialled_ == probes_.size()) return;
    Probe& probe = probes_[dialled_++];
    transport::Url url = *transport::Url::parse(probe.route.url);
    if (url.target == "/") url.target = settings_.path;
    probe.connection = pool_.connect(
        url, *this, {.dial = {.connect_timeout = probe_patience, .tls = tls_, .remote_address = probe.route.address}});
    dial_timer_.start_after(settings_.spacing);
    deadline_.start_after(settings_.spacing + probe_patience);
}

Routes::Probe* Routes::probe_of(transport::ConnectionId connection) {
    const auto found = std::ranges::find(probes_, connection, &Probe::connection);
    return found == probes_.end() || found->done ? nullptr : &*found;
}

void Routes::ping(Probe& probe) {
    probe.pinged = loop_.now();
    (void)(settings_.ping.empty() ? pool_.ping(probe.connection) : pool_.send_text(probe.connection, settings_.ping));
}

void Routes::take_pong(transport::ConnectionId connection) {
    Probe* const probe = probe_of(connection);
    if (probe == nullptr) return;
    probe->route.round_trip = std::min(probe->route.round_trip, loop_.now() - probe->pinged);
    if (++probe->pongs < pings_in_probe) return ping(*probe);
    probe->done = true;
    end_round_if_done();
}

void Routes::on_open(transport::ConnectionId connection) {
    if (Probe* const probe = probe_of(connection)) ping(*probe);
}

void Routes::on_message(transport::ConnectionId connection, const transport::Message& /*message*/) {
    if (!settings_.ping.empty()) take_pong(connection);
}

void Routes::on_pong(transport::ConnectionId connection, Bytes /*payload*/) { take_pong(connection); }

void Routes::on_close(transport::ConnectionId connection, const transport::Closure& closure) {
    Probe* const probe = probe_of(connection);
    if (probe == nullptr) return;
    probe->done = true;
    last_failure_ = fmt::format("{}: {}", probe->route.name(), closure.reason);
    end_round_if_done();
}

void Routes::end_round_if_done() {
    if (lookups_ == 0 && std::ranges::all_of(probes_, &Probe::done)) end_round();
}

void Routes::end_round() {
    std::vector<Candidate> found;
    for (const Probe& probe : std::exchange(probes_, {})) {
        pool_.close(probe.connection);
        if (probe.pongs > 0) found.push_back({probe.route});
    }
    round_.reset();
    round_ended_ = loop_.now();
    dial_timer_.cancel();
    deadline_.cancel();
    if (found.empty()) return;
    // A node that is down now may be back later.
    for (const std::string& url : settings_.urls) {
        const auto is_at_url = [&](const Candidate& candidate) { return candidate.route.url == url; };
        if (std::ranges::none_of(found, is_at_url)) found.push_back({{url}, 1});
    }
    candidates_ = std::move(found);
}

}  // namespace pitside::trader
