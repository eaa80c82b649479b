#pragma once

#include <librdkafka/rdkafka.h>

#include <functional>
#include <memory>
#include <span>

#include "pitside/venue/history/kafka/access.hpp"

namespace pitside::venue::history::kafka {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// A producer or consumer of librdkafka's. Its callbacks are called only from within that library's calls to poll.
class Client {
public:
    /// The user's properties override `own`.
    [[nodiscard]] static Result<std::unique_ptr<Client>> open(rd_kafka_type_t type, const Access& access,
                                                              const Properties& own);
    [[nodiscard]] static Status check(const Properties::value_type& property);

    Client() = default;
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    /// It waits for no broker, and drops what is not yet delivered.
    ~Client();

    [[nodiscard]] rd_kafka_t* handle() const noexcept { return handle_; }

    /// Why a connection last failed, if one has since the last call.
    [[nodiscard]] std::string take_trouble() noexcept { return std::exchange(trouble_, {}); }

    /// With the trouble, which says more than a time-out does.
    [[nodiscard]] Error failure(std::string_view doing, rd_kafka_resp_err_t code);

    std::function<void(const rd_kafka_message_t&)> on_delivery;
    /// It is given all the partitions that are now its own, and sets where each starts. With false, it takes none.
    std::function<bool(std::span<rd_kafka_topic_partition_t>)> on_assigned;

private:
    void set_callbacks(rd_kafka_conf_t* configuration, rd_kafka_type_t type);

    rd_kafka_t* handle_ = nullptr;
    std::string trouble_;
};

[[nodiscard]] inline Owned<rd_kafka_topic_partition_list_t> partition_list(const std::string& topic, int partition) {
    Owned<rd_kafka_topic_partition_list_t> list{rd_kafka_topic_partition_list_new(1),
                                                rd_kafka_topic_partition_list_destroy};
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition);
    return list;
}

}  // namespace pitside::venue::history::kafka
