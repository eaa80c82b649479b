#include "pitside/base/log.hpp"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "pitside/base/text.hpp"

namespace pitside::log {
namespace {

void write(spdlog::level::level_enum level, std::string_view message) {
    static spdlog::logger logger = [] {
        spdlog::logger made{"pitside", std::make_shared<spdlog::sinks::stderr_color_sink_mt>()};
        made.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
        return made;
    }();
    logger.log(level, printable(message));
}

}  // namespace

void info(std::string_view message) { write(spdlog::level::info, message); }
void warning(std::string_view message) { write(spdlog::level::warn, message); }
void error(std::string_view message) { write(spdlog::level::err, message); }

}  // namespace pitside::log
