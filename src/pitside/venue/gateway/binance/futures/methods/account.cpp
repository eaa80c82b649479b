#include "pitside/model/notation.hpp"
#include "pitside/venue/gateway/binance/futures/methods/table.hpp"
#include "pitside/venue/gateway/binance/futures/portfolio.hpp"
#include "pitside/venue/gateway/binance/methods/reading.hpp"
#include "pitside/venue/gateway/binance/slices.hpp"
#include "pitside/venue/gateway/binance/streams/listen_keys.hpp"

namespace pitside::venue::binance_gateway::futures {
namespace {

using usdm::AccountReports;
using usdm::Version;

AccountReports reports_for(JsonWriter& json, const Call& call) noexcept {
    return {json, call.dialect(), call.core().time()};
}

/// Writes an array of an account's positions, a market at a time. Version 3 has only those that are in use.
class PositionList {
public:
    using Report = void (AccountReports::*)(const usdm::ValuedPosition&, Version);

    /// A fault is kept in the parameters.
    PositionList(Call& call, Version version, Report report)
        : portfolio{call.core(), call.account_settings()}, version_{version}, report_{report} {
        if (version == Version::v2 || call.parameters.has("symbol")) {
            for (const PlacedMarket& market : read_markets(call)) markets_.push_back(market.id);
            return;
        }
        for (const auto& [key, position] : portfolio.in_use()) {
            if (markets_.empty() || markets_.back() != key.first) markets_.push_back(key.first);
        }
    }

    /// Returns whether there is more.
    bool write_next(JsonWriter& json, const Call& call) {
        if (next_ == 0) json.begin_array();
        if (next_ == markets_.size()) {
            json.end_array();
            return false;
        }
        portfolio.visit_positions(markets_[next_++], [&](const usdm::ValuedPosition& each) {
            if (version_ == Version::v2 || portfolio.in_use().contains({each.position.market, each.position.side}))
                (reports_for(json, call).*report_)(each, version_);
        });
        return true;
    }

    [[nodiscard]] bool has_begun() const noexcept { return next_ != 0; }

    Portfolio portfolio;

private:
    Version version_;
    Report report_;
    std::vector<MarketId> markets_;
    std::size_t next_ = 0;
};

void write_rights(JsonWriter& json, const Call& call) {
    const bool may_act = !is_frozen(call) && call.key.account != AccountId::fees;
    json.field("feeTier", 0).field("canTrade", may_act).field("canDeposit", may_act).field("canWithdraw", may_act);
    json.field("multiAssetsMargin", false).field("tradeGroupId", -1).field("updateTime", 0);
}

void answer_account(Call& call, Version version) {
    PositionList positions{call, version, &AccountReports::position};
    if (!call.parameters_are_sound()) return;
    answer_in_slices(call, [version, positions = std::move(positions)](JsonWriter& json, Call& asked) mutable {
        if (!positions.has_begun()) {
            json.begin_object();
            if (version == Version::v2) write_rights(json, asked);
            reports_for(json, asked).totals(positions.portfolio.main_wallet());
            json.key("assets").begin_array();
            for (const usdm::ValuedWallet& wallet : positions.portfolio.wallets())
                reports_for(json, asked).asset(wallet);
            json.end_array().key("positions");
        }
        if (positions.write_next(json, asked)) return true;
        json.end_object();
        return false;
    });
}

void answer_positions(Call& call, Version version) {
    PositionList positions{call, version, &AccountReports::position_risk};
    if (!call.parameters_are_sound()) return;
    positions.portfolio.find_liquidation_prices();
    answer_in_slices(call, [positions = std::move(positions)](JsonWriter& json, Call& asked) mutable {
        return positions.write_next(json, asked);
    });
}

void answer_flag(Call& call, std::string_view name, bool value) {
    if (!call.parameters_are_sound()) return;
    call.answer([&](JsonWriter& json) { json.begin_object().field(name, value).end_object(); });
}

bool is_hedged(const Call& call) noexcept { return call.account_settings().position_mode == PositionMode::hedge; }

}  // namespace

void account_v2(Call& call) { answer_account(call, Version::v2); }
void account_v3(Call& call) { answer_account(call, Version::v3); }
void positions_v2(Call& call) { answer_positions(call, Version::v2); }
void positions_v3(Call& call) { answer_positions(call, Version::v3); }

void balances(Call& call) {
    if (!call.parameters_are_sound()) return;
    answer_array(call, Portfolio{call.core(), call.account_settings()}.wallets(),
                 [](JsonWriter& json, Call& asked, const usdm::ValuedWallet& wallet) {
                     reports_for(json, asked).balance(wallet, asked.account_name().view());
                 });
}

void symbol_config(Call& call) {
    std::vector<PlacedMarket> markets = read_markets(call);
    if (!call.parameters_are_sound()) return;
    answer_array(call, std::move(markets), [](JsonWriter& json, Call& asked, const PlacedMarket& market) {
        reports_for(json, asked).symbol_config(empty_position(asked.core(), asked.account(), market.id, {}));
    });
}

void account_config(Call& call) {
    if (!call.parameters_are_sound()) return;
    call.answer([&](JsonWriter& json) {
        write_rights(json.begin_object(), call);
        json.field("dualSidePosition", is_hedged(call)).end_object();
    });
}

void position_mode(Call& call) { answer_flag(call, "dualSidePosition", is_hedged(call)); }
void multi_assets_mode(Call& call) { answer_flag(call, "multiAssetsMargin", false); }
void fee_burn(Call& call) { answer_flag(call, "feeBurn", false); }

void commission_rate(Call& call) {
    const auto listing = read_listing(call);
    if (!listing || !call.parameters_are_sound()) return;
    const FeeRates rates = call.core().fee_rates(call.account(), listing->market.id);
    call.answer([&](JsonWriter& json) {
        json.begin_object().field("symbol", listing->symbol()).field("makerCommissionRate", to_string(rates.maker));
        json.field("takerCommissionRate", to_string(rates.taker)).end_object();
    });
}

void keep_listen_key(Call& call, ListenKeys& listen_keys) {
    listen_keys.has_one(call.key.id) ? start_listen_key(call, listen_keys) : call.fail(failures::no_such_listen_key());
}

void end_listen_key(Call& call, ListenKeys& listen_keys) {
    listen_keys.end_that_of(call.key.id);
    call.answer([](JsonWriter& json) { json.literal("{}"); });
}

}  // namespace pitside::venue::binance_gateway::futures
