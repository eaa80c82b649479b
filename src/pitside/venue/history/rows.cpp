#include "pitside/venue/history/rows.hpp"

#include <algorithm>
#include <utility>

#include "pitside/model/notation.hpp"

namespace pitside::venue::history {
namespace {

/// Units, and the asset that they are of: `none` for what a perpetual trades. `Count` is `Units`, const or not.
template <class Count>
struct Money {
    Count& units;
    AssetId asset;
};

template <class Count>
Money(Count&, AssetId) -> Money<Count>;

template <class T, class Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

template <class T>
concept Whole = std::integral<T> || std::same_as<T, OrderNumber>;

// Each table's columns are listed once, here, for naming, encoding and decoding alike. A market comes before the
// amounts that need it. An `optional` column is null where the value is zero.

void list_columns(auto& column, Is<Place> auto& place) {
    column("time", place.time);
    column("seq", place.seq);
    column("event", place.event);
}

void list_columns(auto& column, Is<PastOrder> auto& past) {
    auto& order = past.order;
    list_columns(column, past.place);
    column("account", order.account);
    column("market", order.market);
    column("number", order.number);
    column("id", order.id);
    column("side", order.side);
    column("type", order.type);
    column("status", past.reason);
    column.optional("price", order.price);
    column.optional("qty", order.qty);
    column("filled", order.filled);
    column("quote_filled", Money{order.quote_filled, column.market().quote});
    column("remaining", order.left);
    column("created", order.created);
    column("tif", order.tif);
    column("stp", order.stp);
    column("post_only", order.post_only);
    column.optional("quote_qty", Money{order.quote_qty, column.market().quote});
    column.optional("display_qty", order.display_qty);
    column.optional("stop_price", order.stop_price);
    column.optional("stop_trigger", order.trigger);
    column.optional("trailing_delta", order.trailing_delta);
    column("untriggered", order.waiting);
    column.optional("expires_at", order.expires_at);
    column.optional("other_leg", order.other_leg);
    column.optional("pair_id", order.pair_id);
    column.optional("strategy_id", order.strategy_id);
    column.optional("strategy_type", order.strategy_type);
    column.optional("working_order", order.working_order);
    column.optional("pending", order.pending);
    column.optional("position_side", order.position_side);
    column.optional("reduce_only", order.reduce_only);
    column.optional("close_position", order.close_position);
    column.optional("trigger_by", order.trigger_by);
}

void list_columns(auto& column, Is<ValuedTrade> auto& valued) {
    auto& trade = valued.trade;
    list_columns(column, trade.place);
    column("market", trade.market);
    column("number", trade.number);
    column.optional("base", valued.base);
    column("quote", valued.quote);
    column("taker_side", trade.taker_side);
    column("price", trade.price);
    column("qty", trade.qty);
    column("quote_qty", Money{valued.quote_qty, valued.quote});
    column("maker_account", trade.maker.account);
    column("maker_order", trade.maker.order);
    column("maker_id", trade.maker.id);
    column("maker_fee_asset", trade.maker.fee_asset);
    column("maker_fee", Money{trade.maker.fee, trade.maker.fee_asset});
    column("taker_account", trade.taker.account);
    column("taker_order", trade.taker.order);
    column("taker_id", trade.taker.id);
    column("taker_fee_asset", trade.taker.fee_asset);
    column("taker_fee", Money{trade.taker.fee, trade.taker.fee_asset});
}

void list_columns(auto& column, Is<Transfer> auto& transfer) {
    list_columns(column, transfer.place);
    column("account", transfer.account);
    column("asset", transfer.asset);
    column("amount", Money{transfer.amount, transfer.asset});
    column.optional("reference", transfer.reference);
    column.optional("kind", transfer.cause);
}

void list_columns(auto& column, Is<Candle> auto& candle) {
    column("time", candle.start);
    column("market", candle.market);
    column("open", candle.open);
    column("high", candle.high);
    column("low", candle.low);
    column("close", candle.close);
    column("volume", Money{candle.volume, column.market().base});
    column("quote_volume", Money{candle.quote_volume, column.market().quote});
    column("taker_buy_volume", Money{candle.taker_buy_volume, column.market().base});
    column("taker_buy_quote_volume", Money{candle.taker_buy_quote_volume, column.market().quote});
    column("first_trade", candle.first_trade);
    column("trades", candle.trades);
    column.optional("busted", candle.busted);
}

void list_columns(auto& column, Is<PastPosting> auto& past) {
    auto& posting = past.posting;
    list_columns(column, past.place);
    column("account", posting.account);
    column("wallet", posting.wallet);
    column("asset", posting.asset);
    column("amount", Money{posting.amount, posting.asset});
    column("kind", posting.kind);
    column.optional("market", posting.market);
    column.optional("position_side", posting.position_side);
}

void list_columns(auto& column, Is<PastLiquidation> auto& liquidation) {
    list_columns(column, liquidation.place);
    column("account", liquidation.account);
    column("market", liquidation.market);
    column("kind", liquidation.kind);
    column("side", liquidation.side);
    column.optional("position_side", liquidation.position_side);
    column("price", liquidation.price);
    column("qty", liquidation.qty);
}

void list_columns(auto& column, Is<PastFunding> auto& funding) {
    list_columns(column, funding.place);
    column("market", funding.market);
    column("rate", funding.rate);
    column("mark_price", funding.mark);
    column.optional("index_price", funding.index);
}

void list_columns(auto& column, Is<ValuedBust> auto& bust) {
    list_columns(column, bust.reversal);
    column("trade_time", bust.trade_time);
}

void list_columns(auto& column, Is<Operation> auto& operation) {
    list_columns(column, operation.place);
    column("op", operation.op);
    column.optional("key", operation.key);
    column.optional("operator", operation.by);
    column.optional("account", operation.account);
    column.optional("market", operation.market);
    column.optional("why", operation.why);
    column("details", operation.details);
}

constexpr Market no_market;

Decimal unit_of(AssetId asset, const Market& market, const Catalog& catalog) noexcept {
    return smallest_unit(asset == AssetId::none ? catalog.base_of(market) : *catalog.asset(asset));
}

Error wrong_column(std::string_view name) {
    return {"a stored row has a wrong " + std::string{name} + "; `pitside history rebuild` mends it"};
}

class Namer {
public:
    void operator()(std::string_view name, const auto& value) { columns.push_back({name, kind_of(value)}); }
    void optional(std::string_view name, const auto& value) { (*this)(name, value); }
    [[nodiscard]] static const Market& market() noexcept { return no_market; }

