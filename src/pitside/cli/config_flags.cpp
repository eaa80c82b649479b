#include "pitside/cli/config_flags.hpp"

#include "pitside/cli/streams.hpp"

namespace pitside::cli {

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

venue::Config ConfigFlags::read(venue::Config config) const {
    if (file_) venue::read_config(config, read_small_file(*file_).or_throw<BadInput>(), *file_).or_throw<BadInput>();
    for (const auto& [setting, given] : flags_) {
        if (!given.text && !given.on) continue;
        const Status assigned = setting->assign(config, given.text.value_or("true"));
        if (!assigned) throw BadInput{std::string{setting->flag.name} + ": " + assigned.error().message};
    }
    return config;
}

}  // namespace pitside::cli
