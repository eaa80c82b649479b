#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "pitside/base/line_reader.hpp"
#include "pitside/venue/gateway/gateway.hpp"
#include "pitside/venue/gateway/keyring.hpp"
#include "pitside/venue/gateway/page.hpp"
#include "pitside/venue/gateway/session_table.hpp"
#include "pitside/venue/gateway/thread_shares.hpp"
#include "pitside/venue/market_data/market_data.hpp"
#include "pitside/venue/node/config.hpp"
#include "pitside/venue/node/disk_watch.hpp"
#include "pitside/venue/node/shard_copy.hpp"
#include "pitside/venue/shards/freeze_relay.hpp"
#include "pitside/venue/shards/transfer_relay.hpp"
#include "pitside/venue/shards/transfer_service.hpp"

namespace pitside::venue {

/// A venue on one loop: a copy of one shard, or on a front of each, and the gateways, put together.
class Node final : ShardCopy::Owner {
public:
    struct Hooks {
        /// Opens the script for an empty journal.
        std::function<LineReader()> setup;
        /// The node is done: after `stop`, or because it cannot safely go on. Destroy it once the loop has returned.
        std::function<void(const Status&)> on_ended;
        /// If set, the journal's readers get no threads: it is given them before recovery, to add to and to step.
        std::function<void(Readers&)> take_readers;
        /// If set, it gives the server of each port, the trading port's first. A server may then outlive the node.
        std::function<std::shared_ptr<transport::Server>(const transport::ServerOptions&)> listen;
        /// For a simulated machine: see `VenueClock::Uptime`.
        std::function<Duration()> uptime;
        /// Null for real time. It must outlive the node.
        ClockSource* clock = nullptr;
        /// Besides those that every node has.
        std::vector<GatewayFactory> gateways;
        std::span<const PageFile> page;
        /// What the status calls this venue.
        std::string_view mode = "venue";
        /// Without it, the node is a venue of its own.
        std::optional<ClusterOptions> cluster;
        /// With these it is a front: `cluster` is shard 0, and it follows shards 1 and up too, on the same terms.
        std::vector<ViewStore*> further_shards;
    };

    /// Locks the data directory, listens and recovers: it takes orders from the loop's next turn. Throws if it cannot.
    Node(transport::Loop& loop, const Config& config, Hooks hooks);
    ~Node();

    /// Of the trading port.
    [[nodiscard]] std::string url() const;

    /// Where a program on this machine reaches the trading port, and the admin routes.
    [[nodiscard]] std::string local_url() const;
    [[nodiscard]] std::string local_admin_url() const;

    /// Of the FIX port, if there is one: where it listens, and where a program on this machine reaches it.
    [[nodiscard]] std::optional<transport::Address> fix_address() const;
    [[nodiscard]] std::optional<transport::Address> local_fix_address() const;

    /// For new connections. If the files are bad, the old certificate stays.
    void reload_certificate();

    /// Answers the commands that it has taken, and says goodbye to its clients.
    void stop();

    /// For the owner of its clock: see `Gateway::on_clock_step`.
    void on_clock_step(Timestamp from, Timestamp to);

    /// It has ended because a peer has replaced its journal, and a new node must take its place.
    [[nodiscard]] bool wants_restart() const noexcept { return wants_restart_; }

    /// Of the home shard.
    [[nodiscard]] const Sequencer& sequencer() const noexcept { return shards_.home().sequencer(); }
    [[nodiscard]] Sequencer& sequencer() noexcept { return shards_.home().sequencer(); }
    [[nodiscard]] const Shards& shards() const noexcept { return shards_; }
    [[nodiscard]] const GatewayServices& services() const noexcept { return services_; }

    /// Null if the node has none of that type.
    template <std::derived_from<Gateway> Kind>
    [[nodiscard]] Kind* find_gateway() const noexcept {
        for (const auto& gateway : gateways_) {
            if (auto* const found = dynamic_cast<Kind*>(gateway.get())) return found;
        }
        return nullptr;
    }

private:
    void on_applied(const ServedShard& shard, const Command& command, Outcome outcome, const Effects& effects) override;
    void on_batch_end(const ServedShard& shard) override;
    void on_room_changed(const ServedShard& shard) override;
    void on_halt(const ServedShard& shard, const Error& error) override;
    void on_restart_due() override;

    [[nodiscard]] std::list<ShardCopy> make_copies(const Config& config);
    [[nodiscard]] bool is_home(const ServedShard& shard) const noexcept { return &shard == &home_.served(); }
    [[nodiscard]] std::shared_ptr<transport::Server> listen(const transport::Address& address, const Config& config);
    [[nodiscard]] transport::Server& admin_server() noexcept { return admin_port_ ? *admin_port_ : *trading_port_; }
    [[nodiscard]] std::string url_of(const transport::Address& address) const;
    void add_routes(transport::Server& server);
    [[nodiscard]] std::string metrics(MetricsPage::Buckets buckets) const;
    void close_ports();
    void end_once_clients_left();

    transport::Loop& loop_;
    Hooks hooks_;
    bool ran_setup_ = false;
    std::optional<transport::TlsServerContext> tls_;
    std::list<ShardCopy> copies_;
    ShardCopy& home_;
    DiskWatch disk_;
    Shards shards_;
    TransferRelay relay_;
    TransferService transfer_service_;
    FreezeRelay freezes_;
    Keyring keyring_;
    SessionTable sessions_;
    MarketData market_data_;
    ThreadShares thread_shares_;
    GatewayServices services_;
    std::vector<std::unique_ptr<Gateway>> gateways_;
    std::shared_ptr<transport::Server> trading_port_;
    std::shared_ptr<transport::Server> admin_port_;

    std::size_t halted_shards_ = 0;
    std::size_t stopped_shards_ = 0;
    bool stopping_ = false;
    bool wants_restart_ = false;
    Instant stopped_at_;
    transport::Timer stop_timer_;
};

}  // namespace pitside::venue
