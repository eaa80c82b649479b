#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pitside/model/catalog.hpp"
#include "pitside/model/command.hpp"

namespace pitside::script {

/// What a command was about, to be told if it is rejected. What does not apply is empty.
struct Subject {
    /// Words for a person, in case the core gives this reason.
    struct Explanation {
        Reason reason{};
        std::string message;
    };

    std::string_view op;
    std::string account;
    std::string id;
    std::string market;
    std::string asset;
    std::vector<Explanation> explanations;
};

/// For a command that comes from no script, such as one in a journal.
[[nodiscard]] Subject subject_of(const Action& action, const Catalog& catalog);

}  // namespace pitside::script
