#include "pitside/protocol/fix/dictionary.hpp"

#include <algorithm>

#include "pitside/protocol/fix/values.hpp"

namespace pitside::fix {

/// Walks through one message's fields.
class Dictionary::Checker {
public:
    Checker(const Dictionary& dictionary, std::span<const Field> fields) noexcept
        : dictionary_{dictionary}, end_{fields.data() + fields.size()} {}

    /// Takes a message or a group's entry from `at` on. Returns where that ends, or null once `violation` is set.
    // NOLINTNEXTLINE(misc-no-recursion): as deep as the dictionary's groups
    const Field* take(const Layout& layout, const Field* at, bool is_entry) noexcept {
        std::bitset<Layout::max_members> seen;
        std::size_t required = 0;
        Section section = Section::header;
        while (at != end_) {
            const Field& field = *at;
            const std::size_t place = place_in(layout, field.tag);
            if (is_entry && (place == 0 || (place == 1 && seen[1]))) break;
            const Member& member = layout.members[place];
            if (const auto fault = fault_of(field, member, seen[place], section)) return fail(*fault, field.tag);
            seen[place] = true;
            section = member.section;
            required += member.required ? 1 : 0;
            at = member.group == 0 ? at + 1 : take_group(dictionary_.layouts_[member.group], at);
            if (at == nullptr) return nullptr;
        }
        return required == layout.required ? at : fail_for_missing(layout, seen);
    }

    std::optional<Violation> violation;

private:
    [[nodiscard]] static std::size_t place_in(const Layout& layout, std::int32_t tag) noexcept {
        return static_cast<std::uint32_t>(tag) < layout.places.size() ? layout.places[tag] : 0;
    }

    [[nodiscard]] static bool has_format(std::string_view value, Format format) noexcept {
        if (format <= Format::words) return true;
        if (format == Format::character) return value.size() == 1;
        if (format == Format::decimal) return is_decimal(value);
        if (format == Format::timestamp) return is_timestamp(value);
        if (format == Format::boolean) return value == "Y" || value == "N";
        return read_unsigned(value.substr(format == Format::integer && value.starts_with('-') ? 1 : 0)).has_value();
    }

    [[nodiscard]] static bool is_listed(std::string_view value, const Definition& definition) noexcept {
        if (value.size() == 1) return definition.characters[static_cast<unsigned char>(value.front())];
        while (true) {
            const std::size_t space = definition.format == Format::words ? value.find(' ') : std::string_view::npos;
            if (std::ranges::find(definition.values, value.substr(0, space)) == definition.values.end()) return false;
            if (space == std::string_view::npos) return true;
            value.remove_prefix(space + 1);
        }
    }

    [[nodiscard]] std::optional<RejectReason> fault_of(const Field& field, const Member& member, bool is_seen,
                                                       Section section) const noexcept {
        if (member.tag == 0) {
            const bool is_defined =
                std::ranges::binary_search(dictionary_.definitions_, field.tag, {}, &Definition::tag);
            return is_defined ? RejectReason::tag_not_in_message : RejectReason::invalid_tag;
        }
        if (is_seen) return RejectReason::repeated_tag;
        if (member.section < section) return RejectReason::tag_out_of_order;
        if (field.size == 0) return RejectReason::no_value;
        if (!has_format(field.value(), member.format)) return RejectReason::wrong_format;
        if (member.is_enumerated && !is_listed(field.value(), dictionary_.definitions_[member.definition]))
            return RejectReason::wrong_value;
        return std::nullopt;
    }

    // NOLINTNEXTLINE(misc-no-recursion)
    [[gnu::noinline]] const Field* take_group(const Layout& entry, const Field* count) noexcept {
        const Field* at = count + 1;
        std::uint64_t entries = 0;
        for (; at != end_ && place_in(entry, at->tag) == 1; ++entries) {
            at = take(entry, at, true);
            if (at == nullptr) return nullptr;
        }
        if (read_unsigned(count->value()) == entries) return at;
        if (at != end_ && place_in(entry, at->tag) != 0) return fail(RejectReason::group_out_of_order, at->tag);
        return fail(RejectReason::group_count, count->tag);
    }

    const Field* fail(RejectReason reason, std::int32_t tag) noexcept {
        violation = {reason, tag};
        return nullptr;
    }

    const Field* fail_for_missing(const Layout& layout, const std::bitset<Layout::max_members>& seen) noexcept {
        std::size_t place = 0;
        while (!layout.members[place].required || seen[place]) ++place;
        return fail(RejectReason::missing_tag, layout.members[place].tag);
    }

    const Dictionary& dictionary_;
    const Field* end_;
};

const Dictionary::Layout* Dictionary::layout_of(std::string_view type) const noexcept {
    std::uint32_t index = 0;
    if (type.size() == 1) {
        index = short_types_[static_cast<unsigned char>(type.front())];
    } else if (const auto found = long_types_.find(type); found != long_types_.end()) {
        index = found->second;
    }
    return index == 0 ? nullptr : &layouts_[index];
}

[[gnu::flatten]] std::optional<Violation> Dictionary::check(const Message& message) const noexcept {
    const Layout* const layout = layout_of(message.type());
    if (layout == nullptr) return Violation{RejectReason::invalid_type};
    Checker checker{*this, message.all()};
    return checker.take(*layout, message.all().data(), false) == nullptr ? checker.violation : std::nullopt;
}

std::string_view describe(RejectReason reason) noexcept {
    switch (reason) {
    case RejectReason::invalid_tag: return "Invalid tag number";
    case RejectReason::missing_tag: return "Required tag missing";
    case RejectReason::tag_not_in_message: return "Tag not defined for this message type";
    case RejectReason::no_value: return "Tag specified without a value";
    case RejectReason::wrong_value: return "Value is incorrect (out of range) for this tag";
    case RejectReason::wrong_format: return "Incorrect data format for value";
    case RejectReason::comp_id: return "CompID problem";
    case RejectReason::sending_time: return "SendingTime accuracy problem";
    case RejectReason::invalid_type: return "Invalid MsgType";
    case RejectReason::repeated_tag: return "Tag appears more than once";
    case RejectReason::tag_out_of_order: return "Tag specified out of required order";
    case RejectReason::group_out_of_order: return "Repeating group fields out of order";
    case RejectReason::group_count: break;
    }
    return "Incorrect NumInGroup count for repeating group";
}

}  // namespace pitside::fix
