#include "pitside/cli/config_flags.hpp"

#include <fstream>

#include "pitside/transport/io/io_error.hpp"

namespace pitside::cli {
namespace {

std::string read_config_file(const std::string& path) {
    constexpr std::size_t longest = 1 << 20;
    std::ifstream file{path, std::ios::binary};
    std::string text(longest + 1, '\0');
    text.resize(static_cast<std::size_t>(file.read(text.data(), std::ssize(text)).gcount()));
    if (text.size() > longest) throw BadInput{path + " is larger than 1 MiB"};
    if (!file.eof()) throw BadInput{transport::io_error(errno, "cannot read " + path).message};
    return text;
}

}  // namespace

void ConfigFlags::declare(CommandLine& command, FunctionRef<bool(std::string_view key)> wanted) {
    command.option("--config", "FILE", &file_, "Settings in TOML (docs/configuration.md); flags override it");
    for (const venue::Setting& setting : venue::settings()) {
        const auto& [name, placeholder, help] = setting.flag;
        if (name.empty() || !wanted(setting.key)) continue;
        Given& given = flags_[&setting];
        if (placeholder.empty()) {
            command.flag(std::string{name}, &given.on, std::string{help});
        } else {
            command.option(std::string{name}, std::string{placeholder}, &given.text, std::string{help});
        }
    }
}

venue::Config ConfigFlags::read() const {
    venue::Config config;
    if (file_) venue::read_config(config, read_config_file(*file_), *file_).or_throw<BadInput>();
    for (const auto& [setting, given] : flags_) {
        if (!given.text && !given.on) continue;
        const Status assigned = setting->assign(config, given.text.value_or("true"));
        if (!assigned) throw BadInput{std::string{setting->flag.name} + ": " + assigned.error().message};
    }
    return config;
}

}  // namespace pitside::cli
