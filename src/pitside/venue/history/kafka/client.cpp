#include "pitside/venue/history/kafka/client.hpp"

#include <fmt/core.h>

#include <array>

#include "pitside/base/text.hpp"

namespace pitside::venue::history::kafka {
namespace {

using ErrorText = std::array<char, 512>;

Owned<rd_kafka_conf_t> new_configuration() { return {rd_kafka_conf_new(), rd_kafka_conf_destroy}; }

Status set_property(rd_kafka_conf_t* configuration, const Properties::value_type& property) {
    ErrorText why{};
    const auto& [name, value] = property;
    if (rd_kafka_conf_set(configuration, name.c_str(), value.c_str(), why.data(), why.size()) == RD_KAFKA_CONF_OK) {
        return {};
    }
    return Error{printable(why.data())};
}

}  // namespace

Result<std::unique_ptr<Client>> Client::open(rd_kafka_type_t type, const Access& access, const Properties& own) {
    const Properties common{{"client.id", "pitside"},
                            {"reconnect.backoff.max.ms", "1000"},
                            {"socket.keepalive.enable", "true"},
                            {"socket.nagle.disable", "true"}};
    auto configuration = new_configuration();
    for (const Properties* const properties : {&common, &own, &access.properties}) {
        for (const auto& property : *properties) {
            if (const Status set = set_property(configuration.get(), property); !set) return set.error();
        }
    }
    auto client = std::make_unique<Client>();
    client->set_callbacks(configuration.get(), type);
    ErrorText why{};
    client->handle_ = rd_kafka_new(type, configuration.get(), why.data(), why.size());
    if (client->handle_ == nullptr) return Error{printable(why.data())};
    std::ignore = configuration.release();  // the handle has taken it
    return client;
}

Status Client::check(const Properties::value_type& property) {
    return set_property(new_configuration().get(), property);
}

Client::~Client() {
    if (handle_ != nullptr) rd_kafka_destroy_flags(handle_, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

Error Client::failure(std::string_view doing, rd_kafka_resp_err_t code) {
    rd_kafka_poll(handle_, 0);
    return {fmt::format("cannot {}: {}{}{}", doing, rd_kafka_err2str(code), trouble_.empty() ? "" : "; ", trouble_)};
}

void Client::set_callbacks(rd_kafka_conf_t* configuration, rd_kafka_type_t type) {
    rd_kafka_conf_set_opaque(configuration, this);
    // What matters in its log also comes as an error, and on the caller's thread.
    rd_kafka_conf_set_log_cb(configuration, nullptr);
    rd_kafka_conf_set_error_cb(configuration, [](rd_kafka_t*, int code, const char* reason, void* self) {
        if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) static_cast<Client*>(self)->trouble_ = reason;
    });
    if (type == RD_KAFKA_PRODUCER) {
        rd_kafka_conf_set_dr_msg_cb(configuration, [](rd_kafka_t*, const rd_kafka_message_t* message, void* self) {
            static_cast<Client*>(self)->on_delivery(*message);
        });
        return;
    }
    rd_kafka_conf_set_rebalance_cb(configuration, [](rd_kafka_t* consumer, rd_kafka_resp_err_t change,
                                                     rd_kafka_topic_partition_list_t* partitions, void* self) {
        const bool assigns = change == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
        const std::span assigned{partitions->elems, assigns ? static_cast<std::size_t>(partitions->cnt) : 0};
        const bool takes = static_cast<Client*>(self)->on_assigned(assigned);
        rd_kafka_assign(consumer, assigns && takes ? partitions : nullptr);
    });
}

}  // namespace pitside::venue::history::kafka
