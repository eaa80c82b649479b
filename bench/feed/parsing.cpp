// A Binance quote, from its text to a typed event: by the adapter, and by simdjson at its best.

#include <fmt/core.h>
#include <simdjson.h>

#include <cmath>
#include <random>

#include "pitside/trader/feed/handler.hpp"

#include "bench/feed/parts.hpp"

namespace pitside::bench {
namespace {

constexpr std::size_t quote_count = 4096;

struct Listed {
    std::string_view name;
    std::string_view stream;
    double price;
};

constexpr std::array<Listed, 6> listed{{{"BTCUSDT", "btcusdt", 64000},
                                        {"ETHUSDT", "ethusdt", 3100},
                                        {"SOLUSDC", "solusdc", 150},
                                        {"ETHBTC", "ethbtc", 0.05},
                                        {"DOGEUSDT", "dogeusdt", 0.15},
                                        {"1000SATSFDUSD", "1000satsfdusd", 0.0003}}};

/// In random order and with numbers of every length, so that no branch is easier to predict than on a real stream.
std::vector<simdjson::padded_string> make_quotes() {
    std::mt19937 random{1};
    const auto between = [&](double low, double high) { return std::uniform_real_distribution{low, high}(random); };
    std::vector<simdjson::padded_string> quotes;
    for (std::uint64_t id = 0; id < quote_count; ++id) {
        const Listed& symbol = listed[random() % listed.size()];
        const double bid = symbol.price * between(0.99, 1.01);
        quotes.emplace_back(fmt::format(
            R"({{"stream":"{}@bookTicker","data":{{"u":{},"s":"{}","b":"{:.8f}","B":"{:.8f}","a":"{:.8f}","A":"{:.8f}"}}}})",
            symbol.stream, 48'000'000'000 + id, symbol.name, bid, std::pow(10, between(-2, 6)), bid * 1.0001,
            std::pow(10, between(-2, 6))));
    }
    return quotes;
}

std::uint64_t digest(const feed::Quote& quote) noexcept {
    return quote.sequence + quote.symbol +
           static_cast<std::uint64_t>(quote.bid.price.count + quote.bid.qty.count + quote.ask.price.count +
                                      quote.ask.qty.count);
}

/// On-Demand, with the text padded already, one parser throughout, and the fields asked for in their order.
class OnDemand {
public:
    explicit OnDemand(const feed::Symbols& symbols) noexcept : symbols_{symbols} {}

    std::uint64_t exact(const simdjson::padded_string& text) {
        return read(text,
                    [](simdjson::ondemand::value value) { return feed::parse_units(std::string_view{value}).value(); });
    }

    /// Not exact, so it does less than the adapter.
    std::uint64_t floating(const simdjson::padded_string& text) {
        return read(text, [](simdjson::ondemand::value value) {
            return Int128{std::bit_cast<std::int64_t>(value.get_double_in_string().value())};
        });
    }

private:
    std::uint64_t read(const simdjson::padded_string& text, auto number) {
        simdjson::ondemand::document document = parser_.iterate(text);
        simdjson::ondemand::object data = document.find_field("data");
        feed::Quote quote{.sequence = data.find_field("u")};
        quote.symbol = symbols_.find(std::string_view{data.find_field("s")}).value();
        quote.bid.price.count = number(data.find_field("b"));
        quote.bid.qty.count = number(data.find_field("B"));
        quote.ask.price.count = number(data.find_field("a"));
        quote.ask.qty.count = number(data.find_field("A"));
        return digest(quote);
    }

    const feed::Symbols& symbols_;
    simdjson::ondemand::parser parser_;
};

struct Timing {
    double nanoseconds = 0;
    std::uint64_t sum = 0;
};

/// Of its fastest pass, which is the one least disturbed.
Timing time_passes(const std::vector<simdjson::padded_string>& quotes, int passes, auto parse) {
    std::vector<double> each;
    std::uint64_t sum = 0;
    for (int pass = 0; pass < passes; ++pass) {
        const Instant start = std::chrono::steady_clock::now();
        for (const simdjson::padded_string& quote : quotes) sum += parse(quote);
        each.push_back(static_cast<double>((std::chrono::steady_clock::now() - start).count()) / quote_count);
    }
    return {std::ranges::min(each), sum};
}

}  // namespace

void measure_parsing(Report& report, bool quick) {
    const int passes = quick ? 50 : 500;
    const auto quotes = make_quotes();
    feed::Options options{.venue = "binance"};
    for (const Listed& symbol : listed) options.symbols.emplace_back(symbol.name);
    feed::Plan plan = feed::Plan::of(options).or_throw();
    const auto fast = plan.venue.make({plan.options, plan.symbols, true});
    const auto plain = plan.venue.make({plan.options, plan.symbols, false});
    OnDemand on_demand{plan.symbols};
    feed::Decoded decoded;
    const auto by = [&](feed::Adapter& adapter) {
        return time_passes(quotes, passes, [&](std::string_view text) {
            decoded.clear();
            adapter.decode(text, decoded).or_throw();
            return digest(decoded.quotes[0]);
        });
    };

    std::vector<double> ours;
    std::vector<double> theirs;
    std::vector<double> fallback;
    std::vector<double> identity;
    for (int round = 0; round < rounds; ++round) {
        const Timing first = by(*fast);
        const Timing exact = time_passes(quotes, passes, [&](const auto& text) { return on_demand.exact(text); });
        const Timing floating = time_passes(quotes, passes, [&](const auto& text) { return on_demand.floating(text); });
        const Timing second = by(*plain);
        if (first.sum != exact.sum || first.sum != second.sum || floating.sum == 0)
            throw std::runtime_error{"the parsers disagree"};
        ours.push_back(first.nanoseconds);
        theirs.push_back(std::min(exact.nanoseconds, floating.nanoseconds));
        fallback.push_back(second.nanoseconds);
        identity.push_back(
            time_passes(quotes, passes, [&](std::string_view text) { return fast->identity(text); }).nanoseconds);
    }
    report.ratio("quote_parse_vs_simdjson", median_ratio(theirs, ours));
    report.figure("quote_parse_ns", median(ours));
    report.figure("quote_parse_simdjson_ns", median(theirs));
    report.figure("quote_parse_fallback_ns", median(fallback));
    report.figure("quote_identity_ns", median(identity));
}

}  // namespace pitside::bench
