#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "pitside/base/function_ref.hpp"
#include "pitside/model/catalog.hpp"
#include "pitside/model/command.hpp"
#include "pitside/protocol/script/subject.hpp"

namespace pitside::script {

/// Where `Printer::state` finds what it prints.
struct StateSource {
    /// Bids, then asks, each best first and in queue order; waiting stops, oldest first.
    FunctionRef<void(MarketId, FunctionRef<void(const Order&)>)> orders;
    FunctionRef<void(AccountId, FunctionRef<void(const Balance&)>)> balances;
    FunctionRef<void(AccountId, FunctionRef<void(const PerpetualPosition&)>)> positions;
    FunctionRef<void(AccountId, FunctionRef<void(const FuturesWallet&)>)> wallets;
    FunctionRef<void(FunctionRef<void(const InsuranceFund&)>)> funds;
};

/// Writes events, state and the model's entries as JSON objects, in names and decimal strings. A field that the catalog
/// cannot name or scale is left out.
class Printer {
public:
    /// Takes each object, with no line end, and borrows it.
    using Sink = std::function<void(std::string_view)>;

    /// Without these, the output depends on nothing but the commands.
    struct Options {
        bool times = false;
        bool book_updates = false;
    };

    /// The catalog must outlive the printer, and have followed an event before that is printed.
    Printer(const Catalog& catalog, Sink sink, Options options) noexcept
        : catalog_{catalog}, sink_{std::move(sink)}, options_{options} {}
    Printer(const Catalog& catalog, Sink sink) noexcept : Printer{catalog, std::move(sink), Options{}} {}

    /// The events of one command. A `seq` of zero is left out.
    void events(Sequence seq, std::span<const Event> events, const Subject& subject);
    void events(const Command& command, std::span<const Event> events);

    /// Every resting order, then every waiting stop, then every balance that is not zero. Positions, futures wallets
    /// and insurance funds follow. Markets, accounts and assets go by name.
    void state(StateSource source);

    void entry(const Asset& asset);
    void entry(const Market& market);
    void entry(const Account& account);
    void entry(const Balance& balance);
    void entry(const Order& order);
    void entry(const SetCapacity& capacity);
    void entry(const MarginTier& tier);
    void entry(const MarkPrice& mark);
    void entry(const PerpetualPosition& position);
    void entry(const FuturesWallet& wallet);
    void entry(const InsuranceFund& fund);
    void entry(const Indication& indication);
    void entry(const FeeRule& rule);

private:
    class Line;

    void event(Sequence seq, const Event& event, const Subject& subject);

    void perpetuals_state(const StateSource& source);

    const Catalog& catalog_;
    Sink sink_;
    Options options_;
    std::string text_;
};

}  // namespace pitside::script
