#include "bench/sink/services.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "pitside/venue/history/postgres/connection.hpp"

namespace pitside::bench {

Services::Services()
    : folder_{std::filesystem::temp_directory_path() / fmt::format("pitside-bench-sink-{}", ::getpid())},
      host_{fmt::format("127.77.{}.{}", ::getpid() / 250 % 250 + 1, ::getpid() % 250 + 1)} {
    std::filesystem::create_directory(folder_);
    using Words = std::vector<std::string>;
    kafka_.emplace(Words{"scripts/local_kafka.sh", folder_ / "kafka", host_, "19092", "19093"},
                   Process::Options{folder_ / "kafka.log"});
    postgres_.emplace(Words{"scripts/local_postgres.sh", folder_ / "postgres", host_, "54320"},
                      Process::Options{folder_ / "postgres.log"});
    wait_until("Kafka and PostgreSQL", [this] {
        if (!kafka_->running() || !postgres_->running()) {
            throw std::runtime_error{"Kafka or PostgreSQL did not start; their logs are in " + folder_.string()};
        }
        return venue::history::postgres::Connection{url(), {}}.status() &&
               Process{{"kcat", "-L", "-m", "2", "-b", brokers()}, {folder_ / "kcat.log"}}.wait();
    });
}

Services::~Services() {
    kafka_.reset();
    postgres_->signal(SIGQUIT);
    postgres_->wait();
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

void wait_until(std::string_view what, FunctionRef<bool()> holds) {
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + 10min;
    while (!holds()) {
        if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error{fmt::format("gave up on {}", what)};
        std::this_thread::sleep_for(20ms);
    }
}

}  // namespace pitside::bench
