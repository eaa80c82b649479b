#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "pitside/transport/io/loop.hpp"
#include "pitside/venue/journal/atomic_file.hpp"
#include "pitside/venue/journal/options.hpp"
#include "pitside/venue/journal/recovery.hpp"

namespace pitside::venue {

/// The size of a journal's first segment, and of the first after a full disk.
[[nodiscard]] std::uint32_t first_segment_size(const JournalOptions& options) noexcept;

/// With its header and padding.
[[nodiscard]] std::size_t largest_batch_in(std::size_t segment_size) noexcept;

/// Appends a segment's first block.
void append_segment_header(AtomicFile& file, SegmentHeader header);

/// A segment that is open for writing.
struct OpenSegment {
    SegmentHeader header;
    std::shared_ptr<transport::File> file;
};

/// Does the writer's slow work off the loop's thread: keeps a zeroed segment ready, and the manifest up to date.
class SegmentSupply {
public:
    /// Opens the tail's segments, or throws. `changed` is called when a segment gets ready, or could not be made.
    SegmentSupply(transport::Loop& loop, const DataDirectory& directory, const JournalOptions& options,
                  const Tail& tail, std::function<void()> changed);
    SegmentSupply(const SegmentSupply&) = delete;
    SegmentSupply& operator=(const SegmentSupply&) = delete;
    /// Waits for work that has begun.
    ~SegmentSupply();

    [[nodiscard]] bool has_segment() const noexcept { return !ready_.empty(); }

    /// No segment is ready, and the last try to make one failed. It tries again by itself.
    [[nodiscard]] bool exhausted() const noexcept { return failing_; }

    /// Needs `has_segment()`.
    [[nodiscard]] OpenSegment take();

    /// Gives up the segment that is being made, and makes no more.
    void stop_making() noexcept;

    /// Syncs `files`, and then notes `synced` in the manifest. Only a failed sync is a failure. One at a time.
    void settle(std::vector<std::shared_ptr<transport::File>> files, Position synced,
                std::function<void(IoResult<>)> done);

private:
    class Workshop;

    void make_next();
    void on_made(IoResult<OpenSegment> segment);

    transport::Loop& loop_;
    JournalOptions options_;
    std::function<void()> changed_;
    std::unique_ptr<Workshop> workshop_;
    transport::WorkId making_{};
    transport::WorkId settling_{};
    std::deque<OpenSegment> ready_;
    SegmentHeader newest_;
    bool failing_ = false;
    transport::Timer retry_;
};

}  // namespace pitside::venue
