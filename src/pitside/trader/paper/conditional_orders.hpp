#pragma once

#include <functional>
#include <vector>

#include "pitside/trader/orders/messages.hpp"
#include "pitside/trader/strategy/book_view.hpp"

namespace pitside::trader {

/// Gives a simulated venue stops and reduce-only orders. It stands before whichever model decides the fills, and passes
/// on plain orders.
class ConditionalOrders {
public:
    using Model = std::function<void(const Request&, Timestamp)>;
    using Reports = std::function<void(const Report&)>;

    ConditionalOrders(std::size_t instruments, Model model, Reports reports);

    void take(const Request& request, Timestamp now);

    /// Every report of the model must pass through here, with the side of a fill set.
    void on_report(const Report& report);

    /// The middle of the book stands for the mark.
    void on_book(const BookView& book) {
        if (!book.live() || !book.bid() || !book.ask()) return;
        on_price(book.instrument(), TriggerBy::mark, {(book.bid().price.count + book.ask().price.count) / 2});
    }

    void on_price(InstrumentId instrument, TriggerBy kind, Ticks price) {
        markets_[instrument].prices[static_cast<std::size_t>(kind)] = price;
        if (!stops_.empty()) trigger(instrument);
    }

    /// Enters the stops that have triggered, and cuts reduce-only orders to the position. Call it once the model has
    /// returned.
    void settle(Timestamp now) {
        while (unsettled_) settle_once(now);
    }

private:
    struct MarketState {
        /// By `TriggerBy`. Zero until there is one.
        std::array<Ticks, 2> prices{};
        Lots position;
    };

    struct Reducing {
        Request request;
        Lots filled;
    };

    [[nodiscard]] bool is_reached(const NewOrder& stop) const noexcept;
    [[nodiscard]] Lots reducible(const NewOrder& order) const noexcept;
    void trigger(InstrumentId instrument);
    void enter(Request request, Timestamp now);
    void report(const Request& request, Report::Kind kind, CloseReason closed = {}) const;
    void settle_once(Timestamp now);

    Model model_;
    Reports reports_;
    std::vector<MarketState> markets_;
    std::vector<Request> stops_;
    std::vector<Request> triggered_;
    std::vector<Reducing> reducing_;
    bool unsettled_ = false;
};

}  // namespace pitside::trader
