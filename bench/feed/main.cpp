#include "bench/feed/parts.hpp"
#include "bench/support/program.hpp"

int main(int argc, char** argv) {
    using namespace pitside::bench;
    return run_program("feed", {argv, argv + argc}, [](Report& report, bool quick) {
        measure_parsing(report, quick);
        measure_racing(report, quick);
    });
}
