#include "pitside/trader/feed/conflation/conflator.hpp"

#include <utility>

namespace pitside::feed {

Conflator::Conflator(transport::Loop& loop, Listener& listener, bool enabled)
    : loop_{loop}, listener_{listener}, enabled_{enabled}, turn_end_{loop, [this] { end_turn(); }} {}

void Conflator::add_time(Duration spent) {
    if (std::exchange(turn_, loop_.counters().turns) != loop_.counters().turns) spent_in_turn_ = {};
    spent_in_turn_ += spent;
    if (spent_in_turn_ <= budget || !enabled_) return;
    behind_ = fresh_ = true;
    // Reading gets as long as the listener took, so no backlog grows while the feed alone needs under half a core.
    reads_until_ = loop_.now() + spent_in_turn_;
    turn_end_.request();
}

Conflator::Held& Conflator::held(SymbolId symbol) {
    fresh_ = true;
    if (symbol >= held_.size()) held_.resize(symbol + 1);
    return held_[symbol];
}

void Conflator::hold(SymbolId symbol) {
    std::exchange(held(symbol).changed, true) ? void(++counters_.merged) : changed_.push_back(symbol);
}

void Conflator::hold(const Trade& trade) {
    if (trades_.size() >= max_held_trades + held_.size()) keep_only_last_trades(0);
    held(trade.symbol).last_trade = trades_.size();
    trades_.push_back(trade);
}

void Conflator::keep_only_last_trades(std::size_t from) {
    std::size_t kept = from;
    for (std::size_t index = from; index < trades_.size(); ++index) {
        Held& symbol = held_[trades_[index].symbol];
        if (symbol.last_trade == index) {
            trades_[symbol.last_trade = kept++] = trades_[index];
        } else {
            ++symbol.missed;
            ++counters_.missed_trades;
        }
    }
    trades_.resize(kept);
}

void Conflator::end_turn() {
    if (std::exchange(fresh_, false) && loop_.now() < reads_until_) return turn_end_.request();
    spent_in_turn_ = {};
    charge([&] { flush(); });
}

void Conflator::flush() {
    if (!std::exchange(behind_, false)) return;
    turn_end_.cancel();
    ++counters_.catch_ups;
    for (const SymbolId symbol : changed_) {
        held_[symbol].changed = false;
        listener_.on_changed(symbol);
    }
    changed_.clear();

    Instant deadline = loop_.now() + budget;
    for (std::size_t index = 0; index < trades_.size(); ++index) {
        if (loop_.now() > deadline) {
            keep_only_last_trades(index);
            deadline = Instant::max();
        }
        listener_.on_traded(trades_[index], std::exchange(held_[trades_[index].symbol].missed, 0));
    }
    trades_.clear();
    listener_.on_caught_up();
}

}  // namespace pitside::feed