    std::vector<Column> columns;

private:
    template <class T>
    static Column::Kind kind_of(const T& value) noexcept {
        if constexpr (std::same_as<T, Timestamp>) return Column::Kind::time;
        if constexpr (std::same_as<T, Decimal>) return Column::Kind::amount;
        if constexpr (requires { value.count; } || requires { value.units; }) return Column::Kind::amount;
        return Whole<T> ? Column::Kind::integer : Column::Kind::text;
    }
};

class Encoder {
public:
    Encoder(const Catalog& catalog, Row& row) noexcept : catalog_{catalog}, row_{row} { row.clear(); }

    void operator()(std::string_view, const auto& value) { put(value); }

    void optional(std::string_view, const auto& value) {
        if (is_zero(value)) {
            row_.emplace_back();
        } else {
            put(value);
        }
    }

    [[nodiscard]] const Market& market() const noexcept { return *market_; }

private:
    template <class T>
    static bool is_zero(const T& value) noexcept {
        return value == T{};
    }
    static bool is_zero(Money<const Units> money) noexcept { return !money.units; }
    static bool is_zero(Decimal value) noexcept { return value.mantissa == 0; }

    void put(std::string_view text) { row_.emplace_back(std::in_place_type<std::string>, text); }
    void put(Whole auto number) { row_.emplace_back(static_cast<std::int64_t>(number)); }
    void put(Keyword auto word) { put(to_string(word)); }
    void put(Timestamp time) { put(time.time_since_epoch().count()); }
    void put(const ClientId& id) { put(id.view()); }
    void put(const Name& name) { put(name.view()); }
    void put(AccountId id) { put(catalog_.account(id)->name.view()); }
    void put(AssetId id) { put(catalog_.asset(id)->name.view()); }

    void put(MarketId id) {
        market_ = catalog_.market(id);
        put(market_->name.view());
    }

    void put(Ticks price) { row_.emplace_back(to_string(price, *market_)); }
    void put(Lots qty) { qty ? void(row_.emplace_back(to_string(qty, *market_))) : put("0"); }
    void put(Rate rate) { row_.emplace_back(to_string(rate)); }
    void put(FineRate rate) { row_.emplace_back(to_string(rate)); }
    void put(Decimal value) { row_.emplace_back(to_string(value)); }

    void put(Money<const Units> money) {
        money.units ? put(Decimal{money.units.count, unit_of(money.asset, *market_, catalog_).scale}) : put("0");
    }

