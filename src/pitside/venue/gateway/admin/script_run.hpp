#pragma once

#include "pitside/transport/server/server.hpp"
#include "pitside/venue/cluster/sequencer.hpp"

namespace pitside::venue {

/// `POST /admin/v1/script`: carries out the order script in the request's body, and answers with all its events. If
/// any line is no command, none is carried out.
void run_script(Sequencer& sequencer, KeyId caller, transport::Server& server, const transport::ServerRequest& request);

}  // namespace pitside::venue
