// The small parsers behind flags, settings and headers. What can be printed reads back the same.
#include "pitside/base/calendar.hpp"
#include "pitside/base/decimal.hpp"
#include "pitside/base/measure.hpp"
#include "pitside/base/percent_encoding.hpp"
#include "pitside/protocol/auth/master_secrets.hpp"
#include "pitside/protocol/auth/token.hpp"
#include "pitside/protocol/binance/signature.hpp"
#include "pitside/transport/http/url.hpp"
#include "pitside/venue/gateway/origin.hpp"
#include "pitside/venue/node/cluster_settings.hpp"

#include "tests/fuzz/target.hpp"

namespace pitside::fuzz {
namespace {

const auth::MasterSecret master{{}};
constexpr Timestamp now{std::chrono::years{60}};

std::string sound_token() { return auth::make_token(KeyId{7}, master.secret_of(KeyId{7}), now + std::chrono::days{1}); }

void read_numbers(std::string_view text) {
    if (const auto number = Decimal::parse(text)) {
        PITSIDE_INVARIANT(Decimal::parse(to_string(*number)) == number);
        static_cast<void>(count_steps(*number, {25, 7}));
    }
    if (const auto time = checked(parse_time(text)); time && *time < now) {
        PITSIDE_INVARIANT(*parse_time(format_time(*time)) == *time);
    }
    static_cast<void>(checked(parse_count(text)));
    static_cast<void>(checked(parse_size(text)));
    static_cast<void>(checked(parse_duration(text)));
}

void read_places(std::string_view text) {
    using namespace transport;
    if (const auto address = checked(Address::parse(text)))
        PITSIDE_INVARIANT(*Address::parse(to_string(*address)) == *address);
    if (const auto url = checked(Url::parse(text))) {
        PITSIDE_INVARIANT(format_head(HttpRequest{.target = url->target}, {{"Host", url->authority()}}));
    }
    PITSIDE_INVARIANT(percent_decode(percent_encode(text)) == text);
    static_cast<void>(percent_decode(text));
    static_cast<void>(checked(split_urls(text)));
    static_cast<void>(checked(venue::parse_endpoints(text)));
    static_cast<void>(checked(venue::parse_origin(text)));
    static_cast<void>(checked(venue::parse_host_and_port(text)));

    const std::string value{text};
    static_cast<void>(retry_after({.headers = {{"Retry-After", value}}}, now));
    static_cast<void>(venue::OriginCheck{}({.headers = {{"Host", value}}}));
    static_cast<void>(venue::OriginCheck{}({.headers = {{"Host", "localhost"}, {"Origin", value}}}));
}

void read_credentials(std::string_view text) {
    static const std::string token = sound_token();
    if (checked(auth::verify_token(text, master, now))) PITSIDE_INVARIANT(text == token);
    static_cast<void>(auth::parse_api_key(text));
    static_cast<void>(checked(auth::MasterSecret::from_text(text)));
    static_cast<void>(checked(auth::parse_generations(text)));
    static_cast<void>(checked(binance::read_public_key(text)));
}

}  // namespace

std::vector<std::string> seeds() {
    return {"-12.50e3",
            "1.5 GiB",
            "250ms",
            "2021-04-09T14:30:00.25+02:00",
            "Sun, 06 Nov 2033 08:49:37 GMT",
            "[::1]:8080",
            "wss://localhost:9443/a?b=%41,http://127.0.0.1",
            "-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEA" + std::string(43, 'A') + "=\n-----END PUBLIC KEY-----\n",
            master.to_text(),
            auth::to_text({{0, master}, {2, master}}),
            sound_token()};
}

void run(std::string_view input) {
    read_numbers(input);
    read_places(input);
    read_credentials(input);
}

}  // namespace pitside::fuzz
