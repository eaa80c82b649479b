#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "pitside/base/line_reader.hpp"
#include "pitside/venue/gateway/admin/door.hpp"
#include "pitside/venue/gateway/binance/door.hpp"
#include "pitside/venue/gateway/native/door.hpp"
#include "pitside/venue/gateway/page.hpp"
#include "pitside/venue/journal/data_directory.hpp"
#include "pitside/venue/node/config.hpp"
#include "pitside/venue/node/trading_metrics.hpp"

namespace pitside::venue {

/// A venue on one loop: the journal, the core and the doors, put together.
class Node final : Sequencer::Listener {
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
        std::span<const PageFile> page;
        PracticeRoutes practice;
        /// Without it, the node is a venue of its own.
        std::optional<ClusterOptions> cluster;
    };

    /// Locks the data directory, listens and recovers: it takes orders from the loop's next turn. Throws if it cannot.
    Node(transport::Loop& loop, const Config& config, Hooks hooks);
    ~Node();

    /// Of the trading port.
    [[nodiscard]] std::string url() const;

    /// Where a program on this machine reaches the trading port, and the admin routes.
    [[nodiscard]] std::string local_url() const;
    [[nodiscard]] std::string local_admin_url() const;

    /// For new connections. If the files are bad, the old certificate stays.
    void reload_certificate();

    /// Answers the commands that it has taken, and says goodbye to its clients.
    void stop();

    /// It has ended because a peer has replaced its journal, and a new node must take its place.
    [[nodiscard]] bool wants_restart() const noexcept { return wants_restart_; }

    [[nodiscard]] const Sequencer& sequencer() const noexcept { return sequencer_; }
    [[nodiscard]] Sequencer& sequencer() noexcept { return sequencer_; }
    [[nodiscard]] BinanceDoor& binance() noexcept { return binance_; }

private:
    void on_applied(const Command& command, Outcome outcome, std::span<const Event> events) override;
    void on_batch_end() override;
    void on_room_changed() override;
    void on_halt(const Error& error) override { hooks_.on_ended(error); }
    void on_restart_due() override;
    [[nodiscard]] std::string master_secret() const override { return master_.to_text(); }
    Status adopt_master_secret(std::string_view text) override;

    [[nodiscard]] std::shared_ptr<transport::Server> listen(const transport::Address& address, const Config& config);
    [[nodiscard]] transport::Server& admin_server() noexcept { return admin_port_ ? *admin_port_ : *trading_port_; }
    [[nodiscard]] std::string url_of(const transport::Address& address) const;
    void add_routes(transport::Server& server);
    [[nodiscard]] std::string metrics(MetricsPage::Buckets buckets) const;
    void end_once_clients_left();

    transport::Loop& loop_;
    Hooks hooks_;
    std::optional<transport::TlsServerContext> tls_;
    DataDirectory data_;
    Sequencer sequencer_;
    auth::MasterSecret master_;
    std::unique_ptr<History> history_;  // null if it is off
    NativeDoor native_;
    BinanceDoor binance_;
    std::shared_ptr<transport::Server> trading_port_;
    std::shared_ptr<transport::Server> admin_port_;
    AdminDoor admin_;
    TradingMetrics trading_metrics_;

    bool stopping_ = false;
    bool wants_restart_ = false;
    Instant stopped_at_;
    transport::Timer stop_timer_;
};

}  // namespace pitside::venue
