// OKX v5. A subscription starts with the best 400 levels. Updates are chained by `prevSeqId`, or were checked by a
// checksum, which is now always 0.

#include <fmt/core.h>
#include <zlib.h>

#include <map>
#include <tuple>

#include "pitside/trader/feed/adapter.hpp"
#include "pitside/trader/feed/cursor.hpp"

namespace pitside::feed {
namespace {

using namespace std::chrono_literals;

/// A `bbo-tbt` message with both sides, of a symbol that is known already, with its fields in the order in which OKX
/// sends them. If it fails, `out` may hold a part of the message.
bool read_okx_quote(std::string_view message, const Symbols& symbols, Decoded& out) {
    constexpr std::uint64_t latest = Duration::max() / 1ms;
    Cursor in{message};
    const auto symbol = in.skip(R"({"arg":{"channel":"bbo-tbt","instId":")") ? symbols.find(in.word()) : std::nullopt;
    if (!symbol) return false;
    Quote& quote = out.quotes.emplace_back();
    quote.symbol = *symbol;
    std::uint64_t number = 0;
    const auto level = [&](Level& best) {
        return in.amount(best.price) && in.skip(R"(",")") && in.amount(best.qty) && in.skip(R"(","0",")") &&
               in.count(number);
    };
    if (!in.skip(R"("},"data":[{"asks":[[")") || !level(quote.ask) || !in.skip(R"("]],"bids":[[")") ||
        !level(quote.bid) || !in.skip(R"("]],"ts":")") || !in.count(number) || number > latest) {
        return false;
    }
    quote.times.exchange = Timestamp{std::chrono::milliseconds{number}};
    return in.skip(R"(","seqId":)") && in.count(quote.sequence) && in.skip("}]}") && in.finished();
}

class Okx final : public JsonAdapter {
public:
    explicit Okx(const Setup& setup) : JsonAdapter{setup}, fast_paths_{setup.fast_paths} {}

    Requests greet(std::size_t /*connection*/, std::string_view /*path*/) override {
        const auto channels = [&](std::string_view symbol) {
            return wanted(argument("books", symbol), argument("bbo-tbt", symbol), argument("trades", symbol));
        };
        return in_batches(100, channels,
                          [](std::size_t, std::string_view items) { return request("subscribe", items); });
    }

    Requests resubscribe(SymbolId symbol) override {
        const std::string books = argument("books", symbols().name(symbol));
        return {request("unsubscribe", books), request("subscribe", books)};
    }

    Status decode(std::string_view message, Decoded& out) override {
        out.fast = fast_paths_ && message.size() >= 8 && read_okx_quote(message, symbols(), out);
        if (out.fast) return {};
        out.clear();
        return message == "pong" ? Status{} : JsonAdapter::decode(message, out);
    }

    /// Over "price:quantity" of the best 25 bids and asks in turn, as OKX spelled them.
    std::uint32_t checksum(SymbolId symbol, const Book& book) override {
        text_.clear();
        for (std::size_t rank = 0; rank < 25; ++rank) {
            for (const Side side : {Side::buy, Side::sell}) {
                if (rank >= book.depth(side)) continue;
                const Level& level = book.level(side, rank);
                if (!text_.empty()) text_ += ':';
                if (const auto odd = odd_spellings_.find({symbol, side, level.price}); odd != odd_spellings_.end()) {
                    text_ += odd->second;
                } else {
                    text_.append(to_string(level.price)).append(":").append(to_string(level.qty));
                }
            }
        }
        return static_cast<std::uint32_t>(::crc32_z(0, reinterpret_cast<const Bytef*>(text_.data()), text_.size()));
    }

private:
    static constexpr std::size_t window = 400;
    static constexpr std::size_t most_odd_spellings = 100'000;

    static std::string argument(std::string_view channel, std::string_view symbol) {
        return fmt::format(R"({{"channel":"{}","instId":"{}"}})", channel, symbol);
    }

    static std::string request(std::string_view op, std::string_view arguments) {
        return fmt::format(R"({{"op":"{}","args":[{}]}})", op, arguments);
    }

