#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <vector>

#include "pitside/base/text.hpp"
#include "pitside/venue/node/settings.hpp"

namespace pitside::venue {
namespace {

/// A file with no `version` is of version 1.
constexpr std::string_view format_version = "1";

/// A value may be written with or without quotes, and a list either as an array or with commas.
std::optional<std::string> text_of(const toml::node& node) {
    if (const auto* const text = node.as_string()) return text->get();
    if (const auto* const integer = node.as_integer()) return std::to_string(integer->get());
    if (const auto* const number = node.as_floating_point()) return fmt::format("{}", number->get());
    if (const auto* const truth = node.as_boolean()) return truth->get() ? "true" : "false";
    const auto* const list = node.as_array();
    if (list == nullptr || !list->is_homogeneous<std::string>()) return std::nullopt;
    std::string joined;
    for (const toml::node& item : *list) joined += (joined.empty() ? "" : ",") + item.as_string()->get();
    return joined;
}

/// A setting in the wrong table is as likely as a misspelt one.
Error unknown_setting(std::string_view key) {
    const auto last_part = [](std::string_view name) { return name.substr(name.rfind('.') + 1); };
    std::vector<std::string_view> known;
    for (const Setting& setting : settings()) {
        if (last_part(setting.key) == last_part(key)) {
            return Error{fmt::format("unknown setting {}; did you mean \"{}\"?", quote(key), setting.key)};
        }
        known.push_back(setting.key);
    }
    return Error{fmt::format("unknown setting {}{}", quote(key), suggestion(key, known))};
}

Status assign(Config& config, const std::string& key, const toml::node& node) {
    const auto text = text_of(node);
    if (key == "version") {
        return text == format_version ? Status{} : Error{fmt::format("this release reads version {}", format_version)};
    }
    const auto setting = std::ranges::find(settings(), key, &Setting::key);
    if (setting == settings().end()) return unknown_setting(key);
    const bool takes_list = setting->flag.placeholder.ends_with(",...");
    if (!text && takes_list) return Error{fmt::format("{} takes a list of one or more strings", key)};
    if (!text || (node.is_array() && !takes_list))
        return Error{fmt::format("{} takes one string, number or truth value", key)};
    const Status assigned = setting->assign(config, *text);
    return assigned ? assigned : Error{fmt::format("{}: {}", key, assigned.error().message)};
}

Status read_table(Config& config, const toml::table& table, const std::string& prefix, std::string_view file_name) {
    for (const auto& [name, node] : table) {
        const std::string key = prefix + std::string{name.str()};
        if (const auto* const inner = node.as_table()) {
            if (Status read = read_table(config, *inner, key + '.', file_name); !read) return read;
        } else if (const Status assigned = assign(config, key, node); !assigned) {
            return Error{fmt::format("{}:{}: {}", file_name, node.source().begin.line, assigned.error().message)};
        }
    }
    return {};
}

}  // namespace

Status read_config(Config& config, std::string_view toml, std::string_view file_name) {
    try {
        return read_table(config, toml::parse(toml), "", file_name);
    } catch (const toml::parse_error& error) {
        return Error{fmt::format("{}:{}: {}", file_name, error.source().begin.line, printable(error.description()))};
    }
}

}  // namespace pitside::venue
