#pragma once

#include "pitside/venue/history/kafka/message.hpp"
#include "pitside/venue/history/kafka/subscription.hpp"
#include "pitside/venue/history/postgres/tables.hpp"
#include "pitside/venue/history/sink/sink.hpp"

namespace pitside::venue::history::sink {

/// The messages that one transaction will store: their rows, marks and offsets, and those that cannot be read.
class Intake {
public:
    Intake(std::string topic, postgres::Connection& connection) : topic_{std::move(topic)}, connection_{connection} {}

    [[nodiscard]] Result<kafka::Offsets> stored_offsets();

    void add(const kafka::Delivery& delivery);
    [[nodiscard]] bool empty() const noexcept { return messages_ == 0; }
    [[nodiscard]] bool full() const noexcept;

    /// All of it or none. After a failure, it is of no more use.
    [[nodiscard]] Status commit(Tally& tally);

private:
    struct SetAside {
        std::int32_t partition = 0;
        std::int64_t offset = 0;
        std::int64_t messages = 1;
        std::string reason;
        Cell value;
    };

    [[nodiscard]] std::uint64_t store_set_aside();
    void store_marks(ShardId shard, const std::map<std::int32_t, kafka::Mark>& marks);

    std::string topic_;
    postgres::Connection& connection_;
    kafka::MessageReader reader_;
    kafka::Message message_;

    std::uint64_t messages_ = 0;
    postgres::RowBatch rows_;
    /// The latest, by shard and partition. Each shard that has rows is here too.
    std::map<ShardId, std::map<std::int32_t, kafka::Mark>> marks_;
    std::vector<SetAside> set_aside_;
    kafka::Offsets offsets_;
};

}  // namespace pitside::venue::history::sink
