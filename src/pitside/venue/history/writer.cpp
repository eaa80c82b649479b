#include "pitside/venue/history/writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/log.hpp"
#include "pitside/base/thread.hpp"

namespace pitside::venue::history {
namespace {

using namespace std::chrono_literals;

// A commit costs a sync, and a copy of each page that it touches, so rows wait for company. After a quiet spell they
// go at once.
constexpr std::size_t rows_in_a_commit = Backlog::capacity / 2;
constexpr Duration commit_interval = 250ms;

constexpr Duration look_interval = 1s;
constexpr Duration first_pause = 100ms;
constexpr Duration longest_pause = 4s;

Instant now() noexcept { return std::chrono::steady_clock::now(); }

Error foreign_store(const Cursor& cursor) {
    return {
        fmt::format("the store is of another journal, as its hash at command {} shows; `pitside history rebuild` "
                    "replaces it",
                    cursor.seq)};
}

}  // namespace

Result<Sequence> Writer::resume() {
    state_->stored = 0;
    adopted_ = false;
    backlog_.clear();
    batch_ = {};
    recorder_ = {};
    const auto cursor = connect();
    if (!cursor) return stall(cursor.error());
    // Spares the reader from restoring a core each time, only to learn the same.
    if (*cursor == foreign_) return stall(foreign_store(*cursor));
    cursor_ = *cursor;
    return cursor_.seq;
}

void Writer::on_applied(const Core& core, const Command& command, Outcome outcome, const Effects& effects) {
    backlog_.add(core, command, outcome, effects);
}

Result<Sequence> Writer::store(const std::stop_token& stop) {
    stop_ = stop;
    if (const Status adopted = adopted_ ? Status{} : adopt(); !adopted) return stall(adopted.error());
    recorder_.record(batch_.catalog, batch_.records);
    clear_after_burst(batch_.records, batch_.is_quiet);
    if (batch_.is_quiet && recorder_.size() == 0 && batch_.end.seq == cursor_.seq) recorder_.clear();

    const Instant time = now();
    if (time >= next_look_) {
        next_look_ = time + look_interval;
        if (store_->superseded()) return Error{"its store has been replaced"};
    }
    const bool is_due =
        recorder_.size() >= rows_in_a_commit || time >= next_commit_ || (batch_.caught_up && state_->hurry);
    if ((batch_.end.seq == cursor_.seq && !store_->is_outdated()) || !is_due) return cursor_.seq;
    const bool mends_candles = recorder_.has_busts();
    if (const Status committed = commit_patiently(); !committed) return committed.error();
    if (const Status reopened = mends_candles ? reopen_candles() : Status{}; !reopened) return stall(reopened.error());
    return cursor_.seq;
}

Result<Cursor> Writer::connect() {
    store_.reset();
    auto store = open_(Store::Access::write, [this] { return stop_.stop_requested(); });
    if (!store) return store.error();
    store_ = std::move(*store);
    return store_->cursor();
}

Status Writer::adopt() {
    PITSIDE_INVARIANT(start_.seq == cursor_.seq);
    if (start_ != cursor_) return foreign_store(foreign_.emplace(cursor_));
    if (Status reopened = reopen_candles(); !reopened) return reopened;
    adopted_ = true;
    state_->stored = cursor_.seq;
    state_->stalled = false;
    return {};
}

Status Writer::reopen_candles() {
    recorder_ = {};
    const auto page = store_->read(
        {.table = Table::candles, .after = key_at(Table::candles, minute_of(cursor_.time)), .limit = SIZE_MAX});
    if (!page) return page.error();
    for (const Row& row : page->rows) {
        Candle candle;
        if (Status decoded = decode(row, batch_.catalog, candle); !decoded) return decoded;
        if (candle.start == minute_of(cursor_.time)) recorder_.reopen(candle);
    }
    return {};
}

Status Writer::commit() {
    const Cursor next = batch_.end;
    Status appended = store_->append_recorded(cursor_, next, recorder_, batch_.catalog);
    if (!appended) return stall(appended.error());
    state_->rows += recorder_.size();
    recorder_.clear();
    cursor_ = next;
    next_commit_ = now() + commit_interval;
    state_->stored = next.seq;
    if (state_->stalled.exchange(false)) log::info("history is being written again");
    return {};
}

/// Keeps its rows while it waits, as a new start would have to restore a snapshot each time.
Status Writer::commit_patiently() {
    Status status = commit();
    if (!status && stop_.stop_possible() && !stop_.stop_requested()) {
        log::error(status.error().message + "; history waits, and trading goes on");
    }
    for (Duration wait = first_pause; !status && pause(wait, stop_); wait = std::min(2 * wait, longest_pause)) {
        const auto cursor = connect();
        if (!cursor) continue;
        if (*cursor != cursor_) return Error{"its store has been replaced"};
        status = commit();
    }
    return status;
}

Error Writer::stall(Error error) {
    state_->stalled = true;
    return error;
}

}  // namespace pitside::venue::history
