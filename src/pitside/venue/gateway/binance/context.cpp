#include "pitside/venue/gateway/binance/context.hpp"

#include <fmt/core.h>

namespace pitside::venue::binance_door {

ClientId Context::make_id() {
    if (ids_made_++ == 0) loop.random_bytes(std::as_writable_bytes(std::span{&id_prefix_, 1}));
    return ClientId{fmt::format("{:016x}{:06x}", id_prefix_, ids_made_)};
}

}  // namespace pitside::venue::binance_door
