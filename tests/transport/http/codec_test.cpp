#include <gtest/gtest.h>

#include "pitside/transport/http/parser.hpp"
#include "pitside/transport/http/url.hpp"

namespace pitside::transport {
namespace {

using Progress = HttpParser::Progress;

std::string describe(const HttpRequest& request) { return request.method + " " + request.target; }
std::string describe(const HttpResponse& response) { return std::to_string(response.status); }

template <class Message>
std::string parse_in_pieces(std::string_view text, std::size_t first, std::size_t size) {
    Message message;
    HttpParser parser{message, {.max_head_size = 120, .max_body_size = 10}};
    std::string rest;
    for (std::size_t at = 0, length = first; at < text.size(); at += std::exchange(length, size)) {
        const std::string piece{text.substr(at, length)};
        Bytes input = as_bytes(piece);
        parser.feed(input);
        rest += as_text(input);
    }
    if (parser.finish() == Progress::failed) return "fault " + std::to_string(parser.fault().status);
    return describe(message) + " " + std::to_string(message.headers.size()) + " [" + message.body + "] " + rest;
}

/// The first line, the number of headers, the body and what follows; which must be the same wherever it is split.
template <class Message = HttpRequest>
std::string parse(const std::string& text) {
    std::string whole = parse_in_pieces<Message>(text, text.size(), 1);
    EXPECT_EQ(parse_in_pieces<Message>(text, 1, 1), whole);
    for (std::size_t split = 1; split < text.size(); ++split) {
        EXPECT_EQ(parse_in_pieces<Message>(text, split, text.size()), whole) << "split at " << split;
    }
    return whole;
}

std::string post(const std::string& rest) { return parse("POST / HTTP/1.1\r\nHost: h\r\n" + rest); }
std::string chunked(const std::string& body) { return post("Transfer-Encoding: chunked\r\n\r\n" + body); }

TEST(HttpParser, TakesOneRequestAndNoMore) {
    EXPECT_EQ(parse("\r\nGET /a?b HTTP/1.1\r\nHost: h\r\n\r\nnext"), "GET /a?b 1 [] next");
    EXPECT_EQ(post("Content-Length: 10\r\n\r\n0123456789next"), "POST / 2 [0123456789] next");
    EXPECT_EQ(chunked("2;x=y\r\nab\r\n3\r\n\r\n.\r\n0\r\nHost: forged\r\n\r\nnext"), "POST / 2 [ab\r\n.] next");
}

TEST(HttpParser, TakesEachKindOfResponse) {
    EXPECT_EQ(parse<HttpResponse>("HTTP/1.1 100 Continue\r\nA: b\r\n\r\nHTTP/1.1 204 \r\n\r\nnext"), "204 0 [] next");
    EXPECT_EQ(parse<HttpResponse>("HTTP/1.1 101 Switching\r\nA: b\r\n\r\nframe"), "101 1 [] frame");
    EXPECT_EQ(parse<HttpResponse>("HTTP/1.0 200 OK\r\n\r\nto the end"), "200 0 [to the end] ");
    EXPECT_EQ(parse<HttpResponse>("HTTP/1.0 200 OK\r\n\r\nto the end."), "fault 413");
    EXPECT_EQ(parse<HttpResponse>("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\ncut"), "fault 400");
}

TEST(HttpParser, RefusesAnyDoubtAboutWhereABodyEnds) {
    EXPECT_EQ(post("Content-Length: 1\r\nContent-Length: 2\r\n\r\nab"), "fault 400");
    EXPECT_EQ(post("Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"), "fault 400");
    EXPECT_EQ(post("Content-Length: -1\r\n\r\n"), "fault 400");
    EXPECT_EQ(post("Content-Length : 1\r\n\r\na"), "fault 400");
    EXPECT_EQ(post("Transfer-Encoding: chunked, gzip\r\n\r\n"), "fault 501");
    EXPECT_EQ(post("Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n"), "fault 501");
    EXPECT_EQ(chunked("1\r\nab\r\n0\r\n\r\n"), "fault 400");
    EXPECT_EQ(chunked("1\nb\r\n0\r\n\r\n"), "fault 400");
    EXPECT_EQ(parse("GET / HTTP/1.1\r\n\r\n"), "fault 400");
}

TEST(HttpParser, BoundsEveryPart) {
    EXPECT_EQ(post("A: " + std::string(100, 'a') + "\r\n\r\n"), "fault 431");
    EXPECT_EQ(post("Content-Length: 11\r\n\r\n"), "fault 413");
    EXPECT_EQ(chunked("6\r\n123456\r\n5\r\n"), "fault 413");
    EXPECT_EQ(chunked("1;" + std::string(120, 'a') + "\r\na\r\n0\r\n\r\n"), "fault 431");
    EXPECT_EQ(chunked("0\r\nA: " + std::string(120, 'a') + "\r\n\r\n"), "fault 431");
}

TEST(Url, IsReadIntoItsParts) {
    const auto parts = [](std::string_view text) {
        const Url url = Url::parse(text).or_throw();
        return (url.tls ? "tls " : "plain ") + url.host + " " + std::to_string(url.port) + " " + url.target + " " +
               url.authority();
    };
    EXPECT_EQ(parts("WSS://feed.test"), "tls feed.test 443 / feed.test");
    EXPECT_EQ(parts("http://127.0.0.1:8080?a=/b#c"), "plain 127.0.0.1 8080 /?a=/b 127.0.0.1:8080");
    EXPECT_EQ(parts("ws://[::1]:9/ws/btc@trade"), "plain ::1 9 /ws/btc@trade [::1]:9");
    for (const char* const bad :
         {"", "feed.test:80", "ftp://h", "ws://", "ws://:80", "ws://h:", "ws://h:0", "ws://h:65536", "ws://[::1",
          "ws://[]", "ws://[::1]x", "ws://u:p@h", "ws://h/a b", "ws://h/\r\n"}) {
        EXPECT_FALSE(Url::parse(bad)) << bad;
    }
}

TEST(Query, ValuesSurviveEncoding) {
    EXPECT_EQ(query_value("ab=1&a=" + query_encode("x&y=é +%") + "&a=2", "a"), "x&y=é +%");
    EXPECT_EQ(query_value("flag&b=1", "flag"), "");
    EXPECT_EQ(query_value("b=1", "a"), std::nullopt);
    EXPECT_EQ(query_decode("a+%zz%4g%-1%4"), "a %zz%4g%-1%4");
}

}  // namespace
}  // namespace pitside::transport
