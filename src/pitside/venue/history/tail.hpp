#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "pitside/model/ids.hpp"

namespace pitside::venue::history {

/// What a `Tail` held at one moment. Any thread may read it, but it must be destroyed on the tail's own.
template <class Record>
struct TailView {
    /// Every record of a later command is here.
    Sequence horizon = 0;
    /// Oldest first.
    std::vector<std::span<const Record>> runs;
    std::vector<std::shared_ptr<const void>> owners;
};

/// The latest records of one kind. Adding one is a copy and no more: there is no index to keep, because a record never
/// changes, and so another thread can search a view.
template <class Record>
class Tail {
public:
    /// It holds at least the last `capacity` records, and a sixteenth more at the most.
    explicit Tail(std::size_t capacity) : chunk_size_{(capacity + chunk_count - 1) / chunk_count} { add_chunk(); }

    void add(const Record& record) {
        if (newest_->size() == chunk_size_) [[unlikely]]
            add_chunk();
        newest_->push_back(record);
    }

    /// It was not shown the commands up to `seq`.
    void start_after(Sequence seq) noexcept { horizon_ = std::max(horizon_, seq); }

    [[nodiscard]] TailView<Record> view() const {
        TailView<Record> view{.horizon = horizon_, .owners = {chunks_.begin(), chunks_.end()}};
        for (const auto& chunk : chunks_) view.runs.emplace_back(*chunk);
        return view;
    }

private:
    static constexpr std::size_t chunk_count = 16;
    using Chunk = std::vector<Record>;

    [[gnu::noinline]] void add_chunk() {
        std::shared_ptr<Chunk> chunk;
        if (chunks_.size() > chunk_count) {
            chunk = std::move(chunks_.front());
            chunks_.erase(chunks_.begin());
            start_after(chunk->back().place.seq);
        }
        if (chunk.use_count() != 1) chunk = std::make_shared<Chunk>();  // there is none to reuse, or a view has it
        chunk->clear();
        chunk->reserve(chunk_size_);
        newest_ = chunks_.emplace_back(std::move(chunk)).get();
    }

    std::size_t chunk_size_;
    std::vector<std::shared_ptr<Chunk>> chunks_;
    Chunk* newest_ = nullptr;
    Sequence horizon_ = 0;
};

}  // namespace pitside::venue::history
