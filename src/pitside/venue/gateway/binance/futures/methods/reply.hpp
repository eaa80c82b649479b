#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pitside/venue/gateway/binance/waits.hpp"

namespace pitside::venue::binance_gateway::futures {

/// Where the answer about one order goes: to its call, or to its place among the answers of a batch.
class Reply {
public:
    Reply() = default;

    /// One for each order of a batch. The call has its answer once each has had its own.
    [[nodiscard]] static std::vector<Reply> for_batch(std::size_t orders);

    void answer(Call& call, WriteJson write) const { batch_ ? keep(call, write) : call.answer(write); }
    void fail(Call& call, const Failure& failure) const;

private:
    struct Batch {
        std::vector<std::string> answers;
        std::size_t unanswered = 0;
    };

    void keep(Call& call, WriteJson write) const;

    std::shared_ptr<Batch> batch_;
    std::size_t place_ = 0;
};

/// The JSON array in the parameter of this name, with 1 to `most` items. If there is none, the call has failed.
[[nodiscard]] std::optional<JsonDocument> read_batch(Call& call, std::string_view name, std::size_t most,
                                                     const Failure& too_many);

}  // namespace pitside::venue::binance_gateway::futures
