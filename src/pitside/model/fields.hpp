#pragma once

#include <tuple>

/// Lists a struct's members in the order in which they are stored and sent. Add new members at the end: a reader
/// takes what is missing there as zero, so rarely used members go last, and zero is every member's default.
#define PITSIDE_FIELDS(...)                                                \
    static constexpr const char* field_names = #__VA_ARGS__;               \
    [[nodiscard]] auto fields() noexcept { return std::tie(__VA_ARGS__); } \
    [[nodiscard]] auto fields() const noexcept { return std::tie(__VA_ARGS__); }
