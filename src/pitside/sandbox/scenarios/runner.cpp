#include "pitside/sandbox/scenarios/runner.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pitside::sandbox {
namespace {

using namespace std::chrono_literals;

constexpr Duration trading_interval = 200ms;
/// Between the end of a replay and its repeat.
constexpr Duration replay_pause = 10ms;

std::unique_ptr<Replay> replay_of(Desk& desk, Marks& marks, const Scenario& scenario) {
    const Scenario::Source& source = *scenario.replay;
    if (!source.lobster.empty()) return Replay::of_lobster(desk, source.lobster);
    return Replay::of_data(
        desk, marks, {backtest::Dataset::open({&source.recording, 1}, {.venue = source.venue}), scenario.markets});
}

}  // namespace

ScenarioRunner::ScenarioRunner(Desk& desk, Marks& marks, std::span<const MarketModel> markets, Options options)
    : desk_{desk},
      marks_{marks},
      options_{std::move(options)},
      halts_{desk, options_.halted, options_.save_halted},
      traders_{desk, marks, markets},
      speculators_{desk},
      scenarios_{Scenario::built_in()},
      next_trading_{markets.empty() ? Timestamp::max() : desk.now()} {
    if (const auto& own = options_.own_scenario) {
        std::erase_if(scenarios_,
                      [&](const Scenario& other) { return other.name == own->name && other.name != "calm"; });
        scenarios_.push_back(*own);
        if (own->replay) replay_ = replay_of(desk, marks, *own);
    }
    start(scenarios_.front(), 1);
}

Status ScenarioRunner::run(std::string_view scenario, std::optional<double> speed) {
    const auto found = std::ranges::find(scenarios_.rbegin(), scenarios_.rend(), scenario, &Scenario::name);
    if (found == scenarios_.rend()) {
        std::string names;
        for (const Scenario& each : scenarios_) names += (names.empty() ? "" : ", ") + printable(each.name);
        return Error{fmt::format("there is no scenario {}; there are {}", quote(scenario), names)};
    }
    if (Status checked = Scenario::check_speed(speed.value_or(1)); !checked) return checked;
    if (!can_run(*found) && found != std::prev(scenarios_.rend())) {
        return Error{
            fmt::format("the scenario {} needs made-up traders: start the venue with --traders", quote(scenario))};
    }
    start(*found, speed.value_or(found->speed));
    return {};
}

void ScenarioRunner::write(JsonWriter& json) const {
    json.begin_object().field("running", running_->name).field("speed", speed_);
    json.field("finished", playback_ && playback_->has_ended()).key("scenarios").begin_array();
    for (const Scenario& scenario : scenarios_) {
        if (!can_run(scenario)) continue;
        json.begin_object().field("name", scenario.name).field("description", scenario.description).end_object();
    }
    json.end_array().end_object();
}

Actor::Due ScenarioRunner::next_due() const {
    const Due replay = replay_due();
    return replay.time <= next_trading_ ? replay : Due{next_trading_};
}

void ScenarioRunner::act(Timestamp now) {
    if (replay_due().time > next_trading_) return trade(now);
    moved_at_ = now;
    playback_->has_ended() ? start(*running_, speed_) : playback_->act(now);
}

void ScenarioRunner::trade(Timestamp now) {
    traders_.top_up(now);
    if (speculators_.are_waiting()) return speculators_.enter();
    if (!playback_) {
        // A process that was suspended goes on where it was.
        const Duration passed = std::clamp<Duration>(now - std::exchange(moved_at_, now), 0s, 1s);
        go_through_phases(std::chrono::duration_cast<Duration>(passed * speed_));
    }
    if (speculators_.are_waiting()) return;  // it is called again once their accounts are there
    next_trading_ = now + trading_interval;
    for (Crowd& crowd : traders_) {
        if (replayed_.contains(crowd.market())) continue;
        crowd.step(now, !playback_ && is_covered(crowd) ? running_->phases[phase_] : Phase{});
    }
}

