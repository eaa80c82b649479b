#include <fmt/core.h>

#include "pitside/base/calendar.hpp"
#include "pitside/cli/feed/output.hpp"
#include "pitside/cli/streams.hpp"

namespace pitside::cli {
namespace {

void print_level(std::string_view start, Side side, feed::Level level) {
    print_line(fmt::format("{}{},{},{}", start, to_string(side), to_string(level.price), to_string(level.qty)));
}

}  // namespace

FeedCsv::FeedCsv(const feed::Feed& source) : source_{source} {
    print_line("received,exchange_time,symbol,event,sequence,side,price,qty");
}

std::string FeedCsv::start_row(feed::Times times, feed::SymbolId symbol, std::string_view event,
                               std::uint64_t sequence) const {
    const auto time = [](Timestamp value) { return value == Timestamp{} ? "" : format_time(value); };
    return fmt::format("{},{},{},{},{},", time(times.received), time(times.exchange), source_.name(symbol), event,
                       sequence == 0 ? "" : std::to_string(sequence));
}

void FeedCsv::print(const feed::Quote& quote) const {
    const std::string start = start_row(quote.times, quote.symbol, "quote", quote.sequence);
    for (const auto& [side, level] : {std::pair{Side::buy, quote.bid}, {Side::sell, quote.ask}}) {
        level.qty ? print_level(start, side, level) : print_line(fmt::format("{}{},,0", start, to_string(side)));
    }
}

void FeedCsv::print(const feed::Depth& depth) const {
    if (depth.snapshot) print_line(start_row(depth.times, depth.symbol, "clear", depth.sequence) + ",,");
    const std::string start = start_row(depth.times, depth.symbol, "depth", depth.sequence);
    for (const feed::Level& level : depth.bids) print_level(start, Side::buy, level);
    for (const feed::Level& level : depth.asks) print_level(start, Side::sell, level);
}

void FeedCsv::print(const feed::Trade& trade) const {
    print_level(start_row(trade.times, trade.symbol, "trade", trade.id), trade.taker_side, {trade.price, trade.qty});
}

void FeedCsv::print_missed(const feed::Trade& next, std::uint64_t count) const {
    print_line(fmt::format("{},,{}", start_row(next.times, next.symbol, "missed", 0), count));
}

void FeedCsv::print(feed::SymbolId symbol, const feed::Book& book) const {
    print_line(start_row(book.times(), symbol, pitside::to_string(book.state()), book.sequence()) + ",,");
}

}  // namespace pitside::cli
