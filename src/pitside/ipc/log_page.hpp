#pragma once

#include <array>
#include <optional>
#include <string>

#include "pitside/ipc/mapped_file.hpp"
#include "pitside/ipc/words.hpp"

namespace pitside::ipc {

/// One file of a mapped log: a header, then records. A record is a word (its size plus one, and above that a CRC-32 of
/// its bytes) and its bytes, padded to 8. The word is written last, and the word after the last record is zero, or
/// `sealed` once the log goes on in the next page.
class LogPage {
public:
    static constexpr std::size_t header_size = 32;
    static constexpr std::size_t smallest = 128;
    static constexpr std::size_t largest = 1 << 30;
    static constexpr Word sealed = ~Word{0};

    /// A number of 20 digits and ".page".
    using Name = std::array<char, 26>;
    [[nodiscard]] static Name name_of(std::uint64_t number) noexcept;

    struct Range {
        std::uint64_t first = 0;
        std::uint64_t last = 0;
    };
    /// The numbers of a directory's pages, if it has any.
    [[nodiscard]] static Result<std::optional<Range>> list(const std::string& directory);

    LogPage() = default;

    /// Under `name`, which is not yet its own. It is empty on failure, and `errno` says why.
    [[nodiscard]] static LogPage create(const Descriptor& directory, const char* name, std::uint64_t number,
                                        std::size_t size) noexcept;

    /// It is empty if there is no such page. `path` is the directory's, for errors.
    [[nodiscard]] static Result<LogPage> open(const Descriptor& directory, const std::string& path,
                                              std::uint64_t number, bool writable);

    explicit operator bool() const noexcept { return static_cast<bool>(mapping_); }
    [[nodiscard]] std::size_t size() const noexcept { return mapping_.size(); }

    /// What a record of `size` bytes takes, with its word.
    [[nodiscard]] static constexpr std::size_t extent_of(std::size_t size) noexcept {
        return (1 + words_for(size)) * sizeof(Word);
    }

    /// Whether there is room at `offset` for such a record, and for the word after it.
    [[nodiscard]] bool fits(std::size_t offset, std::size_t size) const noexcept {
        return size < this->size() && offset + extent_of(size) + sizeof(Word) <= this->size();
    }

    [[nodiscard]] MutableBytes payload(std::size_t offset, std::size_t size) const noexcept {
        return {mapping_.data() + offset + sizeof(Word), size};
    }

    struct Entry {
        enum class Kind : std::uint8_t { record, nothing_yet, end_of_page, damage };
        Kind kind{};
        Bytes bytes;
    };
    [[nodiscard]] Entry read(std::size_t offset) const noexcept;

    void commit(std::size_t offset, std::size_t size) noexcept;
    void seal(std::size_t offset) noexcept { release(word(offset), sealed); }

    /// Zeroes all from `offset` on.
    void cut(std::size_t offset) noexcept;

private:
    explicit LogPage(Mapping mapping) noexcept : mapping_{std::move(mapping)} {}
    [[nodiscard]] Word& word(std::size_t offset) const noexcept {
        return *reinterpret_cast<Word*>(mapping_.data() + offset);
    }

    Mapping mapping_;
};

}  // namespace pitside::ipc
