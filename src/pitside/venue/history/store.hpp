#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "pitside/venue/history/rows.hpp"

namespace pitside::venue::history {

/// The last command that a store covers, and the core's time and hash after it.
struct Cursor {
    Sequence seq = 0;
    Timestamp time{};
    std::uint64_t hash = 0;

    friend bool operator==(const Cursor&, const Cursor&) = default;
};

/// Some rows of one table. What is not given selects all.
struct Selection {
    Table table{};
    /// Keys, each left out itself.
    Row after;
    Row before;
    /// Not for candles or fundings. Of a trade or a bust, either side's.
    std::optional<std::string> account;
    /// Not for transfers.
    std::optional<std::string> market;
    /// For the orders of one `account`.
    std::optional<std::string> id;
    /// For one `account`: that order, or that order's trades.
    std::optional<OrderNumber> number;
    /// The least number of an order of one `account`, or of a trade of one `market`.
    std::uint64_t from_number = 0;
    /// For the orders of one `account`, as in a `Query`.
    bool by_number = false;
    bool pairs_only = false;
    std::optional<std::string> pair_id;
    /// For postings.
    std::optional<std::string> kind;
    /// For operations.
    std::optional<std::string> op;
    /// Not for candles.
    std::optional<Sequence> up_to_seq;
    bool newest_first = false;
    std::size_t limit = 0;
};

/// Rows, and the cursor at the same instant.
struct Page {
    Cursor cursor;
    std::vector<Row> rows;
    /// Orders, trades and postings from before this time may have been pruned.
    Timestamp kept_from{};
};

class Recorder;

/// One connection to a database of history, for one thread at a time. Every call blocks.
class Store {
public:
    enum class Access : std::uint8_t { read, write };

    /// Asked now and then during a call, which fails once it returns true.
    using Interrupt = std::function<bool()>;

    virtual ~Store() = default;

    /// In key order, unless `by_number`. It takes time for the rows that it returns, not for the size of the table,
    /// unless it selects orders by market alone.
    [[nodiscard]] virtual Result<Page> read(const Selection& selection) = 0;

    /// Adds the rows that `produce` gives and moves the cursor, durably, or does neither. It fails unless the cursor is
    /// `from`, so no row is ever written twice. Each table's rows come in key order, and a candle replaces the one with
    /// its key.
    [[nodiscard]] virtual Status append(const Cursor& from, const Cursor& to, FunctionRef<void(RowSink)> produce) = 0;

    /// The same for what a recorder would emit, which a store may have a faster way to take. It also mends the candles
    /// of the trades that are busted.
    [[nodiscard]] virtual Status append_recorded(const Cursor& from, const Cursor& to, const Recorder& recorder,
                                                 const Catalog& catalog);

    /// It has an earlier release's layout. The next append migrates it first, which may take minutes.
    [[nodiscard]] virtual bool is_outdated() const noexcept { return false; }

    /// Another database has taken this one's place, or waits to: open it again.
    [[nodiscard]] virtual bool superseded() = 0;

    [[nodiscard]] Result<Cursor> cursor();
};

/// Connects to one store. To write, it makes the store if there is none.
using StoreOpener = std::function<Result<std::unique_ptr<Store>>(Store::Access, Store::Interrupt)>;

/// Walks a selection of any size in key order. It reads a page at a time, and so never holds the writer up.
class Scan {
public:
    Scan(Store& store, Selection selection);

    /// Null at the end. The row lives until the next `peek`. Throws if the store fails.
    [[nodiscard]] Row* peek();
    void pop() noexcept { ++next_; }

    /// Goes on after this key, or after the rows already read if that is further.
    void skip_to(const Row& key);

    /// When the row at hand was read.
    [[nodiscard]] const Cursor& cursor() const noexcept { return page_.cursor; }
    [[nodiscard]] Timestamp kept_from() const noexcept { return page_.kept_from; }

private:
    Store& store_;
    Selection selection_;
    Page page_;
    std::size_t next_ = 0;
    bool more_ = true;
};

}  // namespace pitside::venue::history
