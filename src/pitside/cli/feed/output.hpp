#pragma once

#include <string>
#include <vector>

#include "pitside/trader/feed/feed.hpp"

// The three ways in which `pitside feed` shows a feed.
namespace pitside::cli {

/// One JSON object. With `levels`, each book also has that many of its best.
[[nodiscard]] std::string feed_json(const feed::Feed& source, std::size_t levels);

/// For a person. `quotes` stand in for books that the feed does not keep.
[[nodiscard]] std::vector<std::string> feed_table(const feed::Feed& source, std::span<const feed::Quote> quotes,
                                                  std::size_t levels);

/// Prints each event as rows of CSV. No field can need quoting, as a symbol has only plain characters.
class FeedCsv {
public:
    /// Prints the header.
    explicit FeedCsv(const feed::Feed& source);

    void print(const feed::Quote& quote) const;
    void print(const feed::Depth& depth) const;
    void print(const feed::Trade& trade) const;
    void print_missed(const feed::Trade& next, std::uint64_t count) const;
    void print(feed::SymbolId symbol, const feed::Book& book) const;

private:
    [[nodiscard]] std::string start_row(feed::Times times, feed::SymbolId symbol, std::string_view event,
                                        std::uint64_t sequence) const;

    const feed::Feed& source_;
};

}  // namespace pitside::cli
