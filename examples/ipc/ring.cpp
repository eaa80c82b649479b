// `ring write NAME` sends the numbers on its standard input to `ring read NAME`, which prints them.

#include <iostream>
#include <thread>

#include "pitside/ipc/spsc_ring.hpp"

namespace {

using namespace pitside;
using namespace std::chrono_literals;

void write_numbers(ipc::Place place) {
    auto writer = ipc::SpscWriter<long>::create(place, 1024).or_throw();
    std::cout << "ready\n" << std::flush;
    for (long number = 0; std::cin >> number;) {
        while (!writer.push(number)) std::this_thread::sleep_for(1ms);
    }
}

void read_numbers(ipc::Place place) {
    auto reader = ipc::SpscReader<long>::open(place).or_throw();
    for (bool alive = true; alive; std::this_thread::sleep_for(1ms)) {
        // Asked first, so that the writer's last numbers are still read.
        alive = reader.writer_alive();
        for (; const long* const number = reader.front(); reader.pop()) std::cout << *number << '\n' << std::flush;
    }
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) throw std::runtime_error{"usage: ring write|read NAME"};
    (argv[1] == std::string_view{"write"} ? write_numbers : read_numbers)({argv[2]});
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
