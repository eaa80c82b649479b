#include "pitside/venue/history/audit/command_json.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/json_writer.hpp"
#include "pitside/base/text.hpp"
#include "pitside/model/named_fields.hpp"
#include "pitside/model/notation.hpp"
#include "pitside/protocol/native/codec.hpp"

namespace pitside::venue::history {
namespace {

/// In the order of `Action`, and in the order script's words where it has them.
constexpr auto op_names = std::to_array<std::string_view>(
    {"time",          "order",      "cancel",      "amend",          "cancel_all",    "replace",
     "oco",           "asset",      "market",      "set_market",     "set_account",   "set_capacity",
     "deposit",       "withdraw",   "add_key",     "revoke_key",     "open_session",  "disconnect_session",
     "close_session", "checkpoint", "raise_rules", "resume_session", "send_funds",    "receive_funds",
     "settle_funds",  "list",       "set_filters", "transfer",       "set_margin",    "set_position_mode",
     "move_margin",   "mark",       "funding",     "index",          "stale_mark",    "set_fees",
     "cancel_market", "delist",     "adjust",      "bust",           "change_secret", "retire_secret",
     "note_session"});
static_assert(op_names.size() == Action::kind_count);

/// A refused name may be any bytes at all, so all but plain ASCII is written as `\xNN`.
std::string escaped(std::string_view text) {
    std::string out;
    for (const char character : text) {
        const bool plain = character >= ' ' && character <= '~' && character != '\\';
        out += plain ? std::string(1, character) : fmt::format("\\x{:02x}", static_cast<unsigned char>(character));
    }
    return out;
}

class FieldWriter {
public:
    /// With a catalog, it writes for people.
    explicit FieldWriter(JsonWriter& json, const Catalog* catalog = nullptr) noexcept
        : json_{json}, catalog_{catalog} {}

    template <native::Struct T>
    void members(const T& value) {
        visit_named_fields(value, [&](std::string_view name, const auto& field) { member(name, field); });
    }

private:
    template <class T>
    void member(std::string_view name, const T& field) {
        if (catalog_ != nullptr && name == "why") return;
        if constexpr (requires { field.has_value(); }) {
            if (!field) return;
        } else if constexpr (!Keyword<T> && !native::Struct<T>) {
            if (field == T{}) return;
        }
        json_.key(name);
        write(field);
    }

    void write(std::integral auto number) { json_.value(number); }
    void write(Int128 number) { json_.value(to_string(Decimal{number})); }
    void write(const Decimal& number) { json_.value(to_string(number)); }
    void write(Timestamp time) { json_.value(time.time_since_epoch().count()); }
    void write(KeyId key) { json_.value(fmt::format("{:016x}", static_cast<std::uint64_t>(key))); }

    void write(AccountId id) { write_name(id, catalog_ == nullptr ? nullptr : catalog_->account(id)); }

    void write(AssetId id) {
        asset_ = catalog_ == nullptr ? nullptr : catalog_->asset(id);
        write_name(id, asset_);
    }

    void write(MarketId id) {
        const Market* const market = catalog_ == nullptr ? nullptr : catalog_->market(id);
        if (market != nullptr) asset_ = catalog_->asset(market->quote);
        write_name(id, market);
    }

    void write_name(auto id, const auto* entry) {
        entry == nullptr ? json_.value(static_cast<std::uint64_t>(id)) : json_.value(entry->name.view());
    }

    void write(Units amount) {
        asset_ == nullptr ? write(amount.count) : void(json_.value(to_string(amount, *asset_)));
    }
    void write(Rate rate) { catalog_ == nullptr ? write(rate.count) : void(json_.value(to_string(rate))); }

    template <class Enum>
        requires std::is_enum_v<Enum>
    void write(Enum value) {
        if constexpr (Keyword<Enum>) {
            json_.value(to_string(value));
        } else {
            json_.value(static_cast<std::uint64_t>(value));
        }
    }

    template <class Unit, class Count>
    void write(Amount<Unit, Count> amount) {
        write(amount.count);
    }

    template <std::size_t Capacity>
    void write(const InlineString<Capacity>& text) {
        json_.value(catalog_ == nullptr ? escaped(text.view()) : printable(text.view()));
    }

    template <class T>
    void write(const std::optional<T>& value) {
        write(*value);
    }

    template <class T, std::size_t Capacity>
    void write(const InlineList<T, Capacity>& list) {
        json_.begin_array();
        for (const T& item : list) write(item);
        json_.end_array();
    }

    template <native::Struct T>
    void write(const T& value) {
        json_.begin_object();
        members(value);
        json_.end_object();
    }

    JsonWriter& json_;
    const Catalog* catalog_;
    /// What the next amount is of.
    const Asset* asset_ = nullptr;
};

}  // namespace

std::string_view op_of(const Action& action) noexcept { return op_names[action.index()]; }

std::string details_of(const Action& action, const Catalog& catalog) {
    std::string text;
    JsonWriter json{text};
    json.begin_object();
    if (const auto* const bust = action.get_if<BustTrade>()) {
        json.field("trade", bust->trade.number);  // its row in `busts` has the rest
    } else {
        action.visit([&](const auto& fields) { FieldWriter{json, &catalog}.members(fields); });
    }
    json.end_object();
    return text;
}

std::string to_json(const Command& command) {
    std::string line;
    JsonWriter json{line};
    json.begin_object().field("seq", command.seq).field("time", command.time.time_since_epoch().count());
    FieldWriter fields{json};
    fields.members(command.origin);
    json.field("op", op_of(command.action)).key("action").begin_object();
    command.action.visit([&](const auto& action) { fields.members(action); });
    json.end_object().end_object();
    return line;
}

}  // namespace pitside::venue::history
