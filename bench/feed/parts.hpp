#pragma once

#include "bench/support/report.hpp"

namespace pitside::bench {

void measure_parsing(Report& report, bool quick);
void measure_racing(Report& report, bool quick);

}  // namespace pitside::bench
