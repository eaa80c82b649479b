#include "pitside/protocol/fix/securities.hpp"

namespace pitside::fix {
namespace {

constexpr std::size_t markets_in_a_fragment = 100;

/// `SecurityTradingStatus`.
std::uint64_t trading_status(MarketState state) noexcept {
    switch (state) {
    case MarketState::trading: return 17;
    case MarketState::cancel_only: return 18;
    case MarketState::halted: return 2;
    case MarketState::auction: return 21;
    case MarketState::delisted: break;
    }
    return 19;
}

void put_security(Writer& fields, const Market& market, const Catalog& catalog) {
    const std::int64_t lots = std::max<std::int64_t>(market.qty_step.count, 1);
    fields.put(tag::symbol, market.name).put(tag::security_type, market.is_perpetual() ? "FUT" : "FOR");
    fields.put(tag::currency, catalog.asset(market.quote)->name).put(tag::round_lot, lots, market.lot);
    fields.put(tag::min_trade_vol, std::max(market.min_qty.count, lots), market.lot);
    if (market.max_qty) fields.put(tag::max_trade_vol, market.max_qty.count, market.lot);
    fields.put(tag::min_price_increment, std::max<std::int64_t>(market.price_step.count, 1), market.tick);
    fields.put(tag::security_trading_status, trading_status(market.state));
}

}  // namespace

std::vector<Reply> security_list(const Message& request, const Catalog& catalog) {
    std::vector<const Market*> markets;
    for (const auto& [id, market] : catalog.markets()) {
        if (request[tag::security_list_request_type] == "4" || market.name.view() == request[tag::symbol])
            markets.push_back(&market);
    }
    std::vector<Reply> replies;
    for (std::span left{markets}; !left.empty() || replies.empty();) {
        const auto fragment = left.first(std::min(left.size(), markets_in_a_fragment));
        left = left.subspan(fragment.size());
        replies.push_back(
            {type::security_list, fields_of([&](Writer& fields) {
                 fields.put(tag::security_req_id, request[tag::security_req_id]);
                 fields.put(tag::security_response_id, request[tag::msg_seq_num]);
                 fields.put(tag::security_request_result, markets.empty() ? '2' : '0');
                 fields.put(tag::tot_no_related_sym, markets.size()).put(tag::last_fragment, left.empty() ? 'Y' : 'N');
                 if (!fragment.empty()) fields.put(tag::no_related_sym, fragment.size());
                 for (const Market* const market : fragment) put_security(fields, *market, catalog);
             })});
    }
    return replies;
}

Reply security_status(std::string_view request_id, const Market& market, const std::optional<Indication>& indication,
                      bool is_unsolicited) {
    return {type::security_status, fields_of([&](Writer& fields) {
                fields.put(tag::security_status_req_id, request_id).put(tag::symbol, market.name);
                fields.put(tag::unsolicited_indicator, is_unsolicited ? 'Y' : 'N');
                fields.put(tag::security_trading_status, trading_status(market.state))
                    .put(tag::text, to_string(market.state));
                if (!indication || !indication->qty) return;
                const auto& [id, price, qty, imbalance] = *indication;
                fields.put(tag::buy_volume, (qty + std::max(imbalance, Lots{})).count, market.lot);
                fields.put(tag::sell_volume, (qty - std::min(imbalance, Lots{})).count, market.lot);
                fields.put(tag::high_px, price.count, market.tick).put(tag::low_px, price.count, market.tick);
            })};
}

Reply unknown_security_status(std::string_view request_id, std::string_view symbol) {
    return {type::security_status, fields_of([&](Writer& fields) {
                fields.put(tag::security_status_req_id, request_id).put(tag::symbol, symbol);
                fields.put(tag::security_trading_status, "20").put(tag::text, unknown_symbol(symbol).text);
            })};
}

}  // namespace pitside::fix
