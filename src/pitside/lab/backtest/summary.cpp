#include "pitside/lab/backtest/summary.hpp"

#include <fmt/core.h>

#include <cmath>

#include "pitside/base/approximate.hpp"
#include "pitside/base/calendar.hpp"
#include "pitside/base/csv.hpp"
#include "pitside/trader/orders/figures.hpp"

namespace pitside::backtest {

using trader::figure;

Totals totals_of(const Findings& findings, const Source& source) {
    Totals totals{.fills = findings.fills.size(), .hash = fmt::format("{:016x}", findings.hash)};
    for (std::size_t index = 0; index < findings.tracks.size(); ++index) {
        const Track& track = findings.tracks[index];
        const trader::Instrument& instrument = source.instruments[index];
        totals.pnl += track.position.profit(track.mark, instrument);
        totals.fees += track.position.fees;
        totals.max_inventory = std::max(totals.max_inventory, instrument.to_double(track.max_inventory));
    }
    return totals;
}

void write_totals(JsonWriter& json, const Totals& totals) {
    json.field("fills", totals.fills).key("pnl").literal(figure(totals.pnl)).key("fees").literal(figure(totals.fees));
    json.key("max_inventory").literal(figure(totals.max_inventory)).field("hash", totals.hash);
}

void write_details(JsonWriter& json, const Findings& findings, const Source& source) {
    write_counters(json, findings.counters, findings.halt_cause);
    json.field("seconds", in_seconds(findings.ended - findings.began));
    json.key("markets").begin_array();
    for (std::size_t index = 0; index < findings.tracks.size(); ++index) {
        const Track& track = findings.tracks[index];
        const trader::Instrument& instrument = source.instruments[index];
        write_position(json.begin_object(), track.position, track.mark, instrument);
        json.key("max_inventory").literal(instrument.to_string(track.max_inventory));
        json.key("traded").literal(figure(track.notional));
        json.key("tick").literal(instrument.to_string(Ticks{1})).key("lot").literal(instrument.to_string(Lots{1}));
        json.key("mark_outs").begin_array();
        for (std::size_t delay = 0; delay < track.mark_outs.size(); ++delay) {
            json.begin_object().field("seconds", in_seconds(Track::mark_out_delays[delay]));
            json.field("basis_points", std::round(track.mark_outs[delay].basis_points() * 1e4) / 1e4).end_object();
        }
        json.end_array().end_object();
    }
    json.end_array();
}

Facts facts_of(const Findings& findings) {
    Facts facts{{"seconds", fmt::format("{:.0f}", in_seconds(findings.ended - findings.began))},
                {"orders", std::to_string(findings.counters.orders)}};
    if (const std::string trouble = describe_trouble(findings.counters); !trouble.empty()) {
        facts.emplace_back("not placed", trouble);
    }
    if (!findings.halt_cause.empty()) facts.emplace_back("halted", findings.halt_cause);
    facts.emplace_back("hash", fmt::format("{:016x}", findings.hash));
    return facts;
}

Facts facts_of(const Track& track, const trader::Instrument& instrument) {
    const trader::Position& position = track.position;
    const auto money = [&](double amount) { return trader::money(amount, instrument); };
    return {{"fills", std::to_string(position.fills)},
            {"pnl", money(position.profit(track.mark, instrument))},
            {"realised", money(position.realised)},
            {"unrealised", money(position.unrealised(track.mark, instrument))},
            {"fees", money(position.fees)},
            {"traded", money(track.notional)},
            {"position", instrument.to_string(position.qty)},
            {"max inventory", instrument.to_string(track.max_inventory)},
            {"mark", figure(track.mark)}};
}

std::string fills_as_csv(const Findings& findings, const Source& source) {
    std::string csv = "time,strategy,market,order,side,price,qty,fee,liquidity\n";
    for (const auto& [owner, fill] : findings.fills) {
        const trader::Instrument& instrument = source.instruments[fill.instrument];
        append_csv_text(csv += format_time(fill.time) + ',', findings.strategies[owner]);
        append_csv_text(csv += ',', instrument.name);
        csv += fmt::format(",{},{},{},{},{},{}\n", static_cast<std::uint64_t>(fill.order), to_string(fill.side),
                           instrument.to_string(fill.price), instrument.to_string(fill.qty), figure(fill.fee),
                           fill.maker ? "maker" : "taker");
    }
    return csv;
}

std::string name_of(Duration delay) {
    const auto milliseconds = std::chrono::duration_cast<std::chrono::milliseconds>(delay).count();
    return milliseconds % 1000 == 0 ? fmt::format("{} s", milliseconds / 1000) : fmt::format("{} ms", milliseconds);
}

}  // namespace pitside::backtest
