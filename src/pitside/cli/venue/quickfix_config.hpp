#pragma once

#include <string>

#include "pitside/sandbox/venue.hpp"

namespace pitside::cli {

/// A configuration for QuickFIX and QuickFIX/J, with the guest's key and a session of each kind.
struct QuickfixConfig {
    /// Writes it and the dictionary into the folder `fix` of the venue's data directory. Throws if it cannot.
    [[nodiscard]] static QuickfixConfig write(const sandbox::PracticeVenue& practice);

    /// Where the FIX port is reached.
    std::string address;
    std::string path;
    std::string text;
};

}  // namespace pitside::cli
