#include "pitside/trader/live/feeds.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/transport/http/message.hpp"

namespace pitside::trader {
namespace {

/// Takes off the text what stands before `separator`, and that.
std::string_view take_until(std::string_view& text, char separator) noexcept {
    const std::string_view head = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(head.size() + 1, text.size()));
    return head;
}

}  // namespace

feed::Options FeedPlan::parse(std::string_view text) {
    feed::Options options;
    std::string_view head = take_until(text, '@');
    options.url = take_until(text, '@');
    options.rest_url = text;
    options.venue = take_until(head, ':');
    if (options.venue == "shm") options.venue.append(":").append(take_until(head, ':'));
    for (const std::string_view symbol : transport::split_items(head, ',')) options.symbols.emplace_back(symbol);
    return options;
}

FeedPlan::FeedPlan(std::span<const std::string> traded, std::vector<feed::Options> wanted, const feed::Options& own)
    : traded_count{traded.size()} {
    if (wanted.size() > max_feeds) throw BadInput{fmt::format("at most {} feeds can be given", max_feeds)};
    // Nothing says what a watched market's steps are, and these are fine enough for any.
    const Increment fine = *Increment::of({1, 8});
    std::vector<bool> fed(traded.size());
    for (feed::Options& options : wanted) {
        Entry& entry = entries.emplace_back(Entry{std::move(options)});
        if (entry.options.symbols.empty()) entry.options.symbols.assign(traded.begin(), traded.end());
        for (const std::string& symbol : entry.options.symbols) {
            const auto is_it = [&](const std::string& name) { return equal_ignoring_case(name, symbol); };
            auto id = static_cast<std::size_t>(std::ranges::find_if(traded, is_it) - traded.begin());
            if (id < traded.size() && !fed[id]) {
                fed[id] = true;
            } else {
                id = traded.size() + watched.size();
                watched.push_back({entry.options.venue + ':' + symbol, fine, fine, {}, 0, false});
            }
            entry.instruments.push_back(static_cast<InstrumentId>(id));
        }
    }
    Entry rest{own};
    for (InstrumentId id = 0; id < traded.size(); ++id) {
        if (fed[id]) continue;
        if (own.venue.empty()) throw BadInput{fmt::format("no --feed carries {}", quote(traded[id]))};
        rest.options.symbols.push_back(traded[id]);
        rest.instruments.push_back(id);
    }
    if (!rest.instruments.empty()) entries.push_back(std::move(rest));
}

FeedPlan::FeedPlan(std::span<const FeedPlan> plans) {
    for (const FeedPlan& plan : plans) traded_count += plan.traded_count;
    std::size_t first = 0;
    for (const FeedPlan& plan : plans) {
        const std::size_t watched_shift = traded_count + watched.size() - plan.traded_count;
        for (const Entry& entry : plan.entries) {
            for (InstrumentId& id : entries.emplace_back(entry).instruments) {
                id += static_cast<InstrumentId>(id < plan.traded_count ? first : watched_shift);
            }
        }
        watched.insert(watched.end(), plan.watched.begin(), plan.watched.end());
        first += plan.traded_count;
    }
}

class Feeds::Line final : feed::Listener {
public:
    Line(transport::Loop& loop, const FeedPlan::Entry& entry, Feeds& feeds)
        : venue{entry.options.venue},
          instruments{entry.instruments},
          source{feed::open(loop, entry.options, *this).or_throw<BadInput>()},
          feeds_{feeds} {}
    virtual ~Line() = default;

    std::string venue;
    std::vector<InstrumentId> instruments;
    std::unique_ptr<feed::Feed> source;

private:
    void on_depth(const feed::Depth& depth, const feed::Book& book) override { on_state(depth.symbol, book); }

    void on_state(feed::SymbolId symbol, const feed::Book& book) override {
        if (feeds_.listener_ != nullptr) feeds_.listener_->on_book(instruments[symbol], book);
    }
    void on_quote(const feed::Quote& quote) override {
        if (feeds_.listener_ != nullptr) feeds_.listener_->on_quote(instruments[quote.symbol], quote);
    }
    void on_trade(const feed::Trade& trade) override {
        if (feeds_.listener_ != nullptr) feeds_.listener_->on_trade(instruments[trade.symbol], trade);
    }
    void on_end(const Status& status) override {
        feeds_.failures_.push_back(
            {fmt::format("the feed {}: {}", venue, status ? "it has ended" : status.error().message), instruments});
    }

    Feeds& feeds_;
};

Feeds::Feeds(transport::Loop& loop, const FeedPlan& plan) {
    for (const FeedPlan::Entry& entry : plan.entries) {
        const Line& line = *lines_.emplace_back(std::make_unique<Line>(loop, entry, *this));
        for (feed::SymbolId symbol = 0; symbol < line.instruments.size(); ++symbol) {
            books_.resize(std::max<std::size_t>(books_.size(), line.instruments[symbol] + 1));
            books_[line.instruments[symbol]] = &line.source->book(symbol);
        }
    }
}

Feeds::~Feeds() = default;

void Feeds::listen(Listener* listener) {
    listener_ = listener;
    for (InstrumentId id = 0; listener != nullptr && id < books_.size(); ++id) listener->on_book(id, *books_[id]);
}

Feeds::Origin Feeds::origin(InstrumentId instrument) const noexcept {
    const auto carries_it = [&](const auto& line) { return std::ranges::count(line->instruments, instrument) > 0; };
    const Line& line = **std::ranges::find_if(lines_, carries_it);
    const auto symbol = std::ranges::find(line.instruments, instrument) - line.instruments.begin();
    return {*line.source, line.venue, static_cast<feed::SymbolId>(symbol)};
}

void Feeds::report(MetricsPage& page) const {
    for (std::size_t index = 0; index < lines_.size(); ++index) {
        const feed::Counters& counters = lines_[index]->source->counters();
        const std::string number = std::to_string(index);
        const MetricsPage::Labels labels{{"feed", number}, {"venue", lines_[index]->venue}};
        page.counter("pitside_trader_feed_messages_total", "Messages of market data.", counters.messages, labels);
        page.counter("pitside_trader_feed_gaps_total", "Gaps in a feed's sequence.", counters.gaps, labels);
        page.histogram("pitside_trader_handling_seconds",
                       "From a message's arrival to the end of the strategies' work.", counters.handling, labels);
    }
}

}  // namespace pitside::trader