    const Catalog& catalog_;
    Row& row_;
    const Market* market_ = &no_market;
};

class Decoder {
public:
    Decoder(const Catalog& catalog, const Account& own, const Row& row) noexcept
        : catalog_{catalog}, own_{own}, next_{row.begin()} {}

    void operator()(std::string_view name, auto&& value) {
        const Cell& cell = *next_++;
        if (unreadable_.empty() && (std::holds_alternative<std::monostate>(cell) || !get(cell, value))) {
            unreadable_ = name;
        }
    }

    void optional(std::string_view name, auto&& value) {
        if (std::holds_alternative<std::monostate>(*next_)) {
            ++next_;
        } else {
            (*this)(name, value);
        }
    }

    [[nodiscard]] const Market& market() const noexcept { return *market_; }

    [[nodiscard]] Status status() const {
        if (unreadable_.empty()) return {};
        return wrong_column(unreadable_);
    }

private:
    template <Whole T>
    static bool get(const Cell& cell, T& number) noexcept {
        number = static_cast<T>(integer_of(cell));
        return true;
    }

    template <Keyword T>
    static bool get(const Cell& cell, T& word) noexcept {
        const auto parsed = parse_keyword<T>(text_of(cell));
        word = parsed.value_or(T{});
        return parsed.has_value();
    }

    static bool get(const Cell& cell, Timestamp& time) noexcept {
        time = Timestamp{Duration{integer_of(cell)}};
        return true;
    }

    /// That of a liquidation's order is empty.
    bool get(const Cell& cell, ClientId& id) const noexcept {
        id = ClientId{text_of(cell)};
        return !id.empty() || (market_->is_perpetual() && cell == Cell{std::string{}});
    }

    template <std::size_t Capacity>
    bool get(const Cell& cell, InlineString<Capacity>& name) const noexcept {
        name = InlineString<Capacity>{text_of(cell)};
        return !name.empty();
    }

    bool get(const Cell& cell, AccountId& id) const noexcept {
        id = text_of(cell) == own_.name.view() ? own_.id : AccountId::none;
        return true;
    }

    bool get(const Cell& cell, AssetId& id) const noexcept {
        const Asset* const asset = catalog_.asset(text_of(cell));
        if (asset != nullptr) id = asset->id;
        return asset != nullptr;
    }

    bool get(const Cell& cell, MarketId& id) noexcept {
        const Market* const market = catalog_.market(text_of(cell));
        if (market == nullptr) return false;
        market_ = market;
        id = market->id;
        return true;
    }

    bool get(const Cell& cell, Ticks& price) const noexcept { return count(cell, market_->tick, price.count); }
    bool get(const Cell& cell, Lots& qty) const noexcept { return count(cell, market_->lot, qty.count); }
    static bool get(const Cell& cell, Rate& rate) noexcept { return count(cell, millionth, rate.count); }

    static bool get(const Cell& cell, FineRate& rate) noexcept { return count(cell, {1, 8}, rate.count); }

    static bool get(const Cell& cell, Decimal& value) noexcept {
        const auto parsed = Decimal::parse(text_of(cell));
        value = parsed.value_or(Decimal{});
        return parsed.has_value();
    }

    bool get(const Cell& cell, Money<Units> money) const noexcept {
        return count(cell, unit_of(money.asset, *market_, catalog_), money.units.count);
    }

    template <class Count>
    static bool count(const Cell& cell, Decimal step, Count& result) noexcept {
        const auto value = Decimal::parse(text_of(cell));
        if (!value) return false;
        const auto steps = count_steps(*value, step);
        if (!steps) return false;
        result = static_cast<Count>(*steps);
        return result == *steps;
    }

