#pragma once

#include <map>

#include "pitside/protocol/auth/master_secret.hpp"

namespace pitside::auth {

/// The master secrets that a node has. The journal says which generations work.
struct MasterSecrets {
    using Generations = std::map<std::uint32_t, MasterSecret>;

    static constexpr std::size_t max_text_size = 8192;

    /// The one in force.
    MasterSecret current;
    /// Empty until the secret is first changed in place.
    Generations generations;

    /// `current` stands in for a generation that it lacks.
    [[nodiscard]] const MasterSecret& of(std::uint32_t generation) const noexcept {
        const auto found = generations.find(generation);
        return found == generations.end() ? current : found->second;
    }
};

/// The content of their file, which names its format's version. With none, it is empty.
[[nodiscard]] std::string to_text(const MasterSecrets::Generations& generations);
[[nodiscard]] Result<MasterSecrets::Generations> parse_generations(std::string_view text);

}  // namespace pitside::auth
