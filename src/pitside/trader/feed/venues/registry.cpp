#include <fmt/format.h>

#include "pitside/trader/feed/adapter.hpp"

namespace pitside::feed {

// Each is defined in the file of its name.
Venue binance_venue();
Venue binance_futures_venue();
Venue deribit_venue();
Venue kraken_venue();
Venue native_venue();
Venue okx_venue();

Result<Venue> venue_named(std::string_view name) {
    std::vector<std::string_view> names;
    for (const Venue& venue :
         {binance_venue(), binance_futures_venue(), deribit_venue(), okx_venue(), kraken_venue(), native_venue()}) {
        if (equal_ignoring_case(name, venue.name)) return venue;
        names.push_back(venue.name);
    }
    return Error{fmt::format("{} is no venue: there are {}, and shm:NAME{}", quote(name), fmt::join(names, ", "),
                             suggestion(name, names))};
}

}  // namespace pitside::feed
