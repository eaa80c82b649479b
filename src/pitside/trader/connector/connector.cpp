#include "pitside/trader/connector/connector.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pitside/protocol/auth/token.hpp"
#include "pitside/transport/io/loop.hpp"

namespace pitside::trader {

std::string Credentials::token(Timestamp now) const {
    const KeyId key = auth::parse_api_key(api_key).value_or(KeyId::none);
    return auth::make_token(key, secret, now + std::chrono::minutes{5});
}

void Connector::await(transport::Loop& loop, std::string_view url, FunctionRef<bool()> done) {
    constexpr std::chrono::seconds patience{30};
    const auto ended = [&] { return failure_ || done(); };
    while (!ended() && loop.run_until([&] { return ended() || hold() > Duration{}; }, patience)) {
        loop.run_until(ended, hold());
    }
    if (failure_) throw std::runtime_error{failure_->message};
    if (!done()) throw std::runtime_error{fmt::format("{} gave no answer in {} seconds", url, patience.count())};
}

bool Connector::trades_contracts() const noexcept {
    return std::ranges::any_of(instruments_, &Instrument::is_contract);
}

bool Connector::trades_spot() const noexcept { return !std::ranges::all_of(instruments_, &Instrument::is_contract); }

void Connector::ask_for_funding(Timestamp after) {
    if (after == Timestamp::max()) return;
    funding_after_ = after;
    expect_funding();
}

void Connector::expect_funding() {
    funding_rechecks_ = 3;
    recheck_funding();
}

void Connector::recheck_funding() {
    if (funding_rechecks_ == 0 || !funding_after_ || !trades_contracts()) return;
    --funding_rechecks_;
    read_funding(*funding_after_);
}

void Connector::report_funding(std::span<const FundingPayment> oldest_first) {
    for (const FundingPayment& payment : oldest_first) {
        // Another market's payment of the same moment may not be on record yet.
        if (funding_after_) funding_after_ = std::max(*funding_after_, payment.time - std::chrono::minutes{1});
        if (reports_ != nullptr) reports_->on_funding(payment);
    }
}

void Connector::report_forced_close(const ForcedClose& close) {
    if (reports_ != nullptr) reports_->on_forced_close(close);
}

void Connector::report_doubt(const Request& request) {
    if (request.kind == Request::Kind::inquire) return;
    if (request.replaced != OrderId::none) pass_on_({.kind = Report::Kind::in_doubt, .order = request.replaced});
    pass_on_({.kind = Report::Kind::in_doubt, .order = request.order});
}

std::unique_ptr<Connector> connect(ConnectorKind kind, transport::Loop& loop, ConnectorOptions options) {
    if (options.connections < 1 || options.connections > max_order_connections) {
        throw BadInput{fmt::format("there can be 1 to {} order connections", max_order_connections)};
    }
    constexpr std::array makers{connect_native, connect_binance, connect_binance_futures, connect_okx};
    return makers.at(static_cast<std::size_t>(kind))(loop, std::move(options));
}

std::vector<std::size_t> choose_markets(std::span<const std::string> wanted, std::span<const std::string_view> offered,
                                        std::size_t usual) {
    constexpr std::size_t most_listed = 20;
    if (offered.empty()) throw BadInput{"there is no market to trade in"};
    if (wanted.empty()) return {usual};
    if (wanted.size() > max_markets) throw BadInput{fmt::format("at most {} markets can be traded", max_markets)};
    std::vector<std::size_t> places;
    for (const std::string& name : wanted) {
        auto found = std::ranges::find(offered, name);
        if (found == offered.end()) {
            found = std::ranges::find_if(offered, [&](auto other) { return equal_ignoring_case(name, other); });
        }
        if (found == offered.end()) {
            const auto listed = offered.first(std::min(offered.size(), most_listed));
            throw BadInput{
                printable(fmt::format("there is no market {}; there are: {}{}", quote(name), fmt::join(listed, ", "),
                                      offered.size() > most_listed ? ", ..." : ""))};
        }
        const auto place = static_cast<std::size_t>(found - offered.begin());
        if (std::ranges::count(places, place) > 0) throw BadInput{fmt::format("{} is given twice", quote(name))};
        places.push_back(place);
    }
    return places;
}

}  // namespace pitside::trader
