// The HTTP parser must reach the same result wherever its input is split, and keep its limits. What it accepts then
// goes through the WebSocket handshake's checks.
#include <fuzzer/FuzzedDataProvider.h>

#include <vector>

#include "pitside/transport/http/parser.hpp"
#include "pitside/transport/websocket/handshake.hpp"

namespace {

using namespace pitside;
using namespace pitside::transport;
using Progress = HttpParser::Progress;

std::string first_line(const HttpRequest& request) { return request.method + ' ' + request.target; }
std::string first_line(const HttpResponse& response) { return std::to_string(response.status); }

void use(const HttpRequest& request) {
    static_cast<void>(query_value(request.query(), "a"));
    // Nothing that a client sends may break out of its place in our answer.
    PITSIDE_INVARIANT(format_head(answer_upgrade(request, "chat", true).response));
}

void use(const HttpResponse& response) {
    static_cast<void>(check_upgrade({.subprotocols = {"chat"}, .deflate = true}, response));
}

/// All that a caller could observe, as text.
template <class Message>
std::string parse(std::string_view wire, std::size_t piece_size, const HttpLimits& limits, auto... options) {
    Message message;
    HttpParser parser{message, limits, options...};
    std::size_t taken = 0;
    while (taken < wire.size() && parser.progress() < Progress::complete) {
        // A buffer of the exact size, so that the sanitizer sees any overrun.
        const Bytes piece = as_bytes(wire.substr(taken, piece_size));
        const std::vector<std::byte> buffer{piece.begin(), piece.end()};
        Bytes input = buffer;
        PITSIDE_INVARIANT(parser.feed(input) >= Progress::complete || input.empty());
        taken += buffer.size() - input.size();
    }
    PITSIDE_INVARIANT(message.body.size() <= limits.max_body_size);
    if (parser.finish() == Progress::failed) return std::to_string(parser.fault().status) + parser.fault().message;

    use(message);
    std::string seen = first_line(message) + (parser.keep_alive() ? " keep " : " close ") + std::to_string(taken);
    for (const auto& [name, value] : message.headers) {
        PITSIDE_INVARIANT((name + value).find_first_of("\r\n") == std::string::npos);
        seen.append("\n").append(name).append(":").append(value);
    }
    return seen + "\n\n" + message.body;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    // Mutation would seldom find a whole valid head by itself.
    constexpr const char* request_starts[]{
        "", "POST /?a=%41 HTTP/1.1\r\nHost: h\r\n", "POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n",
        ("GET / HTTP/1.1\r\nHost: h\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
         "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n")};
    constexpr const char* response_starts[]{"", "HTTP/1.1 200 OK\r\n",
                                            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n",
                                            ("HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                                             "Sec-WebSocket-Accept: ICX+Yqv66kxgM0FcWaLWlFLwTAI=\r\n")};

    FuzzedDataProvider input{data, size};
    const bool is_request = input.ConsumeBool();
    const bool answers_head = input.ConsumeBool();
    const HttpLimits limits{input.ConsumeIntegralInRange<std::size_t>(1, 1024), input.ConsumeIntegral<std::uint8_t>()};
    const std::size_t piece_size = 1 + input.ConsumeIntegral<std::uint8_t>();
    std::string wire = input.PickValueInArray(is_request ? request_starts : response_starts);
    wire += input.ConsumeRemainingBytesAsString();

    const auto in_pieces_of = [&](std::size_t piece) {
        return is_request ? parse<HttpRequest>(wire, piece, limits)
                          : parse<HttpResponse>(wire, piece, limits, answers_head);
    };
    PITSIDE_INVARIANT(in_pieces_of(wire.size()) == in_pieces_of(piece_size));
    return 0;
}
