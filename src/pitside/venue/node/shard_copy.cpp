#include "pitside/venue/node/shard_copy.hpp"

#include "pitside/venue/history/history.hpp"
#include "pitside/venue/history/postgres/store.hpp"
#include "pitside/venue/history/publisher.hpp"
#include "pitside/venue/history/sqlite/store.hpp"
#include "pitside/venue/journal/readers.hpp"

namespace pitside::venue {
namespace {

std::unique_ptr<History> make_history(transport::Loop& loop, Sequencer& sequencer, const DataDirectory& data,
                                      const HistoryOptions& options) {
    if (options.store == HistoryStore::off) return nullptr;
    using namespace history;
    StoreOpener open = options.store == HistoryStore::postgres
                           ? postgres::store_at(options.url, sequencer.core().shard())
                           : sqlite::store_at(data.path(sqlite::file_name), options);
    return std::make_unique<History>(loop, sequencer, std::move(open), options);
}

std::unique_ptr<KafkaPublisher> make_publisher(Sequencer& sequencer, const Config& config) {
    if (config.kafka.brokers.empty() || config.cluster.follower) return nullptr;
    return std::make_unique<KafkaPublisher>(sequencer, config.kafka);
}

Sequencer::HistoryFile history_file(const DataDirectory& data, const HistoryOptions& options) {
    namespace sqlite = history::sqlite;
    Sequencer::HistoryFile file{std::string{sqlite::file_name}};
    if (options.store != HistoryStore::sqlite) return file;
    file.copy = [path = data.path(file.name)](const std::string& to, const std::function<bool()>& wanted) {
        return sqlite::copy_store(path, to, [wanted] { return !wanted(); });
    };
    return file;
}

}  // namespace

ShardCopy::ShardCopy(transport::Loop& loop, const Config& config, Options options, Owner& owner)
    : owner_{owner},
      data_{loop.disk(), config.data},
      sequencer_{loop,
                 {.data = config.data,
                  .journal = config.journal,
                  .retention = config.retention,
                  .reader_threads = options.reader_threads,
                  .shard = config.shard,
                  .setup = std::move(options.setup),
                  .cluster = std::move(options.cluster),
                  .history = history_file(data_, config.history),
                  .uptime = std::move(options.uptime),
                  .clock = options.clock,
                  .memory = options.memory}},
      secrets_{data_, loop},
      history_{make_history(loop, sequencer_, data_, config.history)},
      publisher_{make_publisher(sequencer_, config)},
      served_{sequencer_, history_.get(), mass_cancels_} {}

ShardCopy::~ShardCopy() = default;

void ShardCopy::open(std::string url) {
    sequencer_.open(*this, std::move(url));
    sequencer_.readers().lead(sequencer_.leads());
    trading_metrics_ = {};
    secrets_.put_in_force(sequencer_.core().secret().generation);
}

bool ShardCopy::wind_up() {
    const bool stored = !history_ || history_->wind_up();
    const bool published = !publisher_ || publisher_->wind_up();
    return stored && published;
}

void ShardCopy::report(MetricsPage& page) const {
    trading_metrics_.report(page, sequencer_.core(), sequencer_.now());
    sequencer_.report(page);
    served_.report(page, sequencer_.now());
    if (history_) history_->report(page);
    if (publisher_) publisher_->report(page);
}

void ShardCopy::on_applied(const Command& command, Outcome outcome, const Effects& effects) {
    if (command.action.is<ChangeSecret>()) secrets_.put_in_force(sequencer_.core().secret().generation);
    owner_.on_applied(served_, command, outcome, effects);
    if (history_) history_->on_applied(command.seq, effects);
    mass_cancels_.on_applied(command, effects);
    trading_metrics_.count(outcome, effects);
}

void ShardCopy::on_batch_end() {
    sequencer_.readers().lead(sequencer_.leads());
    owner_.on_batch_end(served_);
}

void ShardCopy::on_room_changed() {
    served_.on_room_changed();
    owner_.on_room_changed(served_);
}

void ShardCopy::on_halt(const Error& error) {
    served_.on_halt(error);
    owner_.on_halt(served_, error);
}

Status ShardCopy::adopt_master_secrets(std::string_view text) {
    return secrets_.adopt(text, sequencer_.core().secret().generation);
}

Result<std::uint32_t> ShardCopy::add_master_secret() { return secrets_.add(sequencer_.core().secret()); }

}  // namespace pitside::venue
