#pragma once

#include <optional>
#include <set>

#include "pitside/venue/gateway/native/gateway.hpp"
#include "pitside/venue/gateway/native/link.hpp"
#include "pitside/venue/gateway/native/lookup.hpp"

namespace pitside::venue {

namespace history {
struct PendingQuery;
}

/// One client of the native gateway: its login, and then its commands and queries, answered in the order they came.
class Connection final : public NativeLink, SessionHolder {
public:
    Connection(NativeGateway& gateway, const GatewayPort& port);
    ~Connection() override { *self_ = nullptr; }

    /// Ends a connection that has not logged in in time, or that keeps falling behind.
    void check_progress(Instant now);

    /// Leaves the session and every subscription at once, and tells the client why.
    void end(native::RefusalCode code, std::string_view cause);

    [[nodiscard]] const Key& caller() const noexcept { return caller_; }

private:
    enum class Stage : std::uint8_t { anonymous, authenticated, joining, joined, open, leaving, ended };

    Progress on_request(const native::Message& message) override;
    Progress on_bad_frame(std::string_view cause) override;
    void on_gone() override;

    void on_joined(SessionId session, Reason reason) override;
    void on_answer(const Command& command, Outcome outcome) override;
    void on_replaced() override;
    void on_session_lost() override;

    /// Until the last slice of its mass cancel.
    void hold_answer(const Command& command, Outcome outcome);
    void release_answer();

    /// Whether the core shows all that any node had answered when this was first asked. If not, the link is woken when
    /// it does. That holds for the message that is first in line, and `Progress::taken` ends it.
    [[nodiscard]] bool is_current();

    // connection_login.cpp
    Progress log_in(const native::Message& message);
    void admit(const native::Login& login);
    [[nodiscard]] bool may_resume(const native::Login& login) const noexcept;
    Progress join(const native::Login& login);
    Progress open_session(const native::Login& login);
    Progress resume_session(const native::Login& login);
    Progress wait_for_room();
    void welcome(std::uint64_t number, const native::Login& login);
    Progress log_out();
    void leave();

    // connection_requests.cpp
    [[nodiscard]] bool is_rate_limited() const noexcept;
    [[nodiscard]] bool within_limits();
    /// If it is not, the link is woken when it is.
    [[nodiscard]] bool is_due(Instant allowed);
    void count_rows(std::size_t rows);
    Progress take_command(const native::Message& message);
    Progress take_query(const native::Message& message);
    void look_up(std::uint64_t number, const auto& query);
    Progress write_rows(std::uint64_t number);
    Progress refuse_command(std::uint64_t request, native::RefusalCode code, std::string_view text);
    void refuse(std::uint64_t number, const native::Refusal& refusal);

    // connection_history.cpp
    void ask_history(std::uint64_t number, native::FindOrder query);
    void ask_history(std::uint64_t number, native::GetPastOrders query);
    void ask_history(std::uint64_t number, native::GetPastTrades query);
    void ask_history(std::uint64_t number, native::GetPastFunding query);
    [[nodiscard]] bool may_see(std::uint64_t number, AccountId& account);
    void ask_store(std::uint64_t number, AccountId account, history::PendingQuery pending);
    Progress collect_history(std::uint64_t number);

    /// Whether all that it has submitted, or must see, has been applied.
    [[nodiscard]] bool settled() const noexcept {
        return gateway_.sequencer_.last_settled() >= barrier_ && !held_answer_;
    }

    NativeGateway& gateway_;
    bool admits_admins_;
    Stage stage_ = Stage::anonymous;
    Instant accepted_;

    Key caller_;
    NativeGateway::AccountUse* account_use_ = nullptr;  // null for an admin
    SessionId session_{};
    native::EventScope scope_{};
    std::set<MarketId> markets_;

    /// Lent to callbacks that may outlive the connection, and nulled when it leaves.
    SessionTable::Joiner self_ = std::make_shared<SessionHolder*>(static_cast<SessionHolder*>(this));
    enum class Currency : std::uint8_t { unknown, asked, confirmed } currency_{};

    Ticket barrier_ = 0;
    std::size_t unanswered_ = 0;
    struct HeldAnswer {
        std::uint64_t request;
        native::Answer answer;
    };
    std::optional<HeldAnswer> held_answer_;
    /// The last command may take slices, and the next one may count on the funds and ids that it frees.
    bool follows_mass_cancel_ = false;
    /// Later commands are dropped until the client sends this one again.
    std::optional<std::uint64_t> refused_request_;
    bool has_dropped_commands_ = false;

    TokenBucket rate_;
    transport::Timer rate_timer_;
    /// While the query that is first in line has rows left.
    std::optional<Lookup> lookup_;
    /// While the query that is first in line waits for history.
    std::shared_ptr<history::PendingQuery> pending_;

    /// The smallest backlog since it went over the limit, and when that was seen.
    std::size_t least_backlog_ = 0;
    Instant gained_ground_;
};

}  // namespace pitside::venue
