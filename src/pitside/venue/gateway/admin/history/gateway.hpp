#pragma once

#include <map>
#include <set>

#include "pitside/transport/server/server.hpp"
#include "pitside/venue/gateway/admin/history/query.hpp"
#include "pitside/venue/gateway/gateway.hpp"
#include "pitside/venue/history/client.hpp"

namespace pitside::venue {

/// The routes that read history: statements, for an admin or the account itself, and the operators' commands.
class HistoryGateway final : public Gateway {
public:
    explicit HistoryGateway(const GatewayServices& services);

    void serve_on(const GatewayPort& port) override;

private:
    /// A request that has been read, and whose caller is known.
    struct Asked {
        transport::Server& server;
        transport::RequestId request;
        Key caller;
        bool is_admins = false;
        const ServedShard& shard;
        HistoryQuery query;
    };

    enum class Route : std::uint8_t { own_statement, statement, operations };

    // Each returns the answer, unless that has to wait.
    using Response = std::optional<transport::HttpResponse>;
    [[nodiscard]] Response take(transport::Server& server, Route route, const transport::ServerRequest& request);
    [[nodiscard]] Response make_statement(const Asked& asked);
    [[nodiscard]] Response list_operations(const Asked& asked);

    /// Once the step has been repeated to its end, the request gets what `answer` gives.
    [[nodiscard]] Response read(const Asked& asked, const history::Step& step,
                                std::function<transport::HttpResponse()> answer);

    const Shards& shards_;
    const Keyring& keyring_;
    std::map<const ServedShard*, HistoryClient> histories_;
    /// Whose requests are being answered. An admin's is `none`.
    std::multiset<AccountId> busy_;
    std::size_t waiting_for_cluster_ = 0;
};

}  // namespace pitside::venue
