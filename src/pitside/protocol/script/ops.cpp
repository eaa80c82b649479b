#include "pitside/protocol/script/ops.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pitside/base/text.hpp"
#include "pitside/model/named_fields.hpp"
#include "pitside/model/notation.hpp"
#include "pitside/protocol/script/object.hpp"

namespace pitside::script {
namespace {

enum class Need : bool { optional, required };

/// For a text that may be left out. A name that is too long is otherwise read as empty, which the core would take for
/// none: a retry could then move funds twice.
template <std::size_t Capacity>
bool read_whole(Object& object, std::string_view name, InlineString<Capacity>& value, Need need = Need::optional) {
    std::optional<std::string> text;
    need == Need::required ? object.required(name, text) : object.optional(name, text);
    if (!text) return false;
    if (text->size() > Capacity)
        object.fail(fmt::format("{} {} is longer than {} bytes", name, quote(*text), Capacity));
    if (text->empty() && need == Need::required) object.fail(fmt::format("{} is empty", name));
    value = InlineString<Capacity>{*text};
    return true;
}

Instruction read_asset(Object& object) {
    AddAsset add;
    Decimal decimals;
    object.required("asset", add.asset).required("decimals", decimals);
    const bool fits = decimals.scale == 0 && decimals.mantissa >= 0 && decimals.mantissa <= UINT8_MAX;
    add.decimals = fits ? static_cast<std::uint8_t>(decimals.mantissa) : UINT8_MAX;
    return Action{add};
}

// The market's state is called `status` here, because `state` is what marks a line of `--state`.
void read_settings(Object& object, MarketSettings& settings) {
    object.optional("maker_fee", settings.maker_fee)
        .optional("taker_fee", settings.taker_fee)
        .optional("status", settings.state)
        .optional("min_qty", settings.min_qty)
        .optional("max_qty", settings.max_qty)
        .optional("min_notional", settings.min_notional)
        .optional("max_notional", settings.max_notional)
        .optional("price_band", settings.price_band)
        .optional("max_open_orders", settings.max_open_orders)
        .optional("liquidation_fee", settings.liquidation_fee)
        .optional("funding_interval", settings.funding_interval)
        .optional("index_timeout", settings.index_timeout)
        .optional("price_step", settings.price_step)
        .optional("qty_step", settings.qty_step)
        .optional("auction_ends_at", settings.auction_ends_at)
        .optional("auction_ends_in", settings.auction_ends_in)
        .optional("volatility_limit", settings.volatility_limit)
        .optional("volatility_window", settings.volatility_window)
        .optional("volatility_call", settings.volatility_call);
}

/// One that is no positive whole number comes back as zero, which the core refuses.
std::uint32_t leverage_of(Decimal written) { return std::max(count_of<Rate>(written, {1}).count, 0); }

TierTerms read_tier(Object& object) {
    std::optional<Decimal> up_to;
    Decimal max_leverage;
    Decimal maintenance;
    object.optional("up_to", up_to).required("max_leverage", max_leverage).required("maintenance", maintenance);
    return {.up_to = up_to && up_to->mantissa == 0 ? Decimal{-1} : up_to.value_or(Decimal{}),
            .max_leverage = leverage_of(max_leverage),
            .maintenance = maintenance.mantissa == 0 ? Rate{} : count_of<Rate>(maintenance, {1, 6})};
}

Instruction read_market(Object& object) {
    AddMarket add;
    object.required("market", add.market).required("base", add.base).required("quote", add.quote);
    object.required("tick", add.tick).required("lot", add.lot);
    read_settings(object.optional("kind", add.kind), add.settings);
    object.list("tiers", max_tiers, [&](Object& tier) { add.tiers.push_back(read_tier(tier)); });
    read_why(object, add.why);
    return Action{add};
}

Instruction read_set_market(Object& object) {
    SetMarket set;
    object.required("market", set.market);
    read_settings(object, set.settings);
    read_why(object, set.why);
    return Action{set};
}

Instruction read_set_filters(Object& object) {
    SetFilters set;
    object.optional("market", set.market);
    visit_named_fields(set.filters, [&](std::string_view name, auto& value) { object.optional(name, value); });
    return Action{set};
}

Instruction read_set_account(Object& object) {
    SetAccount set;
    object.required("account", set.account)
        .optional("frozen", set.frozen)
        .optional("max_open_orders", set.max_open_orders)
        .optional("maker_fee", set.maker_fee)
        .optional("taker_fee", set.taker_fee)
        .optional("market_fees", set.market_fees)
        .optional("asset", set.asset)
        .optional("max_open_notional", set.max_open_notional)
        .optional("closed", set.closed);
    if (Symbol tier; read_whole(object, "fee_tier", tier)) set.fee_tier = tier;
    read_why(object, set.why);
    return Action{set};
}

Instruction read_close_account(Object& object) {
    SetAccount set{.closed = true};
    read_required_why(object.required("account", set.account), set.why);
    return Action{set};
}

Instruction read_set_fees(Object& object) {
    SetFees set;
    read_whole(object, "tier", set.tier);
    read_whole(object, "account", set.account);
    object.optional("market", set.market).optional("maker_fee", set.maker_fee).optional("taker_fee", set.taker_fee);
    read_why(object, set.why);
    return Action{set};
}

Instruction read_cancel_market(Object& object) {
    CancelMarket cancel;
    read_required_why(object.required("market", cancel.market), cancel.why);
    return Action{cancel};
}

Instruction read_delist(Object& object) {
    Delist delist;
    read_required_why(object.required("market", delist.market).optional("price", delist.price), delist.why);
    return Action{delist};
}

Instruction read_adjust(Object& object) {
    AdjustLine line;
    object.list("parts", max_adjustment_parts, [&](Object& item) {
        AdjustLine::Part& part = line.parts.emplace_back();
        item.required("account", part.account).required("asset", part.asset).required("amount", part.amount);
    });
    if (line.parts.size() < 2) object.fail(R"("adjust" needs at least two "parts")");
    read_whole(object, "reference", line.reference);
    read_required_why(object, line.why);
    return line;
}

Instruction read_set_capacity(Object& object) {
    SetCapacity set;
    object.optional("orders", set.orders).optional("accounts", set.accounts);
    object.optional("markets", set.markets).optional("sessions", set.sessions);
    object.optional("account_orders", set.account_orders).optional("cancel_slice", set.cancel_slice);
    object.optional("search_rate", set.search_rate);
    return Action{set};
}

template <class Move>
Instruction read_move(Object& object) {
    Move move;
    object.required("account", move.account).required("asset", move.asset).required("amount", move.amount);
    read_whole(object, "reference", move.reference);
    read_why(object, move.why);
    return Action{move};
}

/// What the two legs of a pair have in common.
void read_shared_terms(Object& object, OrderLine& order) {
    object.required("account", order.account).required("market", order.market).required("side", order.side);
    object.optional("stp", order.stp);
}

void read_own_terms(Object& object, OrderLine& order) {
    object.required("id", order.id)
        .optional("type", order.type)
        .optional("price", order.price)
        .optional("tif", order.tif)
        .optional("expires_at", order.expires_at)
        .optional("post_only", order.post_only)
        .optional("display_qty", order.display_qty)
        .optional("stop_price", order.stop_price)
        .optional("trigger", order.trigger)
        .optional("trailing_delta", order.trailing_delta)
        .optional("position_side", order.position_side)
        .optional("reduce_only", order.reduce_only)
        .optional("close_position", order.close_position)
        .optional("trigger_by", order.trigger_by);
}

OrderLine read_terms(Object& object) {
    OrderLine order;
    read_shared_terms(object, order);
    read_own_terms(object, order);
    object.optional("qty", order.qty).optional("quote_qty", order.quote_qty);
    if (!order.qty && !order.quote_qty && !order.close_position)
        object.fail(R"(an order needs the field "qty" or "quote_qty")");
    return order;
}

Instruction read_order(Object& object) { return read_terms(object); }

Instruction read_replace(Object& object) {
    ReplaceLine replace;
    object.required("old_id", replace.old_id);
    replace.order = read_terms(object);
    return replace;
}

Instruction read_pair(Object& object) {
    PairLine pair;
    read_shared_terms(object, pair.first);
    object.required("qty", pair.first.qty);
    pair.second = pair.first;
    object.nested("first", pair.first, read_own_terms).nested("second", pair.second, read_own_terms);
    return pair;
}

void read_member(Object& object, OrderLine& order) {
    object.required("side", order.side).required("qty", order.qty);
    read_own_terms(object, order);
}

/// A list whose orders are all as its working order, but for their own terms.
ListLine read_working(Object& object) {
    ListLine list;
    object.required("account", list.working.account).required("market", list.working.market);
    object.optional("stp", list.working.stp);
    list.pending = list.working;
    object.nested("working", list.working, read_member);
    return list;
}

Instruction read_oto(Object& object) {
    ListLine list = read_working(object);
    object.nested("pending", list.pending, read_member);
    return list;
}

Instruction read_otoco(Object& object) {
    ListLine list = read_working(object);
    list.other = list.pending;
    object.nested("first", list.pending, read_member).nested("second", *list.other, read_member);
    return list;
}

Instruction read_amend(Object& object) {
    AmendLine amend;
    object.required("account", amend.account).required("id", amend.id);
    object.optional("qty", amend.qty).optional("price", amend.price);
    return amend;
}

Instruction read_cancel(Object& object) {
    CancelLine cancel;
    object.required("account", cancel.account).required("id", cancel.id);
    return cancel;
}

Instruction read_cancel_all(Object& object) {
    CancelAllLine cancel;
    object.required("account", cancel.account).optional("market", cancel.market);
    return cancel;
}

Instruction read_transfer(Object& object) {
    TransferLine line;
    object.required("account", line.account).required("asset", line.asset).required("amount", line.amount);
    object.required("from", line.from).required("to", line.to);
    return line;
}

Instruction read_set_margin(Object& object) {
    SetMarginLine line;
    std::optional<Decimal> leverage;
    object.required("account", line.account).required("market", line.market);
    object.optional("mode", line.mode).optional("leverage", leverage);
    if (leverage) line.leverage = leverage_of(*leverage);
    return line;
}

Instruction read_position_mode(Object& object) {
    PositionModeLine line;
    object.required("account", line.account).required("mode", line.mode);
    return line;
}

Instruction read_move_margin(Object& object) {
    MoveMarginLine line;
    object.required("account", line.account).required("market", line.market).required("amount", line.amount);
    object.optional("position_side", line.position_side);
    return line;
}

Instruction read_mark(Object& object) {
    SetMark set;
    object.required("market", set.market).required("price", set.price).optional("index", set.index);
    return Action{set};
}

Instruction read_funding(Object& object) {
    SettleFunding settle;
    object.required("market", settle.market).required("rate", settle.rate);
    return Action{settle};
}

Instruction read_index(Object& object) {
    PostIndex post;
    object.required("market", post.market).required("price", post.price);
    return Action{post};
}

Instruction read_stale_mark(Object& object) {
    FlagStaleMark flag;
    object.required("market", flag.market);
    return Action{flag};
}

Instruction read_time(Object& object) {
    TimeLine time;
    object.required("now", time.now);
    return time;
}

constexpr auto all_ops = std::to_array<Op>({
    {"asset", "Add an asset", read_asset},
    {"market", "Add a market", read_market},
    {"set_market", "Change a market's fees, status, steps or risk limits", read_set_market},
    {"cancel_market", "Cancel every account's orders in a market", read_cancel_market},
    {"delist", "End a market for good: cancel its orders, and settle its positions", read_delist},
    {"set_filters", "Replace the Binance filters of a market, or of the venue", read_set_filters},
    {"set_account", "Freeze an account, or change its fees or caps", read_set_account},
    {"close_account", "Close an empty account, and revoke its keys", read_close_account},
    {"set_fees", "Give a fee tier its rates, or an account its rates in one market", read_set_fees},
    {"set_capacity", "Change how much the venue holds, and an account's share", read_set_capacity},
    {"deposit", "Add funds to an account", read_move<Deposit>},
    {"withdraw", "Take free funds from an account", read_move<Withdraw>},
    {"adjust", "Move funds between accounts, all at once or not at all", read_adjust},
    {"order", "Place an order", read_order},
    {"amend", "Change an open order's quantity or price", read_amend},
    {"cancel", "Cancel an open order", read_cancel},
    {"cancel_all", "Cancel an account's orders, in one market or in all", read_cancel_all},
    {"replace", "Cancel one order and place another, or do neither", read_replace},
    {"oco", "Place two orders, of which one cancels the other", read_pair},
    {"oto", "Place an order, and another that enters once it has filled", read_oto},
    {"otoco", "Place an order, and a pair that enters once it has filled", read_otoco},
    {"transfer", "Move an account's funds between spot and futures, or to the insurance fund", read_transfer},
    {"set_margin", "Choose an account's margin mode or leverage in a perpetual market", read_set_margin},
    {"set_position_mode", "Give an account one position in each perpetual market, or two", read_position_mode},
    {"move_margin", "Add to an isolated position's margin, or take from it", read_move_margin},
    {"mark", "Set a perpetual's mark, and liquidate what is then due", read_mark},
    {"funding", "Settle a perpetual's funding at a given rate", read_funding},
    {"index", "Post the index price from which a venue makes a perpetual's marks", read_index},
    {"stale_mark", "Have a perpetual take only orders that reduce, until its next mark", read_stale_mark},
    {"time", "Move the script's clock", read_time},
});

}  // namespace

void read_why(Object& object, Why& why) { read_whole(object, "why", why); }

void read_required_why(Object& object, Why& why) { read_whole(object, "why", why, Need::required); }

std::vector<Field> Op::fields() const {
    JsonParser parser;
    Object empty{name, parser.parse("{}")};
    read(empty);
    return empty.asked();
}

Result<const Op*> find_op(std::string_view name) {
    for (const Op& op : all_ops) {
        if (equal_ignoring_case(op.name, name)) return &op;
    }
    std::array<std::string_view, all_ops.size()> names;
    std::ranges::transform(all_ops, names.begin(), &Op::name);
    std::string help = suggestion(name, names);
    if (help.empty()) help = fmt::format("; there are: {}", fmt::join(names, ", "));
    return Error{fmt::format("there is no op {}{}", quote(name), help)};
}

}  // namespace pitside::script
