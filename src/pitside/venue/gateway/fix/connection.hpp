#pragma once

#include "pitside/venue/gateway/fix/session.hpp"

namespace pitside::venue {

/// One client of the FIX gateway: its `Logon`, and then the session that this names.
class FixConnection final : public FixLink {
public:
    /// `all` are the gateway's, which this one is about to join.
    FixConnection(FixContext& context, const std::vector<std::unique_ptr<FixConnection>>& all);

    /// Called several times a second. It ends a connection that has not logged on in time, or that keeps falling
    /// behind.
    void check_progress(Instant now);

    /// With a `Logout`, if it is logged on.
    void end(std::string_view text);

    /// Null until it has proved one.
    [[nodiscard]] const Key* key() const noexcept { return session_ && !is_closed() ? &session_->key() : nullptr; }

private:
    bool on_turn() override { return !is_prepared_ || session_->on_turn(); }
    bool on_message(const fix::Message& message) override;
    void on_bad_input(fix::Frame::Kind kind) override;
    void on_closed() override;

    [[nodiscard]] FixSession::Readiness prepare(const fix::Message& logon);
    [[nodiscard]] std::optional<FixSession::Refusal> admit(const fix::Message& logon);
    [[nodiscard]] Result<Key> authenticate(const fix::Message& logon) const;
    void refuse(const fix::Message& logon, const FixSession::Refusal& refusal);

    const std::vector<std::unique_ptr<FixConnection>>& all_;
    Instant accepted_;
    /// Its two CompIDs.
    Name name_;
    std::unique_ptr<FixSession> session_;
    bool is_prepared_ = false;
    std::size_t last_backlog_ = 0;
};

}  // namespace pitside::venue
