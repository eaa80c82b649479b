#include "pitside/trader/feed/json.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <charconv>

namespace pitside::feed {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr Json::Node missing_node{};

template <class Integer>
Integer read_integer(const Json& value) {
    const std::string_view text = value.text();
    Integer number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc{} || end != text.end()) value.refuse("a whole number");
    return number;
}

Int128 read_units(const Json& value) {
    const auto units = parse_units(value.text());
    if (!units) value.refuse("a number below 10^19 with at most 18 decimals");
    return units.value_or(0);
}

}  // namespace

struct JsonParser::State {
    ondemand::parser parser;
    /// simdjson reads past the end of its input.
    std::string padded;
    std::vector<Json::Node> nodes;
    std::optional<Error> fault;

    simdjson::error_code add_document(std::string_view text) {
        if (padded.size() < text.size() + simdjson::SIMDJSON_PADDING) {
            padded.resize(text.size() + simdjson::SIMDJSON_PADDING);
        }
        std::fill_n(padded.data() + text.copy(padded.data(), text.size()), simdjson::SIMDJSON_PADDING, ' ');
        ondemand::document document;
        SIMDJSON_TRY(parser.iterate(padded.data(), text.size(), padded.size()).get(document));
        // Asking the document itself for its object or array also checks that the text ends as one.
        ondemand::json_type type{};
        SIMDJSON_TRY(document.type().get(type));
        nodes.emplace_back();
        SIMDJSON_TRY(type == ondemand::json_type::array ? add_items(document, 0, 1) : add_fields(document, 0, 1));
        return document.current_location().error() == simdjson::OUT_OF_BOUNDS ? simdjson::SUCCESS
                                                                              : simdjson::TAPE_ERROR;
    }

    simdjson::error_code add(ondemand::value value, std::string_view key, int depth) {
        if (depth == max_depth) return simdjson::DEPTH_ERROR;
        if (nodes.size() == max_values) return simdjson::CAPACITY;
        ondemand::json_type type{};
        SIMDJSON_TRY(value.type().get(type));
        Json::Node& node = nodes.emplace_back(Json::Node{key});
        switch (type) {
        case ondemand::json_type::array: return add_items(value, nodes.size() - 1, depth + 1);
        case ondemand::json_type::object: return add_fields(value, nodes.size() - 1, depth + 1);
        case ondemand::json_type::string: node.kind = Json::Kind::string; return value.get_string().get(node.text);
        default: return read_token(value.raw_json_token(), node);
        }
    }

    static simdjson::error_code read_token(std::string_view token, Json::Node& node) noexcept {
        while (!token.empty() && token.back() >= 0 && token.back() <= ' ') token.remove_suffix(1);
        node.text = token;
        node.kind = token == "null"                       ? Json::Kind::null
                    : token == "true" || token == "false" ? Json::Kind::boolean
                                                          : Json::Kind::number;
        const auto numeric = [](char c) { return (c >= '-' && c <= '9') || c == '+' || c == 'e' || c == 'E'; };
        const bool sound = node.kind != Json::Kind::number || std::ranges::all_of(token, numeric);
        return sound ? simdjson::SUCCESS : simdjson::TAPE_ERROR;
    }

    simdjson::error_code add_items(auto& holder, std::size_t index, int depth) {
        ondemand::array array;
        SIMDJSON_TRY(holder.get_array().get(array));
        for (auto item : array) {
            SIMDJSON_TRY(item.error());
            SIMDJSON_TRY(add(item.value_unsafe(), {}, depth));
        }
        return close(index, Json::Kind::array);
    }

    simdjson::error_code add_fields(auto& holder, std::size_t index, int depth) {
        ondemand::object object;
        SIMDJSON_TRY(holder.get_object().get(object));
        for (auto field : object) {
            std::string_view key;
            SIMDJSON_TRY(field.unescaped_key().get(key));
            SIMDJSON_TRY(add(field.value().value_unsafe(), key, depth));
        }
        return close(index, Json::Kind::object);
    }

    simdjson::error_code close(std::size_t index, Json::Kind kind) noexcept {
        nodes[index].kind = kind;
        nodes[index].extent = static_cast<std::uint32_t>(nodes.size() - index);
        return simdjson::SUCCESS;
    }
};

JsonParser::JsonParser() : state_{std::make_unique<State>()} {}
JsonParser::~JsonParser() = default;

Json JsonParser::parse(std::string_view text) {
    state_->nodes.clear();
    state_->fault.reset();
    switch (state_->add_document(text)) {
    case simdjson::SUCCESS: return {*this, state_->nodes.data(), {}};
    case simdjson::DEPTH_ERROR: fail(fmt::format("the message is nested more than {} deep", max_depth)); break;
    case simdjson::CAPACITY: fail(fmt::format("the message has more than {} values", max_values)); break;
    case simdjson::UTF8_ERROR: fail("the message is not UTF-8"); break;
    default: fail("the message is not one whole JSON object or array: " + quote(text));
    }
    return {*this, &missing_node, {}};
}

Status JsonParser::status() const { return state_->fault ? *state_->fault : Status{}; }

void JsonParser::fail(std::string cause) {
    if (!state_->fault) state_->fault = {std::move(cause)};
}

Json Json::operator[](std::string_view key) const noexcept {
    if (kind() == Kind::object) {
        for (const Node* field = node_ + 1; field != node_ + node_->extent; field += field->extent) {
            if (field->key == key) return {*parser_, field, key};
        }
    }
    return {*parser_, &missing_node, key};
}

Json Json::at(std::size_t index) const noexcept {
    if (kind() == Kind::array) {
        for (const Node* item = node_ + 1; item != node_ + node_->extent; item += item->extent) {
            if (index-- == 0) return {*parser_, item, name_};
        }
    }
    return {*parser_, &missing_node, name_};
}

Json::Iterator Json::begin() const {
    if (kind() == Kind::array) return {*this, node_ + 1};
    refuse("an array");
    return end();
}

std::string_view Json::text() const {
    if (kind() != Kind::string && kind() != Kind::number) refuse("a string or a number");
    return node_->text;
}

std::uint64_t Json::count() const { return read_integer<std::uint64_t>(*this); }
std::int64_t Json::integer() const { return read_integer<std::int64_t>(*this); }
Price Json::price() const { return {read_units(*this)}; }

Quantity Json::quantity() const {
    const Quantity qty{read_units(*this)};
    if (qty.count < 0) refuse("a quantity of 0 or more");
    return qty;
}

Timestamp Json::time(Duration unit) const {
    const Int128 units = read_units(*this);
    const Int128 nanoseconds = units / (units_in_one / unit.count());
    if (units >= 0 && nanoseconds <= Duration::max().count()) {
        return Timestamp{Duration{static_cast<Duration::rep>(nanoseconds)}};
    }
    refuse("a time from 1970 to 2262");
    return {};
}

void Json::read_levels(std::vector<Level>& into) const {
    for (const Json level : *this) into.push_back({level.at(0).price(), level.at(1).quantity()});
}

void Json::refuse(std::string_view wanted) const {
    if (!parser_->status()) return;
    const std::string place = name_.empty() ? "the message" : quote(name_);
    const std::string found = kind() == Kind::missing  ? "nothing"
                              : kind() == Kind::array  ? "an array"
                              : kind() == Kind::object ? "an object"
                                                       : quote(node_->text);
    parser_->fail(fmt::format("{} has {} where {} should be", place, found, wanted));
}

}  // namespace pitside::feed
