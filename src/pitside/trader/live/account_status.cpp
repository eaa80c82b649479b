#include "pitside/trader/live/account_status.hpp"

#include <fmt/core.h>

#include "pitside/base/approximate.hpp"
#include "pitside/trader/orders/figures.hpp"

namespace pitside::trader {
namespace {

struct VenueRow {
    const LiveRun::Venue& venue;
    const Account& account;

    [[nodiscard]] std::string_view state() const noexcept {
        return !account.failure.empty() ? "failed" : account.connected ? "connected" : "disconnected";
    }

    [[nodiscard]] std::span<const ConnectionStatus> connections() const noexcept {
        return venue.connector != nullptr ? venue.connector->connections() : std::span<const ConnectionStatus>{};
    }
};

struct BalanceRow : AssetBalance {
    const LiveRun::Venue& venue;
    const Balances::Entry& entry;
};

struct WalletRow : MarginBalance {
    const LiveRun::Venue& venue;
};

struct ContractRow : AccountPosition {
    const Instrument& terms;
    Lots unexplained;
    /// As the venue last said.
    Lots reported;
};

struct AccountRows {
    explicit AccountRows(const LiveRun& run) {
        const OrderTracker& orders = run.trader().orders();
        for (VenueId id = 0; id < run.venues().size(); ++id) {
            venues.push_back({run.venues()[id], orders.accounts()[id]});
            // A paper account has funds for each market, which are no asset's balance.
            if (!run.on_paper()) add_balances(venues.back());
            for (const InstrumentId contract : orders.accounts()[id].contracts) add_contract(run, contract);
        }
    }

    void add_balances(const VenueRow& row) {
        for (const Balances::Entry& entry : row.account.balances.entries()) {
            if (const auto balance = row.account.balances.balance(&entry))
                balances.push_back({*balance, row.venue, entry});
        }
        for (const MarginBalance& wallet : row.account.wallets) wallets.push_back({wallet, row.venue});
    }

    void add_contract(const LiveRun& run, InstrumentId id) {
        const Portfolio& portfolio = run.trader().orders().portfolio();
        const Instrument& terms = run.trader().instruments()[id];
        const AccountPosition position = *portfolio.account_position(id);
        const Contract& contract = *portfolio.contract(id);
        contracts.push_back(
            {position, terms, contract.unexplained(), run.on_paper() ? position.qty : contract.last_reported()});
        const auto wallet = run.on_paper() ? portfolio.margin_balance(id) : std::nullopt;
        if (wallet) wallets.push_back({*wallet, run.venues()[terms.venue]});
    }

