#include "pitside/backtest/data/dataset.hpp"

#include <fmt/format.h>

#include "pitside/backtest/data/compact/layout.hpp"
#include "pitside/backtest/data/compact/merge.hpp"
#include "pitside/backtest/data/formats/importer.hpp"

namespace pitside::backtest {
namespace {

/// A name as it is spelled wins over one in another letter case, and that over a symbol alone.
const DataMarket& market_named(std::span<const DataMarket> markets, const std::string& name) {
    constexpr std::size_t most_listed = 20;
    const auto list = [&](std::span<const DataMarket* const> some) {
        std::string text;
        for (const DataMarket* market : some.first(std::min(some.size(), most_listed)))
            text += (text.empty() ? "" : ", ") + market->name;
        return some.size() > most_listed ? text + ", ..." : text;
    };
    std::array<std::vector<const DataMarket*>, 4> matches;
    for (const DataMarket& market : markets) {
        const std::array fits{market.name == name, equal_ignoring_case(market.name, name),
                              equal_ignoring_case(market.symbol, name), true};
        matches[std::ranges::find(fits, true) - fits.begin()].push_back(&market);
    }
    for (const auto& alike : std::span{matches}.first(3)) {
        if (alike.size() == 1) return *alike[0];
        if (!alike.empty()) throw BadInput{fmt::format("{} could be any of: {}", quote(name), list(alike))};
    }
    throw BadInput{fmt::format("there is no market {}; there are: {}", quote(name), list(matches.back()))};
}

}  // namespace

struct Dataset::Contents : compact::Merged {
    using Merged::Merged;
};

Dataset::Dataset(std::shared_ptr<const Contents> contents)
    : contents_{std::move(contents)}, markets_{contents_->markets} {}

Dataset Dataset::open(std::span<const std::string> paths, const DataOptions& options) {
    Importer importer{options};
    importer.add_files(paths);
    return Dataset{std::make_shared<Contents>(importer.finish(), options.correct_clock)};
}

Dataset Dataset::of(const std::string& name, FunctionRef<void(EventWriter&)> write, const DataOptions& options) {
    Importer importer{options};
    importer.add_events(name, write);
    return Dataset{std::make_shared<Contents>(importer.finish(), options.correct_clock)};
}

Dataset Dataset::select(std::span<const std::string> names, std::optional<trader::Increment> tick,
                        std::optional<trader::Increment> lot) const {
    if (markets_.empty()) throw BadInput{"the data has no market"};
    Dataset chosen = *this;
    chosen.markets_.clear();
    if (names.empty()) chosen.markets_.push_back(*std::ranges::max_element(markets_, {}, &DataMarket::events));
    for (const std::string& name : names) {
        const DataMarket& market = market_named(markets_, name);
        if (std::ranges::count(chosen.markets_, market.name, &DataMarket::name) > 0)
            throw BadInput{quote(name) + " is given twice"};
        chosen.markets_.push_back(market);
    }
    for (std::size_t index = 0; index < chosen.markets_.size(); ++index) chosen.set_steps(index, tick, lot);
    return chosen;
}

void Dataset::set_steps(std::size_t index, std::optional<trader::Increment> tick,
                        std::optional<trader::Increment> lot) {
    DataMarket& market = markets_[index];
    if (const Int128 step = tick ? contents_->book_step(market.name) : 0; tick && step % tick->units() != 0) {
        throw BadInput{fmt::format("the tick {} must divide the prices of {}, which come in steps of {}",
                                   pitside::to_string(tick->exact()), quote(market.name),
                                   feed::to_string(feed::Price{step}))};
    }
    market.tick = tick.value_or(market.tick);
    market.lot = lot.value_or(market.lot);
}

std::span<const DataFile> Dataset::files() const noexcept { return contents_->files; }

std::vector<feed::Dropped> Dataset::dropped() const {
    std::vector<feed::Dropped> all;
    for (const compact::Part& part : contents_->parts) {
        for (const auto& [cause, count] : part.dropped) {
            const auto found = std::ranges::find(all, cause, &feed::Dropped::cause);
            (found == all.end() ? all.emplace_back(feed::Dropped{cause}) : *found).count += count;
        }
    }
    return all;
}

std::unique_ptr<EventReader> Dataset::read(EventClock clock, EventKinds without) const {
    return compact::read_merged(contents_, markets_, clock, without);
}

std::string Dataset::place_of(const MarketEvent& suspension) const {
    const std::size_t part = suspension.id >> compact::position_bits;
    if (part >= contents_->parts.size()) return {};
    return contents_->parts[part].place(suspension.id - (part << compact::position_bits));
}

bool Dataset::is_converted(const std::string& path) { return compact::begins_with(path, compact::magic_text); }

void Dataset::save(const std::string& path) const {
    compact::OutputFile output{path};
    std::vector<compact::Part> parts;
    for (const compact::PlacedPart& part : contents_->parts) {
        for (compact::Block& block : parts.emplace_back(static_cast<const compact::Part&>(part)).blocks) {
            const std::uint64_t offset = output.append(part.file->checked(block));
            part.file->release(block.offset, block.offset + block.size);
            block.offset = offset;
        }
    }
    output.finish(parts);
}

}  // namespace pitside::backtest
