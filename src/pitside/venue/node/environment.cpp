#include "pitside/venue/node/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "pitside/base/log.hpp"
#include "pitside/base/text.hpp"
#include "pitside/venue/node/settings.hpp"

namespace pitside::venue {
namespace {

constexpr std::string_view variable_prefix = "PITSIDE_";

std::string variable_of(const Setting& setting) {
    std::string name{variable_prefix};
    for (const char c : setting.key) name += c == '.' ? '_' : static_cast<char>(std::toupper(c));
    return name;
}

/// An unknown name is no error, as Kubernetes makes up its own for a service called pitside.
void warn_if_misspelt(std::string_view name, const std::vector<std::string>& known) {
    const std::string hint = suggestion(name, std::vector<std::string_view>{known.begin(), known.end()});
    if (!hint.empty()) log::warning("the variable " + quote(name) + " is no setting" + hint);
}

}  // namespace

Status read_environment(Config& config) {
    std::vector<std::string> known(settings().size());
    std::ranges::transform(settings(), known.begin(), variable_of);

    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const std::string_view name = text.substr(0, text.find('='));
        if (!name.starts_with(variable_prefix) || text.size() <= name.size() + 1) continue;
        const auto found = std::ranges::find(known, name);
        if (found == known.end()) {
            warn_if_misspelt(name, known);
            continue;
        }
        const Status assigned = settings()[found - known.begin()].assign(config, text.substr(name.size() + 1));
        if (!assigned) return Error{*found + ": " + assigned.error().message};
    }
    return {};
}

}  // namespace pitside::venue
