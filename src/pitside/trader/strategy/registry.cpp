#include "pitside/trader/strategy/registry.hpp"

#include "pitside/trader/strategy/built_in/avellaneda_stoikov.hpp"
#include "pitside/trader/strategy/built_in/hedged_maker.hpp"
#include "pitside/trader/strategy/built_in/join_best.hpp"
#include "pitside/trader/strategy/built_in/ladder.hpp"
#include "pitside/trader/strategy/built_in/triangle.hpp"

namespace pitside::trader {

Registry::Registry() {
    add<AvellanedaStoikov>("avellaneda-stoikov", "Quotes both sides, leaning against its inventory");
    add<HedgedMaker>("hedged-maker", "Quotes a spot market, and hedges each fill in a contract");
    add<JoinBest>("join-best", "Joins the best bid and ask");
    add<Ladder>("ladder", "Keeps orders at fixed distances from the best prices, moved at fixed times");
    add<Triangle>("triangle", "Takes three prices at once when they disagree by more than the fees");
}

void Registry::add(Entry entry) {
    std::erase_if(entries_, [&](const Entry& other) { return other.name == entry.name; });
    entries_.push_back(std::move(entry));
}

}  // namespace pitside::trader
