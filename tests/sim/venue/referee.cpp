#include "tests/sim/venue/referee.hpp"

#include <fmt/core.h>

#include <array>

#include "pitside/base/overloaded.hpp"
#include "pitside/protocol/native/framing.hpp"
#include "pitside/venue/sequencer/venue_clock.hpp"

namespace pitside::sim {
namespace {

/// A small step is followed, and nodes that agree may still differ a little.
constexpr Duration time_slack = 3 * venue::VenueClock::tolerance;

template <class ActionOrEvent>
std::uint64_t digest_of(const ActionOrEvent& value) {
    std::array<std::byte, native::max_message_size> message;
    return std::hash<std::string_view>{}(as_text({message.data(), native::encode(message.data(), 0, value)}));
}

std::string name_of(SessionId session, std::uint64_t request) {
    return fmt::format("request {} of session {}", request, static_cast<std::uint64_t>(session));
}

}  // namespace

void visit_private(const Event& event, FunctionRef<void(const PrivateEvent&)> visit) {
    const auto visit_sides = [&](const Trade& trade) {
        for (Fill Trade::* const side : {&Trade::maker, &Trade::taker}) {
            Trade shown = trade;
            shown.maker = shown.taker = {};
            const Fill& fill = shown.*side = trade.*side;
            if (fill.account != AccountId::none) visit({fill.account, fill.account_seq, digest_of(Event{shown})});
        }
    };
    std::visit(Overloaded{
                   visit_sides,
                   [&](const OneOf<PositionChanged, Liquidated> auto& own) {
                       visit({own.position.account, own.account_seq, digest_of(event)});
                   },
                   [&](const MarginChanged& own) { visit({own.settings.account, own.account_seq, digest_of(event)}); },
                   [&](const OneOf<Deleveraged, PositionSettled> auto& own) {
                       visit({own.account, own.account_seq, digest_of(event)});
                   },
                   [&](const OneOf<FundsMoved, FundsTransferred> auto& moved) {
                       visit({moved.balance.account, moved.account_seq, digest_of(event)});
                   },
                   [&](const auto& other) {
                       if constexpr (requires { other.order; }) {
                           visit({other.order.account, other.account_seq, digest_of(event)});
                       }
                   },
               },
               event);
}

void Referee::object(Rule rule, std::string detail) {
    if (violation_) return;
    world_.note(fmt::format("BROKEN: {}: {}", to_string(rule), detail));
    violation_ = {rule, std::move(detail)};
}

void Referee::read(const venue::Core& core, const Command& command, Outcome outcome, std::span<const Event> events) {
    const Sequence seq = command.seq;
    if (seq > last_read() + 1) {
        return object(Rule::one_history, fmt::format("a reader skipped from command {} to {}", last_read(), seq));
    }
    Record record{core.hash(), command.origin.session, command.origin.request, digest_of(command.action), outcome};
    if (seq <= last_read()) {
        const Record& known = history_[seq - 1];
        if (known.hash == record.hash && known.action == record.action && known.outcome.fields() == outcome.fields()) {
            return;
        }
        return object(Rule::one_history, fmt::format("two readers disagree about command {}", seq));
    }

    for (const Event& event : events) {
        visit_private(event, [&](const PrivateEvent& own) { record.events.push_back(own); });
        if (std::holds_alternative<Liquidated>(event)) world_.count("liquidations");
        if (std::holds_alternative<IndicationChanged>(event)) world_.count("indications");
        if (std::holds_alternative<Deleveraged>(event)) world_.count("deleveragings");
        if (!std::holds_alternative<Trade>(event)) continue;
        ++trades_;
        world_.count("trades");
    }
    world_.count("commands");
    if (core.is_closing_orders()) world_.count("slices left to a tick");
    if (command.time < core.time()) object(Rule::time_is_kept, fmt::format("time goes back at command {}", seq));
    if (command.time > world_.true_time() + most_skew_ + time_slack) {
        object(Rule::time_is_kept, fmt::format("command {} has a time from a clock that jumped", seq));
    }
    // A client gives a tick in place of a command that the gateway refused, and a node's requests are no client's.
    const bool of_node = core.session(record.session).value_or(Session{}).of_node;
    if (record.session != SessionId::none) {
        check_request(seq, record, of_node || command.action.is<Tick>());
    }
    check_numbers(seq, record);
    if (outcome.reason == Reason::none && !outcome.repeated) note_movement(core, command);
    if (outcome.reason == Reason::none) check_funding(command);

    history_.push_back(std::move(record));
    while (!claims_.empty() && claims_.begin()->first == seq)
        claims_.extract(claims_.begin()).mapped()(history_.back());
}

void Referee::check_request(Sequence seq, const Record& record, bool unasked) {
    std::vector<Sequence>& applied = first_applied_[record.session];
    const auto object_that = [&](Rule rule, std::string_view what) {
        object(rule, fmt::format("command {}, {}, {}", seq, name_of(record.session, record.request), what));
    };
    if (record.request > applied.size() + 1) return object_that(Rule::nothing_lost, "comes after a gap");
    if (record.request == applied.size() + 1) {
        applied.push_back(seq);
        if (!unasked && --wanted_[record.action] < 0) {
            object_that(Rule::nothing_doubled, "does what no client wanted, or does it again");
        }
        return;
    }
    world_.count("repeated requests");
    const Outcome first = history_[applied[record.request - 1] - 1].outcome;
    if (!record.outcome.repeated || !record.events.empty()) {
        object_that(Rule::nothing_doubled, "was applied again");
    } else if (record.outcome.reason != first.reason || record.outcome.order != first.order) {
        object_that(Rule::one_history, "was given another outcome than the first time");
    }
}

void Referee::check_numbers(Sequence seq, const Record& record) {
    // A trade of an account with itself may number its sides in either order.
    std::vector<PrivateEvent> events = record.events;
    std::ranges::sort(events, {}, &PrivateEvent::account_seq);
    for (const PrivateEvent& event : events) {
        if (event.account_seq == ++last_account_seq_[event.account]) continue;
        object(Rule::events_gapless, fmt::format("command {} gave an event the number {} in place of {}", seq,
                                                 event.account_seq, last_account_seq_[event.account]));
    }
}

void Referee::note_movement(const venue::Core& core, const Command& command) {
    const auto note = [&](const auto& movement, int sign) {
        const Asset& asset = *core.catalog().asset(movement.asset.view());
        movements_.push_back({command.seq, asset.id, {sign * *count_steps(movement.amount, {1, asset.decimals})}});
    };
    if (const auto* const deposit = command.action.get_if<Deposit>()) note(*deposit, 1);
    if (const auto* const withdrawal = command.action.get_if<Withdraw>()) note(*withdrawal, -1);
}

/// Each interval in which a node has made a mark ends with one funding, before the next such mark that is due after it.
void Referee::check_funding(const Command& command) {
    if (command.action.is<FlagStaleMark>()) world_.count("stale marks");
    const auto* const mark = command.action.get_if<SetMark>();
    if (mark != nullptr && mark->sample) {
        world_.count("marks from the index");
        if (funding_due_ && command.time >= *funding_due_) {
            object(Rule::nothing_lost, fmt::format("command {} is a mark, where a funding was due", command.seq));
        }
        if (!funding_due_) funding_due_ = std::chrono::floor<std::chrono::seconds>(command.time) + 1s;
    } else if (const auto* const funding = command.action.get_if<SettleFunding>()) {
        world_.count("fundings");
        if (std::exchange(funding_due_, std::nullopt) != funding->due) {
            object(Rule::nothing_doubled, fmt::format("command {} is a funding that was not due", command.seq));
        }
    }
}

void Referee::check_funds(const venue::Core& core) {
    std::map<AssetId, Units> missing;
    for (const Movement& movement : movements_) {
        if (movement.seq <= core.seq()) missing[movement.asset] += movement.amount;
    }
    core.perpetuals().visit_funds([&](const InsuranceFund& fund) { missing[fund.asset] -= fund.balance; });
    for (const auto& [id, account] : core.catalog().accounts()) {
        core.perpetuals().visit_wallets(id,
                                        [&](const FuturesWallet& wallet) { missing[wallet.asset] -= wallet.balance; });
        core.perpetuals().visit_positions(id, [&](const PerpetualPosition& held) {
            missing[core.catalog().market(held.market)->quote] -= held.margin + held.unrealised_profit;
        });
        core.visit_balances(id, [&](const Balance& balance) {
            missing[balance.asset] -= balance.free + balance.locked;
            if (balance.free >= Units{} && balance.locked >= Units{}) return;
            object(Rule::funds_conserved, fmt::format("after command {} a balance is negative", core.seq()));
        });
    }
    for (const auto& [asset, amount] : missing) {
        if (!amount) continue;
        object(Rule::funds_conserved,
               fmt::format("after command {} the balances of {} are {} units short of deposits less withdrawals",
                           core.seq(), core.catalog().asset(asset)->name.view(), to_string(Decimal{amount.count})));
    }
}

void Referee::intended(const Action& action) { ++wanted_[digest_of(action)]; }

void Referee::answered(SessionId session, std::uint64_t request, const Action& action, const native::Answer& answer) {
    last_answered_ = std::max(last_answered_, answer.seq);
    claim(answer.seq, [this, session, request, answer, action = digest_of(action)](const Record& record) {
        if (record.session == session && record.request == request && record.action == action &&
            record.outcome.fields() == answer.outcome.fields()) {
            return;
        }
        object(Rule::nothing_lost,
               fmt::format("{} was answered as command {}, and the journal has something else there",
                           name_of(session, request), answer.seq));
    });
}

void Referee::received(Sequence seq, const PrivateEvent& event) {
    last_received_[event.account] = std::max(last_received_[event.account], event.account_seq);
    claim(seq, [this, seq, event](const Record& record) {
        if (std::ranges::find(record.events, event) != record.events.end()) return;
        object(Rule::one_history,
               fmt::format("a client was sent an event {} that command {} does not cause", event.account_seq, seq));
    });
}

void Referee::saw(const venue::Core& core) {
    if (core.seq() == 0) return;
    claim(core.seq(), [this, seq = core.seq(), hash = core.hash()](const Record& record) {
        if (record.hash == hash) return;
        object(Rule::one_history, fmt::format("the node and a reader have different hashes after command {}", seq));
    });
}

void Referee::started_with(Duration skew) noexcept {
    least_skew_ = std::min(least_skew_, skew);
    most_skew_ = std::max(most_skew_, skew);
}

void Referee::saw(Timestamp time) {
    const Duration skew = time - world_.true_time();
    if (skew >= least_skew_ - time_slack && skew <= most_skew_ + time_slack) return;
    object(Rule::time_is_kept, fmt::format("a node has followed its clock to {} ms from the true time", skew / 1ms));
}

void Referee::recovered(Sequence seq) {
    if (seq >= last_seen()) return;
    const bool answered = seq < last_answered_;
    object(Rule::nothing_lost, fmt::format("the journal now ends with command {}, though {} had been {}", seq,
                                           answered ? last_answered_ : last_seen(), answered ? "answered" : "applied"));
}

void Referee::forgive_after(Sequence seq) {
    claims_.erase(claims_.upper_bound(seq), claims_.end());
    last_answered_ = std::min(last_answered_, seq);
    last_received_.clear();
}

void Referee::claim(Sequence seq, Claim check) {
    if (seq <= last_read()) return check(history_.at(seq - 1));
    claims_.emplace(seq, std::move(check));
}

}  // namespace pitside::sim
