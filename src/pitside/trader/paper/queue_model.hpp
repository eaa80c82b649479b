#pragma once

#include <functional>
#include <vector>

#include "pitside/trader/paper/ledger.hpp"
#include "pitside/trader/strategy/book_view.hpp"

namespace pitside::trader {

/// What a feed of levels leaves open, and how it is settled.
struct QueueRules {
    /// Where in a level the orders were that left it without trading.
    enum class Cancels : std::uint8_t {
        /// Behind ours, as far as that is possible.
        risk_averse,
        // Ahead of ours with the chance f(ahead) / (f(ahead) + f(behind)).
        /// f(x) is x to the power `exponent`.
        power,
        /// f(x) is ln(1 + x), in the instrument's own units.
        log,
    };

    Cancels cancels{};
    double exponent = 2;
    /// A trade this soon after a level fell is taken to be its cause, as the two come on different streams. Zero is
    /// off.
    Duration trade_window = std::chrono::milliseconds{50};
    /// Without them, whatever reaches a resting order fills all of it.
    bool partial_fills = true;
};

/// Fills orders against a feed of levels, which cannot show them or be moved by them.
///
/// An order joins behind all that is shown at its price. It moves up as that price trades, and as the level shrinks.
/// It is filled by trades that reach it, and by levels of the other side that cross it. What it has taken from a level
/// stays taken for as long as that level lasts.
class QueueModel {
public:
    using Reports = std::function<void(const Report&)>;

    /// Whether the update in hand names a level, which it may do without changing it.
    using Named = FunctionRef<bool(Side, Ticks)>;

    /// The instruments must outlive it, and `reports` must not call it. The accounts are by venue.
    QueueModel(std::span<const Instrument> instruments, std::span<const PaperAccount> accounts, Reports reports,
               const QueueRules& rules = {});

    /// Its levels, its quote or its state changed. It must stay at its address.
    void on_book(const BookView& book, Timestamp now);
    void on_book(const BookView& book, Timestamp now, Named named);

    /// A price between ticks must be rounded towards the taker's side.
    void on_trade(const MarketTrade& trade, Timestamp now);

    void take(const Request& request, Timestamp now);

private:
    /// Its place in the queue counts in lots, and is an estimate that need not be whole.
    struct Resting : NewOrder {
        OrderId id{};
        Lots filled;
        /// Infinite until its level has been seen.
        double ahead = 0;
        /// Its level at the last update, and what has traded there since.
        Lots shown;
        double traded = 0;
        /// What left the level ahead of it just now. It may have traded, with word of that still to come.
        double vanished = 0;
        Timestamp vanished_at{};

        [[nodiscard]] Lots left() const noexcept { return qty - filled; }
    };

    struct Taken {
        Side side{};
        Ticks price;
        Lots qty;
    };

    struct PaperMarket {
        const BookView* book = nullptr;
        /// Best first, then oldest, within each side.
        std::vector<Resting> orders;
        std::vector<Taken> taken;

        [[nodiscard]] bool live() const noexcept { return book != nullptr && book->live(); }
        [[nodiscard]] Lots& taken_from(Side side, Ticks price);
    };

    void move_up(Resting& order, Lots shown, Timestamp now) const noexcept;
    [[nodiscard]] double chance_behind(double ahead, double behind, const Instrument& terms) const noexcept;
    [[nodiscard]] Lots reaching(Resting& order, const MarketTrade& trade, Timestamp now) const noexcept;
    [[nodiscard]] bool is_crossed(const NewOrder& order) const noexcept;
    [[nodiscard]] Reason check(const Request& request);
    void place(const Request& request, Timestamp now);
    void visit_crossing(const NewOrder& order, FunctionRef<bool(Ticks price, Lots free, Lots& taken)> visit);
    void cross(Resting& order, bool maker, Timestamp now);
    void fill(Resting& order, Ticks price, Lots qty, bool maker, Timestamp now);
    void report(const Resting& order, std::optional<CloseReason> closed = {});

    std::span<const Instrument> instruments_;
    QueueRules rules_;
    PaperLedger ledger_;
    Reports reports_;
    std::vector<PaperMarket> markets_;
};

}  // namespace pitside::trader
