#pragma once

#include "pitside/venue/cluster/link/peer_link.hpp"
#include "pitside/venue/cluster/node_context.hpp"
#include "pitside/venue/cluster/roles/install.hpp"

namespace pitside::venue {

/// What this node says when it dials another.
[[nodiscard]] peer::Hello hello_from(const NodeContext& node) noexcept;

/// The role of a backup or a follower: it keeps a link to one view's primary, takes its journal, and forwards to it.
class Upstream final : PeerLink::Handler {
public:
    /// What it takes the primary's absence to mean.
    struct Absence {
        /// Heartbeats since the primary last spoke as one.
        unsigned silent_beats = 0;
        /// No need to wait: it refuses connections, or has resigned.
        bool certain = false;
        std::string successor;
        bool staying = false;
    };

    Upstream(NodeContext& node, const View& view);
    ~Upstream();

    /// At the end of each turn in which the node was woken.
    void flush();
    void on_heartbeat();

    /// The view's, or a later one in which the same node has welcomed this one.
    [[nodiscard]] std::uint64_t epoch() const noexcept { return epoch_; }
    [[nodiscard]] bool following() const noexcept { return barrier_.has_value(); }
    [[nodiscard]] const Absence& absence() const noexcept { return absence_; }
    [[nodiscard]] const std::string& trouble() const noexcept { return trouble_; }

private:
    void on_trusted() override;
    void on_message(const peer::Message& message, Bytes payload) override;
    void on_broken(std::string_view cause) override;

    void dial();
    void hang_up(std::string_view cause);
    void take(const peer::NotLeading& notice);
    void take(const peer::Welcome& welcome, Bytes payload);
    void take(const peer::Records& batch, Bytes records);
    void take(const peer::Replace& replace, Bytes records);
    /// By its chain, the journal then equals the primary's up to there.
    [[nodiscard]] bool has(const peer::Records& batch) const noexcept;
    Delivery& delivery();
    /// If it cannot store them, the node halts.
    bool adopt_secrets(Bytes veiled);
    void forward();

    NodeContext& node_;
    std::string primary_;
    std::uint64_t epoch_;
    PeerLink link_;
    transport::Timer dial_timer_;
    Instant lost_at_;
    Absence absence_;
    std::string trouble_;

    /// Set from the welcome until the link breaks.
    std::optional<Sequence> barrier_;
    /// How far the journal is known to be the same as the primary's.
    Link matched_;
    peer::Beat heard_;
    peer::Ack said_;
    bool ack_due_ = false;
    std::optional<Delivery> delivery_;
    std::vector<std::byte> outgoing_;
};

}  // namespace pitside::venue
