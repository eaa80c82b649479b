// Reads a dictionary from QuickFIX's XML format.
#include <boost/property_tree/xml_parser.hpp>

#include <sstream>

#include "pitside/base/text.hpp"
#include "pitside/protocol/fix/dictionary.hpp"

namespace pitside::fix {

/// Throws at what it cannot read.
class Dictionary::Reader {
public:
    using Node = boost::property_tree::ptree;

    explicit Reader(const Node& root) : root_{root} {}

    Dictionary read() && {
        read_definitions();
        for (const auto& [kind, message] : root_.get_child("messages")) {
            if (kind != "message") continue;
            Layout layout;
            add_members(layout, root_.get_child("header"), Section::header, true, 0);
            add_members(layout, message, Section::body, true, 0);
            add_members(layout, root_.get_child("trailer"), Section::trailer, true, 0);
            const std::string type = attribute(message, "msgtype");
            (type.size() == 1 ? made_.short_types_[static_cast<unsigned char>(type.front())]
                              : made_.long_types_[type]) = keep(std::move(layout));
        }
        return std::move(made_);
    }

private:
    static constexpr int max_depth = 16;
    static constexpr std::int32_t max_tag = 65535;

    static std::string attribute(const Node& node, const std::string& name) {
        return node.get<std::string>("<xmlattr>." + name);
    }

    static Format format_of(std::string_view type) {
        static const std::map<std::string_view, Format> formats{{"MULTIPLEVALUESTRING", Format::words},
                                                                {"CHAR", Format::character},
                                                                {"BOOLEAN", Format::boolean},
                                                                {"SEQNUM", Format::natural},
                                                                {"LENGTH", Format::natural},
                                                                {"NUMINGROUP", Format::natural},
                                                                {"INT", Format::integer},
                                                                {"FLOAT", Format::decimal},
                                                                {"QTY", Format::decimal},
                                                                {"PRICE", Format::decimal},
                                                                {"PRICEOFFSET", Format::decimal},
                                                                {"AMT", Format::decimal},
                                                                {"PERCENTAGE", Format::decimal},
                                                                {"UTCTIMESTAMP", Format::timestamp}};
        const auto found = formats.find(type);
        return found == formats.end() ? Format::text : found->second;
    }

    static Definition definition_of(const Node& field) {
        Definition definition{field.get<std::int32_t>("<xmlattr>.number"), format_of(attribute(field, "type"))};
        if (definition.tag < 1 || definition.tag > max_tag) throw std::runtime_error{"a tag is not from 1 to 65535"};
        for (const auto& [kind, value] : field) {
            if (kind != "value") continue;
            const std::string& text = definition.values.emplace_back(attribute(value, "enum"));
            if (text.size() == 1) definition.characters.set(static_cast<unsigned char>(text.front()));
        }
        return definition;
    }

    void read_definitions() {
        std::map<std::int32_t, const Node*> by_tag;
        for (const auto& [kind, field] : root_.get_child("fields")) {
            if (kind == "field") by_tag[field.get<std::int32_t>("<xmlattr>.number")] = &field;
        }
        for (const auto& [number, field] : by_tag) {
            by_name_[attribute(*field, "name")] = static_cast<std::uint32_t>(made_.definitions_.size());
            made_.definitions_.push_back(definition_of(*field));
        }
    }

    [[nodiscard]] const Node& component(const std::string& name) const {
        for (const auto& [kind, node] : root_.get_child("components")) {
            if (kind == "component" && attribute(node, "name") == name) return node;
        }
        throw std::runtime_error{"there is no component " + quote(name)};
    }

    // NOLINTNEXTLINE(misc-no-recursion): bounded by max_depth
    void add_members(Layout& layout, const Node& parent, Section section, bool may_require, int depth) {
        if (depth > max_depth) throw std::runtime_error{"components and groups are nested more than 16 deep"};
        for (const auto& [kind, node] : parent) {
            if (kind != "field" && kind != "group" && kind != "component") continue;
            const std::string name = attribute(node, "name");
            const bool required = may_require && node.get("<xmlattr>.required", "N") == "Y";
            if (kind == "component") {
                add_members(layout, component(name), section, required, depth + 1);
                continue;
            }
            Layout entry;
            if (kind == "group") add_members(entry, node, section, true, depth + 1);
            add(layout, name,
                {.group = kind == "group" ? keep(std::move(entry)) : 0, .section = section, .required = required});
        }
    }

    void add(Layout& layout, const std::string& name, Member member) {
        const auto found = by_name_.find(name);
        if (found == by_name_.end()) throw std::runtime_error{"there is no field " + quote(name)};
        const Definition& definition = made_.definitions_[found->second];
        const auto tag = static_cast<std::size_t>(definition.tag);
        layout.places.resize(std::max(layout.places.size(), tag + 1));
        // The parser has taken `BeginString`, `BodyLength` and `CheckSum`.
        if ((tag >= 8 && tag <= 10) || layout.places[tag] != 0) return;
        if (layout.members.size() == Layout::max_members) throw std::runtime_error{"a message has over 511 fields"};
        member.tag = definition.tag;
        member.definition = found->second;
        member.format = definition.format;
        member.is_enumerated = !definition.values.empty();
        layout.places[tag] = static_cast<std::uint16_t>(layout.members.size());
        layout.members.push_back(member);
        layout.required += member.required ? 1 : 0;
    }

    std::uint32_t keep(Layout layout) {
        made_.layouts_.push_back(std::move(layout));
        return static_cast<std::uint32_t>(made_.layouts_.size() - 1);
    }

    const Node& root_;
    std::map<std::string, std::uint32_t> by_name_;
    Dictionary made_;
};

Result<Dictionary> Dictionary::read(std::string_view xml) {
    try {
        std::istringstream text{std::string{xml}};
        Reader::Node document;
        boost::property_tree::read_xml(text, document);
        return Reader{document.get_child("fix")}.read();
    } catch (const std::runtime_error& error) {
        return Error{"the FIX dictionary cannot be read: " + printable(error.what())};
    }
}

std::string_view venue_dictionary_xml() noexcept {
    return
#include "pitside/protocol/fix/pitside-fix44.inc"
        ;
}

const Dictionary& venue_dictionary() {
    static const Dictionary dictionary = Dictionary::read(venue_dictionary_xml()).or_throw();
    return dictionary;
}

}  // namespace pitside::fix
