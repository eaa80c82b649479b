#pragma once

#include <deque>
#include <optional>

#include "pitside/venue/cluster/roles/journal_sender.hpp"

namespace pitside::venue {

/// A primary's end of the link to one other node, and what it knows of that node.
class Downstream final : PeerLink::Handler {
public:
    Downstream(NodeContext& node, std::unique_ptr<PeerLink> link, const peer::Hello& hello, SessionId session);

    /// Sends what is new: batches, the commit point and the round, and the answers to confirmed questions.
    void flush(const peer::Beat& beat, std::uint64_t confirmed_round);
    /// Only the beat, if it is due or has changed.
    void tell(const peer::Beat& beat);
    void on_heartbeat();
    void send(const peer::Message& message, Bytes payload = {}) { link_->send(message, payload); }
    void send_secrets(std::string_view text) { send(peer::Secrets{}, as_bytes(link_->veil(text))); }
    void hang_up(std::string_view cause);

    /// Gives its questions that have no round to this one. Returns whether there were any.
    bool join_round(std::uint64_t round) noexcept;

    /// Takes the oldest command that it has forwarded. False if there is none.
    [[nodiscard]] bool take_forwarded(Origin& origin, Action& action);

    [[nodiscard]] const Member& member() const noexcept { return member_; }
    [[nodiscard]] bool follower() const noexcept { return follower_; }
    [[nodiscard]] std::uint32_t rules() const noexcept { return rules_; }
    [[nodiscard]] SessionId session() const noexcept { return session_; }
    [[nodiscard]] bool linked() const noexcept { return !link_->closed(); }
    /// It has a link, and its disk keeps moving.
    [[nodiscard]] bool healthy() const noexcept;
    [[nodiscard]] const peer::Ack& acknowledged() const noexcept { return acknowledged_; }
    [[nodiscard]] Sequence cursor() const noexcept { return sender_.cursor(); }
    [[nodiscard]] unsigned beats_unlinked() const noexcept { return beats_unlinked_; }

    /// Commits wait for it, though it is not in the view yet.
    bool joining = false;

private:
    struct Asked {
        std::uint64_t number = 0;
        std::uint64_t round = 0;
    };

    void on_message(const peer::Message& message, Bytes payload) override;
    void on_drained() override;
    void on_broken(std::string_view cause) override { hang_up(cause); }

    NodeContext& node_;
    std::unique_ptr<PeerLink> link_;
    Member member_;
    bool follower_;
    std::uint32_t rules_;
    SessionId session_;
    JournalSender sender_;

    peer::Ack acknowledged_;
    peer::Beat told_;
    bool beat_due_ = true;
    unsigned beats_stuck_ = 0;
    unsigned beats_unlinked_ = 0;

    /// Commands wait here, and not in the socket, as the acks that make room for them come the same way.
    transport::ByteBuffer forwarded_;
    std::optional<std::uint64_t> new_question_;
    std::deque<Asked> questions_;
};

}  // namespace pitside::venue
