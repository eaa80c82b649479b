#pragma once

#include <span>
#include <vector>

#include "pitside/protocol/fix/reports.hpp"
#include "pitside/venue/core/core.hpp"

// The messages that a command gives a named session: the same live and in a resend, and as many as the core numbers in
// orders/numbering.hpp.
namespace pitside::venue {

class ReportRecipient {
public:
    /// Its next message, which the caller finishes.
    [[nodiscard]] virtual fix::Writer begin_message(std::string_view type) = 0;

    /// For a report that it has been sent.
    virtual void on_order_changed(const ReportedOrder& /*state*/) {}

protected:
    ~ReportRecipient() = default;
};

/// Who is told of each account's orders.
class ReportAudience {
public:
    void add(AccountId account, ReportRecipient& recipient);
    void remove(AccountId account, ReportRecipient& recipient);

    /// The execution reports of the command that `core` has just applied.
    void report(const Core& core, const Command& command, Outcome outcome, const Effects& effects) {
        if (count_ != 0 && !effects.empty()) report_any(core, command, outcome, effects);
    }

private:
    [[nodiscard]] std::span<ReportRecipient* const> of(AccountId account) const noexcept;
    void tell(AccountId account, auto write);
    void report_any(const Core& core, const Command& command, Outcome outcome, const Effects& effects);
    void report_notices(const Core& core, const Effects& effects);

    /// By account.
    std::vector<std::vector<ReportRecipient*>> recipients_;
    std::size_t count_ = 0;
    std::optional<fix::ReportWriter> writer_;
};

/// What a session's own command gets after its reports, if anything. It is no `NoteSession`.
void send_answer(ReportRecipient& asker, const Core& core, const Command& command, Outcome outcome);

/// As `NoteSession::message` holds it. Empty if it is too long.
[[nodiscard]] decltype(NoteSession::message) to_note(const fix::Reply& reply);
[[nodiscard]] fix::Reply from_note(const NoteSession& note);

}  // namespace pitside::venue
