#include "pitside/sandbox/perpetuals/marks.hpp"

#include "pitside/base/text.hpp"
#include "pitside/model/notation.hpp"
#include "pitside/sandbox/perpetuals/contracts.hpp"
#include "pitside/sandbox/scenarios/scenario.hpp"
#include "pitside/venue/sequencer/mark_formulas.hpp"

namespace pitside::sandbox {
namespace {

using namespace std::chrono_literals;

/// A copy of Binance's has hundreds of perpetuals, and each mark takes memory for its candles.
constexpr std::size_t most_idle_in_rounds = 20;

double in_ticks(Decimal price, const Market& market) { return approximately(price) / approximately(market.tick); }

/// To a hundredth of a tick, where a price may have that many decimals.
Decimal index_price(double ticks, const Market& market) {
    constexpr int most_decimals = 18;
    const int finer = std::clamp(most_decimals - market.tick.scale, 0, 2);
    const double steps = std::clamp(ticks * std::pow(10.0, finer), 1.0, 1e17);
    return {market.tick.mantissa * std::llround(steps), static_cast<std::uint8_t>(market.tick.scale + finer)};
}

}  // namespace

Marks::Marks(Desk& desk, const PracticeClock& clock, MarketId last_market, OnRate on_rate)
    : desk_{desk}, clock_{clock}, worth_{desk.catalog()}, on_rate_{std::move(on_rate)} {
    desk.core().perpetuals().visit_marks([&](const MarkPrice& mark) {
        if (mark.market <= last_market) track_of(mark.market).source = Source::spot;
    });
    act(desk.now());
}

void Marks::on_applied(const Command& command, Outcome outcome) {
    if (outcome.reason != Reason::none || desk_.has_sent(command)) return;
    const auto take_over = [this](const Symbol& market, Source source) -> Track& {
        Track& track = **find(market.view());
        track.source = source;
        track.settled_on.reset();
        return track;
    };
    if (const auto* const index = command.action.get_if<PostIndex>()) take_over(index->market, Source::posted_index);
    if (const auto* const flag = command.action.get_if<FlagStaleMark>()) {
        take_over(flag->market, Source::none);
    } else if (const auto* const mark = command.action.get_if<SetMark>()) {
        take_over(mark->market, Source::held_mark).held = *mark;
    } else {
        return;
    }
    // A mark of ours that is on its way would have the last word.
    if (!desk_.is_settled()) desk_.send(command.action);
}

Status Marks::follow_spot(std::string_view market) {
    const auto found = find(market);
    if (!found) return found.error();
    Track& track = **found;
    track.spot = twin_of(*track.market, desk_.catalog());
    track.source = Source::spot;
    mark(track, desk_.now(), true);
    return {};
}

Status Marks::fix_rate(std::string_view market, std::optional<Decimal> rate) {
    const auto found = find(market);
    if (!found) return found.error();
    Track& track = **found;
    const auto steps = count_steps(rate.value_or(Decimal{}), {1, 8});
    if (!steps || std::abs(approximately(rate.value_or(Decimal{}))) > Phase::greatest_funding_rate) {
        return Error{"a funding rate is from -0.1 to 0.1, with at most eight decimals"};
    }
    track.admins_rate = rate ? std::optional{FineRate{static_cast<std::int32_t>(*steps)}} : std::nullopt;
    on_rate_(track.market->id, track.rate());
    return {};
}

void Marks::set_scenario_rate(MarketId market, std::optional<FineRate> rate) {
    Track& track = track_of(market);
    if (std::exchange(track.scenarios_rate, rate) != rate) on_rate_(market, track.rate());
}

std::optional<double> Marks::given_index(MarketId market) const {
    const auto found = tracks_.find(market);
    if (found == tracks_.end()) return std::nullopt;
    const Track& track = found->second;
    if (track.source == Source::held_mark) return in_ticks(track.held.price, *track.market);
    const Decimal posted = desk_.core().perpetuals().index(market)->price;
    if (track.source == Source::posted_index && posted.mantissa != 0) return in_ticks(posted, *track.market);
    return spot_price(track);
}

void Marks::keep_up_with(MarketId market, Ticks price) {
    Track& track = track_of(market);
    if (track.source != Source::spot || !price) return;
    const double reach = track.market->price_band.count / 2e6 * static_cast<double>(price.count);
    if (track.marked_at && static_cast<double>(std::abs((*track.marked_at - price).count)) < reach) return;
    track.marked_at = price;
    track.last_index = static_cast<double>(price.count);
    track.settled_on.reset();
    const Decimal index = index_price(track.last_index, *track.market);
    desk_.send(PostIndex{track.market->name, index});
    desk_.send(SetMark{track.market->name, index, index, BookSample{}});
}

// A check that finds nothing changed sends nothing. So it does not matter that the size of the clock's steps decides
// some of the times of checks.
Actor::Due Marks::next_due() const {
    if (!desk_.core().perpetuals().has_markets()) return {};
    if (has_funded_) return {checked_at_};
    const Timestamp next_second = std::chrono::floor<std::chrono::seconds>(checked_at_) + 1s;
    if (clock_.is_real_time() || watches_posts_) return {next_second};
    if (desk_.last_active() < checked_at_) return {next_round_};
    return {std::clamp<Timestamp>(std::chrono::ceil<std::chrono::seconds>(desk_.last_active()), next_second,
                                  std::max(next_second, next_round_))};
}

void Marks::act(Timestamp now) {
    checked_at_ = now;
    has_funded_ = !has_funded_ && settle_fundings(now);
    if (has_funded_) return;

    const bool is_round = clock_.is_real_time() || now >= next_round_;
    const bool is_new_hour = now >= next_hour_;
    next_round_ = next_hour_ = std::chrono::floor<std::chrono::hours>(now) + 1h;
    const Timestamp next_minute = std::chrono::floor<std::chrono::minutes>(now) + 1min;
    watches_posts_ = false;
    std::size_t rank = 0;
    desk_.core().perpetuals().visit_marks([&](const MarkPrice& last) {
        const bool is_in_rounds = last.open_interest || (clock_.is_real_time() && rank++ < most_idle_in_rounds);
        if (is_in_rounds) next_round_ = std::min(next_round_, next_minute);
        if (last.next_funding > now) next_round_ = std::min(next_round_, last.next_funding);
        Track& track = track_of(last.market);
        if (track.source == Source::posted_index) {
            mark_from_posted_index(track, now);
        } else if (track.source != Source::none) {
            mark(track, now, is_new_hour || (is_round && is_in_rounds));
        }
    });
}

Marks::Track& Marks::track_of(MarketId market) {
    Track& track = tracks_[market];
    if (track.market != nullptr) return track;
    const Catalog& catalog = desk_.catalog();
    track.market = catalog.market(market);
    track.spot = twin_of(*track.market, catalog);
    const Ticks mark = desk_.core().perpetuals().mark(market)->price;
    track.last_index = mark ? static_cast<double>(mark.count) : worth_.price_of(*track.market);
    return track;
}

Result<Marks::Track*> Marks::find(std::string_view market) {
    const Market* const found = desk_.catalog().market(market);
    if (found != nullptr && found->is_perpetual()) return &track_of(found->id);
    std::vector<std::string_view> names;
    for (const auto& [id, each] : desk_.catalog().markets()) {
        if (each.is_perpetual()) names.push_back(each.name.view());
    }
    return Error{"there is no perpetual " + quote(market) + suggestion(std::string{market} + "-PERP", names)};
}

/// The middle of its book, or with an empty side or in a call its last trade.
std::optional<double> Marks::spot_price(const Track& track) const {
    if (track.spot == nullptr) return std::nullopt;
    double sum = 0;
    int sides = 0;
    for (const Side side : {Side::buy, Side::sell}) {
        desk_.core().visit_levels(track.spot->id, side, 1, [&](const Level& best) {
            sum += static_cast<double>(best.price.count);
            ++sides;
        });
    }
    const bool has_middle = sides == 2 && track.spot->state != MarketState::auction;
    const double ticks = has_middle ? sum / 2 : static_cast<double>(desk_.core().last_price(track.spot->id).count);
    if (ticks == 0) return std::nullopt;
    return ticks * in_ticks(track.spot->tick, *track.market);
}

bool Marks::settle_fundings(Timestamp now) {
    bool was_any_due = false;
    for (auto& [id, track] : tracks_) {
        const Timestamp due = desk_.core().perpetuals().mark(id)->next_funding;
        if (due == Timestamp{} || due > now) continue;
        const auto command = venue::next_mark_command(desk_.core(), id, now);
        if (!command || !command->is<SettleFunding>()) continue;
        SettleFunding funding = *command->get_if<SettleFunding>();
        if (const auto rate = track.rate()) funding.rate = {rate->count, 8};
        desk_.send(funding);
        track.settled_on.reset();
        was_any_due = true;
    }
    return was_any_due;
}

void Marks::mark(Track& track, Timestamp now, bool even_if_settled) {
    const venue::Core& core = desk_.core();
    const Market& market = *track.market;
    if (market.state != MarketState::trading) return track.settled_on.reset();

    const bool is_held = track.source == Source::held_mark;
    track.last_index = given_index(market.id).value_or(track.last_index);
    Inputs inputs{index_price(track.last_index, market), core.last_book_update(market.id), core.last_trade(market.id)};
    if (is_held) inputs.index = track.held.index.mantissa != 0 ? track.held.index : track.held.price;
    if (track.settled_on == inputs && !even_if_settled) return;

    const auto command = venue::next_mark_command(core, market.id, now, inputs.index);
    if (!command || !command->is<SetMark>()) return;
    SetMark mark = *command->get_if<SetMark>();
    if (is_held) mark.price = track.held.price;
    const Ticks price = ticks_of(mark.price, market);
    track.settled_on = price == core.perpetuals().mark(market.id)->price ? std::optional{inputs} : std::nullopt;
    if (track.marked_at) track.marked_at = price;
    desk_.send(PostIndex{market.name, inputs.index});
    desk_.send(mark);
}

void Marks::mark_from_posted_index(const Track& track, Timestamp now) {
    const venue::Core& core = desk_.core();
    const MarketId market = track.market->id;
    if (const auto command = venue::next_mark_command(core, market, now)) desk_.send(*command);
    if (core.perpetuals().index(market)->price.mantissa != 0 && !core.perpetuals().mark(market)->stale)
        watches_posts_ = true;
}

}  // namespace pitside::sandbox
