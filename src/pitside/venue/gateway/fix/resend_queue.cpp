#include "pitside/venue/gateway/fix/resend_queue.hpp"

#include "pitside/transport/io/random.hpp"

namespace pitside::venue {
namespace {

constexpr std::size_t max_running = 2;

/// How long a resend whose client has stopped reading keeps others waiting.
constexpr std::chrono::seconds longest_turn{5};

}  // namespace

ResendQueue::~ResendQueue() {
    for (const Job& job : running_) {
        if (job.work) loop_.abandon(*job.work);
    }
}

void ResendQueue::add(Client& client, const JournalResend::Request& request) {
    ++total_;
    waiting_.push_back(
        {&client, std::make_unique<JournalResend>(directory_, request, transport::random_value<std::uint64_t>(loop_))});
    advance();
}

void ResendQueue::remove(Client& client) noexcept {
    waiting_.remove_if([&](const Job& job) { return job.client == &client; });
    for (Job& job : running_) {
        if (job.client == &client) job.client = nullptr;
    }
}

void ResendQueue::advance() {
    if (running_.empty() && waiting_.empty()) return;
    const Instant now = loop_.now();
    running_.remove_if([](const Job& job) { return job.client == nullptr && !job.work; });
    const auto stalled = std::ranges::find_if(running_, [&](const Job& job) {
        return !job.work && now - job.started > longest_turn && job.client->framer_for_more() == nullptr;
    });
    if (stalled != running_.end() && !waiting_.empty()) {
        stalled->resend->put_aside();
        waiting_.splice(waiting_.end(), running_, stalled);
    }
    while (running_.size() < max_running && !waiting_.empty()) {
        waiting_.front().started = now;
        running_.splice(running_.end(), waiting_, waiting_.begin());
    }
    for (Job& job : running_) {
        if (job.work) continue;
        if (const fix::Framer* const framer = job.client->framer_for_more()) start_step(job, *framer);
    }
}

void ResendQueue::start_step(Job& job, const fix::Framer& framer) {
    job.work = loop_.offload([&job, framer] { job.result = job.resend->step(framer); },
                             [this, &job] {
                                 Client* const client = job.client;
                                 if (!job.result || job.resend->is_done()) job.client = nullptr;
                                 // It still counts as working, so that no call of the client's can destroy it.
                                 if (client != nullptr) client->on_resent(*job.resend, job.result);
                                 job.work.reset();
                                 advance();
                             });
}

}  // namespace pitside::venue
