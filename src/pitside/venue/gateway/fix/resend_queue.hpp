#pragma once

#include <list>

#include "pitside/transport/io/loop.hpp"
#include "pitside/venue/gateway/fix/journal_resend.hpp"

namespace pitside::venue {

/// Runs resends on the loop's helper threads. Each needs a core, so only two run at a time, and they take turns.
class ResendQueue {
public:
    class Client {
    public:
        /// Null while it has too much unsent.
        [[nodiscard]] virtual const fix::Framer* framer_for_more() = 0;
        /// After each step. With an error, or once `resend.is_done()`, that was the last.
        virtual void on_resent(const JournalResend& resend, const IoResult<>& result) = 0;

    protected:
        ~Client() = default;
    };

    ResendQueue(transport::Loop& loop, DataDirectory directory) : loop_{loop}, directory_{std::move(directory)} {}
    ResendQueue(const ResendQueue&) = delete;
    ResendQueue& operator=(const ResendQueue&) = delete;
    ~ResendQueue();

    void add(Client& client, const JournalResend::Request& request);
    void remove(Client& client) noexcept;

    /// A client may have room for more.
    void advance();

    [[nodiscard]] std::uint64_t total() const noexcept { return total_; }

private:
    struct Job {
        /// Null once it has gone.
        Client* client = nullptr;
        std::unique_ptr<JournalResend> resend;
        Instant started;
        std::optional<transport::WorkId> work;
        IoResult<> result;
    };

    void start_step(Job& job, const fix::Framer& framer);

    transport::Loop& loop_;
    DataDirectory directory_;
    std::list<Job> running_;
    std::list<Job> waiting_;
    std::uint64_t total_ = 0;
};

}  // namespace pitside::venue
