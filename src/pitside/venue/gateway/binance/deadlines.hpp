#pragma once

#include <deque>
#include <memory>

#include "pitside/transport/io/loop.hpp"

namespace pitside::venue::binance_door {

class Call;

/// Gives up on the calls that wait too long for the journal, the cluster or history.
class Deadlines {
public:
    Deadlines(transport::Loop& loop, Duration timeout);

    void watch(std::shared_ptr<Call> call);

private:
    void on_timer();

    transport::Loop& loop_;
    Duration timeout_;
    std::deque<std::pair<Instant, std::shared_ptr<Call>>> calls_;
    transport::Timer timer_;
};

}  // namespace pitside::venue::binance_door
