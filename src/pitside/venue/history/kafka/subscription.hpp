#pragma once

#include <map>

#include "pitside/base/function_ref.hpp"
#include "pitside/base/time.hpp"
#include "pitside/venue/history/kafka/client.hpp"

namespace pitside::venue::history::kafka {

/// The next offset to read, by partition.
using Offsets = std::map<std::int32_t, std::int64_t>;

struct Delivery {
    std::int32_t partition = 0;
    std::int64_t offset = 0;
    /// How many messages just before this one the topic no longer had.
    std::int64_t missed = 0;
    std::string_view value;
};

/// A member of a group that shares a topic's partitions. It keeps no offsets in Kafka: its owner has them.
class Subscription {
public:
    /// `stored` is asked each time that the partitions are dealt out anew.
    Subscription(const Access& access, const std::string& group, std::function<Result<Offsets>()> stored);
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    /// Leaves the group, so that the others need not wait for it.
    ~Subscription();

    /// Whether a message came in time. A broker that is away is logged, and is no failure.
    [[nodiscard]] Result<bool> poll(std::chrono::milliseconds timeout, FunctionRef<void(const Delivery&)> take);

    /// Whether a broker has answered lately. After a silence it asks one, and may wait for a second or two.
    [[nodiscard]] bool in_touch();

    [[nodiscard]] std::size_t partitions() const noexcept { return next_.size(); }

    /// How many messages were yet to be read, when the brokers last said.
    [[nodiscard]] std::int64_t lag() const noexcept;

private:
    bool start(std::span<rd_kafka_topic_partition_t> assigned);
    void warn(const std::string& trouble);

    std::string topic_;
    std::function<Result<Offsets>()> stored_;
    std::unique_ptr<Client> client_;
    Offsets next_;
    Status status_;
    Instant quiet_until_;
    Instant heard_at_;
};

}  // namespace pitside::venue::history::kafka
