#include "bench/peers/quickfix/codec.hpp"

#include <quickfix/DataDictionary.h>
#include <quickfix/fix44/ExecutionReport.h>

#include <sstream>

namespace peers {

struct QuickfixCodec::State {
    explicit State(std::istream& xml) : dictionary{xml} {
        report.getHeader().setField(FIX::SenderCompID{"PITSIDE"});
        report.getHeader().setField(FIX::TargetCompID{"CLIENT"});
    }

    FIX::DataDictionary dictionary;
    FIX::Message order;
    FIX44::ExecutionReport report;
    FIX::UtcTimeStamp now;
    std::string text;
    int count = 1;
};

QuickfixCodec::QuickfixCodec(const std::string& dictionary_xml) {
    std::istringstream xml{dictionary_xml};
    state_ = std::make_unique<State>(xml);
}

QuickfixCodec::~QuickfixCodec() = default;

const std::string& QuickfixCodec::answer(const std::string& order) {
    State& state = *state_;
    state.order.setString(order, true, &state.dictionary);
    state.dictionary.validate(state.order);
    const auto field = [&](auto wanted) {
        state.order.getField(wanted);
        return wanted;
    };
    const double qty = field(FIX::OrderQty{});

    FIX44::ExecutionReport& report = state.report;
    const std::string number = std::to_string(++state.count);
    report.getHeader().setField(FIX::MsgSeqNum{state.count});
    report.getHeader().setField(FIX::SendingTime{state.now, 3});
    report.set(FIX::OrderID{number});
    report.set(field(FIX::ClOrdID{}));
    report.set(FIX::ExecID{"2-" + number});
    report.set(FIX::ExecType{FIX::ExecType_NEW});
    report.set(FIX::OrdStatus{FIX::OrdStatus_NEW});
    report.set(field(FIX::Symbol{}));
    report.set(field(FIX::Side{}));
    report.set(field(FIX::OrdType{}));
    report.set(field(FIX::TimeInForce{}));
    report.set(FIX::OrderQty{qty});
    report.set(FIX::Price{field(FIX::Price{}).getValue()});
    report.set(FIX::LeavesQty{qty});
    report.set(FIX::CumQty{0});
    report.set(FIX::AvgPx{0});
    report.set(FIX::TransactTime{state.now, 3});
    return report.toString(state.text);
}

}  // namespace peers
