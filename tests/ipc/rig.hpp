#pragma once

#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <string>
#include <thread>
#include <vector>

#include "pitside/base/bytes.hpp"
#include "pitside/base/invariant.hpp"

namespace pitside::ipc {

/// One that no other run of the tests is using.
inline std::string unique_name() {
    static int count = 0;
    return "test-" + std::to_string(::getpid()) + "-" + std::to_string(++count);
}

/// Record `number`: from 8 to `longest` bytes, each of which depends on the number that it starts with.
inline std::vector<std::byte> record_of(std::uint64_t number, std::size_t longest) {
    std::vector<std::byte> record(8 + number * 37 % (longest - 7));
    for (std::size_t i = 0; i < record.size(); ++i) record[i] = static_cast<std::byte>(number * 131 + i);
    store(record.data(), number);
    return record;
}

inline bool is_record(Bytes bytes, std::uint64_t number, std::size_t longest) {
    return as_text(bytes) == as_text(record_of(number, longest));
}

/// Waits for something that converts to true.
auto await(auto attempt) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{1};
    while (true) {
        if (auto result = attempt()) return result;
        PITSIDE_INVARIANT(std::chrono::steady_clock::now() < deadline);
        std::this_thread::sleep_for(std::chrono::microseconds{20});
    }
}

/// A process that runs `work` until it is killed, and never cleans up.
class Child {
public:
    explicit Child(auto work) : pid_{::fork()} {
        if (pid_ != 0) return;
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        work();
        ::_exit(1);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() { kill(); }

    void kill() {
        if (pid_ <= 0) return;
        ::kill(pid_, SIGKILL);
        ::waitpid(pid_, nullptr, 0);
        pid_ = 0;
    }

private:
    pid_t pid_;
};

}  // namespace pitside::ipc
