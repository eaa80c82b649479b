#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pitside/base/histogram.hpp"
#include "pitside/base/result.hpp"
#include "pitside/trader/feed/book/book.hpp"
#include "pitside/trader/feed/definition.hpp"
#include "pitside/trader/feed/options.hpp"

namespace pitside {
class LineReader;
}

namespace pitside::transport {
class Loop;
}

namespace pitside::feed {

/// What is passed is borrowed for the call, and no call may destroy the feed. Of one message, the book is changed
/// first; then come `on_state`, `on_depth` and `on_quote`.
class Listener {
public:
    /// The best bid or ask changed: in the book, or sooner, on the venue's own stream of quotes.
    virtual void on_quote(const Quote& /*quote*/) {}

    /// `book` has it applied, and has passed the venue's checks.
    virtual void on_depth(const Depth& /*depth*/, const Book& /*book*/) {}
    virtual void on_trade(const Trade& /*trade*/) {}
    /// With `Options::conflate`: so many of its symbol's trades were left out before `next`, which follows.
    virtual void on_missed_trades(const Trade& /*next*/, std::uint64_t /*count*/) {}
    virtual void on_state(SymbolId /*symbol*/, const Book& /*book*/) {}

    /// The last call: a recording has ended, or the feed cannot go on. A lost connection is not an end.
    virtual void on_end(const Status& /*status*/) {}

protected:
    ~Listener() = default;
};

struct ConnectionCounters {
    bool open = false;
    /// Messages that it brought first.
    std::uint64_t wins = 0;
    /// Later copies of a recent message; and what it brought after something newer had come.
    std::uint64_t duplicates = 0;
    std::uint64_t stale = 0;
    std::uint64_t reconnects = 0;
    /// How far its duplicates were behind the winner.
    Histogram lag;
};

struct Counters {
    /// Without later copies.
    std::uint64_t messages = 0;
    std::uint64_t bad_messages = 0;
    /// Increments: those applied, and those that were older than their snapshot.
    std::uint64_t updates = 0;
    std::uint64_t old_updates = 0;
    std::uint64_t snapshots = 0;
    std::uint64_t trades = 0;
    std::uint64_t gaps = 0;
    std::uint64_t checksums_ok = 0;
    std::uint64_t checksums_bad = 0;
    /// Where the venue's stream of quotes and its book carry the same sequence number: whether they agree.
    std::uint64_t quotes_ok = 0;
    std::uint64_t quotes_bad = 0;
    /// Times that a book was dropped as wrong or unknown.
    std::uint64_t resyncs = 0;
    /// Events that a reader of shared memory was too slow for.
    std::uint64_t missed = 0;
    /// Increments that no book could take, for want of a snapshot or of those before them.
    std::uint64_t unplaced_updates = 0;
    /// Increments after which the book was crossed, and quotes that were.
    std::uint64_t crossed = 0;
    std::uint64_t late_updates = 0;
    std::uint64_t off_book_trades = 0;
    std::uint64_t repeated_trades = 0;
    /// Of channels and requests that the adapter does not read.
    std::uint64_t unread_messages = 0;
    /// Lines of a recording whose time is before that of the line above.
    std::uint64_t time_reversals = 0;
    /// From the venue's time to ours, and from ours to the end of the listener's calls.
    Histogram delay;
    Histogram handling;
    std::vector<ConnectionCounters> connections;
};

/// One venue's market data, and a local book for each symbol. It belongs to one thread.
class Feed {
public:
    Feed(const Feed&) = delete;
    Feed& operator=(const Feed&) = delete;
    virtual ~Feed() = default;

    /// A recording or a publisher that is read with no `Options::symbols` adds each symbol as it appears.
    [[nodiscard]] virtual std::size_t symbol_count() const noexcept = 0;
    [[nodiscard]] virtual std::string_view name(SymbolId symbol) const noexcept = 0;

    /// It stays at its address for the life of the feed.
    [[nodiscard]] virtual const Book& book(SymbolId symbol) const noexcept = 0;
    [[nodiscard]] virtual const Counters& counters() const noexcept = 0;

    /// Nothing unless the venue's messages have defined the market.
    [[nodiscard]] virtual std::optional<Definition> definition(SymbolId /*symbol*/) const { return std::nullopt; }

    /// Stops it, and says whether its recording is whole. The listener is not called again; the books stay as they are.
    [[nodiscard]] virtual Status close() { return {}; }

protected:
    Feed() = default;
};

/// Starts a feed on the caller's loop: live, from a recording, or from `shm:NAME`. The
/// listener is called only from the loop, and both must outlive the feed.
[[nodiscard]] Result<std::unique_ptr<Feed>> open(transport::Loop& loop, const Options& options, Listener& listener);

/// A recording that the caller steps through, with no loop and no clock but the recording's own.
class Replay : public Feed {
public:
    /// Of `Options::from`.
    [[nodiscard]] static Result<std::unique_ptr<Replay>> open(const Options& options, Listener& listener);
    /// Of lines that outlive it. `Options::from` must not be empty.
    [[nodiscard]] static Result<std::unique_ptr<Replay>> open(const Options& options, LineReader& lines,
                                                              Listener& listener);

    /// When the next message was received. Nothing at the end.
    [[nodiscard]] virtual Result<std::optional<Timestamp>> next_time() = 0;

    /// Handles one message, calling the listener, and returns false at the end. A bad line is an error that gives its
    /// number. `on_end` is not called.
    [[nodiscard]] virtual Result<bool> step() = 0;

    /// Of the line that was last read, as "FILE:LINE".
    [[nodiscard]] virtual std::string place() const = 0;
};

}  // namespace pitside::feed
