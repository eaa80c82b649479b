#include <fcntl.h>
#include <fmt/core.h>

#include "pitside/base/text.hpp"
#include "pitside/ipc/log.hpp"
#include "pitside/ipc/log_page.hpp"

namespace pitside::ipc {

struct LogReader::State {
    std::string path;
    Descriptor directory;
    /// Empty until the writer has put it in place.
    LogPage page;
    std::uint64_t number = 0;
    std::size_t offset = LogPage::header_size;

    [[nodiscard]] Error fault(std::string_view what) const {
        return {fmt::format("{}/{} {}", printable(path), LogPage::name_of(number).data(), what)};
    }

    /// Whether the page is there yet.
    Result<bool> open_page() {
        // Listed first: a page that is missing after a later one was seen is gone, not yet to come.
        const auto pages = LogPage::list(path);
        if (!pages) return pages.error();
        auto opened = LogPage::open(directory, path, number, false);
        if (!opened) return opened.error();
        page = *std::move(opened);
        if (!page && *pages && (*pages)->last > number) return fault("was deleted before it was read");
        return static_cast<bool>(page);
    }
};

Result<LogReader> LogReader::open(const std::string& directory) {
    Descriptor opened{::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (!opened) return cannot("open", directory);
    const auto pages = LogPage::list(directory);
    if (!pages) return pages.error();
    return LogReader{std::make_unique<State>(State{directory, std::move(opened), {}, *pages ? (*pages)->first : 0})};
}

LogReader::LogReader(std::unique_ptr<State> state) noexcept : state_{std::move(state)} {}
LogReader::LogReader(LogReader&&) noexcept = default;
LogReader& LogReader::operator=(LogReader&&) noexcept = default;
LogReader::~LogReader() = default;

Result<std::optional<Bytes>> LogReader::next() {
    for (State& log = *state_;; ++log.number) {
        if (!log.page) {
            const auto there = log.open_page();
            if (!there) return there.error();
            if (!*there) return {};
        }
        using enum LogPage::Entry::Kind;
        switch (const LogPage::Entry entry = log.page.read(log.offset); entry.kind) {
        case record: log.offset += LogPage::extent_of(entry.bytes.size()); return std::optional{entry.bytes};
        case nothing_yet: return {};
        case damage: return log.fault(fmt::format("is damaged at byte {}", log.offset));
        case end_of_page: log.page = {}; log.offset = LogPage::header_size;
        }
    }
}

bool LogReader::writer_alive() const noexcept {
    const Descriptor lock{::openat(state_->directory.get(), "lock", O_RDONLY | O_CLOEXEC)};
    return lock && role_is_taken(lock, Role::writer);
}

}  // namespace pitside::ipc
