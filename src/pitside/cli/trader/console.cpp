#include "pitside/cli/trader/console.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/log.hpp"
#include "pitside/trader/live/account_status.hpp"
#include "pitside/trader/live/status.hpp"

namespace pitside::cli {
namespace {

constexpr Duration look_interval = std::chrono::milliseconds{250};
constexpr std::uint64_t looks_until_impatient = 20;
constexpr std::size_t orders_shown = 12;

}  // namespace

Console::Console(transport::Loop& loop, trader::LiveRun& run, trader::StrategySet& strategy_set,
                 const StrategyFlags& flags, std::string file_text, bool full_screen)
    : loop_{loop},
      run_{run},
      strategy_set_{strategy_set},
      flags_{flags},
      handled_{std::move(file_text)},
      seen_{handled_},
      in_force_{handled_},
      timer_{loop, [this] { look(); }} {
    if (full_screen) screen_.emplace(true);
    timer_.start_after({});
}

Console::~Console() {
    if (drawing_) loop_.abandon(*drawing_);
}

void Console::look() {
    timer_.start_after(look_interval);
    if (flags_.file) reload();
    watch_for_trouble();
    for (trader::VenueId venue = 0; venue < run_.venues().size(); ++venue) watch_account(venue);
    if (screen_ && !drawing_) draw();
}

/// A text counts once it has been seen twice, as an editor may be caught half-way through writing it.
void Console::reload() {
    const Result<std::string> text = flags_.read_file();
    const std::string& now = text ? *text : text.error().message;
    if (std::exchange(seen_, now) != now || std::exchange(handled_, now) == now) return;

    if (const Status taken = text ? configure(*text) : text.error(); !taken) {
        (void)configure(in_force_);
        return tell(true, taken.error().message + "; the old values stay");
    }
    in_force_ = *text;
    tell(false, "reloaded " + *flags_.file);
}

Status Console::configure(std::string_view file_text) {
    const auto settings = flags_.settings(file_text);
    const Status taken = settings ? strategy_set_.configure(*settings, run_.trader().instruments()) : settings.error();
    return taken ? run_.trader().on_parameters() : taken;
}

/// Says why nothing is happening, where that is not the strategy's own choice.
void Console::watch_for_trouble() {
    const trader::Trader& trader = run_.trader();
    const Reason reason = trader.orders().counters().last_rejection;
    const bool usual = reason == Reason::would_take || reason == Reason::unknown_order;
    if (!usual && std::exchange(last_rejection_, reason) != reason) {
        tell(true, fmt::format("the venue rejected an order: {}", to_string(reason)));
    }
    if (++looks_ != looks_until_impatient) return;
    for (trader::InstrumentId id = 0; id < trader.instruments().size(); ++id) {
        const std::string& name = trader.instruments()[id].name;
        if (!trader.book(id).live()) {
            tell(true, name + "'s book is not live, so nothing is sent there");
        } else if (!trader.book(id).mid()) {
            tell(true, fmt::format("{0} lacks a bid or an ask to quote around; `pitside load --market {0}` gives both",
                                   name));
        }
    }
}

void Console::watch_account(trader::VenueId venue) {
    const trader::Account& account = run_.trader().orders().accounts()[venue];
    const trader::LiveRun::Venue& named = run_.venues()[venue];
    if (run_.venues().size() > 1 && run_.trader().started()) {
        warn_once(named.name, account.connected ? "" : named.name + " is down: strategies that need it do not quote");
    }
    for (const trader::Balances::Entry& entry : account.balances.entries()) {
        // Only of an asset that it holds a position in: the venue may round what a fill costs.
        if (std::ranges::none_of(entry.uses, [](const auto& use) { return use.second == Side::sell; })) continue;
        const std::string asset = name_at(named, entry.asset);
        const std::string warning = fmt::format("the venue's balance of {} differs by {} from what the fills explain",
                                                asset, feed::to_string(entry.unexplained));
        warn_once("balance " + asset, entry.unexplained ? warning : "");
    }
    for (const trader::InstrumentId id : account.contracts) watch_contract(id);
}

void Console::watch_contract(trader::InstrumentId id) {
    const trader::Portfolio& portfolio = run_.trader().orders().portfolio();
    const trader::Instrument& terms = run_.trader().instruments()[id];
    const Lots unexplained = portfolio.contract(id)->unexplained();
    const std::string differs = fmt::format("the venue's position in {} differs by {} from what the fills explain",
                                            terms.name, terms.to_string(unexplained));
    warn_once("position " + terms.name, unexplained ? differs : "");
    const std::string near =
        terms.name + " is nearer to liquidation than min_liquidation_distance, so nothing is added to it";
    warn_once("margin " + terms.name, portfolio.is_near_liquidation(id) ? near : "");
}

void Console::warn_once(const std::string& subject, const std::string& warning) {
    if (std::exchange(warnings_[subject], warning) != warning && !warning.empty()) tell(true, warning);
}

void Console::tell(bool is_warning, std::string_view message) {
    is_warning ? log::warning(message) : log::info(message);
    last_news_ = printable(message);
}

/// A terminal can block, so a helper thread writes to it.
void Console::draw() {
    std::vector<std::string> rows = status_rows(run_, orders_shown);
    rows.insert(rows.begin() + 1, last_news_);
    rows.resize(std::min(rows.size(), screen_->height().value_or(SIZE_MAX)));
    const auto write = [this, rows = std::move(rows)] {
        screen_->show(rows);
        std::fflush(stdout);
    };
    drawing_ = loop_.offload(write, [this] { drawing_.reset(); });
}

}  // namespace pitside::cli
