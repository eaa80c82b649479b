#include "pitside/venue/history/reconcile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "pitside/model/notation.hpp"
#include "pitside/venue/history/audit/busts.hpp"
#include "pitside/venue/history/writer.hpp"
#include "pitside/venue/journal/journal_reader.hpp"
#include "pitside/venue/journal/segments/recovery.hpp"
#include "pitside/venue/journal/snapshots/snapshot.hpp"

namespace pitside::venue::history {
namespace {

/// So that no sum of amounts changed by hand overflows.
constexpr Int128 max_notional = Int128{1} << 125;

/// The cursor, and the candles from its minute on. They are read together, as a live venue goes on changing them.
Page read_cursor_and_candles(Store& store) {
    Page page{store.cursor().or_throw()};
    for (Timestamp minute = Timestamp::max(); minute != minute_of(page.cursor.time);) {
        minute = minute_of(page.cursor.time);
        page = store.read({.table = Table::candles, .after = key_at(Table::candles, minute), .limit = SIZE_MAX})
                   .or_throw();
    }
    return page;
}

Row key_after(const Cursor& cursor) { return key_of(Place{cursor.time, cursor.seq + 1}); }

/// Walks the store beside the rows that the journal gives, which come in the same order.
class Comparison {
public:
    Comparison(Store& store, const Core& core) : store_{store}, core_{core}, result_{.start = cursor_of(core)} {
        Page last = read_cursor_and_candles(store);
        target_ = last.cursor;
        result_.kept_from = last.kept_from;
        const bool is_partial = result_.start.seq != 0;
        // Of the minute in which it starts, some trades are gone.
        if (is_partial) first_candle_ = key_at(Table::candles, minute_of(result_.start.time) + Duration{1});
        for (const Table table : all_tables) {
            Selection selection{.table = table, .after = is_partial ? key_after(result_.start) : Row{}};
            if (table == Table::candles) {
                selection.after = first_candle_;
                selection.before = key_at(table, minute_of(target_.time));
            }
            scans_.emplace_back(store, std::move(selection));
        }
        for (Row& candle : last.rows) {
            if (candle > first_candle_) last_candles_.push_back(std::move(candle));
        }
    }

    [[nodiscard]] const Cursor& target() const noexcept { return target_; }

    void operator()(Table table, Row& expected) {
        if (table == Table::candles && expected < first_candle_) return;
        if (is_pruned(table, expected)) return;
        const auto is_before = [size = static_cast<int>(key_size(table))](const Row& a, const Row& b) {
            return std::lexicographical_compare(a.begin(), a.begin() + size, b.begin(), b.begin() + size);
        };
        const Row* stored = peek(table);
        for (; stored != nullptr && is_before(*stored, expected); stored = advance(table)) {
            if (!is_pruned(table, *stored)) note(result_.extra, {table, {}, *stored});
        }
        const bool is_absent = stored == nullptr || is_before(expected, *stored);
        if (is_absent && is_pruned(table, expected)) return;  // by a live venue, since the page before
        ++result_.rows;
        if (is_absent) return note(result_.missing, {table, expected, {}});
        if (*stored != expected) note(result_.different, {table, expected, *stored});
        advance(table);
    }

    Reconciliation finish() && {
        for (const Table table : all_tables) note_the_rest(table);
        result_.end = cursor_of(core_);
        if (result_.end.seq < target_.seq) {
            result_.cursor_fault =
                fmt::format("the store has command {}, and the journal ends with {}", target_.seq, result_.end.seq);
        } else if (result_.end != target_) {
            result_.cursor_fault = fmt::format("the store's hash at command {} is not the journal's", target_.seq);
        }
        for (const auto& [id, market] : core_.catalog().markets()) {
            const Asset& quote = *core_.catalog().asset(market.quote);
            result_.notional_difference.try_emplace(std::string{quote.name.view()}, Decimal{0, quote.decimals});
        }
        return std::move(result_);
    }

private:
    Scan& scan_of(Table table) noexcept { return scans_[static_cast<std::size_t>(table)]; }

    /// Rows go a slice at a time, so one that is too old may or may not be there.
    [[nodiscard]] bool is_pruned(Table table, const Row& row) const noexcept {
        return is_prunable(table) && result_.kept_from != Timestamp{} && place_of(row).time < result_.kept_from;
    }

