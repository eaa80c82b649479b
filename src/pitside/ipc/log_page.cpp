#include "pitside/ipc/log_page.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <memory>

#include "pitside/base/text.hpp"

namespace pitside::ipc {
namespace {

struct PageHeader {
    static constexpr Word our_magic = 0x47'4f'4c'45'44'53'54'50;  // "PTSDELOG"
    static constexpr Word our_version = 1;

    Word magic = our_magic;
    Word version = our_version;
    Word number = 0;
    Word size = 0;
};
static_assert(sizeof(PageHeader) == LogPage::header_size);

Word word_for(Bytes record) noexcept {
    const Word checksum = ::crc32_z(0, reinterpret_cast<const Bytef*>(record.data()), record.size());
    return checksum << 32 | (record.size() + 1);
}

}  // namespace

LogPage::Name LogPage::name_of(std::uint64_t number) noexcept {
    Name name{};
    std::snprintf(name.data(), name.size(), "%020" PRIu64 ".page", number);
    return name;
}

Result<std::optional<LogPage::Range>> LogPage::list(const std::string& directory) {
    const std::unique_ptr<DIR, int (*)(DIR*)> entries{::opendir(directory.c_str()), ::closedir};
    if (!entries) return cannot("list", directory);
    std::optional<Range> range;
    while (const dirent* const entry = ::readdir(entries.get())) {
        const std::string_view name = entry->d_name;
        std::uint64_t number = 0;
        std::from_chars(name.begin(), name.end(), number);
        if (name != name_of(number).data()) continue;
        range = range ? Range{std::min(range->first, number), std::max(range->last, number)} : Range{number, number};
    }
    return range;
}

LogPage LogPage::create(const Descriptor& directory, const char* name, std::uint64_t number,
                        std::size_t size) noexcept {
    const Descriptor file{::openat(directory.get(), name, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)};
    if (!file || !reserve(file, size)) return {};
    Mapping mapping{file, size, true};
    if (mapping) store(mapping.data(), PageHeader{.number = number, .size = size});
    return LogPage{std::move(mapping)};
}

Result<LogPage> LogPage::open(const Descriptor& directory, const std::string& path, std::uint64_t number,
                              bool writable) {
    const Name name = name_of(number);
    const Descriptor file{::openat(directory.get(), name.data(), (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC)};
    if (!file && errno == ENOENT) return LogPage{};
    const std::string place = printable(path) + "/" + name.data();
    struct stat status{};
    if (!file || ::fstat(file.get(), &status) != 0) return cannot("open", place);
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size < smallest || size > largest) return Error{place + " is not a page of a log: its size is wrong"};
    Mapping mapping{file, size, writable};
    if (!mapping) return cannot("map", place);

    auto header = load<PageHeader>(mapping.data());
    if (header.magic == 0 && header.size == 0) {
        // The machine went down before any of this page was on the disk.
        header = {.number = number, .size = size};
        if (writable) store(mapping.data(), header);
    }
    if (header.magic != PageHeader::our_magic) return Error{place + " is not a page of a log"};
    if (header.version != PageHeader::our_version) {
        return Error{fmt::format("{} has version {}, and this release reads {}", place, header.version,
                                 PageHeader::our_version)};
    }
    if (header.number != number || header.size != size) return Error{place + " has been renamed or cut short"};
    return LogPage{std::move(mapping)};
}

LogPage::Entry LogPage::read(std::size_t offset) const noexcept {
    const Word head = acquire(word(offset));
    if (head == 0) return {Entry::Kind::nothing_yet};
    if (head == sealed) return {Entry::Kind::end_of_page};
    const std::size_t size = static_cast<std::uint32_t>(head - 1);
    if (!fits(offset, size) || word_for(payload(offset, size)) != head) return {Entry::Kind::damage};
    return {Entry::Kind::record, payload(offset, size)};
}

void LogPage::commit(std::size_t offset, std::size_t size) noexcept {
    // A larger claim, or one that was dropped, may have left bytes there.
    release(word(offset + extent_of(size)), 0);
    release(word(offset), word_for(payload(offset, size)));
}

void LogPage::cut(std::size_t offset) noexcept {
    for (; offset < size(); offset += sizeof(Word)) {
        if (acquire(word(offset)) != 0) release(word(offset), 0);
    }
}

}  // namespace pitside::ipc