    std::vector<VenueRow> venues;
    std::vector<BalanceRow> balances;
    std::vector<WalletRow> wallets;
    std::vector<ContractRow> contracts;
};

JsonWriter& begin_asset(JsonWriter& json, const LiveRun::Venue& venue, std::string_view asset) {
    json.begin_object();
    if (!venue.name.empty()) json.field("venue", venue.name);
    return json.field("asset", asset);
}

void write_contract(JsonWriter& json, const ContractRow& row) {
    json.begin_object().field("market", row.terms.name).key("position").literal(row.terms.to_string(row.qty));
    json.key("reported").literal(row.terms.to_string(row.reported));
    json.key("unexplained").literal(row.terms.to_string(row.unexplained)).field("mode", to_string(row.mode));
    for (const auto& [name, value] : {std::pair{"entry_price", row.entry_price},
                                      {"mark_price", row.mark_price},
                                      {"liquidation_price", row.liquidation_price},
                                      {"margin", row.margin},
                                      {"maintenance_margin", row.maintenance_margin},
                                      {"leverage", row.leverage}}) {
        json.key(name).literal(value == 0 ? "null" : figure(value));
    }
    json.end_object();
}

void report_connections(const VenueRow& row, MetricsPage& page) {
    for (std::size_t place = 0; place < row.connections().size(); ++place) {
        const ConnectionStatus& connection = row.connections()[place];
        const std::string number = std::to_string(place);
        const MetricsPage::Labels labels{{"venue", row.venue.name}, {"connection", number}};
        page.gauge("pitside_trader_connection_up", "1 while this order connection is.", connection.up ? 1 : 0, labels);
        page.gauge("pitside_trader_connection_round_trip_seconds", "Of its recent pings, if there are several.",
                   in_seconds(connection.round_trip), labels);
        page.counter("pitside_trader_connection_requests_total", "Sent on it.", connection.requests, labels);
    }
}

}  // namespace

std::string name_at(const LiveRun::Venue& venue, std::string_view asset) {
    return fmt::format("{}{}{}", venue.name, venue.name.empty() ? "" : ":", asset);
}

void write_accounts(JsonWriter& json, const LiveRun& run) {
    const AccountRows all{run};
    json.key("venues").begin_array();
    for (const VenueRow& row : all.venues) {
        json.begin_object().field("name", row.venue.name).field("state", row.state());
        if (!row.account.failure.empty()) json.field("failure", row.account.failure);
        json.key("connections").begin_array();
        for (const ConnectionStatus& connection : row.connections()) {
            json.begin_object().field("address", connection.address).field("up", connection.up);
            json.field("round_trip_us", in_microseconds(connection.round_trip));
            json.field("requests", connection.requests).end_object();
        }
        json.end_array().end_object();
    }
    json.end_array().key("balances").begin_array();
    for (const BalanceRow& row : all.balances) {
        begin_asset(json, row.venue, row.entry.asset).key("free").literal(feed::to_string(row.free));
        json.key("locked").literal(feed::to_string(row.locked));
        json.key("unexplained").literal(feed::to_string(row.entry.unexplained)).end_object();
    }
    json.end_array().key("wallets").begin_array();
    for (const WalletRow& row : all.wallets) {
        begin_asset(json, row.venue, row.asset).key("wallet").literal(feed::to_string(row.wallet));
        json.key("equity").literal(feed::to_string(row.equity));
        json.key("available").literal(feed::to_string(row.available)).end_object();
    }
    json.end_array().key("contracts").begin_array();
    for (const ContractRow& row : all.contracts) write_contract(json, row);
    json.end_array();
}

void report_accounts(const LiveRun& run, MetricsPage& page) {
    const AccountRows all{run};
    for (const VenueRow& row : all.venues) {
        page.gauge("pitside_trader_venue_up", "1 while orders can be sent there.", row.account.is_up() ? 1 : 0,
                   {{"venue", row.venue.name}});
        report_connections(row, page);
    }
    for (const BalanceRow& row : all.balances) {
        const std::string asset = name_at(row.venue, row.entry.asset);
        page.gauge("pitside_trader_balance_free", "What no order has locked.", feed::to_double(row.free),
                   {{"asset", asset}});
        page.gauge("pitside_trader_balance_unexplained", "The venue's balance, less what the fills explain.",
                   feed::to_double(row.entry.unexplained), {{"asset", asset}});
    }
    for (const WalletRow& row : all.wallets) {
        if (run.on_paper()) break;
        page.gauge("pitside_trader_wallet_equity", "With the unrealised profit of cross positions.",
                   feed::to_double(row.equity), {{"asset", name_at(row.venue, row.asset)}});
    }
    for (const ContractRow& row : all.contracts) {
        page.gauge("pitside_trader_liquidation_price", "Zero if there is none.", row.liquidation_price,
                   {{"market", row.terms.name}});
        page.gauge("pitside_trader_position_unexplained", "The venue's position, less what the fills explain.",
                   row.terms.to_double(row.unexplained), {{"market", row.terms.name}});
    }
}

void add_account_rows(std::vector<std::string>& rows, const LiveRun& run) {
    constexpr std::string_view columns = "{:<22} {:>25} {:>23} {:>23}";
    const AccountRows all{run};
    if (!all.balances.empty())
        rows.insert(rows.end(), {"", fmt::format(columns, "balance of", "free", "locked", "unexplained")});
    for (const BalanceRow& row : all.balances) {
        rows.push_back(fmt::format(columns, printable(name_at(row.venue, row.entry.asset)), feed::to_string(row.free),
                                   feed::to_string(row.locked), feed::to_string(row.entry.unexplained)));
    }
    if (!all.wallets.empty())
        rows.insert(rows.end(), {"", fmt::format(columns, "wallet of", "balance", "equity", "available")});
    for (const WalletRow& row : all.wallets) {
        rows.push_back(fmt::format(columns, printable(name_at(row.venue, row.asset)), feed::to_string(row.wallet),
                                   feed::to_string(row.equity), feed::to_string(row.available)));
    }
    if (!all.contracts.empty()) {
        rows.insert(rows.end(),
                    {"", fmt::format(columns, "account in", "position", "liquidation price", "unexplained")});
    }
    for (const ContractRow& row : all.contracts) {
        const Ticks end = row.terms.round_down(row.liquidation_price);
        rows.push_back(fmt::format(columns, printable(row.terms.name), row.terms.to_string(row.qty),
                                   end ? row.terms.to_string(end) : "-", row.terms.to_string(row.unexplained)));
    }
    for (const VenueRow& row : all.venues) {
        if (all.venues.size() > 1 && !row.account.is_up())
            rows.push_back(fmt::format("{}: {}", row.venue.name, row.state()));
    }
}

}  // namespace pitside::trader
