#pragma once

#include <cstdint>
#include <vector>

#include "pitside/base/line_reader.hpp"
#include "pitside/base/time.hpp"
#include "pitside/model/terms.hpp"

namespace pitside::lobster {

enum class MessageType : std::uint8_t { add = 1, reduce, remove, execute, execute_hidden, cross, halt };

/// One row of a LOBSTER message file, which lists what happened in one stock's Nasdaq book.
struct Message {
    MessageType type{};
    /// Of the resting order.
    Side side{};
    std::uint64_t order = 0;
    std::int64_t shares = 0;
    /// In ten-thousandths of a dollar.
    std::int64_t price = 0;
    /// After midnight.
    Duration time{};
};

inline constexpr std::size_t most_messages = 50'000'000;

/// The rows that change the visible book (types 1 to 4). Columns may be set apart by commas, semicolons, tabs, bars or
/// spaces, and may be quoted. Titles and a header may come first, and a header that names the columns may order them.
[[nodiscard]] Result<std::vector<Message>> read_messages(LineReader& file);

}  // namespace pitside::lobster
