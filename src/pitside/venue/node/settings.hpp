#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "pitside/base/result.hpp"
#include "pitside/venue/node/config.hpp"

namespace pitside::venue {

/// One part of a `Config`, and how it is read from text, whether that comes from a file or a flag.
struct Setting {
    struct Flag {
        std::string_view name;
        /// Empty for a flag that takes no value, and means "true". That of a list ends with ",...".
        std::string_view placeholder;
        std::string_view help;
    };

    /// Its place in the configuration file, such as "journal.durability".
    std::string_view key;
    std::function<Status(Config&, std::string_view)> assign;
    /// The common settings have a flag too.
    Flag flag;
};

[[nodiscard]] std::span<const Setting> settings();

/// Sets what the TOML text names, and leaves the rest. An error names `file_name` and the line.
[[nodiscard]] Status read_config(Config& config, std::string_view toml, std::string_view file_name);

/// What no single setting shows to be wrong.
[[nodiscard]] Status validate(const Config& config);

}  // namespace pitside::venue
