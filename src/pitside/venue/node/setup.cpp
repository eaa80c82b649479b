#include "pitside/venue/node/setup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "pitside/base/log.hpp"
#include "pitside/base/text_file.hpp"
#include "pitside/protocol/binance/exchange_info.hpp"
#include "pitside/protocol/script/reader.hpp"
#include "pitside/transport/http/message.hpp"
#include "pitside/venue/core/scripting.hpp"

namespace pitside::venue {
namespace {

constexpr std::array sample_accounts{"buyer", "seller"};

constexpr std::string_view sample_asset_lines = R"(
{"op":"asset","asset":"BTC","decimals":8}
{"op":"asset","asset":"ETH","decimals":8}
{"op":"asset","asset":"USD","decimals":8})";

void add_deposit(std::string& script, std::string_view account, std::string_view asset, int amount) {
    JsonWriter json{script};
    json.begin_object().field("op", "deposit").field("account", account).field("asset", asset).field("amount", amount);
    json.end_object();
    script += '\n';
}

void add_futures_funds(std::string& script, std::string_view account, std::string_view asset, int amount) {
    add_deposit(script, account, asset, amount);
    JsonWriter json{script};
    json.begin_object().field("op", "transfer").field("account", account).field("asset", asset).field("amount", amount);
    json.field("from", "spot").field("to", "futures").end_object();
    script += '\n';
}

/// " for A and 2 more", or nothing for no symbols.
std::string for_symbols(const std::vector<std::string>& symbols) {
    if (symbols.size() > 1) return fmt::format(" for {} and {} more", symbols[0], symbols.size() - 1);
    return symbols.empty() ? "" : " for " + symbols[0];
}

template <class Value>
Value taken_from(std::string_view path, Result<Value> read) {
    if (!read) throw BadInput{fmt::format("{}: {}", path, read.error().message)};
    return *std::move(read);
}

/// The files are told apart by what they hold, and may come in any order.
binance::ExchangeInfo read_exchange_info(const std::string& paths) {
    binance::ExchangeInfo all;
    std::vector<std::pair<std::string_view, JsonDocument>> brackets;
    const bool is_one_file = std::filesystem::exists(paths);
    for (const std::string_view path :
         is_one_file ? std::vector<std::string_view>{paths} : transport::split_items(paths, ',')) {
        JsonDocument json =
            taken_from(path, JsonDocument::parse(read_text(std::string{path}, 64 << 20).or_throw<BadInput>()));
        if (binance::ExchangeInfo::are_brackets(json.root())) {
            brackets.emplace_back(path, std::move(json));
            continue;
        }
        const binance::ExchangeInfo info = taken_from(path, binance::ExchangeInfo::read(json.root()));
        for (const auto& [filter, symbols] : info.unenforced)
            log::warning(fmt::format("{}: not enforced{}: {}", path, for_symbols(symbols), filter));
        if (!info.left_out.empty())
            log::warning(
                fmt::format("{}: no market{}: only linear perpetuals are copied", path, for_symbols(info.left_out)));
        all.add(info);
    }
    if (all.markets.empty()) throw BadInput{paths + ": brackets need the exchangeInfo of their markets too"};
    for (const auto& [path, json] : brackets) taken_from(path, all.take_brackets(json.root()));

    std::vector<std::string> untiered;
    for (const AddMarket& market : all.markets) {
        if (market.kind == MarketKind::perpetual && market.tiers.empty()) untiered.emplace_back(market.market.view());
    }
    if (!untiered.empty())
        log::warning(fmt::format("{}: no brackets{}: the leverage is at most 20", paths, for_symbols(untiered)));
    return all;
}

void rehearse(LineReader& script, Core& rehearsal, Timestamp now, std::vector<Action>& actions) {
    script::Reader reader;
    while (const auto instruction = reader.next(script).or_throw<BadInput>()) {
        if (std::holds_alternative<script::TimeLine>(*instruction)) {
            throw BadInput{
                script.error("the time op is only for `pitside match`: a live venue keeps its own time").message};
        }
        actions.push_back(translate(*instruction, rehearsal).action);
        const Command command{.seq = rehearsal.seq() + 1, .time = now, .action = actions.back()};
        rehearsal.apply({&command, 1}, [&](const Command&, Outcome outcome, const Effects&) {
            if (outcome.reason == Reason::none) return;
            log::warning(script.error(fmt::format("rejected: {}", to_string(outcome.reason))).message);
        });
    }
}

}  // namespace

LineReader sample_assets() { return {"the sample assets", std::string{sample_asset_lines}}; }

LineReader sample_setup() {
    std::string script = std::string{sample_asset_lines} + R"(
{"op":"market","market":"BTCUSD","base":"BTC","quote":"USD","tick":"0.01","lot":"0.00001","taker_fee":"0.001"}
{"op":"market","market":"ETHUSD","base":"ETH","quote":"USD","tick":"0.01","lot":"0.0001","taker_fee":"0.001"}
{"op":"market","market":"ETHBTC","base":"ETH","quote":"BTC","tick":"0.00001","lot":"0.001","taker_fee":"0.001"}
)";
    for (const char* const account : sample_accounts) {
        for (const auto& [asset, amount] : {std::pair{"BTC", 100}, {"ETH", 1'000}, {"USD", 10'000'000}}) {
            add_deposit(script, account, asset, amount);
        }
    }
    return {"the sample set-up", std::move(script)};
}

LineReader copied_markets(const std::string& path, bool funded) {
    constexpr int funds = 1'000'000'000;
    const binance::ExchangeInfo info = read_exchange_info(path);
    std::string script = info.to_script();
    for (const AddAsset& add : funded ? info.assets : std::vector<AddAsset>{}) {
        const bool settles = std::ranges::any_of(info.markets, [&](const AddMarket& market) {
            return market.kind == MarketKind::perpetual && market.quote == add.asset;
        });
        for (const char* const account : sample_accounts) {
            add_deposit(script, account, add.asset.view(), funds);
            if (settles) add_futures_funds(script, account, add.asset.view(), funds);
        }
    }
    return {"the script made from " + path, std::move(script)};
}

std::vector<LineReader> scripts_for(const Config& config, const std::function<LineReader()>& setup) {
    std::vector<LineReader> scripts;
    if (!config.markets_from.empty()) scripts.push_back(copied_markets(config.markets_from, config.setup.empty()));
    if (config.markets_from.empty() || !config.setup.empty()) scripts.push_back(setup());
    return scripts;
}

std::vector<Action> translate_setup(std::vector<LineReader> scripts, Timestamp now) {
    // A line is translated by what the lines before it did, so they are rehearsed on a core of their own.
    Core rehearsal{{}};
    adopt_newest_rules(rehearsal);
    std::vector<Action> actions;
    for (LineReader& script : scripts) rehearse(script, rehearsal, now, actions);
    return actions;
}

}  // namespace pitside::venue
