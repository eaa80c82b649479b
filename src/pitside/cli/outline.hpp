#pragma once

#include <string>
#include <vector>

namespace pitside::cli {

/// What `--help` says of a command and of those below it, as data.
struct Outline {
    struct Option {
        /// Without dashes, it is a positional argument.
        std::string name;
        /// Empty if it takes no value.
        std::string placeholder;
        std::string help;
        std::string default_value;
        bool required = false;

        [[nodiscard]] bool positional() const { return !name.starts_with('-'); }
    };

    std::string name;
    std::string summary;
    /// One or more command lines.
    std::string example;
    std::vector<Option> options;
    std::vector<Outline> subcommands;
};

}  // namespace pitside::cli
