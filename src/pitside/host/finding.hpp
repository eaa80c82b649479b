#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pitside::host {

enum class Verdict : std::uint8_t { ok, warn, unknown };

/// What one check found on this machine.
struct Finding {
    std::string_view check;
    std::string_view why;
    /// The command that would mend it.
    std::string fix;
    Verdict verdict = Verdict::unknown;
    std::string found;

    /// The same finding, with its outcome.
    [[nodiscard]] Finding judged(bool ok, std::string what) const {
        return {check, why, fix, ok ? Verdict::ok : Verdict::warn, std::move(what)};
    }
    [[nodiscard]] Finding unknown(std::string cause) const {
        return {check, why, fix, Verdict::unknown, std::move(cause)};
    }
};

}  // namespace pitside::host
