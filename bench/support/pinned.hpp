#pragma once

namespace pitside::bench {

/// Keeps this thread on one core, until it is destroyed.
class Pinned {
public:
    /// The last two cores that the process was given.
    enum class As { load, measured };

    explicit Pinned(As role);
    Pinned(const Pinned&) = delete;
    Pinned& operator=(const Pinned&) = delete;
    ~Pinned();
};

}  // namespace pitside::bench
