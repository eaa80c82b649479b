#include "tests/sim/world/world.hpp"

#include <fmt/core.h>

#include <tuple>

#include "pitside/base/invariant.hpp"
#include "pitside/base/log.hpp"

namespace pitside::sim {
namespace {

World* present_world = nullptr;

constexpr auto later = [](const auto& a, const auto& b) {
    return std::tie(a.time, a.order) > std::tie(b.time, b.order);
};

void note_log_line(std::string_view level, std::string_view message) {
    if (present_world != nullptr) present_world->note(fmt::format("    {}: {}", level, message));
}

}  // namespace

World::World(std::uint64_t seed, std::FILE* diary) : chance_{seed}, diary_{diary} {
    PITSIDE_INVARIANT(present_world == nullptr);
    present_world = this;
}

World::~World() { present_world = nullptr; }

void World::at(Instant time, std::function<void()> event) {
    agenda_.push_back({std::max(time, now_), added_++, std::move(event)});
    std::ranges::push_heap(agenda_, later);
}

bool World::run_until(FunctionRef<bool()> done, Duration timeout) {
    const Instant deadline = now_ + timeout;
    while (!done()) {
        if (agenda_.empty() || agenda_.front().time > deadline) {
            now_ = std::max(now_, deadline);
            return done();
        }
        std::ranges::pop_heap(agenda_, later);
        const Due due = std::move(agenda_.back());
        agenda_.pop_back();
        now_ = due.time;
        mix(age().count());
        due.event();
    }
    return true;
}

void World::run_for(Duration duration) {
    run_until([] { return false; }, duration);
}

void World::record(Bytes bytes) noexcept { mix(std::hash<std::string_view>{}(as_text(bytes))); }

void World::note(std::string_view text) {
    record(as_bytes(text));
    if (diary_ != nullptr) fmt::print(diary_, "{:10.6f} {}\n", std::chrono::duration<double>{age()}.count(), text);
}

}  // namespace pitside::sim

// The linker takes these in place of the product's own, which read the real clock.
void pitside::log::info(std::string_view message) { sim::note_log_line("info", message); }
void pitside::log::warning(std::string_view message) { sim::note_log_line("warning", message); }
void pitside::log::error(std::string_view message) { sim::note_log_line("error", message); }
