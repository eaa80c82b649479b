#include "pitside/venue/history/kafka/subscription.hpp"

#include <fmt/core.h>

#include "pitside/base/log.hpp"

namespace pitside::venue::history::kafka {
namespace {

constexpr std::chrono::seconds warning_interval{10};
constexpr std::chrono::seconds leaving_time{2};
constexpr int leaving_poll_ms = 20;
constexpr std::chrono::seconds longest_silence{2};
constexpr int probe_timeout_ms = 2000;

}  // namespace

Subscription::Subscription(const Access& access, const std::string& group, std::function<Result<Offsets>()> stored)
    : topic_{access.topic}, stored_{std::move(stored)} {
    auto client = Client::open(RD_KAFKA_CONSUMER, access,
                               {{"group.id", group},
                                {"enable.auto.commit", "false"},
                                {"auto.offset.reset", "earliest"},
                                {"partition.assignment.strategy", "range"},
                                {"session.timeout.ms", "10000"},
                                {"heartbeat.interval.ms", "1000"},
                                // To notice a new topic or partition.
                                {"topic.metadata.refresh.interval.ms", "2000"},
                                {"metadata.max.age.ms", "900000"},
                                // Once its queue is full, librdkafka may fetch nothing for a second.
                                {"queued.min.messages", "500000"},
                                {"queued.max.messages.kbytes", "131072"}});
    if (!client) {
        status_ = client.error();
        return;
    }
    client_ = std::move(*client);
    client_->on_assigned = [this](std::span<rd_kafka_topic_partition_t> assigned) { return start(assigned); };
    rd_kafka_poll_set_consumer(client_->handle());
    const auto code = rd_kafka_subscribe(client_->handle(), partition_list(topic_, RD_KAFKA_PARTITION_UA).get());
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        status_ = Error{fmt::format("cannot subscribe: {}", rd_kafka_err2str(code))};
}

Subscription::~Subscription() {
    if (!client_) return;
    // The plain way to close has no time limit.
    const Owned<rd_kafka_queue_t> queue{rd_kafka_queue_new(client_->handle()), rd_kafka_queue_destroy};
    const Owned<rd_kafka_error_t> refusal{rd_kafka_consumer_close_queue(client_->handle(), queue.get()),
                                          rd_kafka_error_destroy};
    const Instant deadline = std::chrono::steady_clock::now() + leaving_time;
    while (!refusal && rd_kafka_consumer_closed(client_->handle()) == 0 &&
           std::chrono::steady_clock::now() < deadline) {
        // As events, since messages that were fetched come here too, and librdkafka has no callback for those.
        const Owned<rd_kafka_event_t> event{rd_kafka_queue_poll(queue.get(), leaving_poll_ms), rd_kafka_event_destroy};
        if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_REBALANCE) rd_kafka_assign(client_->handle(), nullptr);
    }
}

Result<bool> Subscription::poll(std::chrono::milliseconds timeout, FunctionRef<void(const Delivery&)> take) {
    if (!status_) return status_.error();
    const Owned<rd_kafka_message_t> message{
        rd_kafka_consumer_poll(client_->handle(), static_cast<int>(timeout.count())), rd_kafka_message_destroy};
    if (!message) {
        warn(client_->take_trouble());
        return false;
    }
    if (message->err == RD_KAFKA_RESP_ERR__FATAL) return Error{rd_kafka_message_errstr(message.get())};
    if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
        warn(rd_kafka_message_errstr(message.get()));
        return false;
    }
    heard_at_ = std::chrono::steady_clock::now();
    const std::int64_t expected = std::exchange(next_[message->partition], message->offset + 1);
    take({.partition = message->partition,
          .offset = message->offset,
          .missed = std::max<std::int64_t>(message->offset - expected, 0),
          .value = {static_cast<const char*>(message->payload), message->len}});
    return true;
}

bool Subscription::in_touch() {
    const Instant time = std::chrono::steady_clock::now();
    if (time - heard_at_ < longest_silence) return true;
    const rd_kafka_metadata_t* answer = nullptr;
    if (rd_kafka_metadata(client_->handle(), 0, nullptr, &answer, probe_timeout_ms) != RD_KAFKA_RESP_ERR_NO_ERROR) {
        return false;
    }
    rd_kafka_metadata_destroy(answer);
    heard_at_ = time;
    return true;
}

std::int64_t Subscription::lag() const noexcept {
    std::int64_t total = 0;
    for (const auto& [partition, next] : next_) {
        std::int64_t low = 0;
        std::int64_t high = 0;
        rd_kafka_get_watermark_offsets(client_->handle(), topic_.c_str(), partition, &low, &high);
        total += std::max<std::int64_t>(high - next, 0);
    }
    return total;
}

bool Subscription::start(std::span<rd_kafka_topic_partition_t> assigned) {
    next_.clear();
    if (assigned.empty()) return true;
    auto stored = stored_();
    if (!stored) {
        status_ = stored.error();
        return false;
    }
    for (rd_kafka_topic_partition_t& entry : assigned)
        entry.offset = next_[entry.partition] = (*stored)[entry.partition];
    log::info(fmt::format("reading {} of the partitions of {}", assigned.size(), topic_));
    return true;
}

void Subscription::warn(const std::string& trouble) {
    const Instant time = std::chrono::steady_clock::now();
    if (trouble.empty() || time < quiet_until_) return;
    quiet_until_ = time + warning_interval;
    log::warning("Kafka: " + trouble);
}

}  // namespace pitside::venue::history::kafka
