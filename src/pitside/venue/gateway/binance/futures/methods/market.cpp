#include "pitside/model/notation.hpp"
#include "pitside/protocol/binance/filters.hpp"
#include "pitside/protocol/binance/futures/symbols.hpp"
#include "pitside/protocol/binance/interval.hpp"
#include "pitside/venue/gateway/binance/futures/methods/table.hpp"
#include "pitside/venue/gateway/binance/futures/rows.hpp"
#include "pitside/venue/gateway/binance/methods/reading.hpp"
#include "pitside/venue/gateway/binance/slices.hpp"
#include "pitside/venue/gateway/client_clock.hpp"
#include "pitside/venue/sequencer/mark_formulas.hpp"

namespace pitside::venue::binance_gateway::futures {
namespace {

void write_assets(JsonWriter& json, const Core& core) {
    json.begin_array();
    core.perpetuals().visit_funds([&](const InsuranceFund& fund) {
        json.begin_object().field("asset", core.catalog().asset(fund.asset)->name.view());
        json.field("marginAvailable", true).field("autoAssetExchange", "0").end_object();
    });
    json.end_array();
}

void write_funding(JsonWriter& json, Call& call, const history::PastFunding& funding) {
    const Listing listing = Listing::of(call.core().catalog(), funding.market);
    json.begin_object()
        .field("symbol", listing.symbol())
        .field("fundingTime", call.dialect().count(funding.place.time));
    json.field("fundingRate", binance::padded(funding.rate));
    json.field("markPrice", binance::padded(listing.decimal(funding.mark))).end_object();
}

/// A fund with the symbols that it insures.
void write_fund(JsonWriter& json, const Call& call, const InsuranceFund& fund) {
    const Catalog& catalog = call.core().catalog();
    json.begin_object().key("symbols").begin_array();
    for (const auto& [id, market] : catalog.markets()) {
        if (market.is_perpetual() && market.quote == fund.asset) json.value(binance::symbol_of(market));
    }
    const Asset& asset = *catalog.asset(fund.asset);
    json.end_array().key("assets").begin_array().begin_object().field("asset", asset.name.view());
    json.field("marginBalance", binance::padded(fund.balance, asset));
    json.field("updateTime", call.dialect().count(call.core().time())).end_object().end_array().end_object();
}

}  // namespace

void exchange_info(Call& call, Limits& limits, const ClientClock& clock) {
    std::vector<PlacedMarket> markets = read_markets(call);
    if (!call.parameters_are_sound()) return;
    answer_in_slices(call, [&limits, &clock, markets = std::move(markets), next = std::size_t{}](JsonWriter& json,
                                                                                                 Call& asked) mutable {
        const Core& core = asked.core();
        if (next == 0) {
            json.begin_object().field("timezone", "UTC").field("serverTime", asked.dialect().count(clock.now()));
            limits.write(json.field("futuresType", "U_MARGINED").key("rateLimits"));
            write_assets(json.key("exchangeFilters").literal("[]").key("assets"), core);
            json.key("symbols").begin_array();
        }
        if (next == markets.size()) {
            json.end_array().end_object();
            return false;
        }
        const PlacedMarket& market = markets[next++];
        usdm::write_symbol(json, market.listing(), core.filters(market.id), core.perpetuals().tiers(market.id).front(),
                           *core.perpetuals().mark(market.id));
        return true;
    });
}

void brackets(Call& call) {
    std::vector<PlacedMarket> markets = read_markets(call);
    if (!call.parameters_are_sound()) return;
    answer_array(call, std::move(markets), [](JsonWriter& json, Call& asked, const PlacedMarket& market) {
        usdm::write_brackets(json, market.listing(), asked.core().perpetuals().tiers(market.id));
    });
}

void funding_rates(Call& call) {
    const MarketId market = read_optional_market(call);
    const Period period = Period::read(call.parameters);
    const std::size_t limit = call.parameters.limit(100, 1000);
    if (!call.parameters_are_sound()) return;
    const history::Query query{.market = market,
                               .paging = period.paging(!period.from, limit),
                               .from_number = call.shard_state().last_changes.funding()};
    const auto answer = [](Call& asked, std::vector<history::PastFunding> rows) {
        answer_array(asked, std::move(rows), write_funding);
    };
    RowSearch<history::PastFunding>{query, limit, {}, answer}.start(call);
}

void funding_info(Call& call) {
    std::vector<PlacedMarket> markets = read_markets(call);
    if (!call.parameters_are_sound()) return;
    answer_array(call, std::move(markets), [](JsonWriter& json, Call& asked, const PlacedMarket& market) {
        const Listing listing = market.listing();
        const FineRate cap = funding_cap(asked.core().perpetuals().tiers(market.id).front());
        const std::chrono::seconds interval{listing.market.funding_interval};
        json.begin_object()
            .field("symbol", listing.symbol())
            .field("adjustedFundingRateCap", binance::padded(cap))
            .field("adjustedFundingRateFloor", binance::padded(-cap))
            .field("fundingIntervalHours", std::chrono::ceil<std::chrono::hours>(interval).count())
            .field("disclaimer", false)
            .end_object();
    });
}

void open_interest(Call& call) {
    const auto listing = read_listing(call);
    if (!listing || !call.parameters_are_sound()) return;
    call.answer([&](JsonWriter& json) {
        json.begin_object().field("symbol", listing->symbol());
        json.field("openInterest", listing->text(call.core().perpetuals().mark(listing->market.id)->open_interest));
        json.field("time", call.dialect().count(call.shards.served.market_time())).end_object();
    });
}

void past_open_interest(Call& call) {
    const auto listing = read_listing(call);
    if (!listing) return;
    Parameters& parameters = call.parameters;
    const auto interval = binance::Interval::parse(parameters.text(parameters.required("period")).value_or(""));
    if (!interval || interval->length < MarkStore::open_interest_period || interval->length > std::chrono::days{1}) {
        parameters.refuse(failures::invalid("period"));
    }
    const Period period = Period::read(parameters);
    const std::size_t limit = parameters.limit(30, 500);
    if (!call.parameters_are_sound()) return;

    std::deque<MarkStore::OpenInterest> rows;
    for (const auto& sample : call.shard_state().market_data.marks().of(listing->market.id).open_interest) {
        if (!period.holds(sample.time) || sample.time.time_since_epoch() % interval->length != Duration{}) continue;
        if (rows.size() == limit && period.from) break;
        if (rows.size() == limit) rows.pop_front();
        rows.push_back(sample);
    }
    answer_array(call, std::move(rows), [listing](JsonWriter& json, Call& asked, const MarkStore::OpenInterest& row) {
        json.begin_object().field("symbol", listing->symbol()).field("sumOpenInterest", listing->text(row.qty));
        json.field("sumOpenInterestValue", listing->value_text(row.mark, row.qty));
        json.field("timestamp", asked.dialect().count(row.time)).end_object();
    });
}

void insurance_balance(Call& call) {
    const Market* const market = call.core().catalog().market(read_optional_market(call));
    if (!call.parameters_are_sound()) return;
    call.answer([&](JsonWriter& json) {
        if (market == nullptr) json.begin_array();
        call.core().perpetuals().visit_funds([&](const InsuranceFund& fund) {
            if (market == nullptr || market->quote == fund.asset) write_fund(json, call, fund);
        });
        if (market == nullptr) json.end_array();
    });
}

}  // namespace pitside::venue::binance_gateway::futures
