#include "pitside/protocol/auth/token.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/approximate.hpp"
#include "pitside/base/base64.hpp"
#include "pitside/protocol/auth/hmac.hpp"
#include "pitside/protocol/json/json.hpp"

namespace pitside::auth {
namespace {

constexpr std::string_view token_characters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.";

std::string encode_part(std::string_view json) { return to_base64(as_bytes(json), Base64::url); }

std::string signature_of(std::string_view content, std::string_view secret) {
    return to_base64(Hmac{as_bytes(secret)}.of(as_bytes(content)), Base64::url);
}

/// Missing if the part is not JSON.
Json decode_part(JsonParser& parser, std::string_view part) {
    return parser.parse(from_base64(part, Base64::url).value_or(""));
}

/// RFC 7519 lets the last of several members with one name count.
Json last_member(Json object, std::string_view name) noexcept {
    Json last = object[name];
    for (const Json member : object) {
        if (member.key() == name) last = member;
    }
    return last;
}

Status check_times(Json claims, Timestamp now) {
    const double seconds = std::chrono::duration<double>{now.time_since_epoch()}.count();
    const auto seconds_of = [](Json time) { return approximately(time.decimal().value_or(Decimal{})); };
    const Json expires = last_member(claims, "exp");
    const Json starts = last_member(claims, "nbf");
    if (expires.kind() != Json::Kind::number) return Error{"the token has no expiry: give it a numeric exp claim"};
    if (seconds_of(expires) <= seconds) return Error{"the token has expired"};
    if (starts && (starts.kind() != Json::Kind::number || seconds_of(starts) > seconds)) {
        return Error{"the token is not valid yet"};
    }
    return {};
}

}  // namespace

std::string make_token(KeyId key, std::string_view secret, Timestamp expires) {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(expires.time_since_epoch()).count();
    const std::string content = encode_part(R"({"alg":"HS256","typ":"JWT"})") + '.' +
                                encode_part(fmt::format(R"({{"sub":"{}","exp":{}}})", api_key_of(key), seconds));
    return content + '.' + signature_of(content, secret);
}

Result<KeyId> verify_token(std::string_view token, const MasterSecret& master, Timestamp now) {
    if (token.size() > max_token_size) return Error{fmt::format("the token is over {} bytes", max_token_size)};
    if (token.find_first_not_of(token_characters) != std::string_view::npos || std::ranges::count(token, '.') != 2) {
        return Error{"the token is not a JWT"};
    }
    const std::string_view content = token.substr(0, token.rfind('.'));
    const std::string_view signature = token.substr(content.size() + 1);

    JsonParser parser;
    const Json header = decode_part(parser, content.substr(0, content.find('.')));
    if (last_member(header, "alg") != "HS256") return Error{"the token's algorithm must be HS256"};
    const Json claims = decode_part(parser, content.substr(content.find('.') + 1));
    const Json subject = last_member(claims, "sub");
    const auto key = subject.kind() == Json::Kind::string ? parse_api_key(subject.text()) : std::nullopt;
    if (!key) return Error{"the token's sub claim is not an API key"};

    if (!equal_in_constant_time(signature, signature_of(content, master.secret_of(*key)))) {
        return Error{std::string{wrong_signature}};
    }
    if (const Status timely = check_times(claims, now); !timely) return timely.error();
    return *key;
}

}  // namespace pitside::auth
