#include "pitside/venue/node/setup.hpp"

#include <fmt/core.h>

#include "pitside/base/log.hpp"
#include "pitside/protocol/script/reader.hpp"
#include "pitside/venue/core/scripting.hpp"

namespace pitside::venue {

LineReader sample_setup() {
    std::string script = R"(
{"op":"asset","asset":"BTC","decimals":8}
{"op":"asset","asset":"ETH","decimals":8}
{"op":"asset","asset":"USD","decimals":8}
{"op":"market","market":"BTCUSD","base":"BTC","quote":"USD","tick":"0.01","lot":"0.00001","taker_fee":"0.001"}
{"op":"market","market":"ETHUSD","base":"ETH","quote":"USD","tick":"0.01","lot":"0.0001","taker_fee":"0.001"}
{"op":"market","market":"ETHBTC","base":"ETH","quote":"BTC","tick":"0.00001","lot":"0.001","taker_fee":"0.001"}
)";
    for (const char* const account : {"buyer", "seller"}) {
        for (const auto& [asset, amount] : {std::pair{"BTC", 100}, {"ETH", 1'000}, {"USD", 10'000'000}}) {
            script +=
                fmt::format(R"({{"op":"deposit","account":"{}","asset":"{}","amount":{}}})", account, asset, amount) +
                '\n';
        }
    }
    return {"the sample set-up", std::move(script)};
}

std::vector<Action> translate_setup(LineReader script, Timestamp now) {
    // A line is translated by what the lines before it did, so they are rehearsed on a core of their own.
    Core rehearsal{{}};
    script::Reader reader;
    std::vector<Action> actions;
    while (const auto instruction = reader.next(script).or_throw<BadInput>()) {
        if (std::holds_alternative<script::TimeLine>(*instruction)) {
            throw BadInput{
                script.error("the time op is only for `pitside match`: a live venue keeps its own time").message};
        }
        actions.push_back(translate(*instruction, rehearsal).action);
        const Command command{.seq = actions.size(), .time = now, .action = actions.back()};
        rehearsal.apply({&command, 1}, [&](const Command&, Outcome outcome, std::span<const Event>) {
            if (outcome.reason == Reason::none) return;
            log::warning(script.error(fmt::format("rejected: {}", to_string(outcome.reason))).message);
        });
    }
    return actions;
}

}  // namespace pitside::venue
