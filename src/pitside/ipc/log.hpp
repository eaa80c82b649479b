#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "pitside/base/bytes.hpp"
#include "pitside/base/result.hpp"

// A log of records in a directory of memory-mapped pages, with one writer and any number of readers, in any process.
// A committed record outlives the writer's process at once, and the machine after `sync`.
namespace pitside::ipc {

struct LogOptions {
    /// Of each new page: a multiple of 8, from 128 bytes to 1 GiB. A record can be 48 bytes less.
    std::size_t page_size = 4 << 20;
};

/// For one thread.
class LogWriter {
public:
    /// Makes the directory, or goes on after its last whole record. Fails while another writer has it.
    [[nodiscard]] static Result<LogWriter> open(const std::string& directory, LogOptions options = {});

    LogWriter(LogWriter&&) noexcept;
    LogWriter& operator=(LogWriter&&) noexcept;
    ~LogWriter();

    /// Room for the next record, aligned to 8, to be filled in place. It makes no system call unless the page is full,
    /// and never allocates. Fails if the record is larger than a page can hold, or no new page can be made.
    [[nodiscard]] Result<MutableBytes> claim(std::size_t size);

    /// Shows the first `size` bytes of the claim to readers. A claim that is never committed leaves no trace.
    void commit(std::size_t size) noexcept;

    [[nodiscard]] Status append(Bytes record);

    /// Makes the next page ahead of need, if that is not done yet. Call it off the hot path.
    [[nodiscard]] Status prepare();

    /// Blocks until all that is committed is on the disk.
    [[nodiscard]] Status sync();

    /// The number of the page being written, from 0.
    [[nodiscard]] std::uint64_t page() const noexcept;

    /// Deletes the pages before that one. A reader that still needed them gets an error.
    [[nodiscard]] Status drop_before(std::uint64_t page);

private:
    struct State;
    explicit LogWriter(std::unique_ptr<State> state) noexcept;
    std::unique_ptr<State> state_;
};

/// For one thread. It never holds the writer up.
class LogReader {
public:
    /// At the oldest record that is kept.
    [[nodiscard]] static Result<LogReader> open(const std::string& directory);

    LogReader(LogReader&&) noexcept;
    LogReader& operator=(LogReader&&) noexcept;
    ~LogReader();

    /// The next record, which lives until the next call; or nothing if there is none yet. Damage is an error that
    /// names the page and the offset.
    [[nodiscard]] Result<std::optional<Bytes>> next();

    /// Whether any writer has the log open now. It costs a system call.
    [[nodiscard]] bool writer_alive() const noexcept;

private:
    struct State;
    explicit LogReader(std::unique_ptr<State> state) noexcept;
    std::unique_ptr<State> state_;
};

}  // namespace pitside::ipc
