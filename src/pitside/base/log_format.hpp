#pragma once

#include <cstdint>

namespace pitside::log {

/// `json` is an object a line, with `time`, `level` and `message`.
enum class Format : std::uint8_t { text, json };

/// For the whole process, so it is for `main` to choose.
void set_format(Format format);
[[nodiscard]] Format format();

}  // namespace pitside::log
