#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "pitside/base/metrics.hpp"
#include "pitside/venue/journal/consumer.hpp"
#include "pitside/venue/journal/data_directory.hpp"

namespace pitside::venue {

/// Those that follow a node's journal. They share one follower and take turns to advance it, which feeds them all. One
/// that cannot keep up drops off, catches up on a follower of its own, and rejoins. They share only atomics with the
/// node's thread, and so can never hold it up.
class Readers {
public:
    enum class Step : std::uint8_t {
        /// There is more to do at once.
        behind,
        caught_up,
        /// Another reader has to take its turn first.
        waiting,
        /// It has logged why. The next step starts again from the consumer's cursor.
        failed,
        /// What it needs is damaged or deleted. It has logged that, and reads no more: it never skips.
        broken,
    };

    Readers(DataDirectory directory, std::uint64_t table_seed);
    Readers(const Readers&) = delete;
    Readers& operator=(const Readers&) = delete;
    /// Stops the threads, and waits for them.
    ~Readers();

    /// Before any step or thread. `name` is for logs and metrics. Returns the reader's index.
    std::size_t add(std::string name, std::unique_ptr<Consumer> consumer);
    [[nodiscard]] std::size_t size() const noexcept { return readers_.size(); }

    /// As a reader of the live journal must open it.
    [[nodiscard]] const DataDirectory& directory() const noexcept { return directory_; }

    /// Lets the readers go as far as `seq`.
    void publish(Sequence seq) noexcept { published_.store(seq, std::memory_order_release); }

    /// For a cluster's node, before any step or thread. It may have stored more than it now knows to be committed, so
    /// a reader starts only once something beyond its cursor is published.
    void start_lazily() noexcept { lazy_ = true; }

    /// Whether this node does the work that a cluster needs done only once.
    void lead(bool leads) noexcept { leads_.store(leads, std::memory_order_relaxed); }

    /// The journal has been cut, beyond what is published.
    void note_cut() noexcept { ++cuts_; }

    /// Has the journal kept for another node, as for a reader with this cursor.
    void hold(Sequence cursor) noexcept { held_.store(cursor, std::memory_order_relaxed); }

    /// Gives each reader a thread. If one keeps the core for `patience`, as a snapshot to a stalled
    /// disk would, the others go on with a new one.
    void start_threads(Duration patience = std::chrono::seconds{5});

    /// Without threads: a bounded piece of one reader's work. It has no patience, as it cannot wait.
    Step step(std::size_t index);

    // Any thread may ask these.
    [[nodiscard]] Sequence cursor(std::size_t index) const noexcept;
    [[nodiscard]] Sequence slowest_cursor() const noexcept;
    /// No later than that: a follower starts from a snapshot, and so may be behind the readers that it is for.
    [[nodiscard]] Sequence oldest_needed() const noexcept;
    [[nodiscard]] Sequence held() const noexcept { return held_; }
    [[nodiscard]] bool leads() const noexcept { return leads_; }
    [[nodiscard]] bool broken(std::size_t index) const noexcept;
    [[nodiscard]] std::size_t cores() const noexcept { return cores_; }
    void report(MetricsPage& page) const;

private:
    class Reader;
    struct Group;

    DataDirectory directory_;
    std::uint64_t table_seed_;
    bool lazy_ = false;
    Duration patience_{};
    std::atomic<std::size_t> cores_ = 0;

    /// Guards who is in which group, and whose turn it is. It is never held during I/O, nor by the node's thread.
    mutable std::mutex mutex_;
    std::condition_variable_any turn_ended_;
    std::uint64_t last_ticket_ = 0;
    std::vector<std::unique_ptr<Reader>> readers_;

    alignas(64) std::atomic<Sequence> published_ = 0;
    std::atomic<std::uint64_t> cuts_ = 0;
    std::atomic<bool> leads_ = false;
    std::atomic<Sequence> held_ = newest_seq;
};

}  // namespace pitside::venue
