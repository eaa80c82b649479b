#include "pitside/base/log.hpp"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <atomic>
#include <locale>

#include "pitside/base/json_writer.hpp"
#include "pitside/base/log_format.hpp"
#include "pitside/base/text.hpp"

namespace pitside::log {
namespace {

std::atomic<Format> chosen_format{Format::text};

spdlog::logger make_logger(const std::string& pattern) {
    spdlog::logger made{"pitside", std::make_shared<spdlog::sinks::stderr_color_sink_mt>()};
    made.set_pattern(pattern, spdlog::pattern_time_type::utc);
    return made;
}

/// JSON must be UTF-8, which a path or a peer's text need not be. A stray byte is written as `\xNN`.
std::string json_string(std::string_view message) {
    const auto& decoder = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
    std::string sound;
    while (true) {
        std::mbstate_t state{};
        const auto* const first = reinterpret_cast<const char8_t*>(message.data());
        const std::size_t size = decoder.length(state, first, first + message.size(), message.size());
        sound += message.substr(0, size);
        if (size == message.size()) break;
        sound += fmt::format("\\x{:02x}", static_cast<unsigned char>(message[size]));
        message.remove_prefix(size + 1);
    }
    std::string json;
    JsonWriter{json}.value(sound);
    return json;
}

void write(spdlog::level::level_enum level, std::string_view message) {
    static spdlog::logger text = make_logger("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v");
    static spdlog::logger json = make_logger(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%v})");
    if (format() == Format::json) return json.log(level, json_string(printable(message)));
    text.log(level, printable(message));
}

}  // namespace

void set_format(Format format) { chosen_format = format; }
Format format() { return chosen_format; }

void info(std::string_view message) { write(spdlog::level::info, message); }
void warning(std::string_view message) { write(spdlog::level::warn, message); }
void error(std::string_view message) { write(spdlog::level::err, message); }

}  // namespace pitside::log
