#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "pitside/base/function_ref.hpp"
#include "pitside/base/time.hpp"

namespace pitside::trader {

/// What was sent on a venue's connections and has no answer yet, by an id that counts from 1. An answer that comes
/// after 8,192 later calls is dropped, and the trader then asks about its order.
template <class Call>
class PendingCalls {
public:
    struct Entry {
        /// Zero once it is answered.
        std::uint64_t id = 0;
        std::size_t connection = 0;
        Instant sent;
        Call call;
    };

    [[nodiscard]] std::uint64_t next_id() const noexcept { return last_id_ + 1; }

    void add(std::size_t connection, Instant sent, const Call& call) noexcept {
        ++last_id_;
        entries_[last_id_ % size] = {last_id_, connection, sent, call};
        // The next entry was last used long ago, and the system call that sends an order waits for its stores.
        const auto* const next = reinterpret_cast<const char*>(&entries_[(last_id_ + 1) % size]);
        for (std::size_t line = 0; line < sizeof(Entry) + 63; line += 64)
            __builtin_prefetch(next + std::min(line, sizeof(Entry) - 1), 1);
    }

    /// Nothing for an answer that is repeated, or is to no call of that connection.
    [[nodiscard]] std::optional<Entry> take(std::uint64_t id, std::size_t connection) noexcept {
        Entry& entry = entries_[id % size];
        if (id == 0 || entry.id != id || entry.connection != connection) return std::nullopt;
        const Entry answered = entry;
        entry.id = 0;
        return answered;
    }

    /// Takes all of a connection's, oldest first. `lost` may add others.
    void abandon(std::size_t connection, FunctionRef<void(const Call&)> lost) {
        for (std::uint64_t id = last_id_ < size ? 1 : last_id_ - size + 1, last = last_id_; id <= last; ++id) {
            if (const auto entry = take(id, connection)) lost(entry->call);
        }
    }

private:
    static constexpr std::size_t size = 8192;

    std::vector<Entry> entries_{size};
    std::uint64_t last_id_ = 0;
};

}  // namespace pitside::trader
