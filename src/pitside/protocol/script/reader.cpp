#include "pitside/protocol/script/reader.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>

#include "pitside/base/text.hpp"
#include "pitside/protocol/script/object.hpp"

namespace pitside::script {
namespace {

namespace json = simdjson::ondemand;

constexpr std::string_view white_space = " \t\r\n";

Error not_json(simdjson::error_code code, std::string_view text) {
    if (code == simdjson::UTF8_ERROR) return {"the text is not UTF-8"};
    std::string_view hint = "look for a missing or stray comma, colon, quote or brace";
    if (code == simdjson::UNCLOSED_STRING) hint = "a string is not closed";
    if (code == simdjson::STRING_ERROR || code == simdjson::UNESCAPED_CHARS) hint = "a string has a bad escape";
    if (text[text.find_last_not_of(white_space)] != '}') hint = "a command is one whole object, on one line";
    return {fmt::format("this is not valid JSON: {}", hint)};
}

Result<Instruction> build(std::string_view op_name, std::span<const Member> members) {
    const auto op = find_op(op_name);
    if (!op) return op.error();
    Object object{(*op)->name, members};
    Instruction instruction = (*op)->read(object);
    if (const Status status = object.finish(); !status) return status.error();
    return instruction;
}

}  // namespace

/// The on-demand parser, because only it gives a number as it was spelled.
class Reader::Parser {
public:
    /// The members live until the next call.
    Result<std::span<Member>> parse(std::string_view text) {
        if (text.size() > LineReader::longest_line) {
            return Error{fmt::format("the object is longer than {} bytes", LineReader::longest_line)};
        }
        const std::size_t start = text.find_first_not_of(white_space);
        if (start == std::string_view::npos || text[start] != '{') {
            return Error{fmt::format("expected a JSON object, which starts with {{, but found {}", quote(text))};
        }
        padded_.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
        members_.clear();
        unquoted_ = {};

        json::document document;
        json::object object;
        auto code = parser_.iterate(padded_.data(), text.size(), padded_.size()).get(document);
        if (!code) code = document.get_object().get(object);
        if (!code) code = collect(object, members_, true);
        if (!unquoted_.empty()) {
            return Error{fmt::format("this is not valid JSON: {} needs double quotes", quote(unquoted_))};
        }
        if (code) return not_json(code, text);
        if (!document.current_location().error()) return Error{"there is more text after the object"};
        return std::span{members_};
    }

private:
    simdjson::error_code collect(json::object& object, std::vector<Member>& members, bool outermost) {
        for (auto field : object) {
            Member& member = members.emplace_back();
            json::value value;
            if (const auto code = field.unescaped_key().get(member.name)) return code;
            if (const auto code = field.value().get(value)) return code;
            if (const auto code = take(value, member, outermost)) return code;
        }
        return simdjson::SUCCESS;
    }

    /// No op has an array, or an object within an inner one, so what those hold is never looked at.
    simdjson::error_code take(json::value& value, Member& member, bool outermost) {
        std::string_view token = value.raw_json_token();
        token = token.substr(0, token.find_last_not_of(white_space) + 1);
        if (token.starts_with('"')) return value.get_string().get(member.text);
        if (token.starts_with('{')) {
            member.kind = Member::Kind::object;
            if (!outermost) return simdjson::SUCCESS;
            json::object inner;
            const auto code = value.get_object().get(inner);
            return code ? code : collect(inner, member.members, false);
        }
        if (token.starts_with('[')) {
            member.kind = Member::Kind::array;
        } else if (token == "null") {
            member.kind = Member::Kind::null;
        } else if (token == "true" || token == "false" || Decimal::parse(token)) {
            member.text = token;
        } else {
            if (token.find_first_of(",:]}") != 0) unquoted_ = token;
            return simdjson::TAPE_ERROR;
        }
        return simdjson::SUCCESS;
    }

    json::parser parser_;
    std::string padded_;
    std::vector<Member> members_;
    std::string_view unquoted_;
};

Reader::Reader() : parser_{std::make_unique<Parser>()} {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

Result<std::optional<Instruction>> Reader::next(LineReader& script) {
    const auto line = script.next();
    if (!line) return line.error();
    if (!*line) return {};
    auto instruction = read(**line);
    if (!instruction) return script.error(instruction.error().message);
    return std::optional{*std::move(instruction)};
}

Result<Instruction> Reader::read(std::string_view json) {
    const auto members = parser_->parse(json);
    if (!members) return members.error();
    const auto count = std::ranges::count(*members, "op", &Member::name);
    if (count == 0) return Error{R"(the field "op" is missing; a command starts like {"op":"order",...)"};
    if (count > 1) return Error{R"(the field "op" is given twice)"};
    const auto op = std::ranges::find(*members, "op", &Member::name);
    std::rotate(members->begin(), op, op + 1);
    return build(members->front().text, members->subspan(1));
}

Result<Instruction> Reader::read(std::string_view op, std::string_view json) {
    const auto members = parser_->parse(json);
    if (!members) return members.error();
    return build(op, *members);
}

Status Reader::read_object(std::string_view what, std::string_view json, FunctionRef<void(Object&)> fill) {
    const auto members = parser_->parse(json);
    if (!members) return members.error();
    Object object{what, *members};
    fill(object);
    return object.finish();
}

}  // namespace pitside::script
