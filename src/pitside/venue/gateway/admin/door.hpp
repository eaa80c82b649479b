#pragma once

#include <deque>

#include "pitside/protocol/script/reader.hpp"
#include "pitside/protocol/script/subject.hpp"
#include "pitside/transport/server/server.hpp"
#include "pitside/venue/gateway/access.hpp"
#include "pitside/venue/shards/teller.hpp"

namespace pitside::venue {

/// The routes that only a demo or a sandbox has: faults, scenarios and the reset.
struct PracticeRoutes {
    /// For the status.
    std::string_view mode = "venue";
    /// Is given the request of an admin, and returns nothing if it answers later. A normal venue has none.
    std::function<std::optional<transport::HttpResponse>(std::string_view route, const transport::ServerRequest&)>
        serve;
};

/// The JSON routes of docs/admin.md, for callers with an admin's token.
class AdminDoor {
public:
    AdminDoor(transport::Loop& loop, const Shards& shards, Teller& teller, const auth::MasterSecret& master,
              transport::Server& server, PracticeRoutes practice);

    /// What a shard's sequencer tells its listener.
    void on_room_changed(const ServedShard& shard);

private:
    /// A command on its way through the journal.
    struct Pending {
        transport::RequestId request;
        script::Subject subject;
        /// For a new key: how long its first token lasts.
        Duration valid_for{};
        const ServedShard* shard = nullptr;
    };

    struct Translated {
        Action action;
        Pending pending;
    };

    struct Unanswered {
        transport::RequestId request;
        /// Once it waits for a command of that shard.
        const ServedShard* shard = nullptr;
    };

    void serve(const transport::ServerRequest& request);
    void take(const transport::ServerRequest& request);
    void respond(transport::RequestId request, const transport::HttpResponse& response);
    [[nodiscard]] Result<Key> caller_of(const transport::ServerRequest& request) const;

    /// Nothing if the answer has to wait for the journal.
    std::optional<transport::HttpResponse> submit(const Key& caller, std::string_view op, const ServedShard* shard,
                                                  const transport::ServerRequest& request);
    std::optional<transport::HttpResponse> transfer(const Key& caller, const transport::ServerRequest& request);
    void await(transport::RequestId request, const ServedShard* shard);

    /// `shard` is null if the request names none, and the op's market must then tell.
    Result<Translated> translate_op(std::string_view op, std::string_view body, const ServedShard* shard);
    Result<Translated> translate_new_key(std::string_view body);
    Result<Translated> translate_revocation(std::string_view body);

    void answer(const Pending& pending, const Command& command, Outcome outcome, std::span<const Event> events);
    [[nodiscard]] std::string describe_new_key(const Key& key, Duration valid_for) const;

    transport::Loop& loop_;
    const Shards& shards_;
    Teller& teller_;
    const auth::MasterSecret& master_;
    transport::Server& server_;
    PracticeRoutes practice_;
    script::Reader reader_;
    std::deque<Unanswered> unanswered_;
    std::size_t waiting_bytes_ = 0;
};

}  // namespace pitside::venue
