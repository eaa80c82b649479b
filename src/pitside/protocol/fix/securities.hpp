#pragma once

#include <vector>

#include "pitside/protocol/fix/reports.hpp"

// What a client is told of the markets themselves.
namespace pitside::fix {

/// The answer to a `SecurityListRequest`, in fragments of at most 100 markets.
[[nodiscard]] std::vector<Reply> security_list(const Message& request, const Catalog& catalog);

/// `indication` is given during a call auction.
[[nodiscard]] Reply security_status(std::string_view request_id, const Market& market,
                                    const std::optional<Indication>& indication, bool is_unsolicited);
[[nodiscard]] Reply unknown_security_status(std::string_view request_id, std::string_view symbol);

}  // namespace pitside::fix
