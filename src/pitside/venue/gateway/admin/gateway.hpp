#pragma once

#include <deque>

#include "pitside/transport/server/server.hpp"
#include "pitside/venue/gateway/access.hpp"
#include "pitside/venue/gateway/admin/history/busts.hpp"
#include "pitside/venue/gateway/admin/listings.hpp"
#include "pitside/venue/gateway/admin/operation.hpp"
#include "pitside/venue/gateway/admin/operation_report.hpp"
#include "pitside/venue/gateway/admin/status.hpp"
#include "pitside/venue/gateway/gateway.hpp"
#include "pitside/venue/shards/transfer_service.hpp"

namespace pitside::venue {

/// The JSON routes of docs/admin.md, for callers with an admin's token.
class AdminGateway final : public Gateway {
public:
    /// `mode` and `disk` are for the status.
    AdminGateway(const GatewayServices& services, std::string_view mode, const DiskStatus& disk);

    void serve_on(const GatewayPort& port) override;
    void on_room_changed(const ServedShard& shard) override;

private:
    /// An operation on its way through the journals.
    struct Pending {
        OperationReport report;
        Duration valid_for{};
    };

    struct Unanswered {
        transport::RequestId request;
        /// The shards whose commands it waits for.
        std::vector<const ServedShard*> awaited;
        /// Null for a script, a bust or a transfer, which word their own answers.
        std::unique_ptr<Pending> pending;
    };

    void serve(const transport::ServerRequest& request);
    void take(const transport::ServerRequest& request);
    void respond(transport::RequestId request, transport::HttpResponse response);

    /// Nothing unless it is refused.
    std::optional<transport::HttpResponse> list(transport::RequestId request, const ServedShard* only,
                                                std::string_view name, std::string_view query);
    void advance_listing();

    /// Nothing if the answer has to wait for the journal.
    std::optional<transport::HttpResponse> submit(const Key& caller, std::string_view op, const ServedShard* shard,
                                                  const transport::ServerRequest& request);
    std::optional<transport::HttpResponse> transfer(const Key& caller, const transport::ServerRequest& request);
    std::optional<transport::HttpResponse> bust(const Key& caller, const transport::ServerRequest& request);
    void await(transport::RequestId request, const ServedShard* shard);
    [[nodiscard]] Unanswered* find(transport::RequestId request) noexcept;
    [[nodiscard]] Unanswered* find_awaiting(transport::RequestId request, const ServedShard& shard) noexcept;

    void start(transport::RequestId request, const Key& caller, const AdminOperation& operation);
    void on_answer(transport::RequestId request, const ServedShard& shard, const Command& command, Outcome outcome,
                   const Effects& effects);
    void finish(Unanswered& waiting, const ServedShard& shard, const Command& command, Outcome outcome,
                std::span<const Event> events);
    void respond_if_done(const Unanswered& waiting);

    [[nodiscard]] std::string describe_new_key(const Key& key, Duration valid_for) const;

    transport::Loop& loop_;
    const Shards& shards_;
    TransferService& transfer_service_;
    const Keyring& keyring_;
    std::string mode_;
    const DiskStatus& disk_;
    transport::Server* server_ = nullptr;
    script::Reader reader_;
    Busts busts_{shards_};
    std::deque<Unanswered> unanswered_;
    std::size_t waiting_bytes_ = 0;
    /// The first gets a slice in each turn of the loop.
    std::deque<std::pair<transport::RequestId, Listing>> listings_;
    transport::Timer listing_timer_;
};

}  // namespace pitside::venue
