#pragma once

#include <string>
#include <utility>
#include <vector>

#include "pitside/base/result.hpp"
#include "pitside/venue/history/options.hpp"

namespace pitside::venue::history::kafka {

/// Settings of librdkafka, by its own names. A later one overrides an earlier one.
using Properties = std::vector<std::pair<std::string, std::string>>;

/// All that it takes to reach a topic.
struct Access {
    std::string topic;
    Properties properties;
};

/// Lines of `name=value`, and comments that begin with `#`. It refuses what librdkafka does, and what the guarantees
/// rest on. An error begins with the line's number.
[[nodiscard]] Result<Properties> parse_properties(std::string_view text);

/// Reads the file of properties, and the certificates that it names. It connects to nothing.
[[nodiscard]] Result<Access> read_access(const KafkaOptions& options);

}  // namespace pitside::venue::history::kafka
