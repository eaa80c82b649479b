#include "pitside/protocol/settings/file.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

#include "pitside/base/line_reader.hpp"
#include "pitside/base/text.hpp"

namespace pitside::protocol {
namespace {

constexpr std::string_view format_version = "1";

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

Status flatten(const toml::table& table, const std::string& prefix, std::string_view file_name,
               std::vector<SettingText>& settings) {
    for (const auto& [name, node] : table) {
        std::string key = prefix + std::string{name.str()};
        if (const auto* const inner = node.as_table()) {
            if (Status read = flatten(*inner, key + '.', file_name, settings); !read) return read;
            continue;
        }
        SettingText setting{std::move(key), "", fmt::format("{}:{}", file_name, node.source().begin.line)};
        const std::optional<std::string> text = text_of(node);
        setting.value = text.value_or("");
        if (!text) setting.shape = SettingText::Shape::other;
        if (text && node.is_array()) setting.shape = SettingText::Shape::list;
        if (setting.key != "version") {
            settings.push_back(std::move(setting));
        } else if (text != format_version) {
            return setting.error(fmt::format("this release reads version {}", format_version));
        }
    }
    return {};
}

}  // namespace

Status check_nesting(std::string_view toml, std::string_view file_name) {
    // A key lies on one line, and only a line that opens an inline table can have its keys continued by later ones.
    constexpr std::ptrdiff_t most_dots = 256;
    LineReader lines{std::string{file_name}, std::string{toml}};
    for (std::ptrdiff_t carried = 0;;) {
        const auto line = lines.next();
        if (!line) return line.error();
        if (!*line) return {};
        const std::ptrdiff_t dots = carried + std::ranges::count(**line, '.');
        if (dots > most_dots) return lines.error(fmt::format("more than {} dots, which nest too deeply", most_dots));
        if ((*line)->find('{') != std::string_view::npos && (*line)->find('[') != std::string_view::npos)
            carried = dots;
    }
}

Result<std::vector<SettingText>> read_settings(std::string_view toml, std::string_view file_name) {
    if (const Status shallow = check_nesting(toml, file_name); !shallow) return shallow.error();
    try {
        std::vector<SettingText> settings;
        if (const Status read = flatten(toml::parse(toml), "", file_name, settings); !read) return read.error();
        return settings;
    } catch (const toml::parse_error& error) {
        return Error{fmt::format("{}:{}: {}", file_name, error.source().begin.line, printable(error.description()))};
    }
}

}  // namespace pitside::protocol
