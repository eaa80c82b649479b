#pragma once

#include <array>
#include <map>

#include "pitside/base/token_bucket.hpp"
#include "pitside/venue/core/effects.hpp"
#include "pitside/venue/gateway/binance/options.hpp"
#include "pitside/venue/gateway/binance/vocabulary.hpp"
#include "pitside/venue/gateway/quota.hpp"

namespace pitside::venue::binance_gateway {

/// A quota that clients are told of, with Binance's words for it.
struct Allowance : Quota {
    std::string_view type;
    /// The period is `count` of these.
    std::string_view unit;
    int count = 0;
    std::string_view header;

    /// An entry of `rateLimits`, with a count if it is given one.
    void write(JsonWriter& json, std::optional<std::uint64_t> used = {}) const;
};

class Limits {
public:
    struct Excess {
        Failure failure;
        Timestamp until;
    };

    /// Spot and USD-M count apart.
    Limits(const BinanceGatewayOptions& options, bool is_futures);

    /// Takes the venue's filters, which may be null.
    void configure(const Filters* filters) noexcept;

    /// The page is spared a strict venue's limits, so that it uses up none of a bot's.
    [[nodiscard]] bool bind(Dialect dialect) const noexcept { return dialect.is_strict == options_.strict; }

    /// For a stream connection's messages, pings and pongs.
    [[nodiscard]] TokenRate stream_rate(Dialect dialect) const noexcept {
        return TokenRate::per_second(!dialect.is_strict || !options_.rate_limits ? 0 : dialect.is_futures ? 10 : 5);
    }

    /// On a strict venue, a spot order's first fill takes it off its account's count of unfilled orders.
    void follow(const Catalog& catalog, const Effects& effects, Timestamp now);

    /// For a clock that is stepped: windows and bans end as if that time had really passed.
    void pass(Timestamp from, Timestamp to);

    /// As `rateLimits`.
    void write(JsonWriter& json) const;

    // What is refused is not counted.
    [[nodiscard]] std::optional<Excess> spend_connection(Quota::Spender client, Timestamp now);
    [[nodiscard]] std::optional<Excess> spend_weight(Quota::Spender client, std::uint64_t amount, Timestamp now);
    [[nodiscard]] std::optional<Excess> spend_orders(AccountId account, std::uint64_t count, Timestamp now);
    [[nodiscard]] std::optional<Excess> spend_transfer(AccountId account, Timestamp now);

    void count_answer(Quota::Spender client, std::size_t bytes, Timestamp now);

    Allowance weight;
    std::array<Allowance, 2> orders;
    /// Weights that allow many orders would also allow enough whole books and catalogs to fill the thread. A client
    /// that has had its share of those may go on with requests of weight 1 only.
    Quota large_answers{256 << 20, std::chrono::seconds{10}};
    /// A shard remembers the ids of only so many transfers, and no account may push the others' out in a hurry.
    Quota transfers{100, std::chrono::seconds{10}};

private:
    /// A client that has been told to back off.
    struct Offender {
        /// Its requests since.
        int ignored = 0;
        Timestamp banned_until{};
        Duration ban{};
    };

    [[nodiscard]] std::optional<Excess> check_weight(Quota::Spender client, std::uint64_t amount, Timestamp now) const;
    [[nodiscard]] std::optional<Excess> with_bans(Quota::Spender client, std::optional<Excess> excess, Timestamp now);

    BinanceGatewayOptions options_;
    bool is_futures_;
    /// With a limit of zero, they are not counted.
    Allowance requests_{{0, std::chrono::minutes{5}}, "RAW_REQUESTS", "MINUTE", 5};
    Quota connections_{300, std::chrono::minutes{5}};
    std::map<Quota::Spender, Offender> offenders_;
};

}  // namespace pitside::venue::binance_gateway
