#include "pitside/trader/feed/feed.hpp"

#include <fmt/core.h>

#include "pitside/trader/feed/sharing/publisher.hpp"
#include "pitside/trader/feed/sources.hpp"

namespace pitside::feed {
namespace {

/// Passes nothing on once it is closed, which may be in the middle of a message's calls.
class Gate final : public Wrapper, public Listener {
public:
    explicit Gate(Listener& listener) noexcept : listener_{&listener} {}
    using Wrapper::wrap;

    Status close() override {
        listener_ = nullptr;
        return inner().close();
    }

private:
    void on_quote(const Quote& quote) override {
        if (listener_ != nullptr) listener_->on_quote(quote);
    }
    void on_depth(const Depth& depth, const Book& book) override {
        if (listener_ != nullptr) listener_->on_depth(depth, book);
    }
    void on_trade(const Trade& trade) override {
        if (listener_ != nullptr) listener_->on_trade(trade);
    }
    void on_missed_trades(const Trade& next, std::uint64_t count) override {
        if (listener_ != nullptr) listener_->on_missed_trades(next, count);
    }
    void on_state(SymbolId symbol, const Book& book) override {
        if (listener_ != nullptr) listener_->on_state(symbol, book);
    }
    void on_end(const Status& status) override {
        if (listener_ != nullptr) listener_->on_end(status);
    }

    Listener* listener_;
};

Opened open_source(transport::Loop& loop, const Options& options, Listener& listener) {
    constexpr std::string_view shared_prefix = "shm:";
    const bool subscribing = options.venue.starts_with(shared_prefix);
    if (subscribing || !options.from.empty()) {
        if (!options.record.path.empty() || options.connections != 1 || options.threads != 0 || !options.url.empty()) {
            return Error{"only a live feed has a URL, connections or threads, or can be recorded"};
        }
        if (!subscribing) return open_playback(loop, options, listener);
        if (!options.from.empty()) return Error{"a recording is read with the name of the venue that it came from"};
        return open_subscriber(loop, std::string_view{options.venue}.substr(shared_prefix.size()), options, listener);
    }

    auto plan = Plan::of(options);
    if (!plan) return plan.error();
    if (options.symbols.empty() || options.symbols.size() > plan->venue.max_symbols) {
        return Error{fmt::format("a live feed of {} needs 1 to {} symbols, not {}", plan->venue.name,
                                 plan->venue.max_symbols, options.symbols.size())};
    }
    return (options.threads == 0 ? open_live : open_threaded)(loop, *std::move(plan), listener);
}

Opened open_ungated(transport::Loop& loop, const Options& options, Listener& listener) {
    if (options.publish.empty()) return open_source(loop, options, listener);
    auto writers = shared::Writers::create(options.publish);
    if (!writers) return writers.error();
    return open_published(loop, *std::move(writers), listener,
                          [&](Listener& publisher) { return open_source(loop, options, publisher); });
}

}  // namespace

Opened open(transport::Loop& loop, const Options& options, Listener& listener) {
    auto gate = std::make_unique<Gate>(listener);
    const auto open_inner = [&](Listener& next) { return open_ungated(loop, options, next); };
    auto feed = options.conflate ? open_conflated(loop, *gate, open_inner) : open_inner(*gate);
    if (!feed) return feed.error();
    gate->wrap(*std::move(feed));
    return std::unique_ptr<Feed>{std::move(gate)};
}

}  // namespace pitside::feed
