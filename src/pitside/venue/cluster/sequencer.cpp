#include "pitside/venue/cluster/sequencer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "pitside/venue/journal/journal_reader.hpp"
#include "pitside/venue/journal/journal_writer.hpp"
#include "pitside/venue/journal/snapshot.hpp"
#include "pitside/venue/journal/snapshotter.hpp"

namespace pitside::venue {
namespace {

/// A checkpoint is journalled once in this many commands.
constexpr Sequence checkpoint_interval = 1 << 16;

/// Expiries go by the wall clock, which may jump while a timer runs.
constexpr Duration longest_expiry_wait = std::chrono::seconds{1};

std::uint64_t random_number(transport::Loop& loop) {
    std::uint64_t number = 0;
    loop.random_bytes(std::as_writable_bytes(std::span{&number, 1}));
    return number;
}

Sequencer::Options checked(Sequencer::Options options) {
    const std::uint64_t size = options.journal.segment_bytes;
    if (size < JournalOptions::min_segment_bytes || size > JournalOptions::max_segment_bytes) {
        throw BadInput{fmt::format("a journal segment takes from {} to {} bytes, not {}",
                                   JournalOptions::min_segment_bytes, JournalOptions::max_segment_bytes, size)};
    }
    return options;
}

}  // namespace

class Sequencer::State final : JournalWriter::Listener {
public:
    State(transport::Loop& loop, Options options)
        : loop_{loop},
          options_{checked(std::move(options))},
          directory_{loop.disk(), options_.data.string()},
          lock_{directory_.claim().or_throw()},
          table_seed_{random_number(loop)},
          core_{{.shard = options_.shard, .table_seed = table_seed_}},
          readers_{directory_, table_seed_},
          turn_end_{loop, [this] { clock_read_ = false; }},
          expiry_timer_{loop, [this] { on_expiry_timer(); }} {}

    void open(Sequencer::Listener& listener) {
        listener_ = &listener;
        SegmentHeader identity{
            .journal_id = random_number(loop_), .size = first_segment_size(options_.journal), .shard = options_.shard};
        make_or_sync_journal(directory_, identity, options_.journal.durability).or_throw();
        core_ = restore_core(directory_, newest_seq, table_seed_).or_throw();
        Tail tail = recover();
        if (const auto actions = core_.seq() == 0 && options_.setup ? options_.setup() : std::vector<Action>{};
            !actions.empty()) {
            identity.journal_id = tail.segments.front().header.journal_id;
            write_first_segment(directory_, identity, std::max(loop_.wall_time(), Timestamp{}), actions).or_throw();
            tail = recover();
        }

        last_submitted_ = core_.seq();
        time_ = core_.time();
        next_checkpoint_ = round_up(last_submitted_ + 1, checkpoint_interval);
        writer_.emplace(loop_, directory_, options_.journal, tail, static_cast<JournalWriter::Listener&>(*this));
        accepting_ = true;
        start_readers();
        watch_expiry();
    }

    Result<Sequence, Refusal> submit(const Origin& origin, const Action& action) noexcept {
        if (const Refusal refused = refusal(); refused != Refusal::none) return refused;
        if (!clock_read_) read_clock();
        writer_->append(time_, origin, action);
        if (refusal() != Refusal::none) told_ = Refusal::backlog_full;
        return ++last_submitted_;
    }

    Refusal request(KeyId key, const Action& action, Answer answer) {
        const auto seq = submit({.key = key}, action);
        if (!seq) return seq.error();
        answers_.emplace_back(*seq, std::move(answer));
        return Refusal::none;
    }

    [[nodiscard]] Refusal refusal() const noexcept {
        if (!accepting_) return Refusal::stopped;
        if (writer_->disk_full()) return Refusal::disk_full;
        return writer_->has_room() ? Refusal::none : Refusal::backlog_full;
    }

    void stop(std::function<void()> done) {
        accepting_ = false;
        if (writer_ && !halted_) {
            writer_->close(std::move(done));
        } else {
            loop_.post(std::move(done));
        }
    }

    [[nodiscard]] Sequence last_submitted() const noexcept { return last_submitted_; }
    [[nodiscard]] Sequence last_synced() const noexcept { return writer_ ? writer_->last_synced() : 0; }
    [[nodiscard]] std::uint64_t epoch() const noexcept { return writer_ ? writer_->epoch() : 0; }
    [[nodiscard]] const Core& core() const noexcept { return core_; }
    [[nodiscard]] Readers& readers() noexcept { return readers_; }

    void report(MetricsPage& page) const {
        page.gauge("pitside_submitted_seq", "The last command given a number.", static_cast<double>(last_submitted_));
        page.gauge("pitside_applied_seq", "The last command committed and applied.", static_cast<double>(core_.seq()));
        page.gauge("pitside_synced_seq", "The last command on the disk.", static_cast<double>(last_synced()));
        if (writer_) writer_->report(page);
        if (snapshotter_ != nullptr) snapshotter_->report(page);
        readers_.report(page);
    }

private:
    /// Replays the journal from where the core is, and cuts its tail.
    Tail recover() {
        JournalReader reader = JournalReader::open(directory_, core_).or_throw();
        if (const std::uint64_t shard = reader.scanner().segment().shard; shard != options_.shard) {
            throw BadInput{fmt::format("{} holds shard {}, not {}", directory_.root(), shard, options_.shard)};
        }
        reader.run({}, tell_listener_).or_throw();
        Tail tail = examine_tail(reader.scanner()).or_throw();
        cut_tail(directory_, tail).or_throw();
        return tail;
    }

