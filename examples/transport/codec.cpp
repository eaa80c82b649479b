// The WebSocket codec with no socket and no loop: writes a frame, and reads it back a byte at a time.
#include <iostream>
#include <vector>

#include "pitside/transport/websocket/reader.hpp"

using namespace pitside;
using namespace pitside::transport;

int main() {
    const Frame frame{Opcode::text, as_bytes("hello")};
    std::vector<std::byte> wire(frame.size());
    frame.write_to(wire.data());

    MessageReader reader{Role::client, 1024};
    for (std::byte& byte : wire) {
        MutableBytes input{&byte, 1};
        const MessageReader::Item item = reader.next(input);
        if (item.kind == MessageReader::Kind::text) std::cout << as_text(item.payload) << '\n';
    }
}
