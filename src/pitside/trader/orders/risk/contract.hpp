#pragma once

#include <optional>
#include <vector>

#include "pitside/trader/orders/margin.hpp"

namespace pitside::trader {

/// The account's side of one contract: how its position compares with our fills, and where it would be liquidated.
/// Between the venue's reports both follow from those fills.
class Contract {
public:
    /// What an order log keeps of it.
    struct Memory {
        /// The venue's position less ours: somebody else's trades.
        Lots unexplained;
        /// The time of the last funding payment, or else of the first report.
        Timestamp funded_at{};
    };

    /// The terms must outlive it.
    explicit Contract(const Instrument& terms) noexcept : terms_{&terms} {}

    void restore(const Memory& memory) noexcept;
    [[nodiscard]] const std::optional<Memory>& memory() const noexcept { return memory_; }
    [[nodiscard]] Lots unexplained() const noexcept { return memory_ ? memory_->unexplained : Lots{}; }

    /// The venue's position, whether or not it agreed with ours.
    [[nodiscard]] Lots last_reported() const noexcept { return last_reported_; }

    /// For an account that no venue reports on. With no wallet, its margin is ample.
    void simulate(std::optional<double> wallet, double maintenance_rate) noexcept;

    void add(const OwnFill& fill) noexcept;
    void pay(double amount) noexcept;

    /// False for a payment that has been counted.
    [[nodiscard]] bool admit_payment(Timestamp time);

    /// How far the venue's position is from ours and what is unexplained. A report may overtake a fill or lag behind
    /// it, so a difference is given only once it has lasted.
    [[nodiscard]] std::optional<Lots> compare(Lots reported, Lots ours) noexcept;

    /// The difference has been dealt with, and this much of it is somebody else's.
    void accept(Lots others, Timestamp now) noexcept;

    /// Of a report that agrees with us. `spare` is the cross pool's equity, less other positions' maintenance margins.
    void take(const AccountPosition& reported, std::optional<double> spare, double mark) noexcept;

    /// Of the account, if ours were that and it then traded `more` at that price. Zero if there is none.
    [[nodiscard]] double liquidation_price(Lots ours, Lots more = {}, double price = 0) const noexcept;

    /// As last reported, with the quantity and the liquidation price as they are now.
    [[nodiscard]] AccountPosition position(InstrumentId id, Lots ours) const noexcept;

    /// Its pool's, at that price. Nothing if it is not known.
    [[nodiscard]] std::optional<double> equity(Lots ours, double mark) const noexcept;

    /// Whether the last report left no doubt.
    [[nodiscard]] bool settled() const noexcept { return settled_; }
    void unsettle() noexcept {
        settled_ = false;
        suspect_reports_ = 0;
    }
    [[nodiscard]] bool wants_report() const noexcept { return !settled_ || changed_; }

    /// What the venue has told of, until a report shows its size.
    std::optional<ForcedClose> forced;

private:
    const Instrument* terms_;
    std::optional<Memory> memory_;
    AccountPosition reported_;
    /// The pool's equity, less the position's worth. No change of this contract's price moves it.
    std::optional<double> cash_;
    double maintenance_rate_ = 0;
    /// Payments up to this time were counted by an earlier run, or have left `payments_`.
    Timestamp counted_until_{};
    std::vector<Timestamp> payments_;
    Lots last_reported_;
    Lots suspected_;
    int suspect_reports_ = 0;
    /// By a fill or a payment, since the last report.
    bool changed_ = false;
    bool settled_ = false;
};

}  // namespace pitside::trader
