#include <unistd.h>

#include <fstream>

#include "pitside/transport/io/loop.hpp"

#include "tests/feed/rig.hpp"
#include "tests/support/environment.hpp"

namespace pitside::feed {
namespace {

/// Closes its feed in the first call that says a book is live.
struct Closer final : Listener {
    void on_quote(const Quote&) override { note(); }
    void on_depth(const Depth&, const Book&) override { note(); }
    void on_end(const Status&) override { note(); }
    void on_state(SymbolId, const Book& book) override {
        note();
        if (book.live() && !std::exchange(closed, true)) feed->close().or_throw();
    }
    void note() { later_calls += closed ? 1 : 0; }

    std::unique_ptr<Feed> feed;
    bool closed = false;
    int later_calls = 0;
};

class Closing : public testing::Test {
protected:
    Closing() {
        std::ofstream{path} << "1\t/depth?symbol=X\t" << R"({"lastUpdateId":100,"bids":[["9","1"]],"asks":[]})"
                            << "\n2\tws\t" << binance_depth(101, 101) << "\n";
    }

    void expect_stopped() {
        ASSERT_TRUE(loop->run_until([&] { return closer.closed; }, 30s));
        loop->run_until([] { return false; }, 20ms);
        EXPECT_EQ(closer.later_calls, 0);
        EXPECT_EQ(closer.feed->book(0).sequence(), 100U);
    }

    test::TemporaryDirectory folder;
    std::string path = folder.path() / "feed.tsv";
    std::unique_ptr<transport::Loop> loop = transport::make_loop().or_throw();
    Closer closer;
};

TEST_F(Closing, InAListenersCallStopsARecording) {
    closer.feed = open(*loop, {.venue = "binance", .from = path}, closer).or_throw();
    expect_stopped();
}

TEST_F(Closing, InAListenersCallStopsASubscriber) {
    Notes notes;
    const std::string name = fmt::format("closing-{}", ::getpid());
    const auto publisher = open(*loop, {.venue = "binance", .from = path, .publish = name}, notes).or_throw();
    closer.feed = open(*loop, {.venue = "shm:" + name}, closer).or_throw();
    expect_stopped();
}

}  // namespace
}  // namespace pitside::feed
