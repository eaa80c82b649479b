#pragma once

#include <memory>

#include "pitside/protocol/json/json.hpp"
#include "pitside/venue/history/store.hpp"

// What a topic holds: one JSON object a message. See docs/kafka.md.
namespace pitside::venue::history::kafka {

/// Raise it with any change but a new field or kind of record, go on reading the old version, and keep its fixture.
constexpr int message_version = 1;

constexpr std::size_t max_message_size = 64 * 1024;
constexpr std::size_t max_text_size = 255;
/// For an operation's `why` and `details`.
constexpr std::size_t max_long_text_size = 32 * 1024;
constexpr std::size_t max_amount_size = 100;

/// It says that all of a shard's messages up to the cursor lie before it, in its partition and the others.
struct Mark {
    Cursor cursor;
    /// How many the topic had. Each gets the same mark.
    std::int32_t partitions = 0;
};

/// Gives `send` a message for each record, in order. The key keeps a market in one partition.
void write_messages(ShardId shard, const Catalog& catalog, std::span<const Record> records,
                    FunctionRef<void(std::string_view key, std::string_view value)> send);

[[nodiscard]] std::string write_mark(ShardId shard, const Mark& mark);

/// What a message means to a store. An update of an order that is still open has no row.
struct Message {
    ShardId shard = 0;
    std::optional<Mark> mark;
    std::optional<Table> table;
    Row row;
};

class MessageReader {
public:
    /// Any bytes give a message that a store will take, or the reason why not.
    [[nodiscard]] Status read(std::string_view value, Message& message);

private:
    JsonParser parser_;
};

}  // namespace pitside::venue::history::kafka
