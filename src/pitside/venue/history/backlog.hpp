#pragma once

#include <vector>

#include "pitside/venue/core/core.hpp"
#include "pitside/venue/history/store.hpp"

namespace pitside::venue::history {

[[nodiscard]] Cursor cursor_of(const Core& core) noexcept;

/// Adds the entries of `source`, one of a catalog's tables, that `known` lacks. Ids only rise, and what rows need of an
/// entry never changes.
template <class Id, class Entry>
void learn_new(Catalog& catalog, const std::map<Id, Entry>& known, const std::map<Id, Entry>& source) {
    auto entry = known.empty() ? source.begin() : source.upper_bound(known.rbegin()->first);
    for (; entry != source.end(); ++entry) catalog.put(entry->second);
}

/// A batch of fewer records than this shows that a burst is over.
constexpr std::size_t quiet_batch = 4096;

/// Empties a vector, and gives back the room that a burst took if that is over. Until then, new room would cost a page
/// fault every few records.
template <class T>
void clear_after_burst(std::vector<T>& entries, bool is_over = true) {
    constexpr std::size_t kept_bytes = 1 << 20;
    entries.clear();
    if (is_over && entries.capacity() * sizeof(T) > kept_bytes) entries.shrink_to_fit();
}

/// Moves all of `from` to the end of `to`.
template <class T>
void move_all(std::vector<T>& from, std::vector<T>& to, bool is_quiet) {
    to.empty() ? to.swap(from) : void(to.insert(to.end(), from.begin(), from.end()));
    clear_after_burst(from, is_quiet);
}

/// Records, with all that it takes to store them without the core.
struct RecordBatch {
    std::vector<Record> records;
    Catalog catalog;
    /// The last command that it covers.
    Cursor end;
    /// There was nothing more to read.
    bool caught_up = false;
    /// Few records have come for a second or more.
    bool is_quiet = false;
};

/// The records that a consumer gathers from the follower, while its own thread stores the batch before them.
class Backlog {
public:
    explicit Backlog(bool keeps_updates = false) noexcept : keeps_updates_{keeps_updates} {}

    /// The core has just given the effects.
    void add(const Core& core, const Command& command, Outcome outcome, const Effects& effects);
    [[nodiscard]] bool is_full() const noexcept { return records_.size() >= capacity; }
    void clear() { clear_after_burst(records_); }

    /// Extends `batch` up to the core, which has applied the last command added.
    void move_to(RecordBatch& batch, const Core& core, bool caught_up);

    static constexpr std::size_t capacity = 131'072;

private:
    bool keeps_updates_;
    std::vector<Record> records_;
    Instant busy_at_;
};

}  // namespace pitside::venue::history
