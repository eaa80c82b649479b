#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "pitside/base/text.hpp"
#include "pitside/protocol/settings/file.hpp"
#include "pitside/venue/node/settings.hpp"

namespace pitside::venue {
namespace {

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

Status assign(Config& config, const protocol::SettingText& given) {
    using Shape = protocol::SettingText::Shape;
    const std::string& key = given.key;
    const auto setting = std::ranges::find(settings(), key, &Setting::key);
    if (setting == settings().end()) return unknown_setting(key);
    const bool takes_list = setting->flag.placeholder.ends_with(",...");
    if (given.shape == Shape::other && takes_list)
        return Error{fmt::format("{} takes a list of one or more strings", key)};
    if (given.shape != Shape::single && !takes_list)
        return Error{fmt::format("{} takes one string, number or truth value", key)};
    const Status assigned = setting->assign(config, given.value);
    return assigned ? assigned : Error{fmt::format("{}: {}", key, assigned.error().message)};
}

}  // namespace

Status read_config(Config& config, std::string_view toml, std::string_view file_name) {
    const auto file = protocol::read_settings(toml, file_name);
    if (!file) return file.error();
    for (const protocol::SettingText& given : *file) {
        if (const Status assigned = assign(config, given); !assigned) return given.error(assigned.error().message);
    }
    return {};
}

}  // namespace pitside::venue
