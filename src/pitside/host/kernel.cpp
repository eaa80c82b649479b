#include "pitside/host/kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <fstream>

namespace pitside::host {

bool Kernel::has(const Path& path) const {
    std::error_code error;
    return std::filesystem::exists(root_ / path.relative_path(), error);
}

std::string Kernel::link_name(const Path& path) const {
    std::error_code error;
    return std::filesystem::read_symlink(root_ / path.relative_path(), error).filename();
}

std::optional<std::string> Kernel::text(const Path& path) const {
    std::ifstream file{root_ / path.relative_path()};
    std::string content;
    if (!file || std::getline(file, content, '\0').bad()) return std::nullopt;
    return content.erase(content.find_last_not_of(" \t\n") + 1);
}

std::optional<std::string> Kernel::word(const Path& path, std::string_view label) const {
    const std::string content = text(path).value_or("");
    const std::size_t place = content.find(label);
    if (place == std::string::npos) return std::nullopt;
    const std::size_t start = content.find_first_not_of(" \t", place + label.size());
    if (start == std::string::npos) return std::nullopt;
    return content.substr(start, content.find_first_of(" \t\n", start) - start);
}

std::optional<std::int64_t> Kernel::number(const Path& path, std::string_view label) const {
    const std::string digits = word(path, label).value_or("");
    std::int64_t value = 0;
    const bool read = std::from_chars(digits.data(), digits.data() + digits.size(), value).ec == std::errc{};
    return read ? std::optional{value} : std::nullopt;
}

std::vector<Kernel::Path> Kernel::numbered(const Path& folder, std::string_view prefix) const {
    std::vector<Path> found;
    std::error_code error;
    for (std::filesystem::directory_iterator entry{root_ / folder.relative_path(), error}, end; !error && entry != end;
         entry.increment(error)) {
        const std::string name = entry->path().filename();
        if (name.starts_with(prefix) && name.size() > prefix.size() && std::isdigit(name[prefix.size()]) != 0) {
            found.push_back(folder / name);
        }
    }
    std::ranges::sort(found);
    return found;
}

std::set<std::string> Kernel::of_each_cpu(std::string_view file) const {
    std::set<std::string> values;
    for (const Path& cpu : cpus()) {
        if (const auto value = text(cpu / file)) values.insert(*value);
    }
    return values;
}

Finding unreadable(const Finding& finding, std::string_view path) {
    return finding.unknown(fmt::format("cannot read {}", path));
}

std::string boot_with(std::string_view parameter) {
    return fmt::format(R"(sudo sed -i 's/^GRUB_CMDLINE_LINUX="/&{} /' /etc/default/grub && sudo update-grub  # reboot)",
                       parameter);
}

}  // namespace pitside::host
