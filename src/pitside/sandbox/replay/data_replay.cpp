#include <fmt/core.h>

#include <deque>

#include "pitside/base/log.hpp"
#include "pitside/sandbox/perpetuals/contracts.hpp"
#include "pitside/sandbox/replay/book_mirror.hpp"
#include "pitside/sandbox/replay/data_book.hpp"
#include "pitside/sandbox/replay/replay.hpp"
#include "pitside/sandbox/replay/timeline.hpp"
#include "pitside/sandbox/traders/reference_prices.hpp"

namespace pitside::sandbox {
namespace {

/// Where the data has no book, each side holds this much: far more than a guest has.
constexpr double quoted_dollars = 5e7;

bool is_replayed_trade(const backtest::MarketEvent& event) noexcept {
    return event.kind == backtest::EventKind::trade && !event.is(backtest::MarketEvent::off_book);
}

class DataReplay final : public Replay {
public:
    DataReplay(Desk& desk, Marks& marks, ReplayData data, Duration skipped)
        : desk_{desk}, marks_{marks}, data_{std::move(data)}, skipped_{skipped} {}

    void set_up() override {
        for (const Action& action : set_up_markets(data_.markets, desk_.catalog())) {
            desk_.send(action);
            if (const auto* const added = action.get_if<AddAsset>())
                BookMirror::fund(desk_, {{}, added->asset, added->decimals});
        }
        for (const ReplayedMarket& replayed : data_.markets) {
            const Catalog& catalog = desk_.catalog();
            const Market* const market = catalog.market(replayed.name.view());
            for (const Asset* const asset :
                 {market == nullptr ? catalog.asset(replayed.base.view()) : catalog.asset(market->base),
                  market == nullptr ? catalog.asset(replayed.quote.view()) : catalog.asset(market->quote)}) {
                if (asset != nullptr) BookMirror::fund(desk_, *asset);
            }
        }
    }

    std::vector<MarketId> begin() override {
        withdraw();
        std::vector<MarketId> markets;
        const ReferencePrices worth{desk_.catalog()};
        for (const ReplayedMarket& replayed : data_.markets) {
            const backtest::DataMarket& given = data_.data.markets()[tracks_.size()];
            std::deque<Track>& tracks = tracks_.emplace_back();
            const Market* const market = desk_.catalog().market(replayed.name.view());
            if (market == nullptr) {
                log::error(fmt::format("{} is not replayed: the venue has refused to add it", replayed.name.view()));
                continue;
            }
            const Asset& quote = *desk_.catalog().asset(market->quote);
            const double deep = quoted_dollars / worth.of(quote) * std::pow(10.0, quote.decimals);
            for (const Market* const each : {market, twin_of(*market, desk_.catalog())}) {
                if (each == nullptr) continue;
                tracks.push_back({*each, {given, *each}, DataBook{given}, {desk_, *each, deep}});
                if (!tracks.back().conversion.keeps_prices()) {
                    log::warning(fmt::format("the data's prices are rounded to the tick of {}", each->name.view()));
                }
                markets.push_back(each->id);
            }
        }
        reading([this] { skip_to(data_.from + skipped_); });
        return markets;
    }

    [[nodiscard]] std::optional<Duration> next_time() const override {
        const backtest::MarketEvent* const event = timeline_ ? timeline_->peek() : nullptr;
        return event == nullptr ? std::nullopt : std::optional{event->exchange - data_.from};
    }

    [[nodiscard]] bool reads_core() const override { return timeline_->peek()->is(Timeline::continuous); }

    void play_next() override {
        const backtest::MarketEvent& event = *timeline_->peek();
        for (Track& track : tracks_[event.market]) {
            if (is_replayed_trade(event)) trade(track, event);
            if (track.book.take(event)) show_book(track);
        }
        reading([this] { timeline_->pop(); });
        if (!next_time()) show_books();
    }