    const Row* peek(Table table) {
        const Row* const row = scan_of(table).peek();
        result_.kept_from = std::max(result_.kept_from, scan_of(table).kept_from());
        return row == nullptr && table == Table::candles && !last_candles_.empty() ? &last_candles_.front() : row;
    }

    const Row* advance(Table table) {
        scan_of(table).peek() != nullptr ? scan_of(table).pop() : last_candles_.pop_front();
        return peek(table);
    }

    /// What is left is extra, unless a live venue has added it since.
    void note_the_rest(Table table) {
        while (const Row* const row = peek(table)) {
            const Cursor now = scan_of(table).cursor();
            const Place place = table == Table::candles ? Place{} : place_of(*row);
            if (place.seq > target_.seq && place.seq <= now.seq && place.time <= now.time) {
                scan_of(table).skip_to(key_after(now));
            } else {
                if (!is_pruned(table, *row)) note(result_.extra, {table, {}, *row});
                advance(table);
            }
        }
    }

    void note(std::uint64_t& count, Difference difference) {
        if (difference.table == Table::candles && is_mended_since(difference)) return;
        ++count;
        if (difference.table == Table::trades) {
            add_notional(difference.stored, 1);
            add_notional(difference.expected, -1);
        }
        if (result_.named.size() < Reconciliation::max_named) result_.named.push_back(std::move(difference));
    }

    /// Whether a live venue has busted one of the candle's trades meanwhile.
    bool is_mended_since(const Difference& candle) {
        const Row key = key_of(Table::candles, candle.stored.empty() ? candle.expected : candle.stored);
        const Page busts =
            store_.read({.table = Table::busts, .after = key_after(target_), .limit = SIZE_MAX}).or_throw();
        return std::ranges::any_of(busts.rows, [&](const Row& bust) { return candle_key_of(bust) == key; });
    }

    /// A stored amount that makes no sense counts as nothing.
    void add_notional(const Row& trade, int sign) {
        if (trade.empty()) return;
        const Asset* const quote = core_.catalog().asset(text_of(trade[column_index(Table::trades, "quote")]));
        const auto value = Decimal::parse(text_of(trade[column_index(Table::trades, "quote_qty")]));
        if (quote == nullptr || !value) return;
        const auto units = count_steps(*value, smallest_unit(*quote));
        if (!units) return;
        Decimal& total = result_.notional_difference[std::string{quote->name.view()}];
        const Int128 sum = total.mantissa + sign * std::clamp(*units, -max_notional, max_notional);
        total = {std::clamp(sum, -max_notional, max_notional), quote->decimals};
    }

    Store& store_;
    const Core& core_;
    Reconciliation result_;
    Cursor target_;
    std::vector<Scan> scans_;
    Row first_candle_;
    std::deque<Row> last_candles_;
};

}  // namespace

Reconciliation reconcile(const DataDirectory& directory, Store& store, std::uint64_t table_seed,
                         FunctionRef<void(Sequence)> progress) {
    Core core = restore_earliest_core(directory, 0, table_seed).or_throw();
    JournalReader journal = JournalReader::open(directory, core).or_throw();
    Comparison comparison{store, core};
    if (comparison.target().seq < core.seq()) {
        throw std::runtime_error{fmt::format("the store ends with command {}, and the journal is deleted up to {}",
                                             comparison.target().seq, core.seq())};
    }

    // The store's word for which trades will be busted is checked too, when the journal gets there.
    Recorder recorder;
    foresee_busts(store, comparison.target().seq, recorder);
    const auto record = [&](const Command& command, Outcome outcome, const Effects& effects) {
        recorder.record(core, command, outcome, effects);
    };
    while (journal.step({.seq = comparison.target().seq}, record).or_throw()) {
        recorder.emit(core.catalog(), comparison, minute_of(core.time()));
        recorder.clear(minute_of(core.time()));
        progress(core.seq());
    }
    if (journal.at_end()) {
        const venue::Tail tail = examine_tail(journal.scanner()).or_throw();
        if (is_corrupt(tail.ending)) throw std::runtime_error{tail.description};
    }
    recorder.emit(core.catalog(), comparison);
    return std::move(comparison).finish();
}

}  // namespace pitside::venue::history
