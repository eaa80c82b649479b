#include "pitside/venue/gateway/fix/journal_resend.hpp"

#include "pitside/venue/journal/journal_reader.hpp"
#include "pitside/venue/journal/snapshots/snapshot.hpp"

namespace pitside::venue {
namespace {

constexpr std::size_t bytes_in_a_step = 512 << 10;
constexpr Sequence commands_in_a_step = 100'000;
constexpr int attempts_at_a_step = 5;

}  // namespace

class JournalResend::Replay final : ReportRecipient {
public:
    Replay(JournalResend& resend, Core core) : resend_{resend}, core_{std::move(core)} {
        audience_.add(resend.request_.session.account, *this);
    }

    /// How many messages the session had been sent when a core was like this one.
    [[nodiscard]] static std::uint64_t sent_at(const Core& core, const Session& now) noexcept {
        const auto then = core.session(now.id);
        return then && then->numbered_since == now.numbered_since ? then->last_sent : 0;
    }

    [[nodiscard]] IoResult<> open() {
        auto reader = JournalReader::open(resend_.directory_, core_);
        if (!reader) return reader.error();
        reader_.emplace(std::move(*reader));
        sent_ = sent_at(core_, resend_.request_.session);
        return {};
    }

    [[nodiscard]] IoResult<> step(const fix::Framer& framer) {
        framer_ = &framer;
        const Request& request = resend_.request_;
        const Sequence pause_at = core_.seq() + commands_in_a_step;
        while (sent_ < request.last && core_.seq() < request.until) {
            if (core_.seq() >= pause_at || resend_.output_.size() >= bytes_in_a_step) return {};
            const auto stepped = reader_->step({.seq = request.until},
                                               [this](const Command& command, Outcome outcome, const Effects& effects) {
                                                   on_applied(command, outcome, effects);
                                               });
            if (!stepped) return stepped.error();
            if (!*stepped) return ends_too_soon(reader_->scanner(), request.until);
        }
        fill_gap_before(request.last + 1);
        return {};
    }

private:
    void on_applied(const Command& command, Outcome outcome, const Effects& effects) {
        const Session& session = resend_.request_.session;
        number_ = std::exchange(sent_, sent_at(core_, session));
        if (sent_ == number_ || sent_ < resend_.next_ || number_ >= resend_.request_.last) return;
        time_ = command.time;
        // What a reset's own command expires belongs to the old numbers.
        if (command.seq != session.numbered_since) audience_.report(core_, command, outcome, effects);
        if (command.origin.session != session.id) return;
        const auto* const note = command.action.get_if<NoteSession>();
        if (note == nullptr) return send_answer(*this, core_, command, outcome);
        if (note->message.empty() || outcome.reason != Reason::none) return;
        const fix::Reply reply = from_note(*note);
        fix::Framer::finish(begin_message(reply.type).raw(reply.fields));
    }

    fix::Writer begin_message(std::string_view type) override {
        ++number_;
        const bool is_wanted = number_ >= resend_.next_ && number_ <= resend_.request_.last;
        unwanted_.clear();
        if (!is_wanted) return framer_->begin(unwanted_, type, number_);
        fill_gap_before(number_);
        ++resend_.next_;
        return framer_->begin(resend_.output_, type, number_, time_);
    }

    void fill_gap_before(std::uint64_t number) {
        if (resend_.next_ < number) framer_->fill_gap(resend_.output_, std::exchange(resend_.next_, number), number);
    }

    JournalResend& resend_;
    Core core_;
    std::optional<JournalReader> reader_;
    ReportAudience audience_;
    const fix::Framer* framer_ = nullptr;
    fix::Output unwanted_;
    /// The core's count after the latest command.
    std::uint64_t sent_ = 0;
    // Of the message that is being written.
    std::uint64_t number_ = 0;
    Timestamp time_;
};

JournalResend::JournalResend(DataDirectory directory, const Request& request, std::uint64_t table_seed)
    : directory_{std::move(directory)}, request_{request}, table_seed_{table_seed}, next_{request.first} {}

JournalResend::~JournalResend() = default;

void JournalResend::put_aside() noexcept { replay_.reset(); }

IoResult<> JournalResend::step(const fix::Framer& framer) {
    output_.clear();
    // The venue deletes old snapshots and segments meanwhile, and the next attempt begins with what is left.
    for (int attempt = 1;; ++attempt) {
        IoResult<> result = replay_ ? IoResult<>{} : open();
        if (result) result = replay_->step(framer);
        if (!result || is_done()) put_aside();
        if (result || attempt == attempts_at_a_step) return result;
    }
}

/// From the newest snapshot that is older than the first message wanted, or else from the oldest.
IoResult<> JournalResend::open() {
    for (Sequence before = request_.until;;) {
        auto core = restore_earliest_core(directory_, before, table_seed_);
        if (!core) return core.error();
        if (Replay::sent_at(*core, request_.session) < next_ || core->seq() > before) return open_at(std::move(*core));
        before = core->seq() - 1;
    }
}

/// A snapshot may outlast the segments that follow it, and a newer one then takes its place.
IoResult<> JournalResend::open_at(Core core) {
    while (true) {
        const Sequence seq = core.seq();
        const std::uint64_t sent = Replay::sent_at(core, request_.session);
        replay_ = std::make_unique<Replay>(*this, std::move(core));
        IoResult<> opened = replay_->open();
        if (opened && sent >= next_) last_lost_ = std::min(sent, request_.last);
        if (opened || !is_corruption(opened.error())) return opened;

        put_aside();
        const auto stored = directory_.list(snapshots);
        if (!stored) return stored.error();
        const auto newer = std::ranges::upper_bound(*stored, seq);
        if (newer == stored->end()) return opened;
        auto restored = read_snapshot(directory_, *newer, table_seed_);
        if (!restored) return restored.error();
        core = std::move(*restored);
    }
}

}  // namespace pitside::venue
