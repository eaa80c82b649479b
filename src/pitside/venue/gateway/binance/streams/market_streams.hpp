#pragma once

#include <map>
#include <unordered_map>

#include "pitside/protocol/binance/market_reports.hpp"
#include "pitside/protocol/binance/stream_name.hpp"
#include "pitside/venue/gateway/binance/client_socket.hpp"
#include "pitside/venue/gateway/binance/vocabulary.hpp"
#include "pitside/venue/market_data/conflated_depth.hpp"
#include "pitside/venue/market_data/market_data.hpp"

namespace pitside::venue::binance_gateway {

/// One shard's public streams, of spot or of its perpetuals. A stream exists while it has readers, and each of its
/// messages is encoded once for all of them.
class MarketStreams {
public:
    struct Reader {
        ClientSocket* client = nullptr;
        /// Whether it wants each message wrapped with its stream's name.
        bool combined = false;
    };

    MarketStreams(transport::Loop& loop, const ServedShard& shard, ShardMarketData& data, bool is_futures);

    [[nodiscard]] bool exists(std::string_view name) { return resolve(name).has_value(); }

    /// The stream must exist, and the reader must stay where it is until it unsubscribes.
    void subscribe(const std::string& name, const Reader& reader);
    void unsubscribe(const std::string& name, const Reader& reader);

    /// Those that follow one of its markets by name.
    void close_readers(std::string_view reason);

    /// After each command.
    void publish(const Effects& effects);
    /// After a batch of commands.
    void publish_tops();
    /// Sends every periodic message now. No trade from before `time` is still to come.
    void catch_up(Timestamp time);

private:
    using Write = FunctionRef<void(binance::MarketReports&)>;

    struct Stream {
        binance::StreamName asked;
        /// `none` for a stream of all markets.
        MarketId market{};
        std::string name;
        Dialect dialect;
        std::vector<const Reader*> readers;

        /// For each market, a count that rises with any change to what the stream shows, as of the last message.
        std::unordered_map<MarketId, std::uint64_t> shown;
        /// Of diff depth: the updates since the last message.
        ConflatedDepth changes;
        std::optional<binance::Aggregate> aggregate;
        /// Of partial depth: the book's last update as of the last message.
        std::uint64_t last_update = 0;
        TopOfBook top;
        bool top_is_due = false;
        /// The kline that has not closed yet.
        std::int64_t kline = 0;
        /// Of a stream of all markets, while its message is being written: the last market that was looked at.
        MarketId last_looked_at{};
        std::string entries;

        [[nodiscard]] bool has_news(MarketId of, std::uint64_t count);
    };

    [[nodiscard]] std::optional<Stream> resolve(std::string_view name);
    [[nodiscard]] MarketId market_named(const std::string& symbol);

    [[nodiscard]] std::span<Stream* const> live_streams(MarketId market) const noexcept;
    void follow(Stream& stream, const Trade& trade);
    void follow(Stream& stream, const BookUpdate& update);
    void follow_liquidation(const Order& order);
    void send_aggregate(Stream& stream);

    void on_tick();
    void start_timer();
    /// Goes through the streams that are due, for a slice of the turn.
    void continue_round();
    /// Returns false if the stream has more to do.
    bool send_periodic(Stream& stream, Timestamp now);
    void send_changes(Stream& stream);
    void send_klines(Stream& stream, const CandleSeries& series, Timestamp now);
    /// Nothing if the market has no news.
    [[nodiscard]] std::optional<Ticker> next_ticker(Stream& stream, MarketId market, Timestamp now);
    /// Gives `take` the market's ticker or its mark, if it has one to show.
    void offer_entry(Stream& stream, MarketId market, Timestamp now,
                     FunctionRef<void(FunctionRef<void(JsonWriter&)>)> take);
    bool send_entries(Stream& stream, Timestamp now);
    [[nodiscard]] bool is_due(const Stream& stream) const noexcept;

    void send(const Stream& stream, Write write);
    static void send_json(const Stream& stream, FunctionRef<void(JsonWriter&)> write);

    const ServedShard& shard_;
    ShardMarketData& data_;
    bool is_futures_;
    /// By name, with a mark for those in microseconds.
    std::map<std::string, Stream, std::less<>> streams_;
    /// Those that follow each event.
    std::unordered_map<MarketId, std::vector<Stream*>> live_;
    std::vector<Stream*> aggregating_;
    std::vector<Stream*> tops_due_;
    /// By their symbols in lower case.
    std::unordered_map<std::string, MarketId> markets_;
    MarketId last_market_{};
    transport::Loop& loop_;
    transport::Timer timer_;
    transport::TurnEnd turn_end_;
    /// No trade from before it is still to come.
    Timestamp settled_{};
    Timestamp last_second_{};
    Timestamp last_tick_{};
    unsigned ticks_at_rest_ = 0;
    std::int64_t ticks_ = 0;
    std::int64_t seconds_ = 0;

    /// The streams' periodic messages of one tick.
    struct Round {
        bool is_new_second = false;
        std::string next_stream;
    };
    std::optional<Round> round_;
};

}  // namespace pitside::venue::binance_gateway
