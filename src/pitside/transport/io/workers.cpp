#include "pitside/transport/io/workers.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <set>

#include "pitside/base/thread.hpp"

namespace pitside::transport {

/// All that a thread touches. It shares this, because one that is stuck in a name lookup may outlive the loop.
struct Workers::Queue {
    struct Job {
        WorkId id;
        std::function<void()> work;
        std::function<void()> report;
    };

    std::shared_ptr<Mailbox> mailbox;
    std::mutex mutex;
    std::condition_variable job_added;
    std::condition_variable job_ended;
    std::deque<Job> waiting;
    std::set<WorkId> running;
    bool stopping = false;

    void serve() {
        std::unique_lock lock{mutex};
        while (true) {
            job_added.wait(lock, [this] { return stopping || !waiting.empty(); });
            if (stopping) return;
            Job job = std::move(waiting.front());
            waiting.pop_front();
            running.insert(job.id);
            lock.unlock();
            std::exchange(job.work, nullptr)();
            lock.lock();
            running.erase(job.id);
            mailbox->post(std::move(job.report));
            job_ended.notify_all();
        }
    }
};

Workers::Workers(std::shared_ptr<Mailbox> mailbox, std::size_t max_threads, AtExit at_exit)
    : queue_{std::make_shared<Queue>()}, max_threads_{max_threads}, at_exit_{at_exit} {
    queue_->mailbox = std::move(mailbox);
}

Workers::~Workers() {
    std::unique_lock lock{queue_->mutex};
    queue_->stopping = true;
    const bool wait = at_exit_ == AtExit::wait || queue_->running.empty();
    lock.unlock();
    queue_->job_added.notify_all();
    for (std::thread& thread : threads_) wait ? thread.join() : thread.detach();
}

WorkId Workers::start(std::function<void()> work, std::function<void()> done) {
    const WorkId id = callbacks_.insert(std::make_unique<std::function<void()>>(std::move(done)));
    std::unique_lock lock{queue_->mutex};
    queue_->waiting.push_back({id, std::move(work), [this, id] { finish(id); }});
    const std::size_t jobs = queue_->waiting.size() + queue_->running.size();
    lock.unlock();
    if (threads_.size() < std::min(jobs, max_threads_)) add_thread();
    queue_->job_added.notify_one();
    return id;
}

void Workers::abandon(WorkId id) {
    if (!callbacks_.remove(id)) return;
    std::unique_lock lock{queue_->mutex};
    std::erase_if(queue_->waiting, [id](const Queue::Job& job) { return job.id == id; });
    queue_->job_ended.wait(lock, [&] { return !queue_->running.contains(id); });
}

void Workers::add_thread() {
    send_to_other_cores(threads_.emplace_back([queue = queue_] { queue->serve(); }).native_handle());
}

void Workers::finish(WorkId id) {
    if (const auto done = callbacks_.remove(id); done && *done) (*done)();
}

}  // namespace pitside::transport