    void withdraw() override {
        desk_.send(CancelAll{desk_.account(replay_maker)});
        tracks_.clear();
        timeline_.reset();
    }

private:
    struct Track {
        const Market& market;
        Conversion conversion;
        DataBook book;
        BookMirror mirror;
        Ticks last_price;
    };

    void reading(FunctionRef<void()> read) {
        try {
            read();
        } catch (const BadInput& error) {
            log::error(std::string{error.what()} + "; the replay ends here");
            timeline_.reset();
        }
    }

    /// The books then stand as the data left them.
    void skip_to(Timestamp time) {
        for (timeline_.emplace(data_.data, time); timeline_->peek() != nullptr && timeline_->peek()->exchange < time;
             timeline_->pop()) {
            const backtest::MarketEvent& event = *timeline_->peek();
            for (Track& track : tracks_[event.market]) {
                if (is_replayed_trade(event)) track.last_price = track.conversion.price(event.price);
                track.book.take(event);
            }
        }
        for (std::deque<Track>& tracks : tracks_) {
            for (Track& track : tracks) {
                if (!track.last_price || track.book.is_live()) continue;
                approach(track, track.last_price);
                track.mirror.quote(Side::sell, track.last_price);
            }
        }
        show_books();
    }

    void show_books() {
        for (std::deque<Track>& tracks : tracks_) {
            for (Track& track : tracks) {
                if (track.book.is_live()) show_book(track);
            }
        }
    }

    void show_book(Track& track) {
        std::vector<Level> levels = track.book.best(track.conversion);
        if (!levels.empty()) approach(track, levels.front().price);
        track.mirror.show(std::move(levels));
    }

    /// Before any order at about this price.
    void approach(const Track& track, Ticks price) {
        if (track.market.is_perpetual()) marks_.keep_up_with(track.market.id, price);
    }

    void trade(Track& track, const backtest::MarketEvent& event) {
        const Ticks price = track.conversion.price(event.price);
        if (!price) return;
        approach(track, price);
        const Side by_move = price >= std::exchange(track.last_price, price) ? Side::buy : Side::sell;
        const Side taker = event.is(backtest::MarketEvent::no_taker) ? by_move : event.side;
        const Lots qty = track.conversion.qty(event.qty);
        if (track.book.is_live()) return track.mirror.trade_in_book(event.exchange, taker, price, qty);
        if (event.is(Timeline::continuous)) track.mirror.pass_stops(event.exchange, price);
        track.mirror.trade_at_quote(event.exchange, taker, price, qty);
    }

    Desk& desk_;
    Marks& marks_;
    ReplayData data_;
    Duration skipped_;
    /// In the order of the data's markets. Each has the venue's spot market and its perpetual, as far as there are any.
    std::deque<std::deque<Track>> tracks_;
    std::optional<Timeline> timeline_;
};

}  // namespace

std::unique_ptr<Replay> Replay::of_data(Desk& desk, Marks& marks, ReplayData data, Duration skipped) {
    return std::make_unique<DataReplay>(desk, marks, std::move(data), skipped);
}

void add_replayed_past(const ReplayData& data, std::size_t index, Duration shift, const Market& market,
                       const Catalog& catalog, venue::CandleSeries& series) {
    const backtest::DataMarket& given = data.data.markets()[index];
    const Valuation valuation{market, catalog.base_of(market), *catalog.asset(market.quote)};
    const Conversion conversion{given, market};
    venue::CandleSeries past{0};
    for (Timeline timeline{data.data.select({&given.name, 1})};
         timeline.peek() != nullptr && timeline.peek()->exchange < data.from; timeline.pop()) {
        const backtest::MarketEvent& event = *timeline.peek();
        if (!is_replayed_trade(event)) continue;
        PastTrade trade{.market = market.id};
        trade.price = conversion.price(event.price);
        trade.qty = conversion.qty(event.qty);
        trade.taker_side = event.side;
        if (trade.price) past.add(candle_of(trade, event.exchange + shift, valuation), trade.qty);
    }
    series.put_after(std::move(past));
}

}  // namespace pitside::sandbox
