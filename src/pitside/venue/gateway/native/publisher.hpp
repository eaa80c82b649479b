#pragma once

#include <span>
#include <vector>

#include "pitside/venue/core/effects.hpp"
#include "pitside/venue/gateway/native/link.hpp"
#include "pitside/venue/gateway/native/recent_events.hpp"
#include "pitside/venue/gateway/session_map.hpp"

namespace pitside::venue {

/// Hands each event to the links that may see it and asked for it. A message is encoded once for all its readers.
class Publisher {
public:
    explicit Publisher(std::size_t resume_bytes) : recent_{resume_bytes} {}

    // A link must stop following before it is destroyed.
    void follow_account(NativeLink& link, AccountId account, bool follow) { accounts_.set(account, link, follow); }
    void follow_market(NativeLink& link, const native::Subscribe& wanted);
    /// The link gets the events that the session's commands cause, in any account.
    void follow_session(NativeLink& link, SessionId session) { causers_.set(session, link); }
    void leave_session(const NativeLink& link, SessionId session);

    void publish(const Command& command, const Effects& effects);

    [[nodiscard]] const RecentEvents& recent() const noexcept { return recent_; }

private:
    template <class Id>
    class Readers {
    public:
        void set(Id id, NativeLink& link, bool reading) {
            const auto index = static_cast<std::size_t>(id);
            if (index >= links_.size()) links_.resize(index + 1);
            std::erase(links_[index], &link);
            if (reading) links_[index].push_back(&link);
        }

        [[nodiscard]] std::span<NativeLink* const> of(Id id) const noexcept {
            const auto index = static_cast<std::size_t>(id);
            return index < links_.size() ? std::span{links_[index]} : std::span<NativeLink* const>{};
        }

    private:
        std::vector<std::vector<NativeLink*>> links_;
    };

    class Publication;

    RecentEvents recent_;
    Readers<AccountId> accounts_;
    Readers<MarketId> trades_;
    Readers<MarketId> depth_;
    Readers<MarketId> marks_;
    Readers<MarketId> statuses_;
    SessionMap<NativeLink> causers_;
};

}  // namespace pitside::venue
