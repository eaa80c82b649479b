#include <random>

#include "pitside/transport/websocket/handshake.hpp"
#include "pitside/transport/websocket/reader.hpp"

#include "tests/transport/rig.hpp"

namespace pitside::transport {
namespace {

using Kind = MessageReader::Kind;

std::string wire(const Frame& frame) {
    std::string bytes(frame.size(), '\0');
    frame.write_to(reinterpret_cast<std::byte*>(bytes.data()));
    return bytes;
}

std::string describe(const MessageReader::Item& item) {
    const std::string payload{as_text(item.payload)};
    const std::string code = std::to_string(static_cast<int>(item.code));
    switch (item.kind) {
    case Kind::text: return "text " + payload;
    case Kind::binary: return "binary " + payload;
    case Kind::ping: return "ping " + payload;
    case Kind::pong: return "pong " + payload;
    case Kind::close: return "close " + code + " " + payload;
    default: return "fault " + code;
    }
}

struct Reading {
    Role role = Role::client;
    std::size_t limit = 1000;
    bool deflate = false;
};

/// Reads a first piece of `first` bytes, and the rest in pieces of `size`, each in memory of its own.
Texts read_in_pieces(std::string_view bytes, const Reading& how, std::size_t first, std::size_t size) {
    MessageReader reader{how.role, how.limit, how.deflate};
    Texts items;
    for (std::size_t at = 0, length = first; at < bytes.size(); at += std::exchange(length, size)) {
        const Bytes piece = as_bytes(bytes.substr(at, length));
        std::vector<std::byte> copy{piece.begin(), piece.end()};
        for (MutableBytes input = copy; !input.empty();) {
            if (const auto item = reader.next(input); item.kind != Kind::nothing) items.push_back(describe(item));
        }
    }
    return items;
}

/// What the bytes give, which must be the same wherever they are split.
Texts read(std::string_view bytes, const Reading& how = {}) {
    Texts whole = read_in_pieces(bytes, how, bytes.size(), 1);
    EXPECT_EQ(read_in_pieces(bytes, how, 1, 1), whole);
    for (std::size_t split = 1; split < std::min<std::size_t>(bytes.size(), 300); ++split) {
        EXPECT_EQ(read_in_pieces(bytes, how, split, bytes.size()), whole) << "split at " << split;
    }
    return whole;
}

TEST(Frames, AreWrittenAsInTheExamplesOfRfc6455) {
    EXPECT_EQ(wire({Opcode::text, as_bytes("Hello")}), hex("81 05") + "Hello");
    EXPECT_EQ(wire({Opcode::text, as_bytes("Hello"), 0x3d21fa37}), hex("81 85 37 fa 21 3d 7f 9f 4d 51 58"));
    EXPECT_EQ(wire({Opcode::binary, as_bytes(pattern(256))}).substr(0, 4), hex("82 7e 01 00"));
    EXPECT_EQ(wire({Opcode::binary, as_bytes(pattern(65536))}).substr(0, 10), hex("82 7f 00 00 00 00 00 01 00 00"));
}

TEST(Frames, OfEachLengthAreReadBackInEitherRole) {
    for (const std::size_t size : {0, 1, 2, 125, 126, 127, 65535, 65536}) {
        const std::string text = pattern(size);
        const Texts twice{"text " + text, "text " + text};
        const std::string masked = wire({Opcode::text, as_bytes(text), 0x12345678});
        const std::string plain = wire({Opcode::text, as_bytes(text)});
        EXPECT_TRUE(read(masked + masked, {Role::server, size}) == twice) << size;
        EXPECT_TRUE(read(plain + plain, {Role::client, size}) == twice) << size;
    }
}

TEST(Frames, AnUnfragmentedPayloadIsBorrowed) {
    for (const std::size_t size : {5, 70'000}) {
        std::string bytes = wire({Opcode::binary, as_bytes(pattern(size))});
        MutableBytes input = std::as_writable_bytes(std::span{bytes});
        const std::byte* const payload = input.last(size).data();
        EXPECT_EQ(MessageReader(Role::client, size).next(input).payload.data(), payload);
    }
}

TEST(Frames, ControlFramesMayComeBetweenFragments) {
    EXPECT_EQ(read(hex("01 02 61 62 89 00 00 00 8a 01 21 80 02 63 64")), (Texts{"ping ", "pong !", "text abcd"}));
    EXPECT_EQ(read(hex("02 00 80 00 82 01 ff")), (Texts{"binary ", "binary \xff"}));
}

TEST(Frames, ABrokenRuleIsAProtocolErrorAndTheEnd) {
    for (const char* const bytes :
         {"09 01 61", "89 7e 00 7e", "91 00", "a1 00", "c1 00", "83 00", "8b 00", "80 00", "01 00 81 00",
          "81 81 00 00 00 00 61", "82 7f 80 00 00 00 00 00 00 00", "88 01 03"}) {
        EXPECT_EQ(read(hex(bytes) + hex("81 02 68 69")), Texts{"fault 1002"}) << bytes;
    }
    EXPECT_EQ(read(hex("81 02 68 69"), {Role::server}), Texts{"fault 1002"});
}

TEST(Frames, AnOversizedMessageIsRefusedFromItsHeader) {
    EXPECT_EQ(read(hex("82 7f 7f ff ff ff ff ff ff ff")), Texts{"fault 1009"});
    EXPECT_EQ(read(hex("82 04 61 62 63 64"), {.limit = 3}), Texts{"fault 1009"});
    EXPECT_EQ(read(hex("02 02 61 62 80 02"), {.limit = 3}), Texts{"fault 1009"});
}

TEST(Frames, OnlyCloseCodesThatMayBeSentAreAccepted) {
    const auto close = [](int code) {
        return hex("88 03") + static_cast<char>(code >> 8) + static_cast<char>(code) + "r";
    };
    for (const int code : {1000, 1003, 1007, 1014, 3000, 4999}) {
        EXPECT_EQ(read(close(code) + hex("81 00")), Texts{"close " + std::to_string(code) + " r"});
    }
    for (const int code : {0, 999, 1004, 1005, 1006, 1015, 2999, 5000})
        EXPECT_EQ(read(close(code)), Texts{"fault 1002"});
    EXPECT_EQ(read(hex("88 00")), Texts{"close 1005 "});
    EXPECT_EQ(read(hex("88 03 03 e8 ff")), Texts{"fault 1007"});
}

TEST(Text, MaySplitACharacterButMustBeUtf8) {
    EXPECT_EQ(read(hex("01 02 f0 9f 89 01 ff 00 01 92 80 01 a9")), (Texts{"ping \xff", "text 💩"}));
    for (const char* const bad :
         {"80", "c0 80", "c3", "c3 28", "e0 9f bf", "ed a0 80", "f0 8f bf bf", "f4 90 80 80", "f5"}) {
        EXPECT_EQ(read(wire({Opcode::text, as_bytes(pattern(40) + hex(bad))})), Texts{"fault 1007"}) << bad;
    }
    EXPECT_EQ(read(hex("01 7e 01 00 f4 90")), Texts{"fault 1007"}) << "it need not wait for the rest";
}

TEST(Text, TheCheckAcceptsAsManySequencesAsThereAreCharacters) {
    const auto count_from = [](const auto& self, const Utf8Check& before) -> int {
        int count = 0;
        for (int value = 0; value < 256; ++value) {
            Utf8Check check = before;
            const auto byte = static_cast<std::byte>(value);
            if (!check.feed({&byte, 1})) continue;
            count += check.between_characters() ? 1 : self(self, check);
        }
        return count;
    };
    EXPECT_EQ(count_from(count_from, {}), 0x110000 - 0x800);
}

TEST(VectorRoutines, EqualTheirPlainTwin) {
    const VectorRoutines& plain = vector_routines().back();
    for (const VectorRoutines& routines : vector_routines()) {
        for (std::size_t size = 0; size < 150; ++size) {
            const std::string text = pattern(size + 1);
            const Bytes unaligned = as_bytes(text).subspan(1);
            std::vector<std::byte> bytes{unaligned.begin(), unaligned.end()};
            std::vector<std::byte> expected(size);
            plain.mask(unaligned, expected.data(), 0x01020304);
            routines.mask(bytes, bytes.data(), 0x01020304);
            ASSERT_EQ(bytes, expected) << routines.name;
            ASSERT_TRUE(routines.is_ascii(unaligned));
            for (std::byte& byte : bytes) {
                byte ^= std::byte{0x80};
                ASSERT_FALSE(routines.is_ascii(bytes)) << routines.name;
                byte ^= std::byte{0x80};
            }
        }
    }
}

TEST(Deflate, ReadsTheExamplesOfRfc7692) {
    const std::string hello = hex("c1 07 f2 48 cd c9 c9 07 00");
    const std::string again = hex("c1 05 f2 00 11 00 00");
    for (const std::string& first :
         {hello, hex("41 03 f2 48 cd 80 04 c9 c9 07 00"), hex("c1 08 f3 48 cd c9 c9 07 00 00"),
          hex("c1 0b 00 05 00 fa ff 48 65 6c 6c 6f 00")}) {
        EXPECT_EQ(read((first + hex("81 01 21")).append(again), {.deflate = true}),
                  (Texts{"text Hello", "text !", "text Hello"}));
    }
}

TEST(Deflate, RefusesBombsGarbageAndMisplacedBits) {
    Deflater deflater{{}};
    const auto packed = [&](Opcode opcode, const std::string& text) {
        return wire({.opcode = opcode, .payload = deflater.compress(as_bytes(text)), .compressed = true});
    };
    EXPECT_EQ(read(packed(Opcode::text, "\xff"), {.deflate = true}), Texts{"fault 1007"});
    EXPECT_EQ(read(packed(Opcode::binary, std::string(100'000, 'a')), {.deflate = true}), Texts{"fault 1009"});
    EXPECT_EQ(read(hex("c2 02 ff ff"), {.deflate = true}), Texts{"fault 1007"});
    EXPECT_EQ(read(hex("c9 00"), {.deflate = true}), Texts{"fault 1002"});
    EXPECT_EQ(read(hex("41 00 c0 00"), {.deflate = true}), Texts{"fault 1002"});
}

HttpRequest request_with(const HttpHeaders& headers) { return upgrade_request(*Url::parse("ws://h"), {}, headers); }

TEST(Handshake, AnswersTheKeyOfRfc6455AndRefusesOthers) {
    const auto answer = [](const HttpHeaders& headers) {
        return answer_upgrade(request_with(headers), "", false).response;
    };
    EXPECT_EQ(answer({{"Sec-WebSocket-Key", "dGhlIHNhbXBsZSBub25jZQ=="}}).header("Sec-WebSocket-Accept"),
              "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
    EXPECT_EQ(answer({{"Sec-WebSocket-Key", "c2hvcnQ="}}).status, 400);
    EXPECT_EQ(answer({{"Sec-WebSocket-Version", "8"}}).header("Sec-WebSocket-Version"), "13");
}

TEST(Handshake, TheServerTakesTheFirstOfferOfCompressionThatItUnderstands) {
    const auto agreed = [](const std::string& offers) {
        const HttpResponse response =
            answer_upgrade(request_with({{"Sec-WebSocket-Extensions", offers}}), "", true).response;
        return std::string{response.header("Sec-WebSocket-Extensions").value_or("")};
    };
    EXPECT_EQ(agreed("other, permessage-deflate; odd, permessage-deflate; server_max_window_bits=\"10\""),
              "permessage-deflate; server_max_window_bits=10");
    for (const char* const bad : {"server_max_window_bits", "server_max_window_bits=7", "client_max_window_bits=16",
                                  "client_no_context_takeover=1", "client_max_window_bits; client_max_window_bits"}) {
        EXPECT_EQ(agreed(std::string{"permessage-deflate; "} + bad), "") << bad;
    }
}

TEST(Handshake, TheClientRefusesWhatItDidNotAskFor) {
    const auto accepts = [](HttpHeaders first) {
        HttpResponse response = answer_upgrade(request_with({}), "", false).response;
        response.headers.insert(response.headers.begin(), first.begin(), first.end());
        return static_cast<bool>(check_upgrade({.subprotocols = {"a"}}, response));
    };
    EXPECT_TRUE(accepts({{"Sec-WebSocket-Protocol", "a"}}));
    EXPECT_FALSE(accepts({{"Sec-WebSocket-Protocol", "b"}}));
    EXPECT_FALSE(accepts({{"Sec-WebSocket-Extensions", "permessage-deflate"}}));
    EXPECT_FALSE(accepts({{"Sec-WebSocket-Accept", "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="}}));
}

TEST(Backoff, GrowsWithJitterAndResetsOnlyAfterAStableConnection) {
    std::mt19937_64 random{1};
    Backoff backoff{{.first = 100ms, .longest = 1s, .stable_after = 10s}};
    for (const Duration ceiling : {100ms, 200ms, 400ms, 800ms, 1000ms, 1000ms}) {
        const Duration wait = backoff.next(9s, {}, random());
        EXPECT_TRUE(wait >= ceiling / 2 && wait <= ceiling) << wait.count();
    }
    EXPECT_NE(backoff.next({}, {}, random()), backoff.next({}, {}, random()));
    EXPECT_GT(backoff.next({}, 5s, random()), 5s);
    EXPECT_LE(backoff.next(10s, {}, random()), 100ms);
}

}  // namespace
}  // namespace pitside::transport
