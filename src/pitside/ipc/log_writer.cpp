#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "pitside/base/log.hpp"
#include "pitside/base/text.hpp"
#include "pitside/ipc/log.hpp"
#include "pitside/ipc/log_page.hpp"

namespace pitside::ipc {

struct LogWriter::State {
    static constexpr const char* spare_name = "spare";

    std::string path;
    std::size_t page_size = 0;
    Descriptor directory;
    Descriptor lock;
    /// Empty once it is sealed, until the next is in place.
    LogPage page;
    LogPage spare;
    std::size_t offset = LogPage::header_size;
    std::uint64_t first = 0;
    std::uint64_t next = 0;
    std::uint64_t first_unsynced = 0;

    Status prepare() {
        if (!spare) spare = LogPage::create(directory, spare_name, next, page_size);
        return spare ? Status{} : cannot("add a page to", path);
    }

    /// The seal comes first, so that wherever the process dies, only the last page can be open.
    Status turn_page() {
        if (Status prepared = prepare(); !prepared) return prepared;
        if (page) std::exchange(page, {}).seal(offset);
        if (::renameat(directory.get(), spare_name, directory.get(), LogPage::name_of(next).data()) != 0) {
            return cannot("add a page to", path);
        }
        page = std::exchange(spare, {});
        offset = LogPage::header_size;
        ++next;
        return {};
    }

    Status resume(LogPage::Range pages) {
        auto last = LogPage::open(directory, path, pages.last, true);
        if (!last) return last.error();
        if (!*last) return cannot("open the last page of", path);
        first = first_unsynced = pages.first;
        next = pages.last + 1;
        using Kind = LogPage::Entry::Kind;
        LogPage::Entry entry = last->read(offset);
        for (; entry.kind == Kind::record; entry = last->read(offset)) offset += LogPage::extent_of(entry.bytes.size());
        if (entry.kind == Kind::end_of_page) return turn_page();
        if (entry.kind == Kind::damage) {
            log::warning(fmt::format("{}/{} is cut at byte {}, where a record is not whole", path,
                                     LogPage::name_of(pages.last).data(), offset));
        }
        page = *std::move(last);
        page.cut(offset);
        return {};
    }
};

Result<LogWriter> LogWriter::open(const std::string& directory, LogOptions options) {
    const std::size_t size = options.page_size;
    if (size < LogPage::smallest || size > LogPage::largest || size % sizeof(Word) != 0) {
        return Error{fmt::format("a log's page cannot have {} bytes: use a multiple of 8 from 128 to 1 GiB", size)};
    }
    if (::mkdir(directory.c_str(), 0700) != 0 && errno != EEXIST) return cannot("create", directory);
    auto state = std::make_unique<State>(State{directory, size});
    state->directory = Descriptor{::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (!state->directory) return cannot("open", directory);
    state->lock = Descriptor{::openat(state->directory.get(), "lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
    if (!state->lock) return cannot("write to", directory);
    if (!take_role(state->lock, Role::writer)) return Error{printable(directory) + " has a writer already"};

    const auto pages = LogPage::list(directory);
    if (!pages) return pages.error();
    if (const Status ready = *pages ? state->resume(**pages) : state->turn_page(); !ready) return ready.error();
    return LogWriter{std::move(state)};
}

LogWriter::LogWriter(std::unique_ptr<State> state) noexcept : state_{std::move(state)} {}
LogWriter::LogWriter(LogWriter&&) noexcept = default;
LogWriter& LogWriter::operator=(LogWriter&&) noexcept = default;
LogWriter::~LogWriter() = default;

Result<MutableBytes> LogWriter::claim(std::size_t size) {
    State& log = *state_;
    if (!log.page.fits(log.offset, size)) [[unlikely]] {
        const std::size_t most = log.page_size - LogPage::header_size - 2 * sizeof(Word);
        if (size > most) return Error{fmt::format("a record of {} bytes is more than a page's {}", size, most)};
        if (const Status turned = log.turn_page(); !turned) return turned.error();
    }
    return log.page.payload(log.offset, size);
}

void LogWriter::commit(std::size_t size) noexcept {
    PITSIDE_INVARIANT(state_->page.fits(state_->offset, size));
    state_->page.commit(state_->offset, size);
    state_->offset += LogPage::extent_of(size);
}

Status LogWriter::append(Bytes record) {
    const auto room = claim(record.size());
    if (!room) return room.error();
    std::ranges::copy(record, room->begin());
    commit(record.size());
    return {};
}

Status LogWriter::prepare() { return state_->prepare(); }

Status LogWriter::sync() {
    State& log = *state_;
    for (std::uint64_t number = std::max(log.first, log.first_unsynced); number < log.next; ++number) {
        const Descriptor file{::openat(log.directory.get(), LogPage::name_of(number).data(), O_RDONLY | O_CLOEXEC)};
        if (!file || ::fdatasync(file.get()) != 0) return cannot("sync", log.path);
    }
    if (::fsync(log.directory.get()) != 0) return cannot("sync", log.path);
    log.first_unsynced = page();
    return {};
}

std::uint64_t LogWriter::page() const noexcept { return state_->next - 1; }

Status LogWriter::drop_before(std::uint64_t page) {
    for (State& log = *state_; log.first < std::min(page, this->page()); ++log.first) {
        if (::unlinkat(log.directory.get(), LogPage::name_of(log.first).data(), 0) != 0 && errno != ENOENT) {
            return cannot("delete a page of", log.path);
        }
    }
    return {};
}

}  // namespace pitside::ipc
