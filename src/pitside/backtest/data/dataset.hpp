#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "pitside/backtest/data/market_event.hpp"
#include "pitside/base/function_ref.hpp"
#include "pitside/trader/feed/metrics.hpp"

namespace pitside::backtest {

class EventWriter;

/// What a file says of a market beside its events. Each is empty where it says nothing.
struct MarketTerms {
    std::optional<trader::Increment> tick;
    std::optional<trader::Increment> lot;
    std::optional<trader::InstrumentKind> kind;
    std::optional<trader::Increment> multiplier;
    std::string base;
    std::string quote;
    std::optional<Decimal> min_qty;
    std::optional<Decimal> min_notional;
    /// Fractions of what is received.
    std::optional<Decimal> maker_fee;
    std::optional<Decimal> taker_fee;
};

struct DataMarket {
    /// "binance-futures:BTCUSDT", or the symbol alone where no venue is known.
    std::string name;
    /// A feed adapter's name, if there is one for the venue.
    std::string venue;
    std::string symbol;
    /// What its events count in: the defined ones, or else the largest that fit all of its data.
    trader::Increment tick;
    trader::Increment lot;
    MarketTerms defined;
    EventKinds kinds;
    std::uint64_t events = 0;
    /// By the exchange's clock.
    Timestamp first{};
    Timestamp last{};
    /// Zero if it has no candles.
    Duration candle_length{};
    /// Its book has only the best few levels, and nothing is known beyond the last.
    bool top_only = false;
};

struct DataFile {
    std::string name;
    std::string format;
    /// What was added to its receive times, so that nothing is received before it happened.
    Duration clock_correction{};
    /// From its first receive time to its last.
    Duration length{};
    /// How many of the venue's own quotes or checksums its books met, by their names in a feed's counters.
    std::vector<std::pair<std::string, std::uint64_t>> checks;
};

struct DataOptions {
    /// Empty for what each file's header tells.
    std::string format;
    /// For files that do not name theirs.
    std::string venue;
    std::string symbol;
    bool correct_clock = true;
    /// A recorded book is suspended while its updates are later than this. Zero is never; nothing is a feed's default.
    std::optional<Duration> max_delay;
    /// Called now and then, with how many events have been read.
    std::function<void(std::uint64_t)> progress;
};

enum class EventClock : std::uint8_t { exchange, received };

/// One pass over a dataset. It belongs to one thread.
class EventReader {
public:
    virtual ~EventReader() = default;

    /// A few hundred events, which live until the next call. Empty at the end. Throws `BadInput` for a damaged file.
    [[nodiscard]] virtual std::span<const MarketEvent> next() = 0;
};

/// Market data, decoded once into the compact form and mapped into memory. Copies share it, and any number of threads
/// may read it at once. Whatever makes one throws `BadInput`, with the file and the place.
class Dataset {
public:
    /// Files and folders, of any formats. What is not yet in the compact form is decoded into `TMPDIR`.
    [[nodiscard]] static Dataset open(std::span<const std::string> paths, const DataOptions& options = {});

    /// Of events that are in no file, such as a caller's arrays.
    [[nodiscard]] static Dataset of(const std::string& name, FunctionRef<void(EventWriter&)> write,
                                    const DataOptions& options = {});

    /// Only these markets, in this order; with no names, the busiest. A name may leave out its venue. A tick must
    /// divide the prices in the book; quantities are rounded down to a lot.
    [[nodiscard]] Dataset select(std::span<const std::string> names, std::optional<trader::Increment> tick = {},
                                 std::optional<trader::Increment> lot = {}) const;

    /// The same for one of its markets.
    void set_steps(std::size_t index, std::optional<trader::Increment> tick, std::optional<trader::Increment> lot);

    [[nodiscard]] std::span<const DataMarket> markets() const noexcept { return markets_; }
    [[nodiscard]] std::span<const DataFile> files() const noexcept;

    /// What the files held and the stream does not, by cause.
    [[nodiscard]] std::vector<feed::Dropped> dropped() const;

    /// Every event but those of the kinds `without`, by that clock, which then never goes back. Ties keep the order of
    /// the files and within them. A market's book changes in the same order by either clock.
    [[nodiscard]] std::unique_ptr<EventReader> read(EventClock clock, EventKinds without = {}) const;

    /// Where the data shows a `suspend`, as "FILE:LINE".
    [[nodiscard]] std::string place_of(const MarketEvent& suspension) const;

    /// Writes all of its files' markets in the compact form, whole or not at all.
    void save(const std::string& path) const;
    [[nodiscard]] static bool is_converted(const std::string& path);

private:
    struct Contents;

    explicit Dataset(std::shared_ptr<const Contents> contents);

    std::shared_ptr<const Contents> contents_;
    std::vector<DataMarket> markets_;
};

}  // namespace pitside::backtest
