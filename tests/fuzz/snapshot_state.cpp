// A saved state is refused, or else is one that a core can go on from.
#include "tests/fuzz/cores.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/venue/core/inspection.hpp"

namespace pitside::fuzz {

std::vector<std::string> seeds() {
    return {test::saved(venue::Core{{}}), test::saved(busy_core()), read_file("tests/venue/core/saved_state_v1.bin")};
}

void run(std::string_view input) {
    auto core = checked(venue::Core::restore({}, as_bytes(input)));
    if (!core) return;
    check_state(*core);
    static_cast<void>(test::events_of(*core, later_commands().first(20)));
    check_state(*core);
}

}  // namespace pitside::fuzz
