#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pitside/base/result.hpp"
#include "pitside/protocol/fix/message.hpp"

namespace pitside::fix {

/// The values of `SessionRejectReason`.
enum class RejectReason : std::uint8_t {
    invalid_tag = 0,
    missing_tag = 1,
    tag_not_in_message = 2,
    no_value = 4,
    wrong_value = 5,
    wrong_format = 6,
    comp_id = 9,
    sending_time = 10,
    invalid_type = 11,
    repeated_tag = 13,
    tag_out_of_order = 14,
    group_out_of_order = 15,
    group_count = 16,
};

/// In the standard's words.
[[nodiscard]] std::string_view describe(RejectReason reason) noexcept;

/// Why a message gets a session-level `Reject`.
struct Violation {
    RejectReason reason{};
    std::optional<std::int32_t> tag;
};

/// Which messages there are, which fields each has, and what those may hold.
class Dictionary {
public:
    /// From QuickFIX's XML format.
    [[nodiscard]] static Result<Dictionary> read(std::string_view xml);

    /// The first that the message has, in the order of its fields.
    [[nodiscard]] std::optional<Violation> check(const Message& message) const noexcept;

private:
    class Reader;
    class Checker;

    enum class Format : std::uint8_t { text, words, character, boolean, natural, integer, decimal, timestamp };
    enum class Section : std::uint8_t { header, body, trailer };

    struct Definition {
        std::int32_t tag = 0;
        Format format{};
        /// Empty if it may hold any.
        std::vector<std::string> values;
        /// Those of one character.
        std::bitset<256> characters;
    };

    struct Member {
        std::int32_t tag = 0;
        std::uint32_t definition = 0;
        /// The layout of its entries, if it counts a repeating group. Else zero.
        std::uint32_t group = 0;
        Format format{};
        Section section{};
        bool required = false;
        bool is_enumerated = false;
    };

    /// The fields of a message, or of a group's entry.
    struct Layout {
        static constexpr std::size_t max_members = 512;

        /// The first stands for any tag that is no member.
        std::vector<Member> members{1};
        /// By tag.
        std::vector<std::uint16_t> places;
        std::size_t required = 0;
    };

    [[nodiscard]] const Layout* layout_of(std::string_view type) const noexcept;

    /// By tag.
    std::vector<Definition> definitions_;
    /// The first is unused.
    std::vector<Layout> layouts_{1};
    std::array<std::uint32_t, 256> short_types_{};
    std::map<std::string, std::uint32_t, std::less<>> long_types_;
};

/// The venue's, which is pitside-fix44.xml.
[[nodiscard]] std::string_view venue_dictionary_xml() noexcept;
[[nodiscard]] const Dictionary& venue_dictionary();

}  // namespace pitside::fix
