#include "pitside/protocol/script/translation.hpp"

#include <fmt/core.h>

#include "pitside/base/text.hpp"
#include "pitside/model/notation.hpp"
#include "pitside/protocol/script/limits.hpp"

namespace pitside::script {
namespace {

/// What an amount is counted in, and how to call that.
struct Step {
    Decimal size;
    std::string_view owner;
    std::string_view name;
    Reason fault{};
};

class Translator {
public:
    Translator(const Catalog& catalog, MarketOfOrder market_of, Subject& subject) noexcept
        : catalog_{catalog}, market_of_{market_of}, subject_{subject} {}

    Action operator()(const Action& action) {
        subject_ = subject_of(action, catalog_);
        if (auto fault = explain_limits(action, catalog_)) explain(Reason::bad_limit, std::move(*fault));
        return action;
    }

    Action operator()(const TimeLine&) { return (*this)(Action{Tick{}}); }

    Action operator()(const OrderLine& line) {
        subject_ = {"order", line.account, line.id, line.market};
        return order(line);
    }

    Action operator()(const ReplaceLine& line) {
        subject_ = {"replace", line.order.account, line.order.id, line.order.market};
        return ReplaceOrder{ClientId{line.old_id}, order(line.order)};
    }

    Action operator()(const PairLine& line) {
        subject_ = {"oco", line.first.account, line.first.id, line.first.market};
        return PlacePair{order(line.first), order(line.second)};
    }

    Action operator()(const ListLine& line) {
        subject_ = {line.other ? "otoco" : "oto", line.working.account, line.working.id, line.working.market};
        PlaceList list{order(line.working), order(line.pending)};
        if (line.other) list.other = order(*line.other);
        return list;
    }

    Action operator()(const CancelLine& line) {
        subject_ = {"cancel", line.account, line.id};
        return CancelOrder{account(line.account), ClientId{line.id}};
    }

    Action operator()(const CancelAllLine& line) {
        subject_ = {"cancel_all", line.account, {}, line.market.value_or("")};
        CancelAll cancel{account(line.account)};
        if (line.market) cancel.market = market(*line.market);
        return cancel;
    }

    Action operator()(const AmendLine& line) {
        subject_ = {"amend", line.account, line.id};
        AmendOrder amend{account(line.account), ClientId{line.id}};
        const Market* market = catalog_.market(market_of_(amend.account, amend.id));
        amend.qty = lots("qty", line.qty, market);
        amend.price = ticks("price", line.price, market);
        return amend;
    }

    Action operator()(const TransferLine& line) {
        subject_ = {.op = "transfer", .account = line.account, .asset = line.asset};
        const Asset* const found = asset(line.asset);
        return TransferFunds{account(line.account), id_of(found),
                             units("amount", line.amount, found, Reason::bad_amount), line.from, line.to};
    }

    Action operator()(const SetMarginLine& line) {
        subject_ = {"set_margin", line.account, {}, line.market};
        return SetMargin{account(line.account), market(line.market), line.mode, line.leverage};
    }

    Action operator()(const PositionModeLine& line) {
        subject_ = {"set_position_mode", line.account};
        return SetPositionMode{account(line.account), line.mode};
    }

    Action operator()(const MoveMarginLine& line) {
        subject_ = {"move_margin", line.account, {}, line.market};
        MoveMargin move{
            .account = account(line.account), .market = market(line.market), .position_side = line.position_side};
        move.amount = signed_units(line.amount, quote_of(catalog_.market(move.market)));
        return move;
    }

    Action operator()(const AdjustLine& line) {
        subject_ = {.op = "adjust"};
        Adjust adjust{.reference = line.reference, .why = line.why};
        for (const AdjustLine::Part& part : line.parts) {
            const Asset* const found = asset(part.asset);
            adjust.parts.push_back({account(part.account), id_of(found), signed_units(part.amount, found)});
        }
        return adjust;
    }

private:
    const Asset* asset(const std::string& name) {
        const Asset* const found = catalog_.asset(name);
        if (found == nullptr) explain(Reason::unknown_asset, "there is no asset " + quote(name));
        return found;
    }

    static AssetId id_of(const Asset* asset) noexcept { return asset == nullptr ? AssetId::none : asset->id; }

    /// Zero if it is no whole number of units.
    Units signed_units(Decimal written, const Asset* asset) {
        const bool takes = written.mantissa < 0;
        const Decimal size{takes ? -written.mantissa : written.mantissa, written.scale};
        const Units amount = units("amount", size, asset, Reason::bad_amount);
        return amount < Units{} ? Units{} : takes ? -amount : amount;
    }

