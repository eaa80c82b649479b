#pragma once

#include <memory>
#include <vector>

#include "pitside/sandbox/perpetuals/marks.hpp"
#include "pitside/sandbox/replay/replay_data.hpp"
#include "pitside/venue/market_data/candle_series.hpp"

namespace pitside::sandbox {

/// Real order flow from a file, sent into the venue as its times fall due.
class Replay {
public:
    virtual ~Replay() = default;

    /// Order by order. Throws `BadInput` if the file is bad.
    [[nodiscard]] static std::unique_ptr<Replay> of_lobster(Desk& desk, const std::string& path);
    /// Its times count from the data's `from`, and those below `skipped` are left out. Each market is played in its
    /// perpetual too, if the venue has one.
    [[nodiscard]] static std::unique_ptr<Replay> of_data(Desk& desk, Marks& marks, ReplayData data,
                                                         Duration skipped = {});

    /// Adds the assets, markets and funds that are missing.
    virtual void set_up() = 0;

    /// Once the desk has settled after `set_up`. Returns the markets that it will trade in.
    virtual std::vector<MarketId> begin() = 0;

    /// How long after the file's first time the next thing happens. Nothing at the end.
    [[nodiscard]] virtual std::optional<Duration> next_time() const = 0;
    /// Whether `play_next` needs a settled desk.
    [[nodiscard]] virtual bool reads_core() const { return false; }
    virtual void play_next() = 0;

    /// Cancels what it has left in the books.
    virtual void withdraw() = 0;
};

/// Gives the series of the venue's `market` what lies before the data's `from`, in the data's market `index`.
void add_replayed_past(const ReplayData& data, std::size_t index, Duration shift, const Market& market,
                       const Catalog& catalog, venue::CandleSeries& series);

}  // namespace pitside::sandbox
