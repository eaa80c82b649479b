#include "pitside/cli/trader/paper_flags.hpp"

#include <fmt/core.h>

#include "pitside/backtest/simulation/latency.hpp"
#include "pitside/cli/flag_values.hpp"

namespace pitside::cli {
namespace {

std::optional<Decimal> read_amount(std::string_view flag, const std::optional<std::string>& text) {
    const auto balance = read_decimal(flag, text);
    if (balance && balance->mantissa < 0) throw BadInput{fmt::format("{} cannot be negative", flag)};
    return balance;
}

std::optional<trader::Increment> read_step(std::string_view flag, const std::optional<std::string>& text) {
    if (!text) return std::nullopt;
    return of_flag(flag, trader::Increment::of(*read_decimal(flag, text)));
}

std::optional<Decimal> read_fee(std::string_view flag, const std::optional<std::string>& text) {
    const auto rate = read_decimal(flag, text);
    const auto millionths = count_steps(rate.value_or(Decimal{}), {1, 6});
    if (millionths && *millionths < 1'000'000 && *millionths > -1'000'000) return rate;
    throw BadInput{fmt::format("{} must be a fraction below 1 with at most six decimals: 0.001 is 0.1%", flag)};
}

std::optional<trader::InstrumentKind> read_kind(const std::optional<std::string>& text) {
    if (!text) return std::nullopt;
    if (const auto kind = parse_keyword<trader::InstrumentKind>(*text)) return kind;
    throw BadInput{fmt::format("--kind {} is not spot, linear or inverse", quote(*text))};
}

}  // namespace

void PaperFlags::declare(CommandLine& command) {
    command.option("--order-latency", "DURATION", &order_latency_, "To the venue, and again back (default: 500us)");
    declare_terms(command);
}

void PaperFlags::declare_terms(CommandLine& command) {
    command.option("--maker-fee", "RATE", &maker_fee_, "Negative for a rebate (default: the venue's base rate)")
        .option("--taker-fee", "RATE", &taker_fee_, "A fraction (default: the venue's base rate)")
        .option("--unit-fee", "AMOUNT", &unit_fee_, "In their place: for each share or contract traded")
        .option("--base-balance", "AMOUNT", &base_balance_, "To start with, in each market (default: ample)")
        .option("--quote-balance", "AMOUNT", &quote_balance_, "To start with, in each market (default: ample)")
        .option("--maintenance-rate", "RATE", &maintenance_rate_,
                "A contract with a balance is liquidated at this share of its value (default: 0.005)")
        .option("--tick", "STEP", &tick_, "Of prices (default: the data's)")
        .option("--lot", "STEP", &lot_, "Of quantities (default: the data's)")
        .option("--kind", "spot|linear|inverse", &kind_, "Of instrument (default: what its symbol says)")
        .option("--multiplier", "SIZE", &multiplier_,
                "Of a contract: in the base asset if linear, and else in the quote");
}

bool PaperFlags::any_given() const noexcept {
    return order_latency_ || maker_fee_ || taker_fee_ || unit_fee_ || base_balance_ || quote_balance_ || tick_ ||
           lot_ || kind_ || multiplier_ || maintenance_rate_;
}

trader::PaperAccount PaperFlags::account() const {
    return {
        read_amount("--base-balance", base_balance_), read_amount("--quote-balance", quote_balance_),
        within("--maintenance-rate", maintenance_rate_.value_or(trader::PaperAccount{}.maintenance_rate), 0.0, 0.5)};
}

trader::GivenTerms PaperFlags::terms() const {
    const trader::GivenTerms terms{read_step("--tick", tick_),
                                   read_step("--lot", lot_),
                                   read_kind(kind_),
                                   read_step("--multiplier", multiplier_),
                                   read_fee("--maker-fee", maker_fee_),
                                   read_fee("--taker-fee", taker_fee_),
                                   read_amount("--unit-fee", unit_fee_)};
    if (terms.taker_fee && terms.taker_fee->mantissa < 0) throw BadInput{"--taker-fee cannot be negative"};
    return terms;
}

Duration PaperFlags::round_trip() const {
    const std::string text = order_latency_.value_or("500us");
    const std::size_t plus = text.find('+');
    return of_flag("--order-latency", backtest::parse_delay(text.substr(0, plus))) +
           of_flag("--order-latency", backtest::parse_delay(text.substr(plus + 1)));
}

}  // namespace pitside::cli
