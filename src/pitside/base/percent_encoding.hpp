#pragma once

#include <string>
#include <string_view>

namespace pitside {

/// Decodes `%NN`, and `+` as a space. A malformed escape stays as it is.
[[nodiscard]] std::string percent_decode(std::string_view text);
[[nodiscard]] std::string percent_encode(std::string_view text);

/// A letter, a digit or one of `-._~`: what a URL holds as it is.
[[nodiscard]] bool is_unreserved(char c) noexcept;

}  // namespace pitside
