#pragma once

#include "pitside/base/json_writer.hpp"
#include "pitside/protocol/binance/dialect.hpp"
#include "pitside/protocol/binance/futures/order_reports.hpp"

// What an account is told of its positions and its futures wallets.
namespace pitside::binance::futures {

/// Version 2 of a route lists every market with its settings, and version 3 only what is in use.
enum class Version : std::uint8_t { v2, v3 };

/// A position, which may be empty, at its market's mark.
struct ValuedPosition {
    Listing listing;
    PerpetualPosition position;
    Ticks mark;
    RestingValue resting;
    /// What it and its orders take from the wallet's available funds.
    Units required;
    /// The largest value that its leverage allows. Zero is no bound.
    Units cap;

    /// Negative if it is short.
    [[nodiscard]] Units notional() const noexcept { return listing.valuation().quote(mark, position.qty); }
    [[nodiscard]] bool is_isolated() const noexcept { return position.mode == MarginMode::isolated; }
    [[nodiscard]] Units initial_margin() const noexcept;
    [[nodiscard]] Units order_margin() const noexcept {
        return required - (is_isolated() ? Units{} : initial_margin());
    }
};

/// A wallet, with the sums of the positions that settle in its asset.
struct ValuedWallet {
    Asset asset;
    FuturesWallet wallet;
    Units isolated_margin;
    Units unrealised_profit;
    Units maintenance_margin;
    Units initial_margin;
    Units order_margin;

    void add(const ValuedPosition& valued) noexcept;
    /// Binance counts the margins of isolated positions in.
    [[nodiscard]] Units balance() const noexcept { return wallet.balance + isolated_margin; }
};

/// Plain notation. Clients want a number where there is no bound.
[[nodiscard]] std::string cap_text(Units cap, const Asset& quote);

/// The fields of an `ACCOUNT_UPDATE`.
struct AccountUpdate {
    /// Binance's word for it.
    std::string_view reason;
    Asset asset;
    Units cross_balance;
    Units isolated_margin;
    /// Apart from profit and fees.
    Units change;
    /// Null if none has changed.
    const ValuedPosition* position = nullptr;
    /// Of a funding.
    std::string_view symbol;
};

/// Writes as of `now`.
class AccountReports {
public:
    AccountReports(JsonWriter& json, Dialect dialect, Timestamp now) noexcept
        : json_{json}, time_{dialect.count(now)} {}

    // The parts of `account`. The first goes into an open object.
    void totals(const ValuedWallet& valued);
    void asset(const ValuedWallet& valued);
    void position(const ValuedPosition& valued, Version version);

    void balance(const ValuedWallet& valued, std::string_view alias);
    void position_risk(const ValuedPosition& valued, Version version);
    void symbol_config(const ValuedPosition& valued);

    void account_update(const AccountUpdate& update);
    void leverage_update(const Listing& listing, std::uint32_t leverage);
    /// For the positions of one pool.
    void margin_call(std::span<const ValuedPosition> positions, Units cross_balance);

private:
    void margin_fields(const ValuedPosition& valued);
    void isolated_fields(const ValuedPosition& valued);
    void resting_fields(const ValuedPosition& valued);
    void wallet_fields(const ValuedWallet& valued, bool are_totals);
    void available_fields(const ValuedWallet& valued);
    void begin_position(const ValuedPosition& valued);
    void begin_streamed_position(const ValuedPosition& valued);

    JsonWriter& json_;
    std::int64_t time_;
};

}  // namespace pitside::binance::futures
