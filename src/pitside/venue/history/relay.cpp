#include "pitside/venue/history/relay.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/log.hpp"
#include "pitside/base/thread.hpp"

namespace pitside::venue::history {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t full_batch = 32'768;
constexpr std::size_t max_commands_held = 1 << 20;

/// An idle venue still delivers now and then: Kafka forgets a cursor that is left alone for days.
constexpr Duration idle_interval = 1min;

/// A new topic or a new leader fails the first tries, which is not worth a word.
constexpr Duration quiet_failure = 2s;
constexpr Duration retry_pause = 500ms;

class StoreDestination final : public Destination {
public:
    StoreDestination(StoreOpener open, Store::Access access) : open_{std::move(open)}, access_{access} {}

    Result<Cursor> cursor(const std::stop_token& stop) override {
        stop_ = stop;
        if (!store_) {
            auto opened = open_(access_, [this] { return stop_.stop_requested(); });
            if (!opened) return opened.error();
            store_ = std::move(*opened);
        }
        auto found = store_->cursor();
        found ? void(cursor_ = *found) : store_.reset();
        return found;
    }

    [[nodiscard]] bool keeps_order_updates() const noexcept override { return false; }

    Status deliver(const RecordBatch& batch, const std::stop_token&) override {
        Recorder recorder;
        recorder.record(batch.catalog, batch.records);
        Status appended = store_->append_recorded(cursor_, batch.end, recorder, batch.catalog);
        if (!appended) store_.reset();
        return appended;
    }

private:
    StoreOpener open_;
    Store::Access access_;
    std::stop_token stop_;
    std::unique_ptr<Store> store_;
    Cursor cursor_;
};

}  // namespace

Result<Sequence> Relay::resume() {
    state_->stored = 0;
    backlog_.clear();
    batch_ = {};
    clear_after_burst(passed_);
    clear_after_burst(taken_);
    const auto cursor = destination_->cursor({});
    if (!cursor) {
        state_->stalled = true;
        return cursor.error();
    }
    // Spares the reader from restoring a core each time, only to learn the same.
    if (*cursor == foreign_) return refuse_foreign();
    foreign_.reset();
    shared_ = *cursor;
    return shared_.seq;
}

void Relay::on_applied(const Core& core, const Command& command, Outcome outcome, const Effects& effects) {
    backlog_.add(core, command, outcome, effects);
    passed_.push_back(cursor_of(core));
}

bool Relay::is_full() const noexcept { return backlog_.is_full() || passed_.size() >= max_commands_held; }

void Relay::take(const Progress& progress) {
    backlog_.move_to(batch_, progress.core, progress.caught_up);
    move_all(passed_, taken_, batch_.is_quiet);
}

Result<Sequence> Relay::store(const std::stop_token& stop) {
    const Sequence seq = batch_.end.seq;
    verify();
    if (foreign_) return refuse_foreign();
    forget_delivered();
    if (seq < shared_.seq && batch_.caught_up && readers_.leads()) {
        complain({fmt::format("its cursor is at command {}, and the journal ends with {}", shared_.seq, seq)});
    } else if (is_due()) {
        if (const Status settled = settle(stop); !settled) return settled.error();
    }
    return std::min(seq, shared_.seq);
}

bool Relay::is_due() const noexcept {
    const Duration waited = std::chrono::steady_clock::now() - settled_at_;
    if (batch_.end.seq <= shared_.seq) return batch_.end.seq == shared_.seq && waited >= idle_interval;
    return batch_.records.size() >= full_batch || waited >= options_.interval || (batch_.caught_up && state_->hurry);
}

/// Returns once the shared cursor covers the batch, whoever moved it.
Status Relay::settle(const std::stop_token& stop) {
    const Sequence seq = batch_.end.seq;
    while (true) {
        const auto cursor = destination_->cursor(stop);
        if (cursor && cursor->seq < shared_.seq) {
            return Error{fmt::format("the cursor has gone back from command {} to {}", shared_.seq, cursor->seq)};
        }
        if (cursor && cursor->seq >= seq) shared_ = *cursor;
        verify();
        if (foreign_) return refuse_foreign();

        Status tried = cursor ? Status{} : cursor.error();
        if (tried && delivers() && shared_.seq <= seq) tried = deliver(stop);
        if (stop.stop_requested()) return {};
        tried ? recover() : complain(tried.error());
        if (tried && shared_.seq >= seq) break;
        if (!pause(tried ? options_.interval : retry_pause, stop)) return {};
    }
    forget_delivered();
    settled_at_ = std::chrono::steady_clock::now();
    return {};
}

Status Relay::deliver(const std::stop_token& stop) {
    if (Status delivered = destination_->deliver(batch_, stop); !delivered) return delivered;
    state_->rows += batch_.records.size();
    state_->stored = batch_.end.seq;
    shared_ = batch_.end;
    return {};
}

/// A cursor counts only once this node's core has come to the same hash.
void Relay::verify() {
    const auto found = std::ranges::lower_bound(taken_, shared_.seq, {}, &Cursor::seq);
    const Cursor& own = found == taken_.end() ? batch_.end : *found;
    if (own.seq != shared_.seq) return;
    if (shared_.time != Timestamp{} && shared_ != own) {
        foreign_ = shared_;
    } else {
        state_->stored = shared_.seq;
    }
}

void Relay::forget_delivered() {
    const auto forget = [this](auto& entries, const auto& seq_of) {
        entries.erase(entries.begin(), std::ranges::upper_bound(entries, shared_.seq, {}, seq_of));
        if (entries.empty()) clear_after_burst(entries, batch_.is_quiet);
    };
    forget(taken_, &Cursor::seq);
    forget(batch_.records, [](const Record& record) { return place_of(record).seq; });
}

Error Relay::refuse_foreign() {
    state_->stalled = true;
    return {
        fmt::format("{} holds this shard of another journal, as its hash at command {} shows; give this venue one "
                    "of its own",
                    options_.name, foreign_.value_or(Cursor{}).seq)};
}

void Relay::complain(const Error& error) {
    const Instant time = std::chrono::steady_clock::now();
    failing_since_ = failing_since_.value_or(time);
    if (time - *failing_since_ < quiet_failure || state_->stalled.exchange(true)) return;
    log::error(fmt::format("{} falls behind, and trading goes on: {}", options_.name, error.message));
}

void Relay::recover() {
    failing_since_.reset();
    if (state_->stalled.exchange(false)) log::info(options_.name + " is in use again");
}

std::unique_ptr<Destination> outlet_of(StoreOpener open, Store::Access access) {
    return std::make_unique<StoreDestination>(std::move(open), access);
}

}  // namespace pitside::venue::history
