#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "pitside/model/account.hpp"
#include "pitside/model/command.hpp"
#include "pitside/venue/core/book/order_list.hpp"
#include "pitside/venue/core/containers/pool.hpp"
#include "pitside/venue/core/limits.hpp"

namespace pitside::venue::core {

/// The orders that one connection of a session has placed, if that cancels on disconnect.
struct ConnectionOrders {
    OrderList orders;
    /// The connection is gone, and they are being canceled.
    bool is_abandoned = false;
};

struct SessionRecord {
    Session session;
    std::unique_ptr<ConnectionOrders> placed = std::make_unique<ConnectionOrders>();
    /// A ring of the latest, which grows until it is full.
    std::vector<Outcome> outcomes;

    /// The answer to a request that has been applied.
    [[nodiscard]] Outcome recall(std::uint64_t request) const noexcept {
        const bool forgotten = session.last_request - request >= outcomes.size();
        Outcome outcome = forgotten ? Outcome{Reason::already_applied} : outcomes[(request - 1) % remembered_outcomes];
        outcome.repeated = true;
        return outcome;
    }

    /// Uses up the next request number.
    void remember(Outcome outcome) {
        if (session.last_request < remembered_outcomes) [[unlikely]]
            outcomes.emplace_back();
        outcomes[session.last_request++ % remembered_outcomes] = outcome;
    }
};

class Sessions {
public:
    [[nodiscard]] const std::map<SessionId, SessionRecord>& all() const noexcept { return records_; }

    /// Null if there is none. Commands come in runs from one session, so the last one found is tried first.
    [[nodiscard]] SessionRecord* find(SessionId id) noexcept { return id == recent_id_ ? recent_ : look_up(id); }

    SessionRecord& open(const Session& session) {
        look_up(SessionId::none);
        SessionRecord& record = records_[session.id] = {.session = session};
        if (!session.name.empty()) named_[session.account].push_back(&record);
        return record;
    }

    void close(SessionId id) noexcept {
        if (SessionRecord* const record = look_up(id); record != nullptr && !record->session.name.empty()) {
            const auto named = named_.find(record->session.account);
            std::erase(named->second, record);
            if (named->second.empty()) named_.erase(named);
        }
        look_up(SessionId::none);
        records_.erase(id);
    }

    [[nodiscard]] bool has_named() const noexcept { return !named_.empty(); }

    /// Oldest first.
    [[nodiscard]] std::span<SessionRecord* const> named_of(AccountId account) const noexcept {
        const auto found = named_.find(account);
        return found == named_.end() ? std::span<SessionRecord* const>{} : found->second;
    }

private:
    [[gnu::noinline]] SessionRecord* look_up(SessionId id) noexcept {
        const auto found = records_.find(id);
        recent_id_ = id;
        return recent_ = found == records_.end() ? nullptr : &found->second;
    }

    std::map<SessionId, SessionRecord> records_;
    std::map<AccountId, std::vector<SessionRecord*>> named_;
    SessionId recent_id_{};
    SessionRecord* recent_ = nullptr;
};

/// Which connection placed each cancel-on-disconnect order. It is apart from the orders, as many have no need of it.
class SessionOrders {
public:
    void add(ConnectionOrders& placed, OrderRef ref) {
        entries_.make_room_for(ref);
        entries_[ref].placed = &placed;
        placed.orders.append(ref, LinksOf{entries_});
    }

    void remove(OrderRef ref) noexcept { list_of(ref).orders.remove(ref, LinksOf{entries_}); }

    [[nodiscard]] OrderRef next(OrderRef ref) const noexcept { return entries_[ref].links.next; }
    [[nodiscard]] ConnectionOrders& list_of(OrderRef ref) const noexcept { return *entries_[ref].placed; }

private:
    struct Entry {
        Links links;
        ConnectionOrders* placed = nullptr;
    };

    struct LinksOf {
        Column<Entry, OrderRef>& entries;

        Links& operator()(OrderRef ref) const noexcept { return entries[ref].links; }
    };

    Column<Entry, OrderRef> entries_;
};

}  // namespace pitside::venue::core
