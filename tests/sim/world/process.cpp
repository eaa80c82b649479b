#include "tests/sim/world/process.hpp"

#include <cerrno>

namespace pitside::sim {

Process::Process(Machine& machine)
    : machine_{machine},
      world_{machine.world()},
      mount_{machine.volume(), [this] { return before_disk_step(); }},
      sockets_{world_, machine.network(), machine.address(0).ip, counters_, [this] { wake(); }} {
    wake();
}

void Process::set_fuse(std::uint64_t count, std::function<void()> blow) {
    fuse_ = count;
    blow_ = std::move(blow);
}

void Process::in_background(FunctionRef<void()> work) {
    ++background_calls_;
    // Only a few, as whoever is further down the stack cannot go on until this returns.
    yields_ = {.left = 3, .percent = world_.chance().pick({3U, 15U, 50U})};
    work();
    yields_ = {};
    --background_calls_;
}

void Process::when_idle(std::function<void()> callback) {
    world_.after(background_calls_ == 0 ? 0us : 100us,
                 [this, callback = std::move(callback)] { background_calls_ == 0 ? callback() : when_idle(callback); });
}

void Process::raise(int signal) {
    const auto handler = handlers_.find(signal);
    handler == handlers_.end() ? kill() : post(handler->second);
}

void Process::random_bytes(MutableBytes into) {
    for (std::byte& each : into) each = static_cast<std::byte>(world_.chance().next());
}

void Process::post(std::function<void()> task) {
    posted_.push_back(std::move(task));
    wake();
}

transport::WorkId Process::offload(std::function<void()> work, std::function<void()> done) {
    const transport::WorkId id = jobs_.insert(std::make_unique<Job>(Job{std::move(work), std::move(done)}));
    start_job_soon(id);
    return id;
}

void Process::start_job_soon(transport::WorkId id) {
    world_.after(machine_.volume().draw_latency(), [this, id] {
        Job* const job = jobs_.find(id);
        if (job == nullptr || !alive_) return;
        // One at a time, as a job that stops at the disk may be holding a lock.
        if (std::exchange(job_running_, true)) return start_job_soon(id);
        in_background(std::exchange(job->work, {}));
        job_running_ = false;
        post([this, id] {
            if (const auto finished = jobs_.remove(id)) finished->done();
        });
    });
}

void Process::write(transport::File& file, std::uint64_t offset, Bytes bytes, transport::Sync sync,
                    std::function<void(IoResult<>)> done) {
    const WriteId id = writes_.insert(std::make_unique<Write>());
    *writes_.find(id) = {id, &dynamic_cast<Mount::File&>(file), offset, bytes, sync, std::move(done)};
    advance_write_soon(id);
}

void Process::advance_write_soon(WriteId id) {
    Volume& volume = machine_.volume();
    world_.at(std::max(now(), volume.stalled_until()) + volume.draw_latency(), [this, id] {
        Write* const write = writes_.find(id);
        if (write == nullptr || !alive_) return;
        write->advance();
        if (write->stage != Write::Stage::complete) return advance_write_soon(id);
        post([this, id] {
            if (const auto complete = writes_.remove(id)) complete->done(complete->result);
        });
    });
}

void Process::Write::advance() {
    if (stage == Stage::submitted) {
        result = file->begin_write(offset, bytes);
        stage = Stage::readable;
        return;
    }
    if (result) result = file->end_write(offset, bytes);
    if (result && sync == transport::Sync::yes) result = file->sync();
    stage = Stage::complete;
}

void Process::abandon_writes(transport::File& file) {
    writes_.for_each([&](Write& write) {
        if (write.file != &file) return;
        while (write.stage != Write::Stage::complete) write.advance();
        writes_.remove(write.id);
    });
}

void Process::resolve(const std::string& host, std::uint16_t port, Resolved done) {
    post([host, port, done = std::move(done)] {
        if (const auto address = Address::from_ip(host, port)) return done(std::vector{*address});
        done(transport::io_error(EHOSTUNREACH, "cannot look up " + host));
    });
}

bool Process::exchange(Instant deadline) {
    PITSIDE_INVARIANT(deadline == Instant::min());
    sockets_.send_queued();
    const std::size_t tasks = posted_.size();
    const bool happened = sockets_.dispatch();
    for (std::size_t count = 0; count < tasks && alive_; ++count) {
        const auto task = std::move(posted_.front());
        posted_.pop_front();
        task();
    }
    counters_.completions += tasks;
    return happened || tasks > 0;
}

void Process::wake() {
    if (!alive_ || std::exchange(woken_, true)) return;
    const Duration longest = machine_.options().turn_delay * (world_.chance().percent(1) ? 100 : 1);
    turn_at(now() + world_.chance().spread(1us, longest));
}

void Process::turn_at(Instant time) {
    if (!turns_due_.empty() && turns_due_.back() <= time) return;
    turns_due_.push_back(time);
    world_.at(time, [this] { take_turn(); });
}

void Process::take_turn() {
    turns_due_.pop_back();
    if (!alive_) return;
    if (now() < paused_until_) return turn_at(paused_until_);
    if (job_running_ && !machine_.options().turns_during_work) return turn_at(now() + 200us);
    woken_ = false;
    poll(transport::Wait::none);
    const Instant deadline = next_deadline();
    if (deadline <= now()) {
        wake();
    } else if (deadline != Instant::max() && !woken_) {
        turn_at(deadline);
    }
}

void Process::end(Sockets::Ending ending) {
    if (!std::exchange(alive_, false)) return;
    sockets_.end(ending);
    mount_.release_locks();
    if (ended_) when_idle(ended_);
}

bool Process::before_disk_step() {
    if (alive_ && yields_.left > 0 && world_.chance().percent(yields_.percent)) {
        const Yields yields = std::exchange(yields_, {});
        world_.run_for(machine_.volume().draw_latency());
        yields_ = {yields.left - 1, yields.percent};
    }
    if (alive_ && fuse_ != 0) {
        --fuse_;
        if (fuse_ == 0) std::exchange(blow_, {})();
    }
    return alive_;
}

}  // namespace pitside::sim
