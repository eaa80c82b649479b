#include "pitside/cli/trader/paper_flags.hpp"

#include <fmt/core.h>

#include "pitside/cli/flag_values.hpp"

namespace pitside::cli {
namespace {

std::optional<Decimal> read_balance(std::string_view flag, const std::optional<std::string>& text) {
    const auto balance = read_decimal(flag, text);
    if (balance && balance->mantissa < 0) throw BadInput{fmt::format("{} cannot be negative", flag)};
    return balance;
}

std::optional<trader::Increment> read_step(std::string_view flag, const std::optional<std::string>& text) {
    if (!text) return std::nullopt;
    return of_flag(flag, trader::Increment::of(*read_decimal(flag, text)));
}

Int128 in_millionths(std::string_view flag, Decimal rate) {
    const auto millionths = count_steps(rate, {1, 6});
    if (millionths && *millionths < 1'000'000 && *millionths > -1'000'000) return *millionths;
    throw BadInput{fmt::format("{} must be a fraction below 1 with at most six decimals: 0.001 is 0.1%", flag)};
}

}  // namespace

void PaperFlags::declare(CommandLine& command) {
    command.option("--order-latency", "DURATION", &order_latency_, "To the venue, and again back (default: 500us)")
        .option("--maker-fee", "RATE", &maker_fee_, "Negative for a rebate (default: 0, or a journal's own)")
        .option("--taker-fee", "RATE", &taker_fee_, "A fraction (default: 0.001, or a journal's own)")
        .option("--base-balance", "AMOUNT", &base_balance_, "To start with, in each market (default: ample)")
        .option("--quote-balance", "AMOUNT", &quote_balance_, "To start with, in each market (default: ample)")
        .option("--tick", "STEP", &tick_, "Of prices (default: the data's)")
        .option("--lot", "STEP", &lot_, "Of quantities (default: the data's)");
}

bool PaperFlags::any_given() const noexcept {
    return order_latency_ || maker_fee_ || taker_fee_ || base_balance_ || quote_balance_ || tick_ || lot_;
}

trader::PaperAccount PaperFlags::account() const {
    using trader::PaperAccount;
    const PaperAccount account{read_decimal("--maker-fee", maker_fee_), read_decimal("--taker-fee", taker_fee_),
                               read_balance("--base-balance", base_balance_),
                               read_balance("--quote-balance", quote_balance_)};
    const Int128 maker = in_millionths("--maker-fee", account.maker_fee.value_or(PaperAccount::usual_maker_fee));
    const Int128 taker = in_millionths("--taker-fee", account.taker_fee.value_or(PaperAccount::usual_taker_fee));
    if (taker < 0) throw BadInput{"--taker-fee cannot be negative"};
    if (-maker > taker) throw BadInput{"a rebate is paid out of the taker's fee, so it cannot exceed --taker-fee"};
    return account;
}

trader::GivenSteps PaperFlags::steps() const { return {read_step("--tick", tick_), read_step("--lot", lot_)}; }

Duration PaperFlags::order_latency() const { return read_latency("--order-latency", order_latency_); }

Duration read_latency(std::string_view flag, const std::optional<std::string>& text) {
    const Duration latency = read_duration(flag, text.value_or("500us"));
    if (latency > std::chrono::hours{1}) throw BadInput{fmt::format("{} may be at most an hour", flag)};
    return latency;
}

}  // namespace pitside::cli
