// A feed for a listener that may be too slow for it.

#include <algorithm>
#include <deque>

#include "pitside/trader/feed/conflation/conflator.hpp"
#include "pitside/trader/feed/sources.hpp"

namespace pitside::feed {
namespace {

class Conflated final : public Wrapper, public feed::Listener, Conflator::Listener {
public:
    Conflated(transport::Loop& loop, feed::Listener& listener) : listener_{listener}, conflator_{loop, *this} {}
    using Wrapper::wrap;

    Status close() override { return inner().close(); }

private:
    /// Past this many prices, the whole book is as little to tell.
    static constexpr std::size_t most_prices = 4096;

    struct Unsent {
        std::optional<Quote> quote;
        bool has_depth = false;
        bool whole = false;
        /// By side: the levels that changed, whose quantities are read when they are sent.
        std::array<std::vector<Level>, 2> levels;
    };

    Unsent& unsent(SymbolId symbol) {
        if (symbol >= unsent_.size()) unsent_.resize(symbol + 1);
        return unsent_[symbol];
    }

    void on_quote(const Quote& quote) override {
        unsent(quote.symbol).quote = quote;
        conflator_.on_changed(quote.symbol);
    }

    void on_depth(const Depth& depth, const Book& book) override {
        if (!conflator_.behind()) return conflator_.charge([&] { listener_.on_depth(depth, book); });
        Unsent& held = unsent(depth.symbol);
        held.has_depth = true;
        held.whole = held.whole || depth.snapshot || held.levels[0].size() + held.levels[1].size() > most_prices;
        for (const Side side : {Side::buy, Side::sell}) {
            auto& levels = held.levels[static_cast<std::size_t>(side)];
            if (!held.whole) levels.insert(levels.end(), depth.levels(side).begin(), depth.levels(side).end());
        }
        conflator_.on_changed(depth.symbol);
    }

    void on_trade(const Trade& trade) override { conflator_.on_traded(trade); }

    void on_state(SymbolId symbol, const Book& book) override {
        if (book.state() == BookState::syncing) unsent(symbol) = {};
        // A book is not said to be live ahead of the levels that make it so.
        if (unsent(symbol).has_depth) on_changed(symbol);
        listener_.on_state(symbol, book);
    }

    void on_end(const Status& status) override {
        conflator_.flush();
        listener_.on_end(status);
    }

    void on_changed(SymbolId symbol) override {
        Unsent& held = unsent(symbol);
        if (std::exchange(held.has_depth, false)) send_depth(symbol, held);
        if (const auto quote = std::exchange(held.quote, std::nullopt)) listener_.on_quote(*quote);
    }

    void send_depth(SymbolId symbol, Unsent& held) {
        const Book& now = book(symbol);
        for (const Side side : {Side::buy, Side::sell}) {
            std::vector<Level>& levels = held.levels[static_cast<std::size_t>(side)];
            if (held.whole) {
                levels.resize(now.depth(side));
                now.top(side, levels);
                continue;
            }
            std::ranges::sort(levels, [&](const Level& a, const Level& b) { return worse(side, b.price, a.price); });
            const auto same_price = [](const Level& a, const Level& b) { return a.price == b.price; };
            levels.erase(std::unique(levels.begin(), levels.end(), same_price), levels.end());
            for (Level& level : levels) level.qty = now.quantity_at(side, level.price);
        }
        const bool whole = std::exchange(held.whole, false);
        listener_.on_depth({symbol, whole, now.sequence(), now.times(), held.levels[0], held.levels[1]}, now);
        for (std::vector<Level>& levels : held.levels) levels.clear();
    }

    void on_traded(const Trade& trade, std::uint64_t missed) override {
        if (missed > 0) listener_.on_missed_trades(trade, missed);
        listener_.on_trade(trade);
    }

    feed::Listener& listener_;
    std::deque<Unsent> unsent_;
    Conflator conflator_;
};

}  // namespace

Opened open_conflated(transport::Loop& loop, Listener& listener, FunctionRef<Opened(Listener&)> open_inner) {
    auto conflated = std::make_unique<Conflated>(loop, listener);
    auto feed = open_inner(*conflated);
    if (!feed) return feed.error();
    conflated->wrap(*std::move(feed));
    return std::unique_ptr<Feed>{std::move(conflated)};
}

}  // namespace pitside::feed
