#pragma once

#include <list>

#include "pitside/venue/gateway/fix/session.hpp"

namespace pitside::venue {

/// Market data. Nothing of it is journalled: its numbers begin anew at each logon, and a gap is mended by new
/// snapshots.
class FixMarketSession final : public FixSession {
public:
    using FixSession::FixSession;

    [[nodiscard]] Readiness prepare(const fix::Message& logon) override;
    void leave() override;

private:
    /// The value of `MDReqRejReason`, and the text.
    struct Rejection {
        char reason;
        std::string text;
    };

    bool is_ready() override;
    bool on_request(const fix::Message& request) override;
    void on_logon(const fix::Message& /*logon*/) override { leave(); }
    void on_resend_request(std::uint64_t first, std::uint64_t last) override;

    [[nodiscard]] std::optional<Rejection> subscribe(const fix::Message& request);
    [[nodiscard]] Result<FixSubscription, Rejection> read_terms(const fix::Message& request);
    void subscribe_to_status(const fix::Message& request);
    void unsubscribe(std::string_view request_id, bool of_status);

    std::list<FixSubscription> started_;
    /// They get their snapshots one a turn, and the client's next request waits for the last.
    std::list<FixSubscription> unstarted_;
};

}  // namespace pitside::venue
