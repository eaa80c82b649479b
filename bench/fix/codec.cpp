#include "bench/peers/quickfix/codec.hpp"

#include <random>

#include "pitside/protocol/fix/reports.hpp"
#include "pitside/protocol/fix/session.hpp"

#include "bench/fix/parts.hpp"
#include "bench/support/samples.hpp"

namespace pitside::bench {
namespace {

constexpr AccountId trader{2};
constexpr std::size_t max_size = 4096;

/// A whole session, which also checks each order's number, time and sender.
class OwnCodec final : fix::Session::Handler {
public:
    OwnCodec(const Catalog& catalog, Timestamp now, const std::string& logon)
        : reader_{catalog, trader}, writer_{catalog}, now_{now} {
        session_.set_time({}, now);
        answer(logon);
    }

    std::string_view answer(const std::string& order) {
        output_.clear();
        PITSIDE_INVARIANT(message_.parse(order, max_size).kind == fix::Frame::Kind::message &&
                          session_.receive(message_));
        return output_.text();
    }

private:
    bool on_message(const fix::Message& message) override {
        Action action;
        if (reader_.read_order(message, action)) return false;
        const auto& terms = action.as<PlaceOrder>();
        const std::uint64_t number = session_.next_out();
        const ReportedOrder state{{.account = trader,
                                   .market = terms.market,
                                   .number = OrderNumber{number},
                                   .id = terms.id,
                                   .side = terms.side,
                                   .tif = terms.tif,
                                   .price = terms.price,
                                   .qty = terms.qty,
                                   .left = terms.qty,
                                   .updated = now_}};
        fix::Writer report = session_.begin(fix::type::execution_report);
        writer_.put(report, {fix::ExecType::accepted, state, number});
        fix::Framer::finish(report);
        return true;
    }
    void on_resend_request(std::uint64_t /*first*/, std::uint64_t /*last*/) override {}
    void on_ended(std::string_view /*cause*/) override {}

    fix::Output output_;
    fix::Session session_{{"PITSIDE", "CLIENT"}, fix::venue_dictionary(), *this, output_};
    fix::Message message_;
    fix::RequestReader reader_;
    fix::ReportWriter writer_;
    Timestamp now_;
};

/// A logon, and then the orders, each a millisecond after the last.
std::vector<std::string> client_messages(const Market& market, Timestamp now, std::size_t count) {
    fix::Framer framer{"CLIENT", "PITSIDE"};
    fix::Output output;
    std::mt19937_64 dice{1};
    const auto below = [&](std::int64_t bound) { return static_cast<std::int64_t>(dice() % bound); };
    std::vector<std::string> messages;
    for (std::size_t number = 1; number <= count + 1; ++number, now += std::chrono::milliseconds{1}) {
        output.clear();
        framer.set_time(now);
        fix::Writer fields = framer.begin(output, number == 1 ? fix::type::logon : fix::type::new_order_single, number);
        if (number == 1) {
            fields.put(fix::tag::encrypt_method, '0').put(fix::tag::heart_bt_int, '0');
        } else {
            const PlaceOrder order{.id = ClientId{fmt::format("order-{}", dice() >> 24)},
                                   .side = static_cast<Side>(below(2)),
                                   .price = {6'000'000 + below(10'000)},
                                   .qty = {10 + below(200'000)}};
            put_order(fields, order, market, fix::TimeText{now});
        }
        fix::Framer::finish(fields);
        messages.emplace_back(output.text());
    }
    return messages;
}

void require_same_fields(std::string_view ours, std::string_view theirs) {
    const auto fields_in = [](std::string_view text) {
        fix::Message message;
        if (message.parse(text, max_size).kind != fix::Frame::Kind::message)
            throw std::runtime_error{"a report is garbled"};
        std::map<std::int32_t, std::string_view> fields;
        for (const fix::Field& field : message.all()) fields[field.tag] = field.value();
        for (const fix::Tag time : {fix::tag::sending_time, fix::tag::transact_time}) fields.erase(time.number);
        return fields;
    };
    if (fields_in(ours) != fields_in(theirs))
        throw std::runtime_error{fmt::format("the reports differ: {} and {}", printable(ours), printable(theirs))};
}

double nanoseconds_each(auto&& codec, std::span<const std::string> orders) {
    const auto start = std::chrono::steady_clock::now();
    for (const std::string& order : orders) PITSIDE_INVARIANT(!codec.answer(order).empty());
    return static_cast<double>((std::chrono::steady_clock::now() - start).count()) / static_cast<double>(orders.size());
}

}  // namespace

void measure_codec(Report& report, bool quick) {
    Catalog catalog;
    const Market market{MarketId{1}, Symbol{"BTCUSDT"}, AssetId{1}, AssetId{2}, {1, 2}, {1, 5}};
    catalog.put(Asset{market.quote, Symbol{"USDT"}, 8});
    catalog.put(market);
    const Timestamp now = std::chrono::system_clock::now();
    const std::vector<std::string> messages = client_messages(market, now, quick ? 20'000 : 100'000);
    const auto orders = std::span{messages}.subspan(1);
    const std::string xml{fix::venue_dictionary_xml()};

    OwnCodec ours{catalog, now, messages.front()};
    peers::QuickfixCodec theirs{xml};
    for (const std::string& order : orders) require_same_fields(ours.answer(order), theirs.answer(order));

    Samples samples;
    for (int round = 0; round < rounds; ++round) {
        samples.add("codec_ns", nanoseconds_each(OwnCodec{catalog, now, messages.front()}, orders));
        samples.add("quickfix_codec_ns", nanoseconds_each(peers::QuickfixCodec{xml}, orders));
    }
    samples.report(report);
    report.ratio("fix_codec_vs_quickfix", samples.ratio("quickfix_codec_ns", "codec_ns"));
}

}  // namespace pitside::bench
