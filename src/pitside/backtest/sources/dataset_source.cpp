#include <fmt/format.h>

#include <algorithm>

#include "pitside/backtest/sources/sources.hpp"
#include "pitside/base/approximate.hpp"

namespace pitside::backtest {
namespace {

trader::Instrument instrument_of(const DataMarket& market, trader::GivenTerms given) {
    const MarketTerms& defined = market.defined;
    trader::Instrument instrument{market.symbol, market.tick, market.lot};
    if (!given.kind) given.kind = defined.kind;
    if (!given.multiplier && given.kind != trader::InstrumentKind::spot) given.multiplier = defined.multiplier;
    if (defined.maker_fee && defined.taker_fee) {
        instrument.fees = trader::FeeSchedule::listed(*defined.maker_fee, *defined.taker_fee);
        trader::impose(given, instrument);
    } else {
        trader::recognise(instrument, market.venue, given, trader::unknown_fees());
    }
    if (!defined.base.empty()) instrument.base = defined.base;
    if (!defined.quote.empty()) instrument.quote = defined.quote;
    if (defined.min_qty)
        instrument.min_qty = std::max(Lots{1}, instrument.lots_within(approximately(*defined.min_qty)));
    if (defined.min_notional) instrument.min_notional = approximately(*defined.min_notional);
    return instrument;
}

std::string title_of(std::span<const DataFile> files) {
    if (files.empty()) return "no file";
    if (files.size() == 1) return files[0].name;
    if (files.size() == 2) return fmt::format("{} and {}", files[0].name, files[1].name);
    return fmt::format("{} and {} more files", files[0].name, files.size() - 1);
}

class DatasetSource final : public Source {
public:
    DatasetSource(Dataset data, std::span<const trader::GivenTerms> given, bool name_venues) : data_{std::move(data)} {
        files.assign(data_.files().begin(), data_.files().end());
        title = title_of(files);
        dropped = data_.dropped();
        first = Timestamp::max();
        for (const DataMarket& market : data_.markets()) {
            books.push_back(book_of(market));
            instruments.push_back(instrument_of(market, given[instruments.size()]));
            if (name_venues) instruments.back().name = market.name;
            has_funding = has_funding || market.kinds.has(EventKind::funding);
            first = std::min(first, market.first);
            last = std::max(last, market.last);
        }
        first = first_opening().value_or(first);
    }

    [[nodiscard]] std::unique_ptr<EventReader> read(EventClock clock, EventKinds without) const override {
        return data_.read(clock, without);
    }
    [[nodiscard]] std::string place_of(const MarketEvent& suspension) const override {
        return data_.place_of(suspension);
    }

private:
    /// A file may begin with a snapshot, many hours before.
    [[nodiscard]] std::optional<Timestamp> first_opening() const {
        const auto reader = data_.read(EventClock::exchange);
        for (auto events = reader->next(); !events.empty(); events = reader->next()) {
            const auto found = std::ranges::find(events, EventKind::resume, &MarketEvent::kind);
            if (found != events.end()) return found->exchange;
        }
        return std::nullopt;
    }

    [[nodiscard]] BookData book_of(const DataMarket& market) const {
        const EventKinds& kinds = market.kinds;
        if (kinds.has(EventKind::add) && kinds.has(EventKind::level)) {
            throw BadInput{quote(market.name) + " has both orders and levels: give only the files of one of them"};
        }
        if (kinds.has(EventKind::add)) return BookData::orders;
        if (kinds.has(EventKind::level)) return market.top_only ? BookData::top_levels : BookData::levels;
        if (kinds.has(EventKind::quote) && kinds.has(EventKind::resume)) return BookData::quotes;
        throw BadInput{fmt::format("there is nothing to trade on: {} has no book of {}, from a snapshot or quotes{}{}",
                                   printable(title), quote(market.name),
                                   dropped.empty() ? "" : "; dropped: ", feed::describe(dropped))};
    }

    Dataset data_;
};

}  // namespace

std::unique_ptr<Source> dataset_source(const Dataset& data, const WantedMarkets& wanted, bool name_venues) {
    Dataset chosen = data.select(wanted.names);
    for (std::size_t index = 0; index < wanted.terms.size(); ++index) {
        chosen.set_steps(index, wanted.terms[index].tick, wanted.terms[index].lot);
    }
    return std::make_unique<DatasetSource>(std::move(chosen), wanted.terms, name_venues);
}

}  // namespace pitside::backtest
