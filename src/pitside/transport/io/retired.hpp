#pragma once

#include <memory>
#include <vector>

#include "pitside/transport/io/loop.hpp"

namespace pitside::transport {

/// Destroys objects at the end of the turn, when none of their callbacks is on the stack any more.
template <class T>
class Retired {
public:
    explicit Retired(Loop& loop) : sweep_{loop, [this] { objects_.clear(); }} {}

    void add(std::unique_ptr<T> object) {
        objects_.push_back(std::move(object));
        sweep_.request();
    }

private:
    std::vector<std::unique_ptr<T>> objects_;
    TurnEnd sweep_;
};

}  // namespace pitside::transport
