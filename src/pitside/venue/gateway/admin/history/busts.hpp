#pragma once

#include <map>

#include "pitside/protocol/script/reader.hpp"
#include "pitside/transport/http/message.hpp"
#include "pitside/venue/history/client.hpp"
#include "pitside/venue/shards/shards.hpp"

namespace pitside::venue {

/// The route `bust`. It finds each trade in history, and gives the command that takes it back.
class Busts {
public:
    using Answer = std::function<void(const transport::HttpResponse&)>;

    struct Request {
        const ServedShard* shard = nullptr;
        MarketId market{};
        std::uint64_t first = 0;
        std::uint64_t last = 0;
        Why why;
    };

    explicit Busts(const Shards& shards);

    /// Or else the answer that refuses it.
    [[nodiscard]] Result<Request, transport::HttpResponse> read(script::Reader& reader, std::string_view body) const;

    /// Newest first, and each by itself, up to the first that fails.
    void start(const Request& request, KeyId caller, Answer respond);

private:
    const Shards& shards_;
    std::map<const ServedShard*, HistoryClient> histories_;
};

}  // namespace pitside::venue
