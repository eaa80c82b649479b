// What OKX tells a trader of its markets, orders, balances, positions and funding.
#include "pitside/trader/connector/okx/reader.hpp"

#include "tests/fuzz/target.hpp"

namespace pitside::fuzz {

std::vector<std::string> seeds() {
    return {
        R"({"instType":"SWAP","instId":"X","ctType":"inverse","ctVal":"100","ctMult":"1","tickSz":"0.1","lotSz":"1"})",
        R"({"instId":"X","clOrdId":"00000000-5","ordId":"9","sz":"3","tradeId":"1","accFillSz":"1","fillSz":"1",
                "fillPx":"50.1","fillFee":"-0.01","state":"canceled","cancelSource":"14","category":"adl"})",
        R"({"instId":"X","algoClOrdId":"00000000-5","algoId":"9","state":"order_failed","code":"51008"})",
        R"([{"ccy":"X","cashBal":"1.5","availBal":"1","eq":"2","isoEq":"0.5"}])",
        R"([{"instId":"X","mgnMode":"cross","pos":"-3","avgPx":"50","balChg":"-0.1","ts":"1"}])"};
}

void run(std::string_view input) {
    const auto document = checked(JsonDocument::parse(input));
    if (!document) return;
    const Json json = document->root();
    trader::OkxReader reader;
    try {
        reader.add(json);
    } catch (const BadInput&) {
        reader.add(JsonDocument::parse(seeds().front())->root());
    }
    reader.update(json, [](const trader::Report& report) { PITSIDE_INVARIANT(report.instrument == 0); });
    static_cast<void>(reader.forced_close(json));
    static_cast<void>(reader.stop(json));
    static_cast<void>(reader.fill(json, 0));
    static_cast<void>(reader.positions(json));
    static_cast<void>(reader.funding(json));
    static_cast<void>(trader::OkxReader::balances(json));
    static_cast<void>(trader::OkxReader::wallets(json));
    static_cast<void>(trader::OkxError::of(json["code"]));
}

}  // namespace pitside::fuzz