    const Catalog& catalog_;
    const Account& own_;
    Row::const_iterator next_;
    const Market* market_ = &no_market;
    std::string_view unreadable_;
};

template <class Record>
std::vector<Column> name_columns() {
    Namer namer;
    const Record record{};
    list_columns(namer, record);
    return std::move(namer.columns);
}

void encode_record(const auto& record, const Catalog& catalog, Row& row) {
    Encoder encoder{catalog, row};
    list_columns(encoder, record);
}

template <class Record>
Status decode_record(const Row& row, const Catalog& catalog, const Account& own, Record& record) {
    record = {};
    Decoder decoder{catalog, own, row};
    list_columns(decoder, record);
    return decoder.status();
}

}  // namespace

std::span<const Column> columns_of(Table table) {
    static const std::array columns{
        name_columns<PastOrder>(),   name_columns<ValuedTrade>(), name_columns<Transfer>(),
        name_columns<Candle>(),      name_columns<PastPosting>(), name_columns<PastLiquidation>(),
        name_columns<PastFunding>(), name_columns<ValuedBust>(),  name_columns<Operation>()};
    return columns[static_cast<std::size_t>(table)];
}

std::span<const Column> added_columns(Table table) {
    if (is_added(table)) return {};
    // The last column of each table in version 2.
    constexpr auto last = std::to_array<std::string_view>({"pair_id", "taker_fee", "reference", "trades"});
    return columns_of(table).subspan(column_index(table, last[static_cast<std::size_t>(table)]) + 1);
}

std::size_t column_index(Table table, std::string_view name) {
    const auto columns = columns_of(table);
    const auto found = std::ranges::find(columns, name, &Column::name);
    PITSIDE_INVARIANT(found != columns.end());
    return found - columns.begin();
}

std::int64_t integer_of(const Cell& cell) noexcept {
    const auto* const number = std::get_if<std::int64_t>(&cell);
    return number == nullptr ? 0 : *number;
}

std::string_view text_of(const Cell& cell) noexcept {
    const auto* const text = std::get_if<std::string>(&cell);
    return text == nullptr ? std::string_view{} : *text;
}

Row key_of(Table table, const Row& row) { return {row.begin(), row.begin() + static_cast<int>(key_size(table))}; }

Row key_of(Place place) {
    return {place.time.time_since_epoch().count(), static_cast<std::int64_t>(std::min<Sequence>(place.seq, INT64_MAX)),
            std::int64_t{place.event}};
}

Row key_at(Table table, Timestamp time) {
    return table == Table::candles ? Row{time.time_since_epoch().count(), std::string{}} : key_of(Place{time});
}

Place place_of(const Row& row) noexcept {
    return {Timestamp{Duration{integer_of(row[0])}}, static_cast<Sequence>(integer_of(row[1])),
            static_cast<std::uint32_t>(integer_of(row[2]))};
}

void encode(const PastOrder& order, const Catalog& catalog, Row& row) { encode_record(order, catalog, row); }
void encode(const ValuedTrade& trade, const Catalog& catalog, Row& row) { encode_record(trade, catalog, row); }
void encode(const Transfer& transfer, const Catalog& catalog, Row& row) { encode_record(transfer, catalog, row); }
void encode(const Candle& candle, const Catalog& catalog, Row& row) { encode_record(candle, catalog, row); }
void encode(const PastPosting& posting, const Catalog& catalog, Row& row) { encode_record(posting, catalog, row); }
void encode(const PastFunding& funding, const Catalog& catalog, Row& row) { encode_record(funding, catalog, row); }
void encode(const ValuedBust& bust, const Catalog& catalog, Row& row) { encode_record(bust, catalog, row); }
void encode(const Operation& operation, const Catalog& catalog, Row& row) { encode_record(operation, catalog, row); }

void encode(const PastLiquidation& liquidation, const Catalog& catalog, Row& row) {
    encode_record(liquidation, catalog, row);
}

Status decode(const Row& row, const Catalog& catalog, const Account& own, PastOrder& order) {
    Status decoded = decode_record(row, catalog, own, order);
    order.order.updated = order.place.time;
    return decoded;
}

Status decode(const Row& row, const Catalog& catalog, const Account& own, ValuedTrade& trade) {
    return decode_record(row, catalog, own, trade);
}

Status decode(const Row& row, const Catalog& catalog, const Account& own, Transfer& transfer) {
    return decode_record(row, catalog, own, transfer);
}

Status decode(const Row& row, const Catalog& catalog, const Account& own, PastPosting& posting) {
    return decode_record(row, catalog, own, posting);
}

Status decode(const Row& row, const Catalog& catalog, const Account& own, PastLiquidation& liquidation) {
    return decode_record(row, catalog, own, liquidation);
}

Status decode(const Row& row, const Catalog& catalog, const Account& own, PastFunding& funding) {
    return decode_record(row, catalog, own, funding);
}

Status decode_whole(const Row& row, const Catalog& catalog, ValuedTrade& trade) {
    const Account* const maker = catalog.account(text_of(row[column_index(Table::trades, "maker_account")]));
    const Account* const taker = catalog.account(text_of(row[column_index(Table::trades, "taker_account")]));
    if (maker == nullptr || taker == nullptr) return wrong_column("account");
    Status decoded = decode(row, catalog, *maker, trade);
    trade.trade.taker.account = taker->id;
    return decoded;
}

Status decode(const Row& row, const Catalog& catalog, Candle& candle) {
    return decode_record(row, catalog, {}, candle);
}

}  // namespace pitside::venue::history
