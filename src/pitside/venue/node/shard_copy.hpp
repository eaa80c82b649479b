#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "pitside/venue/journal/data_directory.hpp"
#include "pitside/venue/node/config.hpp"
#include "pitside/venue/node/secret_keeper.hpp"
#include "pitside/venue/node/trading_metrics.hpp"
#include "pitside/venue/shards/served_shard.hpp"

namespace pitside::venue {

class KafkaPublisher;

/// What a node keeps of one shard, in a data directory of its own: the journal, the core and history.
class ShardCopy final : Sequencer::Listener {
public:
    /// As `Sequencer::Listener`, for one that may have several shards.
    class Owner {
    public:
        virtual void on_applied(const ServedShard& shard, const Command& command, Outcome outcome,
                                const Effects& effects) = 0;
        virtual void on_batch_end(const ServedShard& shard) = 0;
        virtual void on_room_changed(const ServedShard& shard) = 0;
        virtual void on_halt(const ServedShard& shard, const Error& error) = 0;
        virtual void on_restart_due() = 0;

    protected:
        ~Owner() = default;
    };

    /// What the configuration does not say. See `Sequencer::Options`.
    struct Options {
        bool reader_threads = true;
        std::function<std::vector<Action>()> setup;
        std::optional<ClusterOptions> cluster;
        std::function<Duration()> uptime;
        ClockSource* clock = nullptr;
        std::uint64_t memory = UINT64_MAX;
    };

    /// Locks `config.data`. Throws if it cannot.
    ShardCopy(transport::Loop& loop, const Config& config, Options options, Owner& owner);
    ~ShardCopy();

    /// See `Sequencer::open`.
    void open(std::string url);

    /// Once the sequencer has stopped: whether history and Kafka have all that they will get.
    [[nodiscard]] bool wind_up();

    [[nodiscard]] ServedShard& served() noexcept { return served_; }
    [[nodiscard]] const DataDirectory& data() const noexcept { return data_; }
    [[nodiscard]] const auth::MasterSecrets& secrets() const noexcept { return secrets_.secrets(); }

    void report(MetricsPage& page) const;

private:
    void on_applied(const Command& command, Outcome outcome, const Effects& effects) override;
    void on_batch_end() override;
    void on_room_changed() override;
    void on_halt(const Error& error) override;
    void on_restart_due() override { owner_.on_restart_due(); }
    [[nodiscard]] std::string master_secrets() const override { return secrets_.to_text(); }
    Status adopt_master_secrets(std::string_view text) override;
    Result<std::uint32_t> add_master_secret() override;

    Owner& owner_;
    DataDirectory data_;
    Sequencer sequencer_;
    SecretKeeper secrets_;
    std::unique_ptr<History> history_;           // null if it is off
    std::unique_ptr<KafkaPublisher> publisher_;  // null without Kafka
    MassCancels mass_cancels_{sequencer_};
    ServedShard served_;
    TradingMetrics trading_metrics_;
};

}  // namespace pitside::venue
