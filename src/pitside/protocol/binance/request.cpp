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

}  // namespace pitside::binance
