// A node of its own: a command is committed once it is written, and is applied from the memory of that write.
#include <fmt/core.h>

#include <utility>

#include "pitside/venue/core/rules.hpp"
#include "pitside/venue/journal/journal_reader.hpp"
#include "pitside/venue/journal/journal_writer.hpp"
#include "pitside/venue/sequencer/engine.hpp"
#include "pitside/venue/sequencer/membership.hpp"
#include "pitside/venue/sequencer/timestamper.hpp"

namespace pitside::venue {
namespace {

class LoneEngine final : public Sequencer::Engine, JournalWriter::Listener {
public:
    explicit LoneEngine(Replica& replica) : replica_{replica} {
        if (const std::string path = replica.directory.path(member_file); replica.directory.open(path, {})) {
            throw BadInput{
                fmt::format("{} belongs to a cluster, and may lack what the others committed: start it with --etcd, or "
                            "remove {} to make it a venue of its own",
                            replica.directory.root(), path)};
        }
    }

    void open(std::string /*url*/) override {
        replica_.restore().or_throw();
        Tail tail = recover();
        if (replica_.core.seq() == 0) {
            replica_.write_setup(tail.segments.front().header.journal_id, replica_.first_actions());
            tail = recover();
        }

        last_submitted_ = replica_.core.seq();
        writer_.emplace(replica_.loop, replica_.directory, replica_.options.journal, tail,
                        static_cast<JournalWriter::Listener&>(*this));
        timestamper_.emplace(replica_, replica_.core.time(), replica_.core.rules_version(),
                             [this](const Action& action) {
                                 const auto seq = submit({}, action);
                                 return seq ? std::optional{*seq} : std::nullopt;
                             });
        accepting_ = true;
        replica_.start_readers(last_synced());
        review_duties();
    }

    Result<Ticket, SubmitError> submit(const Origin& origin, const Action& action) noexcept override {
        if (const SubmitError refused = refusal(); refused != SubmitError::none) {
            if (refused != SubmitError::disk_full || !reserve_takes(origin, action)) return refused;
        }
        replica_.stages.on_submitted(++last_submitted_);
        writer_->append(timestamper_->stamp(last_submitted_), origin, action);
        if (refusal() != SubmitError::none) told_ = SubmitError::backlog_full;
        return last_submitted_;
    }

    SubmitError request(KeyId key, const Action& action, Sequencer::Answer answer) override {
        const auto* const change = action.get_if<ChangeSecret>();
        const auto seq =
            change == nullptr ? submit({.key = key}, action) : submit({.key = key}, replica_.with_new_secret(*change));
        if (!seq) return seq.error();
        if (answer) answers_.emplace_back(*seq, std::move(answer));
        return SubmitError::none;
    }

    void after_read_barrier(std::function<void()> ready) override { ready(); }

    [[nodiscard]] SubmitError refusal() const noexcept override {
        if (!accepting_) return SubmitError::stopped;
        if (writer_->disk_room() != DiskRoom::for_all) return SubmitError::disk_full;
        return writer_->has_room() ? SubmitError::none : SubmitError::backlog_full;
    }

    [[nodiscard]] bool is_following() const noexcept override { return true; }

    void stop(std::function<void()> done) override {
        accepting_ = false;
        if (writer_ && !halted_) {
            writer_->close(std::move(done));
        } else {
            replica_.loop.post(std::move(done));
        }
    }

    [[nodiscard]] Ticket last_submitted() const noexcept override { return last_submitted_; }
    [[nodiscard]] Ticket last_settled() const noexcept override { return replica_.core.seq(); }
    [[nodiscard]] Sequence last_synced() const noexcept override { return writer_ ? writer_->last_synced() : 0; }
    [[nodiscard]] std::uint64_t epoch() const noexcept override { return writer_ ? writer_->epoch() : 0; }
    [[nodiscard]] bool leads() const noexcept override { return true; }
    [[nodiscard]] SessionId own_session() const noexcept override { return SessionId::none; }
    [[nodiscard]] ClusterStatus cluster_status() const override { return {}; }

    void report(MetricsPage& page) const override {
        page.gauge("pitside_submitted_seq", "The last command given a number.", static_cast<double>(last_submitted_));
        if (writer_) writer_->report(page);
    }

private:
    [[nodiscard]] bool reserve_takes(const Origin& origin, const Action& action) const noexcept {
        return writer_->has_room() && admits(writer_->disk_room(), origin.key, action, replica_.core);
    }

    /// Replays the journal from where the core is, and cuts its tail.
    Tail recover() {
        JournalReader reader = JournalReader::open(replica_.directory, replica_.core).or_throw();
        replica_.check_shard(reader.scanner());
        reader.run({}, tell_).or_throw();
        Tail tail = examine_tail(reader.scanner()).or_throw();
        cut_tail(replica_.directory, tail).or_throw();
        return tail;
    }

    void review_duties() {
        timestamper_->raise_rules(newest_rules);
        timestamper_->review();
    }

    void on_written(const Batch& batch) override {
        replica_.stages.on_committed();
        player_.load(batch);
        if (auto played = player_.play(replica_.core, {}, tell_); !played) return halt(played.error());
        replica_.end_batch(replica_.core.seq());
    }

    void on_progress() override {
        if (halted_) return;
        replica_.readers.publish(writer_->last_synced());
        review_duties();
        const SubmitError now = refusal();
        if (std::exchange(told_, now) != now && accepting_) replica_.listener->on_room_changed();
    }

    void on_failure(const IoError& error) override { halt(journal_failure(error)); }

    void halt(const Error& error) {
        accepting_ = false;
        halted_ = true;
        writer_->abandon();
        replica_.listener->on_halt(error);
    }

    struct Tell {
        void operator()(const Command& command, Outcome outcome, const Effects& effects) const {
            if (auto& answers = engine.answers_; !answers.empty() && answers.front().first == command.seq) {
                answers.front().second(command, outcome, effects);
                answers.pop_front();
            }
            engine.replica_.listener->on_applied(command, outcome, effects);
        }
        LoneEngine& engine;
    };

    Replica& replica_;
    BatchPlayer player_;
    Tell tell_{*this};
    std::optional<JournalWriter> writer_;
    std::optional<Timestamper> timestamper_;

    RecycledDeque<std::pair<Sequence, Sequencer::Answer>> answers_;
    Sequence last_submitted_ = 0;
    bool accepting_ = false;
    bool halted_ = false;
    /// `refusal()` when the listener was last told, or `backlog_full` if a command has used up the room since.
    SubmitError told_ = SubmitError::none;
};

}  // namespace

std::unique_ptr<Sequencer::Engine> make_lone_engine(Replica& replica) { return std::make_unique<LoneEngine>(replica); }

}  // namespace pitside::venue
