#pragma once

#include "pitside/protocol/binance/failure.hpp"
#include "pitside/protocol/binance/futures/failures.hpp"
#include "pitside/protocol/binance/listing.hpp"
#include "pitside/protocol/binance/parameters.hpp"
#include "pitside/venue/core/core.hpp"

// The names of the codec that all of the gateway uses.
namespace pitside::venue::binance_gateway {

namespace failures = binance::failures;
namespace usdm = binance::futures;
using binance::Dialect;
using binance::Failure;
using binance::Listing;
using binance::Parameters;

/// Each shard counts an account's events for itself, so its number goes in as it does in an order's.
[[nodiscard]] inline std::uint64_t execution_id(const Core& core, std::uint64_t account_seq) noexcept {
    return std::uint64_t{core.shard()} << order_count_bits | account_seq;
}

using WriteJson = FunctionRef<void(JsonWriter&)>;

/// Holds one JSON text after another in the same memory.
class JsonBuffer {
public:
    /// The text lasts until the next call.
    [[nodiscard]] std::string_view write(WriteJson write_value) {
        if (text_.capacity() > kept_capacity) std::string{}.swap(text_);
        text_.clear();
        JsonWriter json{text_};
        write_value(json);
        return text_;
    }

private:
    static constexpr std::size_t kept_capacity = 1 << 20;

    std::string text_;
};

/// The text of what `write` writes.
[[nodiscard]] std::string to_json(const auto& write) {
    std::string text;
    JsonWriter json{text};
    write(json);
    return text;
}

}  // namespace pitside::venue::binance_gateway
