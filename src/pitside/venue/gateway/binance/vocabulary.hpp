#pragma once

#include "pitside/protocol/binance/failure.hpp"
#include "pitside/protocol/binance/listing.hpp"
#include "pitside/protocol/binance/parameters.hpp"

// The names of the codec that all of the door uses.
namespace pitside::venue::binance_door {

namespace failures = binance::failures;
using binance::Failure;
using binance::Listing;
using binance::milliseconds_of;
using binance::Parameters;

/// The text of what `write` writes.
[[nodiscard]] std::string to_json(const auto& write) {
    std::string text;
    text.reserve(512);
    JsonWriter json{text};
    write(json);
    return text;
}

}  // namespace pitside::venue::binance_door
