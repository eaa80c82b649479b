#pragma once

#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "pitside/transport/io/loop.hpp"
#include "pitside/transport/io/mailbox.hpp"
#include "pitside/transport/io/slots.hpp"

namespace pitside::transport {

/// Threads for a loop's blocking work, started as they are needed. Only the loop's thread calls these.
class Workers {
public:
    /// What the destructor does about work that has begun.
    enum class AtExit : bool { wait, leave };

    Workers(std::shared_ptr<Mailbox> mailbox, std::size_t max_threads, AtExit at_exit);
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;
    ~Workers();

    WorkId start(std::function<void()> work, std::function<void()> done);
    void abandon(WorkId id);

private:
    struct Queue;

    void add_thread();
    void finish(WorkId id);

    std::shared_ptr<Queue> queue_;
    Slots<WorkId, std::function<void()>> callbacks_;
    std::vector<std::thread> threads_;
    std::size_t max_threads_;
    AtExit at_exit_;
};

}  // namespace pitside::transport
