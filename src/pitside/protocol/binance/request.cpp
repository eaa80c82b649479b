#include "pitside/protocol/binance/request.hpp"

#include <algorithm>

#include "pitside/base/percent_encoding.hpp"

namespace pitside::binance {

Request& Request::add(std::string_view name, std::string_view value) {
    entries_.push_back({std::string{name}, std::string{value}});
    return *this;
}

Request& Request::add(std::string_view name, std::int64_t value) {
    entries_.push_back({std::string{name}, std::to_string(value), true});
    return *this;
}

std::string Request::to_query() const {
    std::string query;
    for (const Entry& entry : entries_) {
        query.append(query.empty() ? "" : "&").append(entry.name).append("=").append(percent_encode(entry.value));
    }
    return query;
}

std::string Request::to_signed_query(SigningKey& key, Timestamp now) && {
    const std::string query = add("timestamp", milliseconds_of(now)).to_query();
    return query + "&signature=" + percent_encode(key.sign(query));
}

std::string Request::to_message(std::int64_t id, std::string_view method) const {
    std::string message;
    JsonWriter json{message};
    json.begin_object().field("id", id).field("method", method).key("params").begin_object();
    for (const auto& [name, value, is_number] : entries_) {
        is_number ? json.key(name).literal(value) : json.field(name, value);
    }
    json.end_object().end_object();
    return message;
}

std::string Request::to_signed_message(std::int64_t id, std::string_view method, std::string_view api_key,
                                       SigningKey& key, Timestamp now) && {
    add("apiKey", api_key).add("timestamp", milliseconds_of(now));
    std::ranges::sort(entries_, {}, &Entry::name);
    std::string payload;
    for (const Entry& entry : entries_) {
        payload.append(payload.empty() ? "" : "&").append(entry.name).append("=").append(entry.value);
    }
    return add("signature", key.sign(payload)).to_message(id, method);
}

bool is_message_id(const Json& id) noexcept {
    if (id.kind == Json::Kind::string) return id.text.size() <= 64;
    return id.is_null() || (id.kind == Json::Kind::number && id.integer());
}

ApiMessage ApiMessage::parse(std::string_view text) {
    const auto json = Json::parse(text);
    if (!json || json->kind != Json::Kind::object) return {.parameters = Failure{-1135, "Invalid JSON Request"}};
    const Json& given_id = (*json)["id"];
    const Json& given_method = (*json)["method"];
    const Json& given_parameters = (*json)["params"];
    if (!is_message_id(given_id)) return {.parameters = failures::missing("id")};

    ApiMessage message{.id = given_id.to_text(), .method = given_method.text};
    if (message.method.starts_with("v3/")) message.method.erase(0, 3);
    if (given_method.kind != Json::Kind::string) {
        message.parameters = failures::missing("method");
    } else if (!given_parameters.is_null() && given_parameters.kind != Json::Kind::object) {
        message.parameters = failures::missing("params");
    } else {
        message.parameters = Parameters::from_json(given_parameters);
    }
    return message;
}

}  // namespace pitside::binance