void ScenarioRunner::start(const Scenario& scenario, double speed) {
    if (playback_) replay_->withdraw();
    replayed_.clear();
    set_status(MarketState::trading);

    running_ = &scenario;
    speed_ = speed;
    phase_ = 0;
    elapsed_ = {};
    moved_at_ = desk_.now();
    playback_.reset();
    begin_phase();
    if (!scenario.replay) return set_status(scenario.phases.front().status);
    playback_.emplace(*replay_, moved_at_, speed, [this](const std::vector<MarketId>& markets) { hand_over(markets); });
}

void ScenarioRunner::go_through_phases(Duration passed) {
    while (true) {
        const Phase& phase = running_->phases[phase_];
        const Duration spent = std::min(passed, phase.length - elapsed_);
        const double share = static_cast<double>(spent.count()) / static_cast<double>(phase.length.count());
        for (Crowd& crowd : traders_) {
            if (phase.move != 0 && is_covered(crowd)) crowd.shift(std::log1p(phase.move) * share);
        }
        passed -= spent;
        elapsed_ += spent;
        if (elapsed_ < phase.length) break;

        end_phase();
        elapsed_ = {};
        phase_ = (phase_ + 1) % running_->phases.size();
        if (phase_ == 0 && !running_->repeat) return start(scenarios_.front(), 1);
        begin_phase();
        if (speculators_.are_waiting()) break;
    }
    set_status(running_->phases[phase_].status);
}

void ScenarioRunner::begin_phase() {
    speculators_.dismiss();
    for (Crowd& crowd : traders_) {
        if (!crowd.is_perpetual()) continue;
        const bool has_phase = !running_->replay && is_covered(crowd);
        const Phase::Perpetuals phase = has_phase ? running_->phases[phase_].perpetuals : Phase::Perpetuals{};
        marks_.set_scenario_rate(crowd.market(), phase.funding_rate ? std::optional{phase.funding_rate} : std::nullopt);
        speculators_.prepare(crowd, phase);
    }
}

void ScenarioRunner::end_phase() {
    const FineRate rate = running_->phases[phase_].perpetuals.funding_rate;
    for (const Crowd& crowd : traders_) {
        if (rate && crowd.is_perpetual() && is_covered(crowd))
            desk_.send(SettleFunding{desk_.catalog().market(crowd.market())->name, {rate.count, 8}});
    }
}

void ScenarioRunner::set_status(MarketState status) {
    std::vector<MarketId> covered;
    for (const Crowd& crowd : traders_) {
        if (status != MarketState::trading && is_covered(crowd)) covered.push_back(crowd.market());
    }
    halts_.set_status(status, covered);
}

Actor::Due ScenarioRunner::replay_due() const {
    if (!playback_) return {};
    return playback_->has_ended() && running_->repeat ? Due{moved_at_ + replay_pause} : playback_->next_due();
}

void ScenarioRunner::hand_over(const std::vector<MarketId>& markets) {
    replayed_.insert(markets.begin(), markets.end());
    for (Crowd& crowd : traders_) {
        if (replayed_.contains(crowd.market())) crowd.withdraw();
    }
    std::set<AssetId> assets;
    for (const MarketId id : markets) {
        const Market& market = *desk_.catalog().market(id);
        if (!market.is_perpetual()) assets.insert({market.base, market.quote});
    }
    for (const AssetId id : assets) {
        if (desk_.core().balance(desk_.account(options_.guest), id).free) continue;
        desk_.send(Deposit{options_.guest, desk_.catalog().asset(id)->name, {1'000'000}});
    }
}

bool ScenarioRunner::is_covered(const Crowd& crowd) const {
    const std::vector<std::string>& named = running_->markets;
    const auto is_named = [&](const Crowd* each) {
        return each != nullptr &&
               std::ranges::find(named, desk_.catalog().market(each->market())->name.view()) != named.end();
    };
    return named.empty() || is_named(&crowd) || is_named(crowd.twin());
}

}  // namespace pitside::sandbox
