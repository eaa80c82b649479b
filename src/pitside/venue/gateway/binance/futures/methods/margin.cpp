#include <fmt/format.h>

#include "pitside/model/notation.hpp"
#include "pitside/protocol/binance/futures/terms.hpp"
#include "pitside/venue/gateway/binance/futures/methods/table.hpp"
#include "pitside/venue/gateway/binance/futures/portfolio.hpp"
#include "pitside/venue/gateway/binance/methods/reading.hpp"
#include "pitside/venue/gateway/binance/waits.hpp"

namespace pitside::venue::binance_gateway::futures {
namespace {

/// Binance's words for the reasons that a change may be rejected for. Nothing keeps the usual ones.
using Reword = std::function<std::optional<Failure>(const Call&, Reason)>;

void change(Call& call, const Action& action, Reword reword, Next answer) {
    submit(
        call, action, binance::Attempt::place,
        [reword = std::move(reword), answer = std::move(answer)](Call& changed, const Result<Applied, Failure>& done) {
            if (done) return answer(changed);
            changed.fail(reword(changed, done.error().reason).value_or(done.error()));
        });
}

void answer_success(Call& call) { answer_done(call); }

/// In one market, or with `none` in any.
bool has_position(const Call& call, MarketId market) {
    bool has = false;
    call.core().perpetuals().visit_exposures(call.account(), [&](const PositionExposure& exposure) {
        has = has || (exposure.position.qty && (market == MarketId::none || market == exposure.position.market));
    });
    return has;
}

Units read_amount(Parameters& parameters, const Asset& asset) {
    const auto amount = parameters.decimal(parameters.required("amount"));
    const Units units = units_of(amount.value_or(Decimal{}), asset);
    if (amount && amount->mantissa == 0) parameters.refuse({-4055, "Amount must be positive."});
    if (units < Units{}) parameters.refuse(usdm::failure_of(usdm::Fault::too_precise));
    return units;
}

}  // namespace

void set_leverage(Call& call) {
    const auto listing = read_listing(call);
    if (!listing) return;
    const std::uint64_t asked = call.parameters.integer(call.parameters.required("leverage")).value_or(0);
    if (!call.parameters_are_sound()) return;
    const auto leverage = static_cast<std::uint32_t>(std::min<std::uint64_t>(asked, UINT32_MAX));
    const auto reword = [asked](const Call&, Reason reason) -> std::optional<Failure> {
        switch (reason) {
        case Reason::bad_limit: return Failure{-4028, fmt::format("Leverage {} is not valid", asked)};
        case Reason::insufficient_margin:
            return Failure{-2028, "Leverage is smaller than permitted: insufficient margin balance."};
        case Reason::in_use:
            return Failure{-4161, "Leverage reduction is not supported in Isolated Margin Mode with open positions."};
        default: return std::nullopt;
        }
    };
    change(call, SetMargin{call.account(), listing->market.id, {}, leverage}, reword,
           [listing, leverage](Call& changed) {
               changed.answer([&](JsonWriter& json) {
                   const Units cap = cap_of(changed.core(), listing->market.id, leverage);
                   json.begin_object().field("symbol", listing->symbol()).field("leverage", leverage);
                   json.field("maxNotionalValue", usdm::cap_text(cap, listing->quote)).end_object();
               });
           });
}

void set_margin_type(Call& call) {
    const auto listing = read_listing(call);
    if (!listing) return;
    const auto chosen = call.parameters.choice(call.parameters.required("marginType"), usdm::margin_mode_words);
    if (!call.parameters_are_sound()) return;
    const auto reword = [market = listing->market.id](const Call& refused, Reason reason) -> std::optional<Failure> {
        if (reason != Reason::in_use) return std::nullopt;
        return has_position(refused, market)
                   ? Failure{-4048, "Margin type cannot be changed if there exists position."}
                   : Failure{-4047, "Margin type cannot be changed if there exists open orders."};
    };
    after_read_barrier(call,
                       [market = listing->market.id, mode = static_cast<MarginMode>(*chosen), reword](Call& current) {
                           if (current.core().perpetuals().margin(current.account(), market)->mode == mode) {
                               return current.fail({-4046, "No need to change margin type."});
                           }
                           change(current, SetMargin{current.account(), market, mode}, reword, answer_success);
                       });
}

void set_position_mode(Call& call) {
    const auto is_dual = call.parameters.flag(call.parameters.required("dualSidePosition"));
    if (!call.parameters_are_sound()) return;
    const auto reword = [](const Call& refused, Reason reason) -> std::optional<Failure> {
        if (reason != Reason::in_use) return std::nullopt;
        return has_position(refused, MarketId::none)
                   ? Failure{-4068, "Position side cannot be changed if there exists position."}
                   : Failure{-4067, "Position side cannot be changed if there exists open orders."};
    };
    after_read_barrier(call, [mode = *is_dual ? PositionMode::hedge : PositionMode::one_way, reword](Call& current) {
        if (current.account_settings().position_mode == mode) {
            return current.fail({-4059, "No need to change position side."});
        }
        change(current, SetPositionMode{current.account(), mode}, reword, answer_success);
    });
}

void set_multi_assets_mode(Call& call) {
    const auto is_wanted = call.parameters.flag(call.parameters.required("multiAssetsMargin"));
    if (!call.parameters_are_sound()) return;
    call.fail(
        *is_wanted
            ? failures::unsupported("Multi-Assets Mode")
            : Failure{-4171, "Adjusted asset mode is currently set and does not need to be adjusted repeatedly."});
}

void move_margin(Call& call) {
    constexpr auto types = std::to_array<std::string_view>({"1", "2"});
    const auto listing = read_listing(call);
    if (!listing) return;
    Parameters& parameters = call.parameters;
    const Units amount = read_amount(parameters, listing->quote);
    const bool adds = parameters.choice(parameters.required("type"), types) == 0U;
    const PositionSide side = usdm::read_position_side(parameters);
    if (!call.parameters_are_sound()) return;

    const MarketId market = listing->market.id;
    const auto reword = [market, adds](const Call& refused, Reason reason) -> std::optional<Failure> {
        if (reason == Reason::insufficient_margin || reason == Reason::too_large) {
            return adds ? Failure{-4050, "Cross balance insufficient."}
                        : Failure{-4051, "Isolated balance insufficient."};
        }
        if (reason != Reason::no_position) return std::nullopt;
        return refused.core().perpetuals().margin(refused.account(), market)->mode == MarginMode::cross
                   ? Failure{-4049, "Add margin only support for isolated position."}
                   : Failure{-4054, "Cannot add position margin: position is 0."};
    };
    change(call, MoveMargin{call.account(), market, adds ? amount : -amount, side}, reword,
           [text = to_string(amount, listing->quote), adds](Call& changed) {
               changed.answer([&](JsonWriter& json) {
                   json.begin_object().key("amount").literal(text).field("code", 200);
                   json.field("msg", "Successfully modify position margin.").field("type", adds ? 1 : 2).end_object();
               });
           });
}

void wallet_transfer(Call& call) {
    if (!call.move_to(call.shards.of_perpetuals())) return;
    Parameters& parameters = call.parameters;
    const std::string_view type = parameters.text(parameters.required("type")).value_or("");
    if (type != to_futures && type != from_futures) {
        parameters.refuse(failures::unsupported(
            fmt::format("a transfer of type {}; there are {} and {}", quote(type), to_futures, from_futures)));
    }
    const Asset* const asset = call.core().catalog().asset(parameters.text(parameters.required("asset")).value_or(""));
    if (asset == nullptr) parameters.refuse({-1126, "Invalid asset."});
    const Units amount = read_amount(parameters, asset != nullptr ? *asset : Asset{});
    if (parameters.fault()) return call.fail(*parameters.fault());

    TransferFunds transfer{call.account(), asset->id, amount, Wallet::spot, Wallet::futures};
    if (type == from_futures) std::swap(transfer.from, transfer.to);
    const auto reword = [](const Call&, Reason reason) -> std::optional<Failure> {
        if (reason != Reason::insufficient_funds && reason != Reason::too_large) return std::nullopt;
        return Failure{-5013, "Asset transfer failed: insufficient balance"};
    };
    change(call, transfer, reword, [](Call& moved) {
        moved.answer([&](JsonWriter& json) {
            json.begin_object().field("tranId", transfer_id(moved.core().seq())).end_object();
        });
    });
}

}  // namespace pitside::venue::binance_gateway::futures
