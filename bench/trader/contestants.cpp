#include "bench/trader/contestants.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include "pitside/trader/live/live_run.hpp"
#include "pitside/trader/orders/log.hpp"

#include "bench/transport/bare_stream.hpp"
#include "tests/support/environment.hpp"

namespace pitside::bench {
namespace {

BareStream open_websocket(const QuotingVenue& venue, const transport::TlsClientContext& context) {
    BareStream stream{BareStream::connect(venue.port()),
                      transport::TlsSession::client(context, "127.0.0.1", venue.port()).or_throw()};
    stream.send(
        "GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
        "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
    (void)stream.receive_head();
    return stream;
}

/// With a mask of zeros.
std::string frame_of(std::string_view payload, transport::MessageType type) {
    std::string frame(1, static_cast<char>(0x80 | static_cast<int>(type)));
    frame += static_cast<char>(0x80 | std::min<std::size_t>(payload.size(), 126));
    if (payload.size() >= 126) frame += {static_cast<char>(payload.size() >> 8), static_cast<char>(payload.size())};
    return frame.append(4, '\0').append(payload);
}

/// Counts the frames of a stream, none of which may be longer than 65,535 bytes.
class FrameCounter {
public:
    std::size_t feed(Bytes bytes) {
        held_ += as_text(bytes);
        std::size_t frames = 0;
        std::size_t start = 0;
        const auto at = [&](std::size_t offset) -> std::size_t {
            return static_cast<std::uint8_t>(held_[start + offset]);
        };
        for (; held_.size() >= start + 4; ++frames) {
            const std::size_t size = at(1) < 126 ? 2 + at(1) : 4 + (at(2) << 8 | at(3));
            if (held_.size() < start + size) break;
            start += size;
        }
        held_.erase(0, start);
        return frames;
    }

private:
    std::string held_;
};

/// Sends an order for each change of the best bid.
class Echo final : public trader::Strategy {
public:
    explicit Echo(const std::function<void()>& on_order) : on_order_{on_order} {}

    void on_book(trader::Desk& desk, const trader::BookView& book) override {
        const trader::PriceLevel before = std::exchange(bid_, book.bid());
        if (!before || before == bid_) return;
        if (++orders_ > QuotingVenue::warm_up) on_order_();
        if (!desk.place({0, Side::buy, bid_.price, Lots{10}, TimeInForce::ioc})) desk.halt("an order was refused");
    }

private:
    const std::function<void()>& on_order_;
    trader::PriceLevel bid_;
    std::uint64_t orders_ = 0;
};

}  // namespace

void reply_barely(QuotingVenue& venue, const Dialect& dialect, const std::string& ca_file) {
    const auto context = transport::TlsClientContext::create({.ca_file = ca_file}).or_throw();
    BareStream quotes = open_websocket(venue, context);
    BareStream orders = open_websocket(venue, context);
    std::vector<std::byte> buffer(64 * 1024);
    FrameCounter counter;
    std::size_t frames = 0;
    const auto count = [&](Bytes bytes) { frames += counter.feed(bytes); };
    quotes.send(frame_of(dialect.subscription(), dialect.type));
    while (frames == 0) quotes.receive(buffer, 0, count);

    const std::string order = frame_of(dialect.order(), dialect.type);
    std::string wire;
    venue.begin();
    for (frames = 0; !venue.done();) {
        quotes.receive(buffer, MSG_DONTWAIT, count);
        if (frames == 0) continue;
        for (wire.clear(); frames > 0; --frames) orders.seal(order, wire);
        orders.write(wire);
        // The answers to earlier orders, at a moment when they hold nothing up.
        orders.receive(buffer, MSG_DONTWAIT, [](Bytes) {});
    }
}

void reply_by_trader(QuotingVenue& venue, const Dialect& dialect, const std::string& ca_file, transport::Loop& loop,
                     const std::function<void()>& on_order) {
    const std::string url = fmt::format("wss://127.0.0.1:{}", venue.port());
    const trader::ConnectorOptions options{
        .url = url, .tls = {.ca_file = ca_file}, .credentials = Dialect::credentials()};
    const auto connector = connect(dialect.connector, loop, options);
    const std::array markets{std::string{Dialect::market}};
    trader::Feeds feeds{loop, {markets, {}, {.venue = std::string{dialect.name}, .url = url, .tls = options.tls}}};

    trader::Registry registry;
    registry.add({"echo", "", [&] { return std::make_unique<Echo>(on_order); }});
    trader::StrategySet strategy_set{registry, std::array<std::string, 1>{"echo"}};
    std::vector<protocol::SettingText> limits{{"limits.max_rate", "20000"}};
    for (const char* const name : {"order_qty", "order_notional", "position", "open_notional", "loss"}) {
        limits.push_back({std::string{"limits.max_"} + name, "1e6"});
    }
    strategy_set.configure(limits, connector->instruments()).or_throw();

    const test::TemporaryDirectory state;
    auto log = trader::OrderLog::open(state.path(), strategy_set.labels(), connector->instruments(), 1).or_throw();
    // Each quote must get its order, also after a stall of the machine.
    trader::LiveRun run{loop, {connector->instruments(), strategy_set, feeds, {{connector.get(), &log}}, false}};
    loop.run_until([&] { return run.trader().started() && run.trader().book(0).live(); }, std::chrono::seconds{5},
                   transport::Wait::spin);
    venue.begin();
    loop.run_until([&] { return venue.done(); }, Duration::max(), transport::Wait::spin);
}

}  // namespace pitside::bench
