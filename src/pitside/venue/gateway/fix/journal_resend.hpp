#pragma once

#include <memory>

#include "pitside/venue/gateway/fix/reports.hpp"
#include "pitside/venue/journal/data_directory.hpp"

namespace pitside::venue {

/// Makes a run of a session's messages again, by replaying the journal on a core of its own. It is for one thread at a
/// time.
class JournalResend {
public:
    struct Request {
        /// As it stands after the command `until`.
        Session session;
        Sequence until = 0;
        std::uint64_t first = 0;
        std::uint64_t last = 0;
    };

    JournalResend(DataDirectory directory, const Request& request, std::uint64_t table_seed);
    ~JournalResend();

    /// Does a bounded piece of the work, after it has restored a snapshot. It blocks.
    [[nodiscard]] IoResult<> step(const fix::Framer& framer);

    /// Gives up its core. The next step goes on from a snapshot.
    void put_aside() noexcept;

    /// What the last step wrote: messages, and gap fills for those that are not kept.
    [[nodiscard]] std::string_view messages() const noexcept { return output_.text(); }
    [[nodiscard]] bool is_done() const noexcept { return next_ > request_.last; }

    /// The messages up to this one were in a part of the journal that is deleted. Zero if none was.
    [[nodiscard]] std::uint64_t last_lost() const noexcept { return last_lost_; }

private:
    class Replay;

    [[nodiscard]] IoResult<> open();
    [[nodiscard]] IoResult<> open_at(Core core);

    DataDirectory directory_;
    Request request_;
    std::uint64_t table_seed_;
    /// The first number that is still to be sent.
    std::uint64_t next_;
    std::uint64_t last_lost_ = 0;
    fix::Output output_;
    std::unique_ptr<Replay> replay_;
};

}  // namespace pitside::venue
