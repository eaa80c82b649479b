#include "pitside/cli/trader/account_flags.hpp"

#include <fmt/core.h>

#include "pitside/base/json_writer.hpp"
#include "pitside/cli/credentials_file.hpp"
#include "pitside/cli/default_data.hpp"
#include "pitside/cli/venue_address.hpp"
#include "pitside/protocol/json/json.hpp"
#include "pitside/trader/connector/hosts.hpp"
#include "pitside/transport/http/url.hpp"
#include "pitside/venue/node/credentials.hpp"

namespace pitside::cli {
namespace {

/// The first of the accounts that the venue has, and its keys.
std::pair<std::string, JsonDocument> find_account(const VenueAddress& admin, const std::vector<std::string>& names) {
    std::string refusal;
    for (const std::string& name : names) {
        try {
            return {name,
                    JsonDocument::parse(admin.call_admin("keys?account=" + transport::query_encode(name))).or_throw()};
        } catch (const BadInput& unknown) {
            refusal = unknown.what();
        }
    }
    throw BadInput{refusal + "; name one with --account"};
}

/// No name but `localhost` is looked up to find out.
void require_this_machine(const std::string& urls) {
    for (const std::string& text : transport::split_urls(urls).or_throw<BadInput>()) {
        const std::string host = transport::Url::parse(text)->host;
        const auto address = transport::Address::from_ip(host);
        if (equal_ignoring_case(host, "localhost") || (address && address->is_loopback())) continue;
        throw BadInput{fmt::format("{} is not on this machine, and orders there may be real: add --live if you mean it",
                                   quote(host))};
    }
}

}  // namespace

void AccountFlags::declare(CommandLine& command) {
    command
        .option("--connector", "NAME", &connector_, "The protocol to trade by: native, binance, binance-futures or okx")
        .option("--data", "DIR", &data_, "Trade at the venue that runs on this directory (default: pitside-data)")
        .option("--account", "NAME", &account_,
                "As this account of it, with no credentials (default: demo, or else buyer)")
        .option("--url", "URL,...", &url_, "Or reach a venue at this address, or a cluster at any of these")
        .option("--credentials", "FILE", &credentials_file_,
                "As `pitside key --json` prints them (default: $PITSIDE_API_KEY and $PITSIDE_API_SECRET)")
        .option("--order-connections", "N", &connections_, "Keep so many, and send each order by the fastest")
        .option("--ca-file", "FILE", &ca_file_, "Trust these PEM certificates in place of the system's")
        .flag("--live", &live_, "Allow an address that is not on this machine. It needs --market, and limits")
        .flag("--cancel-on-disconnect", &cancel_on_disconnect_,
              "Insist that the venue cancels if the connection breaks, as a native one does by default")
        .flag("--no-cancel-on-disconnect", &keep_orders_, "Leave the orders open instead");
}

trader::ConnectorKind AccountFlags::kind() const {
    if (const auto known = parse_keyword<trader::ConnectorKind>(connector_)) return *known;
    throw BadInput{
        fmt::format("--connector {} is none of native, binance, binance-futures and okx", quote(connector_))};
}

std::string AccountFlags::data() const { return data_.value_or(default_data()); }

std::optional<trader::Credentials> AccountFlags::given_credentials() const {
    if (credentials_file_ && account_) throw BadInput{"give either --credentials or --account"};
    if (credentials_file_) return read_credentials(*credentials_file_);
    return account_ ? std::nullopt : credentials_in_environment();
}

/// Whoever can read a venue's directory is its admin, and can work out the secret of any key.
trader::Credentials AccountFlags::local_credentials() const {
    if (url_ && !data_) {
        throw BadInput{
            "--url needs --credentials FILE, or PITSIDE_API_KEY and PITSIDE_API_SECRET: "
            "`pitside key ACCOUNT --json` makes them"};
    }
    const VenueAddress admin{data(), url_, {}, ca_file_};
    const auto [account, keys] =
        find_account(admin, account_ ? std::vector{*account_} : std::vector<std::string>{"demo", "buyer"});
    const auth::MasterSecret master = venue::read_secret({transport::system_disk(), data()}).or_throw();
    for (const Json key : keys["keys"]) {
        const auto id = auth::parse_api_key(key["api_key"].text());
        if (!id || key["rights"].text() != "trade" || key["type"].text() != "hmac" || key["retires"]) continue;
        return {std::string{key["api_key"].text()}, master.secret_of(*id)};
    }
    std::string body;
    JsonWriter{body}.begin_object().field("account", account).end_object();
    return credentials_in(JsonDocument::parse(admin.call_admin("key", body)).or_throw());
}

trader::ConnectorOptions AccountFlags::connector_options(std::span<const std::string> markets) const {
    const bool is_native = kind() == trader::ConnectorKind::native;
    if (cancel_on_disconnect_ && !is_native) {
        throw BadInput{fmt::format("{}'s API has no --cancel-on-disconnect",
                                   kind() == trader::ConnectorKind::okx ? "OKX" : "Binance")};
    }
    if (kind() == trader::ConnectorKind::okx && !url_) {
        throw BadInput{"--connector okx needs --url, such as wss://wspap.okx.com for OKX's demo trading"};
    }
    if (cancel_on_disconnect_ && keep_orders_)
        throw BadInput{"give either --cancel-on-disconnect or --no-cancel-on-disconnect"};
    if (url_ && !live_) require_this_machine(*url_);
    trader::ConnectorOptions options{.tls = {.ca_file = ca_file_},
                                     .markets = {markets.begin(), markets.end()},
                                     .cancel_on_disconnect = !keep_orders_ && is_native,
                                     .connections = connections_};
    const std::optional<trader::Credentials> given = given_credentials();
    if (url_) {
        options.url = *url_;
    } else {
        const trader::NativeClient::Options local = VenueAddress{data(), {}, {}, ca_file_}.client_options();
        options.url = local.url;
        options.next_url = local.next_url;
        options.tls = local.tls;
    }
    options.credentials = given ? *given : local_credentials();
    return options;
}

std::unique_ptr<trader::Connector> AccountFlags::connect(transport::Loop& loop,
                                                         const trader::ConnectorOptions& options) const {
    return trader::connect(kind(), loop, options);
}

feed::Options AccountFlags::own_feed(const trader::ConnectorOptions& options, std::string_view kind) const {
    const std::string_view usual = this->kind() == trader::ConnectorKind::native ? "pitside" : to_string(this->kind());
    feed::Options own{.venue = std::string{kind.empty() ? usual : kind}, .tls = options.tls};
    for (const std::string& text : transport::split_urls(options.url).or_throw<BadInput>()) {
        const trader::VenueHosts hosts = trader::hosts_of(*transport::Url::parse(text));
        if (hosts.known) {
            own.url = hosts.stream_url;
            if (own.venue != "okx") own.rest_url = hosts.rest_url;
            return own;
        }
        own.url += (own.url.empty() ? "" : ",") + hosts.stream_url;
    }
    own.next_url = options.next_url;
    // Its markets may be quiet for long, and pings tell whether it is there.
    own.max_silence = {};
    if (own.venue == "pitside") {
        own.token = [credentials = options.credentials] { return credentials.token(std::chrono::system_clock::now()); };
    }
    return own;
}

}  // namespace pitside::cli