    void start_readers() {
        if (options_.retention.snapshot_bytes != 0) {
            auto snapshotter = std::make_unique<Snapshotter>(directory_, options_.retention, readers_);
            snapshotter_ = snapshotter.get();
            readers_.add("snapshots", std::move(snapshotter));
        }
        readers_.publish(last_synced());
        if (options_.reader_threads) readers_.start_threads();
    }

    /// All that a turn submits had arrived when it began, and so shares one time.
    void read_clock() noexcept {
        time_ = std::max(time_, loop_.wall_time());
        clock_read_ = true;
        turn_end_.request();
    }

    void on_written(const Batch& batch) override {
        player_.load(batch);
        if (auto played = player_.play(core_, {}, tell_listener_); !played) return halt(played.error());
        listener_->on_batch_end();
        watch_expiry();
    }

    void on_progress() override {
        if (halted_) return;
        readers_.publish(writer_->last_synced());
        journal_checkpoint();
        const Refusal now = refusal();
        if (std::exchange(told_, now) != now && accepting_) listener_->on_room_changed();
    }

    void on_failure(const IoError& error) override {
        halt({error.message + "; the journal cannot be trusted until a new start has recovered it"});
    }

    void halt(const Error& error) {
        accepting_ = false;
        halted_ = true;
        writer_->abandon();
        listener_->on_halt(error);
    }

    /// Only one may be on its way, as each names the one before.
    void journal_checkpoint() noexcept {
        if (core_.seq() < next_checkpoint_) return;
        if (const auto seq = submit({}, core_.next_checkpoint()))
            next_checkpoint_ = round_up(*seq, checkpoint_interval);
    }

    void watch_expiry() {
        const std::optional<Timestamp> due = core_.next_expiry();
        if (!due || (expiry_timer_.running() && *due >= watched_expiry_)) return;
        watched_expiry_ = *due;
        // A command that is on its way with a late enough time will do the work of a tick.
        if (*due <= time_ && last_submitted_ > core_.seq()) return;
        expiry_timer_.start_after(std::clamp(*due - loop_.wall_time(), Duration{}, longest_expiry_wait));
    }

    void on_expiry_timer() {
        const std::optional<Timestamp> due = core_.next_expiry();
        if (!due || !accepting_) return;
        if (*due > loop_.wall_time()) return watch_expiry();
        clock_read_ = false;
        if (!submit({}, Tick{})) expiry_timer_.start_after(longest_expiry_wait);
    }

    struct TellListener {
        void operator()(const Command& command, Outcome outcome, std::span<const Event> events) const {
            if (auto& answers = state.answers_; !answers.empty() && answers.front().first == command.seq) {
                answers.front().second(command, outcome, events);
                answers.pop_front();
            }
            state.listener_->on_applied(command, outcome, events);
        }
        State& state;
    };

    transport::Loop& loop_;
    Options options_;
    DataDirectory directory_;
    std::unique_ptr<transport::File> lock_;
    std::uint64_t table_seed_;
    Core core_;
    BatchPlayer player_;
    Sequencer::Listener* listener_ = nullptr;
    TellListener tell_listener_{*this};
    Readers readers_;
    const Snapshotter* snapshotter_ = nullptr;
    std::optional<JournalWriter> writer_;

    std::deque<std::pair<Sequence, Answer>> answers_;
    Sequence last_submitted_ = 0;
    Sequence next_checkpoint_ = 0;
    Timestamp time_{};
    Timestamp watched_expiry_{};
    bool clock_read_ = false;
    bool accepting_ = false;
    bool halted_ = false;
    /// `refusal()` when the listener was last told, or `backlog_full` if a command has used up the room since.
    Refusal told_ = Refusal::none;
    transport::TurnEnd turn_end_;
    transport::Timer expiry_timer_;
};

Sequencer::Sequencer(transport::Loop& loop, Options options)
    : state_{std::make_unique<State>(loop, std::move(options))} {}

Sequencer::~Sequencer() = default;

void Sequencer::open(Listener& listener) { state_->open(listener); }

Result<Sequence, Refusal> Sequencer::submit(const Origin& origin, const Action& action) noexcept {
    return state_->submit(origin, action);
}

Refusal Sequencer::request(KeyId key, const Action& action, Answer answer) {
    return state_->request(key, action, std::move(answer));
}

void Sequencer::when_current(std::function<void()> ready) { ready(); }

Refusal Sequencer::refusal() const noexcept { return state_->refusal(); }
void Sequencer::stop(std::function<void()> done) { state_->stop(std::move(done)); }

Sequence Sequencer::last_submitted() const noexcept { return state_->last_submitted(); }
Sequence Sequencer::last_applied() const noexcept { return state_->core().seq(); }
Sequence Sequencer::last_synced() const noexcept { return state_->last_synced(); }
std::uint64_t Sequencer::epoch() const noexcept { return state_->epoch(); }
const Core& Sequencer::core() const noexcept { return state_->core(); }
Readers& Sequencer::readers() noexcept { return state_->readers(); }

void Sequencer::report(MetricsPage& page) const { state_->report(page); }

}  // namespace pitside::venue
