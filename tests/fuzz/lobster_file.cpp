// A message file is refused by line, or gives commands that a core can run.
#include "pitside/protocol/lobster/flow.hpp"

#include "tests/fuzz/cores.hpp"
#include "tests/fuzz/target.hpp"

namespace pitside::fuzz {

std::vector<std::string> seeds() {
    return {"34200.1,1,7,100,5853300,1\n34200.2,2,7,10,5853300,1\n34200.3,4,7,20,5853300,1\n34201,3,7,70,5853300,1\n",
            "A title\r\nType;Time;Order;Size;Price;Direction\r\n1;\"34200,5\";8;100;5853301;-1\r\n5;1;0;1;1;1\r\n"};
}

void run(std::string_view input) {
    LineReader lines{"file", std::string{input}};
    auto messages = checked(lobster::read_messages(lines));
    if (!messages) return;
    const lobster::Flow flow{*std::move(messages)};
    venue::Core core{{}};
    const auto apply = [&](const Action& action) {
        const Command command{.seq = core.seq() + 1, .action = action};
        core.apply({&command, 1}, [](const Command&, Outcome outcome, std::span<const Event>) {
            PITSIDE_INVARIANT(outcome.reason != Reason::insufficient_funds);
        });
    };
    for (const Action& action : flow.setup(core.catalog())) apply(action);
    flow.visit_steps(flow.parties(core.catalog()).value(), [&](const lobster::Step& step) { apply(step.action); });
    check_state(core);
}

}  // namespace pitside::fuzz
