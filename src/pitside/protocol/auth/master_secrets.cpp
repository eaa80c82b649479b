#include "pitside/protocol/auth/master_secrets.hpp"

#include <fmt/core.h>

#include <charconv>

#include "pitside/base/trim.hpp"

namespace pitside::auth {
namespace {

constexpr std::string_view generations_heading = "pitside-secrets-1";

std::string_view take_line(std::string_view& text) noexcept {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    return trimmed(line, " \t\r");
}

}  // namespace

std::string to_text(const MasterSecrets::Generations& generations) {
    std::string text;
    for (const auto& [generation, secret] : generations) text += fmt::format("{} {}", generation, secret.to_text());
    return text.empty() ? text : fmt::format("{}\n{}", generations_heading, text);
}

Result<MasterSecrets::Generations> parse_generations(std::string_view text) {
    MasterSecrets::Generations generations;
    if (!text.empty() && take_line(text) != generations_heading) {
        return Error{fmt::format("this release knows only what begins with \"{}\"", generations_heading)};
    }
    for (int number = 2; !text.empty(); ++number) {
        const std::string_view line = take_line(text);
        if (line.empty()) continue;
        std::uint32_t generation = 0;
        const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), generation);
        const auto secret = MasterSecret::from_text(trimmed(line.substr(end - line.data()), " "));
        if (error != std::errc{} || !secret || !generations.emplace(generation, *secret).second) {
            return Error{fmt::format("line {} is not a new generation's number and its secret", number)};
        }
    }
    return generations;
}

}  // namespace pitside::auth
