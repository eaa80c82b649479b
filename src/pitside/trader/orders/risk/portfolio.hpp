#pragma once

#include <string>
#include <vector>

#include "pitside/trader/orders/account.hpp"
#include "pitside/trader/orders/position.hpp"
#include "pitside/trader/orders/risk/contract.hpp"
#include "pitside/trader/orders/risk/limits.hpp"

namespace pitside::trader {

/// Every strategy's positions at every venue. It holds them to the limits, and compares them with what the venues say.
class Portfolio {
public:
    class Listener {
    public:
        virtual void on_booked(std::uint32_t owner, const OwnFill& fill) = 0;

        /// The kill switch must be thrown.
        virtual void on_breach(std::string cause) = 0;

        /// Orders on that side would bring the liquidation price too near.
        virtual void on_near_liquidation(InstrumentId instrument, Side side) = 0;

        /// The status of a write to an order log.
        virtual void on_logged(const Status& status) = 0;

    protected:
        ~Listener() = default;
    };

    /// It goes on from where the accounts' logs left off. All must outlive it.
    Portfolio(std::span<const Instrument> instruments, std::size_t owners, std::span<Account> accounts,
              const OrderStore& orders, Listener& listener);

    void set_limits(const Limits& limits);

    /// The limit that it would break. Its instrument must exist.
    [[nodiscard]] std::optional<Refusal> check(const NewOrder& order) const noexcept;

    /// `mid` is zero if the book has none. Returns whether the book has just stopped being live.
    bool set_mark(InstrumentId instrument, bool live, double mid);

    /// `order` has it counted already.
    void book(const TrackedOrder& order, const OwnFill& fill);
    void check_loss(InstrumentId instrument);

    /// Longs pay shorts that share of their position's value at that price.
    void pay_funding(InstrumentId instrument, double rate, double price);
    void on_funding(const FundingPayment& payment);
    void on_forced_close(const ForcedClose& close);

    // No order of that venue may be in doubt.
    void on_balances(VenueId venue, std::span<const ReportedBalance> report);
    void on_positions(VenueId venue, std::span<const AccountPosition> positions, std::span<const MarginBalance> wallets,
                      Timestamp now);

    /// Liquidates a simulated position that is due.
    void check_margin(InstrumentId instrument, Timestamp now);

    /// Whether the venue's balances and positions have been checked, with no doubt left.
    [[nodiscard]] bool settled(VenueId venue) const noexcept;
    [[nodiscard]] bool wants_report(VenueId venue) const noexcept;
    void unsettle(VenueId venue) noexcept;

    [[nodiscard]] const Position& position(std::uint32_t owner, InstrumentId instrument) const noexcept {
        return positions_[owner * markets_.size() + instrument];
    }
    [[nodiscard]] const Position& total(InstrumentId instrument) const noexcept { return markets_[instrument].total; }
    [[nodiscard]] double mark(InstrumentId instrument) const noexcept { return markets_[instrument].mark; }

    // Nothing unless it is a contract that is traded.
    [[nodiscard]] const std::optional<Contract>& contract(InstrumentId instrument) const noexcept {
        return markets_[instrument].contract;
    }
    [[nodiscard]] std::optional<AccountPosition> account_position(InstrumentId instrument) const noexcept;
    /// Nor for a simulated account that was given no balance.
    [[nodiscard]] std::optional<MarginBalance> margin_balance(InstrumentId instrument) const;

    /// Whether its liquidation price is nearer than the limit allows.
    [[nodiscard]] bool is_near_liquidation(InstrumentId instrument) const noexcept;

private:
    struct MarketRecord {
        MarketLimits limits;
        Position total;
        /// The part of it that other strategies left in earlier runs.
        Position inherited;
        /// By side: the longest or the shortest of what was traded, what is held, and what the venue's account implies.
        std::array<Lots, 2> worst_position{};
        double mark = 0;
        bool marked_by_book = false;
        bool live = false;
        /// The traded markets that have its base asset, itself among them.
        std::vector<InstrumentId> peers;
        std::optional<Contract> contract;
    };

    [[nodiscard]] Account& account_of(InstrumentId instrument) const noexcept {
        return accounts_[instruments_[instrument].venue];
    }
    [[nodiscard]] Position& held_by(std::uint32_t owner, InstrumentId instrument) noexcept {
        return positions_[owner * markets_.size() + instrument];
    }

    void open(InstrumentId instrument);
    void open_contract(InstrumentId instrument);
    void add(std::uint32_t owner, const OwnFill& fill);
    void add_up(InstrumentId instrument);
    void check_balance(InstrumentId instrument);
    void check_position(const AccountPosition& reported, Timestamp now);
    Lots close_by_force(const ForcedClose& close, Lots change, Timestamp now);
    void log_balances(const Account& account);
    void log_contract(InstrumentId instrument);
    [[nodiscard]] double worst_net_position(const NewOrder& order) const noexcept;
    [[nodiscard]] bool is_too_near(InstrumentId instrument, Lots more, double price) const noexcept;
    [[nodiscard]] double total_loss() const noexcept;

    std::span<const Instrument> instruments_;
    std::uint32_t owners_;
    std::span<Account> accounts_;
    const OrderStore& orders_;
    Listener& listener_;
    std::vector<MarketRecord> markets_;
    /// By owner, then instrument.
    std::vector<Position> positions_;
    double max_total_loss_ = 0;
};

}  // namespace pitside::trader
