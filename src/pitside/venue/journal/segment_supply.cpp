#include "pitside/venue/journal/segment_supply.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <mutex>

#include "pitside/base/log.hpp"

namespace pitside::venue {
namespace {

template <class T>
transport::WorkId offload(transport::Loop& loop, std::function<IoResult<T>()> work,
                          std::function<void(IoResult<T>)> done) {
    const auto result = std::make_shared<IoResult<T>>();
    return loop.offload([result, work = std::move(work)] { *result = work(); },
                        [result, done = std::move(done)] { done(std::move(*result)); });
}

}  // namespace

std::uint32_t first_segment_size(const JournalOptions& options) noexcept {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(1 << 20, round_down(options.segment_bytes, block_size)));
}

std::size_t largest_batch_in(std::size_t segment_size) noexcept {
    return std::clamp<std::size_t>(round_down(segment_size / 4, block_size), block_size, BatchHeader::max_length);
}

void append_segment_header(AtomicFile& file, SegmentHeader header) {
    header.checksum = header.computed_checksum();
    file.append(bytes_of(header));
    file.append_zeros(first_batch_offset - sizeof header);
}

/// The part that helper threads touch.
class SegmentSupply::Workshop {
public:
    Workshop(DataDirectory directory, Durability durability)
        : directory_{std::move(directory)},
          durable_{durability == Durability::sync},
          manifest_{read_manifest(directory_).or_throw().value_or(Manifest{})} {}

    void stop_making() noexcept { making_ = false; }
    [[nodiscard]] bool making() const noexcept { return making_; }

    [[nodiscard]] IoResult<OpenSegment> open(const SegmentHeader& header) const {
        auto file = directory_.open(
            directory_.path(live_segments, header.number),
            {.access = transport::OpenOptions::Access::write, .direct = durable_, .synced_writes = durable_});
        if (!file) return file.error();
        return OpenSegment{header, std::move(*file)};
    }

    /// Written zeros, unlike a hole or `fallocate`, leave a commit no metadata to sync.
    [[nodiscard]] IoResult<OpenSegment> make(const SegmentHeader& header) {
        AtomicFile file{directory_, directory_.path(live_segments, header.number), {.direct = durable_}};
        append_segment_header(file, header);
        while (file.size() < header.size && !file.failed()) {
            if (!making_) return IoError{ECANCELED, "the journal is closing"};
            file.append_zeros(std::min<std::uint64_t>(AtomicFile::piece_size, header.size - file.size()));
        }
        if (auto made = file.commit(); !made) return made.error();
        const std::lock_guard lock{mutex_};
        manifest_.newest_segment = header.number;
        if (auto noted = update_manifest(directory_, manifest_); !noted) return noted.error();
        return open(header);
    }

    [[nodiscard]] IoResult<> settle(const std::vector<std::shared_ptr<transport::File>>& files, Position synced) {
        for (const auto& file : files) {
            if (auto done = file->sync(); !done) return done;
        }
        const std::lock_guard lock{mutex_};
        if (synced <= manifest_.synced) return {};
        manifest_.synced = synced;
        if (auto noted = update_manifest(directory_, manifest_); !noted) log::warning(noted.error().message);
        return {};
    }

private:
    DataDirectory directory_;
    bool durable_;
    Manifest manifest_;
    std::mutex mutex_;  // for the manifest
    std::atomic<bool> making_ = true;
};

SegmentSupply::SegmentSupply(transport::Loop& loop, const DataDirectory& directory, const JournalOptions& options,
                             const Tail& tail, std::function<void()> changed)
    : loop_{loop},
      options_{options},
      changed_{std::move(changed)},
      workshop_{std::make_unique<Workshop>(directory, options.durability)},
      newest_{tail.segments.back().header},
      retry_{loop, [this] { make_next(); }} {
    for (const Tail::Segment& segment : tail.segments) ready_.push_back(workshop_->open(segment.header).or_throw());
}

SegmentSupply::~SegmentSupply() {
    stop_making();
    loop_.abandon(making_);
    loop_.abandon(settling_);
}

OpenSegment SegmentSupply::take() {
    OpenSegment segment = std::move(ready_.front());
    ready_.pop_front();
    if (ready_.empty()) make_next();
    return segment;
}

void SegmentSupply::stop_making() noexcept {
    workshop_->stop_making();
    retry_.cancel();
}

void SegmentSupply::settle(std::vector<std::shared_ptr<transport::File>> files, Position synced,
                           std::function<void(IoResult<>)> done) {
    const auto work = [workshop = workshop_.get(), files = std::move(files), synced] {
        return workshop->settle(files, synced);
    };
    settling_ = offload<std::monostate>(loop_, work, std::move(done));
}

void SegmentSupply::make_next() {
    const std::uint64_t doubled = std::min(2 * std::uint64_t{newest_.size}, options_.segment_bytes);
    SegmentHeader header = newest_;
    ++header.number;
    header.size = std::max(first_segment_size(options_),
                           failing_ ? 0 : static_cast<std::uint32_t>(round_down(doubled, block_size)));
    making_ = offload<OpenSegment>(
        loop_, [workshop = workshop_.get(), header] { return workshop->make(header); },
        [this](IoResult<OpenSegment> segment) { on_made(std::move(segment)); });
}

void SegmentSupply::on_made(IoResult<OpenSegment> segment) {
    if (segment) {
        if (failing_) log::info("there is room for the journal again");
        newest_ = segment->header;
        ready_.push_back(std::move(*segment));
    } else if (workshop_->making()) {
        if (!failing_) {
            log::error(fmt::format("{}; once the present segment is used up, commands are refused until there is room",
                                   segment.error().message));
        }
        retry_.start_after(failing_ ? options_.settle_interval : Duration{});
    }
    failing_ = ready_.empty();
    changed_();
}

}  // namespace pitside::venue
