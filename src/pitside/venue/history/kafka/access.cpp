#include "pitside/venue/history/kafka/access.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/text.hpp"
#include "pitside/base/text_file.hpp"
#include "pitside/base/trim.hpp"
#include "pitside/venue/history/kafka/client.hpp"

namespace pitside::venue::history::kafka {
namespace {

constexpr std::size_t max_properties_size = 1 << 20;

/// Those that a publisher or a sink sets for itself, under each of their names.
constexpr auto reserved_properties = std::to_array<std::string_view>(
    {"acks", "request.required.acks", "enable.idempotence", "enable.gapless.guarantee", "transactional.id",
     "message.timeout.ms", "delivery.timeout.ms", "delivery.report.only.error", "bootstrap.servers",
     "metadata.broker.list", "group.id", "enable.auto.commit", "auto.offset.reset", "partition.assignment.strategy"});

Status add_property(std::string_view line, Properties& properties) {
    const std::size_t equals = line.find('=');
    if (equals == line.npos) return Error{"a line is name=value, such as security.protocol=ssl"};
    const std::string_view name = trimmed(line.substr(0, equals));
    if (std::ranges::count(reserved_properties, name.starts_with("topic.") ? name.substr(6) : name) != 0) {
        return Error{fmt::format("{} is Pitside's to set", quote(name))};
    }
    return Client::check(properties.emplace_back(name, trimmed(line.substr(equals + 1))));
}

}  // namespace

Result<Properties> parse_properties(std::string_view text) {
    Properties properties;
    for (int number = 1; !text.empty(); ++number) {
        const std::size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
        const std::string_view line = trimmed(text.substr(0, text.find('\n')), " \t\r");
        text.remove_prefix(end);
        if (line.empty() || line.starts_with('#')) continue;
        if (const Status added = add_property(line, properties); !added) {
            return Error{fmt::format("{}: {}", number, added.error().message)};
        }
    }
    return properties;
}

Result<Access> read_access(const KafkaOptions& options) {
    Access access{options.topic};
    if (const std::string& file = options.properties_file; !file.empty()) {
        const auto text = read_text(file, max_properties_size);
        if (!text) return text.error();
        auto properties = parse_properties(*text);
        if (!properties) return Error{fmt::format("{}:{}", file, properties.error().message)};
        access.properties = std::move(*properties);
        // Only making a client opens the certificates, and shows properties that contradict each other.
        const auto trial = Client::open(RD_KAFKA_PRODUCER, access, {{"enable.idempotence", "true"}});
        if (!trial) return Error{fmt::format("{}: {}", file, trial.error().message)};
    }
    access.properties.emplace_back("bootstrap.servers", options.brokers);
    return access;
}

}  // namespace pitside::venue::history::kafka
