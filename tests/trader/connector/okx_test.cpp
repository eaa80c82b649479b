#include <gtest/gtest.h>

#include "pitside/trader/connector/okx/reader.hpp"
#include "pitside/trader/connector/okx/writer.hpp"

#include "tests/support/allocations.hpp"

namespace pitside::trader {
namespace {

constexpr std::string_view inverse_swap =
    R"({"instType":"SWAP","instId":"BTC-USD-SWAP","ctType":"inverse","ctVal":"100",
    "ctMult":"1","ctValCcy":"USD","settleCcy":"BTC","tickSz":"0.1","lotSz":"0.1","minSz":"0.2"})";

TEST(OkxReader, CountsAnInverseSwapInContractsAndItsRebateInTheBaseAsset) {
    OkxReader reader;
    reader.ids = ClientIds{}.alphanumeric();
    const Instrument swap = reader.add(JsonDocument::parse(inverse_swap)->root());
    EXPECT_EQ(std::tuple(swap.kind, swap.settlement_asset(), swap.min_qty),
              std::tuple(InstrumentKind::inverse, "BTC", Lots{2}));
    EXPECT_DOUBLE_EQ(swap.notional({500'000}, {30}), 300);

    std::vector<Report> reports;
    reader.update(
        JsonDocument::parse(R"({"instId":"BTC-USD-SWAP","clOrdId":"00000000x5","ordId":"9","sz":"3","tradeId":"1",
        "accFillSz":"1","fillSz":"0.5","fillPx":"50000","fillFee":"0.000001","fillFeeCcy":"BTC","execType":"M",
        "state":"partially_filled"})")
            ->root(),
        [&](const Report& report) { reports.push_back(report); });
    ASSERT_EQ(reports.size(), 2U);
    EXPECT_EQ(std::tuple(reports[0].order, reports[0].filled, reports[0].fill.qty),
              std::tuple(OrderId{5}, Lots{10}, Lots{5}));
    EXPECT_DOUBLE_EQ(reports[0].fill.fee, -0.000001);
}

TEST(OkxReader, RefusesAMarketWithNoTick) {
    EXPECT_THROW(OkxReader{}.add(JsonDocument::parse(R"({"instId":"NEW-USDT","tickSz":"","lotSz":"1"})")->root()),
                 BadInput);
}

TEST(OkxWriter, WritesAFullBatchWithoutAllocating) {
    OkxWriter writer{{"key", "secret", "passphrase"}};
    writer.add(OkxReader{}.add(JsonDocument::parse(inverse_swap)->root()), 7, "cross");
    const Request order{.order = OrderId{UINT64_MAX},
                        .terms = {.side = Side::sell, .price = {INT64_MAX}, .qty = {15}, .reduce_only = true}};
    const std::vector batch(OkxWriter::max_batch, order);
    const std::uint64_t before = test::allocations();
    const std::string_view text = writer.requests(1, batch, Timestamp{std::chrono::seconds{1}});
    EXPECT_EQ(test::allocations(), before);
    const JsonDocument message = JsonDocument::parse(text).or_throw();
    EXPECT_EQ(std::tuple(message["op"].text(), message["expTime"].text(), message["args"].size()),
              std::tuple("batch-orders", "4000", 20U));
    EXPECT_EQ(message["args"].at(19)["sz"].text(), "1.5");
}

TEST(OkxWriter, AsksForDemoTradingOnlyOfADemoHost) {
    const OkxWriter writer{{"key", "secret", "passphrase"}};
    EXPECT_EQ(writer.get("/", {}, true).header("x-simulated-trading"), "1");
    EXPECT_FALSE(writer.get("/", {}, false).header("x-simulated-trading"));
}

}  // namespace
}  // namespace pitside::trader
