#include "tests/fuzz/cores.hpp"

#include "tests/venue/core/inspection.hpp"
#include "tests/venue/core/random_script.hpp"

namespace pitside::fuzz {
namespace {

constexpr int earlier_count = 60;
constexpr int later_count = 120;

std::span<const Command> whole_script() {
    static const std::vector<Command> script = test::random_script(1, earlier_count + later_count);
    return script;
}

}  // namespace

venue::Core busy_core() {
    static const std::string state = [] {
        venue::Core core{{}};
        static_cast<void>(test::events_of(core, whole_script().first(whole_script().size() - later_count)));
        return test::saved(core);
    }();
    return venue::Core::restore({}, as_bytes(state)).or_throw();
}

std::span<const Command> later_commands() { return whole_script().last(later_count); }

void check_state(const venue::Core& core) {
    const std::string state = test::saved(core);
    PITSIDE_INVARIANT(test::saved(venue::Core::restore({}, as_bytes(state)).or_throw()) == state);
}

}  // namespace pitside::fuzz