    void read(Json message, Decoded& out) override {
        if (message["event"] == "error") out.refusal = expect_text(message["msg"]);
        if (message["event"]) return;
        const Json channel = message["arg"]["channel"];
        if (!channel) return message.refuse("one of OKX's");
        if (channel != "books" && channel != "bbo-tbt" && channel != "tickers" && channel != "trades") {
            out.unread = true;
            return;
        }
        const auto symbol = symbol_named(expect_text(message["arg"]["instId"]));
        if (!symbol) return;
        for (const Json data : expect_array(message["data"])) {
            const Times times{expect_time(data["ts"], 1ms)};
            if (channel == "books") {
                read_book(data, out.add_update(
                                    {.symbol = *symbol, .snapshot = message["action"] == "snapshot", .times = times}));
            } else if (channel == "trades" && data["source"] == "1") {
                // It was with an order of the enhanced liquidity program, which `books` does not show.
                ++out.off_book_trades;
            } else if (channel == "trades") {
                out.trades.push_back({*symbol, side_of(data["side"]), expect_count(data["tradeId"]), times,
                                      expect_price(data["px"]), expect_quantity(data["sz"])});
            } else {
                out.quotes.push_back(read_quote(data, *symbol, times));
            }
        }
    }

    static Quote read_quote(Json data, SymbolId symbol, Times times) {
        const auto best = [](Json price, Json qty) {
            return price && price != "" ? Level{expect_price(price), expect_quantity(qty)} : Level{};
        };
        if (data["bidPx"]) {
            return {symbol, 0, times, best(data["bidPx"], data["bidSz"]), best(data["askPx"], data["askSz"])};
        }
        const Json bid = data["bids"].at(0);
        const Json ask = data["asks"].at(0);
        return {symbol, data["seqId"] ? expect_count(data["seqId"]) : 0, times, best(bid.at(0), bid.at(1)),
                best(ask.at(0), ask.at(1))};
    }

    void read_book(Json data, Update& update) {
        update.window = window;
        update.numbered = static_cast<bool>(data["seqId"]);
        if (update.numbered) update.sequence = expect_count(data["seqId"]);
        if (update.numbered && !update.snapshot) update.previous = expect_count(data["prevSeqId"]);
        expect_levels(data["bids"], update.bids);
        expect_levels(data["asks"], update.asks);
        if (!data["checksum"] || data["checksum"] == "0") return;
        update.checksum = static_cast<std::uint32_t>(expect_integer(data["checksum"]));
        note_spellings(update.symbol, Side::buy, data["bids"]);
        note_spellings(update.symbol, Side::sell, data["asks"]);
    }

    void note_spellings(SymbolId symbol, Side side, Json levels) {
        const auto padded = [](std::string_view text) {
            return text.ends_with('0') && text.find('.') != std::string_view::npos && text.size() <= 40;
        };
        for (const Json level : expect_array(levels)) {
            const std::string_view price = expect_text(level.at(0));
            const std::string_view qty = expect_text(level.at(1));
            if (!odd_spellings_.empty()) odd_spellings_.erase({symbol, side, expect_price(level.at(0))});
            if ((padded(price) || padded(qty)) && expect_quantity(level.at(1)) &&
                odd_spellings_.size() < most_odd_spellings) {
                odd_spellings_[{symbol, side, expect_price(level.at(0))}] = fmt::format("{}:{}", price, qty);
            }
        }
    }

    /// The few levels that were sent with trailing zeros, which a book does not keep.
    std::map<std::tuple<SymbolId, Side, Price>, std::string> odd_spellings_;
    std::string text_;
    bool fast_paths_;
};

}  // namespace

// An address may connect three times a second, and a connection may subscribe or unsubscribe 480 times an hour.
Venue okx_venue() {
    return {.name = "okx",
            .url = "wss://ws.okx.com",
            .path = "/ws/v5/public",
            .ping = "ping",
            .connects = {500ms, 1},
            .requests = {10s, 100},
            .make = make_adapter<Okx>};
}

}  // namespace pitside::feed
