#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "pitside/trader/orders/log.hpp"
#include "pitside/trader/orders/steps.hpp"
#include "pitside/trader/strategy/trader.hpp"

namespace pitside::trader::test {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

inline NewOrder buy(std::int64_t price, std::int64_t qty) { return {0, Side::buy, {price}, {qty}}; }
inline NewOrder sell(std::int64_t price, std::int64_t qty) { return {0, Side::sell, {price}, {qty}}; }

/// Does what the test tells it to when it next sees a book, and writes down what it hears.
class Puppet final : public Strategy {
public:
    std::function<void(Desk&)> next;
    std::function<void(Desk&, const OwnOrder&)> after_order;
    std::function<void(Desk&)> at_stop;
    Lines heard;

    void on_book(Desk& desk, const BookView& /*book*/) override {
        if (next) std::exchange(next, nullptr)(desk);
    }
    void on_order(Desk& desk, const OwnOrder& order) override {
        heard.emplace_back(to_string(order.state));
        if (after_order) after_order(desk, order);
    }
    void on_fill(Desk& /*desk*/, const OwnFill& fill) override {
        heard.push_back(fmt::format("fill {} at {}", fill.qty.count, fill.price.count));
    }
    void on_stop(Desk& desk) override {
        if (at_stop) at_stop(desk);
    }
    void on_timer(Desk& /*desk*/, TimerId timer) override { heard.push_back(fmt::format("timer {}", timer)); }
};

/// A trader whose clock, books and venue are the test's. Ticks and lots are 1, and each book starts at 99 and 101.
class Rig final : Trader::Host, RequestSink {
public:
    struct Options {
        Lines strategies{"puppet"};
        /// Each is KEY=VALUE.
        Lines settings;
        std::vector<Instrument> instruments{{"XUSD"}};
        /// Of the log. Empty for none.
        std::string directory;
        ipc::LogOptions log_options{.page_size = 4096};
        Funding funding;
        bool accepts_balances = false;
    };

    Rig() : Rig{Options{}} {}
    explicit Rig(Options options)
        : instruments{std::move(options.instruments)},
          strategy_set{registry(), options.strategies},
          books_(instruments.size()) {
        configure(options.settings).or_throw();
        if (!options.directory.empty()) {
            log.emplace(OrderLog::open(options.directory, strategy_set.labels(), instruments, 7, options.log_options)
                            .or_throw());
            if (options.accepts_balances) log->forget_funds();
        }
        // The requests for all venues go into one list, and only the first has a log.
        std::vector<AccountLink> accounts(instruments.back().venue + 1, {this, nullptr, options.funding});
        if (log) accounts[0].log = &*log;
        trader.emplace(Trader::Parts{instruments, strategy_set, accounts, *this, true});
        for (InstrumentId id = 0; id < instruments.size(); ++id) show(99, 101, id);
        for (VenueId venue = 0; venue < accounts.size(); ++venue) trader->on_connected(true, venue);
    }
    Rig(const Rig&) = delete;
    Rig& operator=(const Rig&) = delete;
    ~Rig() = default;

    Status configure(const Lines& settings) {
        std::vector<protocol::SettingText> texts;
        for (const std::string& text : settings) {
            texts.push_back({text.substr(0, text.find('=')), text.substr(text.find('=') + 1), "test"});
        }
        return strategy_set.configure(texts, instruments);
    }

    void show(std::int64_t bid, std::int64_t ask, InstrumentId id = 0, feed::BookState state = feed::BookState::live) {
        const auto level = [&](std::int64_t price) {
            return std::array{feed::Level{to_price({price}, instruments[id]), to_quantity({1000}, instruments[id])}};
        };
        books_[id].apply({.snapshot = true, .bids = level(bid), .asks = level(ask)});
        books_[id].set_state(state);
        trader->on_book(id, books_[id]);
    }

    Puppet& puppet(std::size_t index = 0) const { return dynamic_cast<Puppet&>(strategy_set.strategy(index)); }

