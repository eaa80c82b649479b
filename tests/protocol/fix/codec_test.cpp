#include <gtest/gtest.h>

#include <random>

#include "pitside/protocol/fix/message_store.hpp"

#include "tests/protocol/fix/text.hpp"

namespace pitside::test {
namespace {

using namespace std::chrono_literals;
using fix::Frame;

constexpr Timestamp noon = std::chrono::sys_days{std::chrono::year{2031} / 4 / 9} + 12h;

/// The `TestReqID` of each sound message, when the input comes in pieces of that size.
std::string ids_in(std::string_view input, std::size_t piece) {
    std::string ids;
    std::string unread;
    fix::Message message;
    for (; !input.empty(); input.remove_prefix(std::min(piece, input.size()))) {
        unread += input.substr(0, piece);
        for (Frame frame;
             !unread.empty() && (frame = message.parse(unread, max_size)).kind != Frame::Kind::incomplete;) {
            if (frame.kind == Frame::Kind::message) ids += message[fix::tag::test_req_id];
            unread.erase(0, frame.size);
        }
    }
    return ids;
}

TEST(FixParser, FindsTheSameMessagesHoweverTheInputIsCut) {
    std::string spoilt = fix_message("35=1|112=x|");
    spoilt[spoilt.size() - 2] ^= 1;
    const std::string input = "noise 8=FI" + fix_message("35=1|112=a|") + spoilt + fix_message("35=1|112=b|") +
                              "8=FIX.4.4\0019=x" + fix_message("35=1|95=3|96=|=||112=c|") +
                              fix_message("35=1|x=1|112=y|") + fix_message("35=1|112=d|");
    for (std::size_t piece = 1; piece <= input.size(); ++piece) ASSERT_EQ(ids_in(input, piece), "abcd") << piece;
}

TEST(FixParser, RefusesALengthOverItsLimitWithoutWaitingForIt) {
    fix::Message message;
    EXPECT_EQ(message.parse("8=FIX.4.4\0019=4097\001", max_size).kind, Frame::Kind::too_large);
    EXPECT_EQ(message.parse("8=FIX.4.4\0019=4096\001", max_size).kind, Frame::Kind::incomplete);
}

TEST(FixWriter, WritesEveryNumberAsTheGeneralCodeDoes) {
    std::mt19937_64 dice{1};
    const auto any = [&] { return static_cast<std::int64_t>(dice() >> (1 + dice() % 63)); };
    for (int round = 0; round < 100'000; ++round) {
        const std::int64_t count = round % 10 == 0 ? -any() : any() * (round % 3 == 0 ? 0 : 1) + round % 1000 * 100;
        const Decimal step{round % 2 == 0 ? 1 : any(), static_cast<std::uint8_t>(dice() % 12)};
        const auto whole = static_cast<std::uint64_t>(any());
        ASSERT_EQ(fix::fields_of([&](fix::Writer& fields) {
                      fields.put(fix::tag::price, count, step).put(fix::tag::trade_id, whole);
                  }),
                  fmt::format("44={}\0011003={}\001", to_string(count, step), whole));
    }
}

TEST(FixWriter, FramesABodyOfAnyLength) {
    fix::Framer framer{"A", "B"};
    framer.set_time(noon + 1234ms);
    fix::Output output;
    for (const std::size_t size : {1, 40, 50, 60, 900, 950, 1000, 20'000}) {
        output.clear();
        const std::string text(size, '\xff');
        fix::Framer::finish(framer.begin(output, "5", 7).put(fix::tag::text, text));
        EXPECT_EQ(output.text(), fix_message("35=5|34=7|49=A|52=20310409-12:00:01.234|56=B|58=" + text + "|"));
    }
}

TEST(FixTime, IsReadToTheNanosecondAndOnlyIfItExists) {
    EXPECT_EQ(fix::read_timestamp("20310409-12:00:00"), noon);
    EXPECT_EQ(fix::read_timestamp("20310409-12:00:00.000000123456"), noon + 123ns);
    for (const char* const wrong : {"20310230-12:00:00", "20311301-12:00:00", "20310409-24:00:00", "20310409-12:00:61",
                                    "20310409 12:00:00", "20310409-12:00:00.", "20310409", "99990409-12:00:00"}) {
        EXPECT_FALSE(fix::read_timestamp(wrong)) << wrong;
    }
}

TEST(FixDictionary, SaysWhyItCannotBeRead) {
    EXPECT_FALSE(fix::Dictionary::read("<fix"));
    const auto looped = fix::Dictionary::read(
        R"(<fix><header/><trailer/><fields/><messages><message msgtype="D"><component name="A"/></message></messages>)"
        R"(<components><component name="A"><component name="A"/></component></components></fix>)");
    EXPECT_EQ(looped.error().message,
              "the FIX dictionary cannot be read: components and groups are nested more than 16 deep");
}

/// One end of a session, which sends numbered `News`.
struct End final : fix::Session::Handler {
    End(const char* sender, const char* target) : session{{sender, target}, fix::venue_dictionary(), *this, output} {}

    bool on_message(const fix::Message& message) override {
        if (is_busy) return false;
        received.emplace_back(message[fix::tag::headline]);
        return true;
    }
    void on_resend_request(std::uint64_t first, std::uint64_t last) override {
        store.resend(session, output, first, last);
    }
    void on_ended(std::string_view cause) override { ending = cause; }

    void send() {
        store.send(session, fix::type::news,
                   with_delimiters("148=" + sent.emplace_back(std::to_string(sent.size())) + "|33=0|"), noon);
    }

    /// `spoils` says of each message whether a byte of it is changed on its way.
    void deliver_to(End& other, auto spoils) {
        fix::Message message;
        for (std::string_view left = output.text(); !left.empty();) {
            std::string text{left.substr(0, message.parse(left, max_size).size)};
            left.remove_prefix(text.size());
            if (spoils()) ++text[text.size() / 2];
            other.unread += text;
        }
        output.clear();
        while (other.session.catch_up() && !other.unread.empty()) {
            const Frame frame = message.parse(other.unread, max_size);
            if (frame.kind == Frame::Kind::message && !other.session.receive(message)) return;
            other.unread.erase(0, frame.size);
        }
    }

    fix::Output output;
    fix::Session session;
    fix::MessageStore store;
    std::string unread;
    std::vector<std::string> sent;
    std::vector<std::string> received;
    std::string ending;
    bool is_busy = false;
};

TEST(FixSession, InBothRolesDeliversEachMessageOnceAndInOrderOverALineThatGarbles) {
    std::mt19937 dice{1};
    End client{"C", "S"};
    End server{"S", "C"};
    Instant now{};
    const auto turn = [&](bool is_rough) {
        now += 100ms;
        for (End* const end : {&client, &server}) {
            end->session.set_time(now, noon);
            end->session.check_timers();
            end->is_busy = is_rough && dice() % 10 == 0;
            if (is_rough && dice() % 2 == 0) end->send();
        }
        const auto spoils = [&] { return is_rough && dice() % 20 == 0; };
        client.deliver_to(server, spoils);
        server.deliver_to(client, spoils);
    };
    client.session.set_time(now, noon);
    client.session.log_on(1s);
    turn(false);
    ASSERT_TRUE(client.session.is_logged_on() && server.session.is_logged_on());
    for (int count = 0; count < 2200; ++count) turn(count < 2000);
    EXPECT_EQ(client.ending + server.ending, "");
    EXPECT_EQ(client.received, server.sent);
    EXPECT_EQ(server.received, client.sent);

    client.session.log_out("done");
    turn(false);
    EXPECT_EQ(server.ending, "done");
    EXPECT_EQ(client.ending, "logged out");
}

TEST(FixSession, DropsWhatItCannotQueueAndTakesItFromTheResend) {
    End client{"C", "S"};
    End server{"S", "C"};
    const auto never = [] { return false; };
    for (End* const end : {&client, &server}) end->session.set_time({}, noon);
    client.session.log_on(1s);
    client.deliver_to(server, never);
    server.deliver_to(client, never);
    client.send();
    client.output.clear();
    for (int count = 0; count < 100; ++count) {
        for (int each = 0; each < 100; ++each) client.send();
        client.deliver_to(server, never);
    }
    fix::Output first;
    client.store.resend(client.session, first, 2, 2);
    server.unread = first.text();
    client.deliver_to(server, never);
    EXPECT_GT(server.received.size(), 5000U);
    EXPECT_LT(server.received.size(), client.sent.size());

    client.store.resend(client.session, client.output, server.session.next_in(), client.session.next_out() - 1);
    client.deliver_to(server, never);
    EXPECT_EQ(server.received, client.sent);
}

}  // namespace
}  // namespace pitside::test
