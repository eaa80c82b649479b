#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "pitside/base/descriptor.hpp"

namespace pitside::transport {

/// How other threads and signals reach a loop: its descriptor becomes readable, and the loop calls `deliver`.
class Mailbox {
public:
    /// Throws `std::system_error` if there is no descriptor to be had.
    Mailbox();

    /// For any thread.
    void post(std::function<void()> task);

    void on_signal(int signal, std::function<void()> handler);
    void deliver();

    /// Drops the tasks, and gives the signals their default actions back.
    void shut();

    [[nodiscard]] int descriptor() const noexcept { return bell_.get(); }

private:
    Descriptor bell_;
    std::mutex mutex_;
    std::vector<std::function<void()>> posted_;
    std::vector<std::function<void()>> running_;
    std::map<int, std::function<void()>> signal_handlers_;
};

}  // namespace pitside::transport
