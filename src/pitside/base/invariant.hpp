#pragma once

namespace pitside {

[[noreturn, gnu::cold]] void invariant_broken(const char* condition, const char* file, int line) noexcept;

}  // namespace pitside

/// Ends the process, in release builds too, if the program's own logic is wrong. Never for input.
#define PITSIDE_INVARIANT(condition) \
    ((condition) ? void() : ::pitside::invariant_broken(#condition, __FILE__, __LINE__))
