#pragma once

#include "pitside/base/metrics.hpp"
#include "pitside/trader/feed/feed.hpp"
#include "pitside/trader/orders/instrument.hpp"

namespace pitside::trader {

/// Which feed gives each instrument its book.
struct FeedPlan {
    static constexpr std::size_t max_feeds = 16;

    struct Entry {
        feed::Options options;
        /// By symbol.
        std::vector<InstrumentId> instruments;
    };

    /// `VENUE[:SYMBOL,...][@URL[@REST_URL]]`, where `VENUE` may be `shm:NAME`. Throws `BadInput`.
    [[nodiscard]] static feed::Options parse(std::string_view text);

    /// A traded market takes its book from the first feed that names it, and else from `own`, the venue's own. A feed
    /// that names no symbols carries the traded markets. Every other symbol is watched, as `VENUE:SYMBOL`.
    FeedPlan(std::span<const std::string> traded, std::vector<feed::Options> wanted, const feed::Options& own);

    /// Of several venues, whose traded instruments follow one another.
    explicit FeedPlan(std::span<const FeedPlan> plans);

    std::vector<Entry> entries;
    std::size_t traded_count = 0;
    /// They follow the traded instruments.
    std::vector<Instrument> watched;
};

/// The feeds of a run, with their events named by instrument.
class Feeds {
public:
    class Listener {
    public:
        virtual void on_book(InstrumentId instrument, const feed::Book& book) = 0;
        virtual void on_quote(InstrumentId instrument, const feed::Quote& quote) = 0;
        virtual void on_trade(InstrumentId instrument, const feed::Trade& trade) = 0;

    protected:
        ~Listener() = default;
    };

    /// Throws `BadInput` if one cannot be opened.
    Feeds(transport::Loop& loop, const FeedPlan& plan);
    Feeds(const Feeds&) = delete;
    Feeds& operator=(const Feeds&) = delete;
    ~Feeds();

    /// Null is nobody. It is told at once of each book as it stands.
    void listen(Listener* listener);

    [[nodiscard]] const feed::Book& book(InstrumentId instrument) const noexcept { return *books_[instrument]; }

    /// Where an instrument's book comes from.
    struct Origin {
        const feed::Feed& source;
        std::string_view venue;
        feed::SymbolId symbol = 0;
    };
    [[nodiscard]] Origin origin(InstrumentId instrument) const noexcept;

    /// A feed that has ended, and what it carried.
    struct Failure {
        std::string cause;
        std::vector<InstrumentId> instruments;
    };
    [[nodiscard]] std::span<const Failure> failures() const noexcept { return failures_; }

    void report(MetricsPage& page) const;

private:
    class Line;

    Listener* listener_ = nullptr;
    std::vector<Failure> failures_;
    std::vector<const feed::Book*> books_;
    std::vector<std::unique_ptr<Line>> lines_;
};

}  // namespace pitside::trader