    PlaceOrder order(const OrderLine& line) {
        PlaceOrder order{.account = account(line.account),
                         .market = market(line.market),
                         .id = ClientId{line.id},
                         .side = line.side,
                         .type = line.type,
                         .tif = line.tif,
                         .stp = line.stp,
                         .post_only = line.post_only,
                         .trigger = line.trigger,
                         .position_side = line.position_side,
                         .reduce_only = line.reduce_only,
                         .close_position = line.close_position,
                         .trigger_by = line.trigger_by};
        const Market* market = catalog_.market(order.market);
        order.price = ticks("price", line.price, market);
        order.qty = lots("qty", line.qty, market);
        order.quote_qty = units("quote_qty", line.quote_qty, quote_of(market), Reason::bad_qty);
        order.display_qty = lots("display_qty", line.display_qty, market);
        order.stop_price = ticks("stop_price", line.stop_price, market);
        if (line.trailing_delta) order.trailing_delta = rate_of_basis_points(*line.trailing_delta);
        if (line.expires_at) order.expires_at = *line.expires_at > Timestamp{} ? *line.expires_at : before_1970;
        return order;
    }

    AccountId account(const std::string& name) {
        if (const Account* found = catalog_.account(name)) return found->id;
        // To the rules, it is mostly just an account with no funds and no orders.
        for (const Reason reason : {Reason::unknown_account, Reason::insufficient_funds, Reason::unknown_order}) {
            explain(reason, fmt::format("there is no account {}; a deposit opens one", quote(name)));
        }
        return no_such_account;
    }

    MarketId market(const std::string& name) {
        if (const Market* found = catalog_.market(name)) return found->id;
        std::vector<std::string_view> names;
        for (const auto& [id, known] : catalog_.markets()) {
            if (names.size() == most_suggestions) break;
            names.push_back(known.name.view());
        }
        explain(Reason::unknown_market, fmt::format("there is no market {}{}", quote(name), suggestion(name, names)));
        return MarketId::none;
    }

    Ticks ticks(std::string_view field, const std::optional<Decimal>& price, const Market* market) {
        if (market == nullptr) return uncounted<Ticks>(price);
        const Step tick{market->tick, market->name.view(), "tick", Reason::bad_price};
        return on_step(field, count<Ticks>(field, price, tick), market->price_step, tick);
    }

    Lots lots(std::string_view field, const std::optional<Decimal>& qty, const Market* market) {
        if (market == nullptr) return uncounted<Lots>(qty);
        const Step lot{market->lot, market->name.view(), "lot", Reason::bad_qty};
        return on_step(field, count<Lots>(field, qty, lot), market->qty_step, lot);
    }

    /// Explains an amount that is between two of its market's steps.
    template <class Counted>
    Counted on_step(std::string_view field, Counted counted, Counted step, const Step& unit) {
        if (step && counted > Counted{} && counted.count % step.count != 0) {
            explain(unit.fault,
                    fmt::format("{} {} is not a multiple of {}'s step {}", field, to_string(counted.count, unit.size),
                                unit.owner, to_string(step.count, unit.size)));
        }
        return counted;
    }

    [[nodiscard]] const Asset* quote_of(const Market* market) const noexcept {
        return market == nullptr ? nullptr : catalog_.asset(market->quote);
    }

    Units units(std::string_view field, const std::optional<Decimal>& amount, const Asset* asset, Reason fault) {
        if (asset == nullptr) return uncounted<Units>(amount);
        return count<Units>(field, amount, {smallest_unit(*asset), asset->name.view(), "unit", fault});
    }

    template <class Counted>
    Counted count(std::string_view field, const std::optional<Decimal>& value, const Step& step) {
        if (!value) return {};
        const auto counted = count_of<Counted>(*value, step.size);
        if (value->mantissa <= 0) {
            explain(step.fault, fmt::format("{} {} is not positive", field, to_string(*value)));
        } else if (counted.count < 0) {
            // A decimal of too many digits has been read as the finest there is, which is not what was written.
            const std::string shown = value->scale == Decimal::max_digits ? "" : ' ' + to_string(*value);
            explain(step.fault, fmt::format("{}{} is not a multiple of {}'s {} {}", field, shown, step.owner, step.name,
                                            to_string(step.size)));
        }
        return counted;
    }

    /// With no market there is no step. Any amount that could be carried out would be a guess, and an order that
    /// opened in the meantime would be amended to it.
    template <class Counted>
    static Counted uncounted(const std::optional<Decimal>& value) {
        if (!value) return {};
        return value->mantissa > 0 ? largest_of<Counted> : Counted{-1};
    }

    static Rate rate_of_basis_points(Decimal written) {
        const auto points = count_of<Rate>(written, {1});
        if (points.count < 0) return points;
        return points.count > INT32_MAX / basis_point.count ? largest_of<Rate> : Rate{points.count * basis_point.count};
    }

    void explain(Reason reason, std::string message) { subject_.explanations.push_back({reason, std::move(message)}); }

    /// At a gateway, `none` would mean the caller's own account.
    static constexpr AccountId no_such_account{UINT32_MAX};
    /// Zero would mean that no time was given.
    static constexpr Timestamp before_1970{Duration{-1}};
    static constexpr std::size_t most_suggestions = 64;

    const Catalog& catalog_;
    MarketOfOrder market_of_;
    Subject& subject_;
};

}  // namespace

Translation translate(const Instruction& instruction, const Catalog& catalog, MarketOfOrder market_of) {
    Translation translation;
    translation.action = std::visit(Translator{catalog, market_of, translation.subject}, instruction);
    return translation;
}

}  // namespace pitside::script
