#include "pitside/lab/backtest/order_flow.hpp"
#include "pitside/lab/backtest/sources.hpp"
#include "pitside/protocol/lobster/flow.hpp"

namespace pitside::backtest {
namespace {

/// The file has no date, so its times are those of the first day of 1970.
class LobsterSource final : public OrderFlow {
public:
    LobsterSource(LineReader& file, const trader::GivenSteps& steps)
        : flow_{lobster::read_messages(file).or_throw<BadInput>()} {
        title = file.name();
        list({std::string{flow_.market_name()}, *trader::Increment::of(flow_.tick())}, steps);
    }

    void play(Sink sink) const override {
        flow_.visit_steps({MarketId::none, buyer, seller},
                          [&](const lobster::Step& step) { sink(Timestamp{step.time}, 0, step.action); });
    }

private:
    lobster::Flow flow_;
};

}  // namespace

std::unique_ptr<Source> lobster_source(LineReader& file, const trader::GivenSteps& steps) {
    return std::make_unique<LobsterSource>(file, steps);
}

}  // namespace pitside::backtest
