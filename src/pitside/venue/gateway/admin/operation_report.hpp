#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pitside/protocol/script/subject.hpp"
#include "pitside/transport/http/message.hpp"
#include "pitside/venue/shards/shards.hpp"

namespace pitside::venue {

/// Gathers what each command of an operation did, for the one answer.
class OperationReport {
public:
    /// Of one shard's events, over all slices.
    struct Tally {
        std::size_t closed = 0;
        Indication auction;
    };

    OperationReport(const Shards& shards, script::Subject subject) noexcept
        : shards_{shards}, subject_{std::move(subject)} {}

    /// Those of a command, or of a later slice of it.
    void add_events(const ServedShard& shard, Sequence seq, std::span<const Event> events);

    /// Right after the shard's core has finished the command, and its last `events` have been added.
    void add_outcome(const ServedShard& shard, const Command& command, Outcome outcome, std::span<const Event> events);

    /// A shard did not take its command, or did not answer.
    void add_outage(std::string cause);

    /// It has status 200 only if all that was asked has been done.
    [[nodiscard]] transport::HttpResponse response() const;

private:
    void add_sentence(const ServedShard& shard, std::string_view sentence);

    const Shards& shards_;
    script::Subject subject_;
    std::optional<Sequence> seq_;
    std::vector<std::string> sentences_;
    std::vector<std::string> events_;
    std::map<ShardId, Tally> tallies_;
    bool truncated_ = false;
    bool has_outage_ = false;
    Reason first_rejection_{};
    std::optional<bool> moved_;
    std::optional<std::size_t> canceled_;
};

}  // namespace pitside::venue
