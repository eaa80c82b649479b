#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "pitside/protocol/fix/tags.hpp"

namespace pitside::fix {

constexpr char soh = '\x01';
constexpr std::string_view fix44 = "FIX.4.4";

struct Field {
    std::int32_t tag = 0;
    std::uint32_t size = 0;
    const char* data = nullptr;

    [[nodiscard]] std::string_view value() const noexcept { return {data, size}; }
};

/// A run of fields, such as one entry of a repeating group.
class Fields {
public:
    explicit Fields(std::span<const Field> fields) noexcept : fields_{fields} {}

    /// Empty if there is none.
    [[nodiscard]] std::string_view operator[](Tag tag) const noexcept;

    /// The entries of the group whose first field is `delimiter`. The last one runs on to the end.
    [[nodiscard]] std::vector<Fields> entries(Tag delimiter) const;

    [[nodiscard]] auto begin() const noexcept { return fields_.begin(); }
    [[nodiscard]] auto end() const noexcept { return fields_.end(); }

private:
    std::span<const Field> fields_;
};

/// What stood at the front of some input.
struct Frame {
    enum class Kind : std::uint8_t {
        message,
        /// More input is needed.
        incomplete,
        /// Its first three fields, its length, its checksum or a tag is wrong. The standard has it ignored.
        garbled,
        /// Its `BodyLength` is over the limit.
        too_large,
    };

    Kind kind{};
    /// How much of the input it took.
    std::size_t size = 0;
};

/// One message, which borrows the input that it was parsed from. It is refilled for each, and allocates nothing once
/// warm.
class Message {
public:
    /// It holds a message only if that is what it returns. It never waits for more than twice `max_size` bytes.
    [[nodiscard]] Frame parse(std::string_view input, std::size_t max_size);

    /// From `BeginString` to `CheckSum`.
    [[nodiscard]] std::string_view text() const noexcept { return text_; }
    [[nodiscard]] std::string_view begin_string() const noexcept { return begin_string_; }
    [[nodiscard]] std::string_view type() const noexcept { return fields_.front().value(); }

    /// From `MsgType` on, without `CheckSum`.
    [[nodiscard]] std::span<const Field> all() const noexcept { return {fields_.data(), count_}; }
    [[nodiscard]] Fields fields() const noexcept { return Fields{all()}; }

    /// Empty if there is none. For a field of a repeating group, use `fields().entries`.
    [[nodiscard]] std::string_view operator[](Tag tag) const noexcept {
        if (static_cast<std::size_t>(tag.number) >= places_.size()) return has_high_tags_ ? fields()[tag] : "";
        const std::uint32_t place = places_[tag.number];
        return place < count_ && fields_[place].tag == tag.number ? fields_[place].value() : std::string_view{};
    }

private:
    /// `body` ends with a delimiter, and seven more bytes may be read.
    [[nodiscard]] bool split(std::string_view body);

    std::string_view text_;
    std::string_view begin_string_;
    std::vector<Field> fields_;
    std::size_t count_ = 0;
    /// Where each low tag last stood. It is never cleared, as a stale place leads to another tag.
    std::array<std::uint32_t, 1024> places_{};
    bool has_high_tags_ = false;
};

/// The sum of the bytes, modulo 256.
[[nodiscard]] std::uint8_t checksum_of(std::string_view bytes) noexcept;

}  // namespace pitside::fix
