#pragma once

#include <string_view>

#include "pitside/transport/http/message.hpp"
#include "pitside/venue/cluster/sequencer.hpp"

namespace pitside::venue {

/// The answer to `GET /admin/v1/NAME?QUERY`. `mode` is for the status.
[[nodiscard]] transport::HttpResponse list(const Sequencer& sequencer, std::string_view mode, std::string_view name,
                                           std::string_view query);

}  // namespace pitside::venue
