// The filter in front of lwIP, and a port's settings, one `key=value` a line.
#include "pitside/transport/http/message.hpp"
#include "pitside/transport/io/dpdk/frame_filter.hpp"
#include "pitside/transport/io/dpdk/settings.hpp"

#include "tests/fuzz/target.hpp"

namespace pitside::fuzz {

std::vector<std::string> seeds() {
    return {"port=net_af_packet0,iface=eth1\naddress=10.0.0.2/24\ngateway=10.0.0.1\narguments=--no-huge\nbuffers=2047",
            "port=0000:3b:00.1\naddress=10.0.0.2/8", std::string(12, 'x') + '\x08' + std::string(21, '\0')};
}

void run(std::string_view input) {
    using namespace transport;
    static_cast<void>(dpdk::is_for_stack(as_bytes(input), {.ip = {10, 0, 0, 2}}));

    dpdk::Settings settings;
    for (const std::string_view line : split_items(input, '\n')) {
        const std::size_t equals = line.find('=');
        static_cast<void>(checked(settings.set(line.substr(0, equals), line.substr(equals + 1))));
    }
    if (checked(validate(settings))) PITSIDE_INVARIANT(!start_up_arguments(settings, 0).empty());
}

}  // namespace pitside::fuzz
