#include "pitside/trader/paper/queue_model.hpp"

#include "tests/trader/strategy/rig.hpp"

namespace pitside::trader::test {
namespace {

class Paper : public testing::Test {
protected:
    Paper() { begin({}); }

    void begin(const QueueRules& rules) {
        model.emplace(
            instruments, std::array{PaperAccount{.base_balance = Decimal{3}}},
            [this](const Report& report) { hear(report); }, rules);
        show(99, 10, 101, 10);
    }

    feed::Level level(std::int64_t price, std::int64_t qty) const {
        return {to_price({price}, instruments[0]), to_quantity({qty}, instruments[0])};
    }
    void show(std::int64_t bid, std::int64_t bid_qty, std::int64_t ask, std::int64_t ask_qty) {
        book.apply({0, true, 1, {}, std::array{level(bid, bid_qty)}, std::array{level(ask, ask_qty)}});
        view.show_levels(levels, true, 1);
        model->on_book(view, now);
    }
    void sold(std::int64_t price, std::int64_t qty) { model->on_trade({0, Side::sell, {price}, {qty}}, now); }
    void place(const NewOrder& order) { model->take({.order = OrderId{++last_id}, .terms = order}, {}); }
    Lines news() { return std::exchange(lines, {}); }

    void hear(const Report& report) {
        const OwnFill& fill = report.fill;
        if (report.kind == Report::Kind::fill)
            lines.push_back(fmt::format("{} at {}", fill.qty.count, fill.price.count));
        if (report.kind == Report::Kind::rejected) lines.emplace_back(to_string(report.reason));
    }

    std::vector<Instrument> instruments{{"X"}};
    feed::Book book;
    FeedLevels levels{book, instruments[0]};
    BookView view{0, instruments[0], false};
    Timestamp now{1h};
    Lines lines;
    std::uint64_t last_id = 0;
    std::optional<QueueModel> model;
};

TEST_F(Paper, AnOrderWaitsBehindWhatWasShownAndMovesUpAsThatGoes) {
    place(buy(99, 5));
    show(99, 50, 101, 10);
    sold(99, 4);
    EXPECT_EQ(news(), Lines{});
    show(99, 2, 101, 10);
    now += 1s;
    sold(99, 3);
    sold(100, 9);
    sold(98, 3);
    EXPECT_EQ(news(), (Lines{"1 at 99", "3 at 99"}));
}

TEST_F(Paper, ATradeThatTheBookToldOfFirstIsNotCountedTwice) {
    place(buy(99, 5));
    show(99, 2, 101, 10);
    sold(99, 8);
    EXPECT_EQ(news(), Lines{});
    sold(99, 3);
    EXPECT_EQ(news(), Lines{"1 at 99"});
}

TEST_F(Paper, WithNoTradeWindowAFallAndATradeBothCount) {
    begin({.trade_window = {}});
    place(buy(99, 5));
    show(99, 2, 101, 10);
    sold(99, 3);
    EXPECT_EQ(news(), Lines{"1 at 99"});
}

TEST_F(Paper, AProbabilisticModelSharesCancelsBetweenAheadAndBehind) {
    using enum QueueRules::Cancels;
    // 10 are ahead and 30 behind, and 20 are canceled: a quarter of them ahead, a tenth, or ln 11 / (ln 11 + ln 31).
    for (const auto& [rules, fill] :
         {std::pair{QueueRules{}, "2 at 99"}, {{power, 1}, "7 at 99"}, {{power, 2}, "4 at 99"}, {{log}, "10 at 99"}}) {
        begin(rules);
        place(buy(99, 50));
        show(99, 40, 101, 10);
        show(99, 20, 101, 10);
        now += 1s;
        sold(99, 12);
        EXPECT_EQ(news(), Lines{fill});
    }
}

TEST_F(Paper, AProbabilisticModelDoesNotTakeWhatTradedForCanceled) {
    begin({QueueRules::Cancels::power, 1});
    place(buy(99, 50));
    show(99, 40, 101, 10);
    sold(99, 4);
    show(99, 36, 101, 10);
    now += 1s;
    sold(99, 7);
    EXPECT_EQ(news(), Lines{"1 at 99"});
}

TEST_F(Paper, WithNoPartialFillsWhateverReachesAnOrderFillsIt) {
    begin({.partial_fills = false});
    place(buy(99, 50));
    place(buy(98, 60));
    sold(99, 11);
    show(97, 1, 98, 1);
    EXPECT_EQ(news(), (Lines{"50 at 99", "60 at 98"}));
}

TEST_F(Paper, WhatALevelOfferedCanBeTakenOnlyOnce) {
    place({0, Side::buy, {102}, {7}, TimeInForce::ioc});
    place({0, Side::buy, {102}, {7}, TimeInForce::fok});
    place(buy(102, 7));
    show(98, 10, 101, 10);
    EXPECT_EQ(news(), (Lines{"7 at 101", "3 at 101"}));
    show(98, 10, 101, 4);
    EXPECT_EQ(news(), Lines{});
    show(98, 10, 101, 7);
    EXPECT_EQ(news(), Lines{"3 at 102"});
}

TEST_F(Paper, AQuoteThatIsAheadOfTheBookHidesTheLevelsThatItHasPassed) {
    view.show_quote({{102}, {1}}, {{103}, {4}}, 2);
    model->on_book(view, now);
    place({0, Side::buy, {103}, {9}, TimeInForce::ioc});
    EXPECT_EQ(news(), Lines{"4 at 103"});
}

TEST_F(Paper, RejectsAsAVenueWould) {
    place({0, Side::buy, {101}, {1}, TimeInForce::gtc, true});
    place(sell(105, 2));
    place(sell(106, 2));
    EXPECT_EQ(news(), (Lines{"would_take", "insufficient_funds"}));
}

}  // namespace
}  // namespace pitside::trader::test
