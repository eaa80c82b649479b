// The fast paths must equal simdjson on any bytes, and no venue's adapter or books may crash on them.

#include "tests/feed/twins.hpp"

namespace {

using namespace pitside;
using namespace pitside::feed;

constexpr auto other_shapes = std::to_array<std::string_view>({
    okx_fast_shape,
    R"({"jsonrpc":"2.0","method":"subscription","params":{"channel":"book.X.100ms","data":{"type":"snapshot","timestamp":1,"instrument_name":"X","change_id":5,"bids":[["new",1.5,2e3]],"asks":[]}}})",
    R"({"jsonrpc":"2.0","id":1000,"result":["book.X.100ms"]})",
    R"({"arg":{"channel":"books","instId":"X"},"action":"snapshot","data":[{"asks":[["2.0","1","0","1"]],"bids":[],"ts":"1","checksum":-5,"seqId":3,"prevSeqId":-1}]})",
    R"([1,{"as":[["2.0","1.00","1.5"]],"bs":[]},{"b":[["1.0","1.00","1.5","r"]],"c":"1"},"book-10","X"])",
    R"({"channel":"book","type":"snapshot","data":[{"symbol":"X","bids":[{"price":1.0,"qty":2.00}],"asks":[],"checksum":1,"timestamp":"2030-01-01T00:00:00.5Z"}]})",
});

/// Random bytes seldom get far into a message, so most inputs are edits to a sound one: a place, an action and a byte.
std::string message_of(std::string_view input) {
    const std::size_t shape = input.empty() ? UINT8_MAX : static_cast<std::uint8_t>(input[0]) % 13;
    if (shape >= fast_shapes.size() + other_shapes.size()) return std::string{input.substr(input.empty() ? 0 : 1)};
    std::string message{shape < fast_shapes.size() ? fast_shapes[shape] : other_shapes[shape - fast_shapes.size()]};
    for (input.remove_prefix(1); input.size() >= 3; input.remove_prefix(3)) {
        const std::size_t place = static_cast<std::uint8_t>(input[0]) % (message.size() + 1);
        const auto byte = static_cast<std::uint8_t>(input[2]);
        switch (input[1] & 3) {
        case 0: message.replace(place, 1, 1, input[2]); break;
        case 1: message.insert(place, 1, input[2]); break;
        case 2: message.insert(place, 1 + byte / 32, static_cast<char>('0' + byte % 10)); break;
        default: message.erase(place, 1 + byte % 8);
        }
    }
    return message;
}

struct Deaf final : Listener {};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string message = message_of({reinterpret_cast<const char*>(data), size});
    static Twins twins;
    static Twins okx_twins{{"X"}, "okx"};
    PITSIDE_INVARIANT(twins.read(message).equal && okx_twins.read(message).equal);

    static Deaf deaf;
    static std::deque<Handler> handlers;
    for (const char* const venue : {"deribit", "okx", "kraken", "pitside"}) {
        if (handlers.size() < 4) handlers.emplace_back(Plan::of({.venue = venue, .symbols = {"X"}}).or_throw(), deaf);
    }
    for (Handler& handler : handlers) static_cast<void>(handler.on_message(0, message, {}));
    return 0;
}
