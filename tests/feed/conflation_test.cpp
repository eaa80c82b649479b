#include <thread>

#include "pitside/trader/feed/conflation/conflator.hpp"
#include "pitside/trader/feed/sources.hpp"

#include "tests/feed/rig.hpp"

namespace pitside::feed {
namespace {

/// Takes longer than the budget over each call.
struct Slow final : Listener {
    void on_quote(const Quote& quote) override {
        last_quote = quote;
        dawdle();
    }
    void on_depth(const Depth& depth, const Book& /*book*/) override {
        copy.apply(depth);
        ++depths;
        dawdle();
    }
    void on_trade(const Trade& trade) override {
        last_trade = trade.id;
        ++trades;
        dawdle();
    }
    void on_missed_trades(const Trade& /*next*/, std::uint64_t count) override { missed += count; }

    static void dawdle() { std::this_thread::sleep_for(Conflator::budget + 1ms); }

    Book copy;
    Quote last_quote;
    std::uint64_t last_trade = 0;
    std::uint64_t depths = 0;
    std::uint64_t trades = 0;
    std::uint64_t missed = 0;
};

struct ByHand final : Handled<Feed> {
    explicit ByHand(Listener& listener)
        : Handled{Plan::of({.venue = "binance", .symbols = {"X"}}).or_throw(), listener} {}
    using Handled::handler;
};

class Conflation : public testing::TestWithParam<int> {};

TEST_P(Conflation, ASlowListenerGetsTheNewestQuoteMergedDepthAndACountOfTrades) {
    const auto loop = transport::make_loop().or_throw();
    Slow slow;
    Handler* handler = nullptr;
    const auto feed = open_conflated(*loop, slow, [&](Listener& listener) -> Opened {
                          auto inner = std::make_unique<ByHand>(listener);
                          handler = &inner->handler();
                          return std::unique_ptr<Feed>{std::move(inner)};
                      }).or_throw();
    handler
        ->on_fetched("/depth?symbol=X&limit=9", R"({"lastUpdateId":1,"bids":[["9","1"],["8","1"]],"asks":[]})", epoch)
        .or_throw();

    const int count = GetParam();
    for (int number = 2; number < count + 2; ++number) {
        const std::string bids = fmt::format(R"(["8","0"],["9.{}","{}"],["10","{}"])", number % 7, number % 3, number);
        handler->on_message(0, binance_depth(number, number, bids), epoch).or_throw();
        const auto trade = fmt::format(
            R"({{"stream":"x@trade","data":{{"e":"trade","E":1,"s":"X","t":{},"p":"9","q":"1","T":1,"m":true}}}})",
            number);
        handler->on_message(0, trade, epoch).or_throw();
    }
    loop->run_until([&] { return slow.trades + slow.missed == static_cast<std::uint64_t>(count); }, 30s);

    EXPECT_EQ(side_text(slow.copy, Side::buy), side_text(feed->book(0), Side::buy));
    EXPECT_TRUE(slow.last_quote.bid == feed->book(0).best(Side::buy));
    EXPECT_EQ(slow.last_trade, count + 1U);
    EXPECT_EQ(slow.trades + slow.missed, count + 0U);
    EXPECT_EQ(slow.depths, 2U);
    EXPECT_LE(slow.trades, 2U);
}

// The second is more than is held of trades, and of prices.
INSTANTIATE_TEST_SUITE_P(Bursts, Conflation, testing::Values(100, 10'000));

}  // namespace
}  // namespace pitside::feed
