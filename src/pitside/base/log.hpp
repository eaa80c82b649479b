#pragma once

#include <string_view>

/// One line on standard error. Control characters are escaped, so a user's text cannot forge a line.
namespace pitside::log {

void info(std::string_view message);
void warning(std::string_view message);
void error(std::string_view message);

}  // namespace pitside::log