    /// Within a callback of a puppet.
    void act(std::function<void(Desk&)> action, std::size_t index = 0) {
        puppet(index).next = std::move(action);
        trader->on_book(0, books_[0]);
    }

    OrderId place(const NewOrder& order, std::size_t index = 0) {
        OrderId id{};
        act([&](Desk& desk) { id = *desk.place(order); }, index);
        return id;
    }

    /// "placed", or the refusal.
    std::string try_to_place(const NewOrder& order) {
        std::string outcome = "not called";
        act([&](Desk& desk) {
            const auto placed = desk.place(order);
            outcome = placed ? "placed" : to_string(placed.error());
        });
        return outcome;
    }

    void say(Report::Kind kind, OrderId order, std::int64_t filled = 0) {
        trader->on_report({.kind = kind, .order = order, .filled = {filled}, .closed = CloseReason::canceled});
    }

    void fill(OrderId order, std::int64_t qty, std::int64_t filled, std::int64_t price = 99, double fee = 0) {
        trader->on_report({.kind = Report::Kind::fill,
                           .order = order,
                           .filled = {filled},
                           .fill = {.price = {price}, .qty = {qty}, .fee = fee}});
    }

    /// Accepts all that has been sent and not yet accepted.
    void accept_all() {
        for (; accepted_ < requests.size(); ++accepted_) {
            const Request request = requests[accepted_];
            if (request.kind == Request::Kind::replace) say(Report::Kind::closed, request.replaced);
            const auto kind = request.kind == Request::Kind::cancel ? Report::Kind::closed : Report::Kind::open;
            trader->on_report(
                {.kind = kind, .order = request.order, .qty = request.terms.qty, .closed = CloseReason::canceled});
        }
    }

    void wait(Duration length) {
        const Timestamp end = now_ + length;
        while (wake_at_ <= end) {
            now_ = std::max(now_, std::exchange(wake_at_, Timestamp::max()));
            trader->wake();
        }
        now_ = end;
    }

    /// A line for each write since the last call.
    Lines writes() {
        Lines lines;
        for (; shown_ < write_ends_.size(); ++shown_) {
            std::string& line = lines.emplace_back();
            for (std::size_t index = shown_ == 0 ? 0 : write_ends_[shown_ - 1]; index < write_ends_[shown_]; ++index) {
                line += (line.empty() ? "" : ", ") + describe(requests[index]);
            }
        }
        return lines;
    }

    Lines heard() const { return std::exchange(puppet().heard, {}); }
    [[nodiscard]] const OrderTracker& orders() const { return trader->orders(); }

    void reserve(std::size_t count) {
        requests.reserve(count);
        write_ends_.reserve(count);
    }

    std::vector<Instrument> instruments;
    StrategySet strategy_set;
    std::optional<OrderLog> log;
    std::optional<Trader> trader;
    std::vector<Request> requests;

private:
    static const Registry& registry() {
        static const Registry with_puppet = [] {
            Registry all;
            all.add<Puppet>("puppet", "");
            return all;
        }();
        return with_puppet;
    }

    static std::string describe(const Request& request) {
        const NewOrder& terms = request.terms;
        const std::string order = fmt::format("{} {} at {}", to_string(terms.side), terms.qty.count, terms.price.count);
        constexpr std::array verbs{"", "replace by ", "reduce to ", "cancel ", "inquire "};
        return verbs[static_cast<std::size_t>(request.kind)] + order;
    }

    [[nodiscard]] Timestamp now() const override { return now_; }
    void wake_at(Timestamp time) override { wake_at_ = time; }
    void send(std::span<const Request> sent) override {
        requests.insert(requests.end(), sent.begin(), sent.end());
        write_ends_.push_back(requests.size());
    }

    std::vector<feed::Book> books_;
    Timestamp now_{1000h};
    Timestamp wake_at_ = Timestamp::max();
    std::vector<std::size_t> write_ends_;
    std::size_t shown_ = 0;
    std::size_t accepted_ = 0;
};

}  // namespace pitside::trader::test
