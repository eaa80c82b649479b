#include "pitside/venue/history/kafka/message.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "pitside/base/calendar.hpp"
#include "pitside/venue/history/export.hpp"
#include "pitside/venue/history/movements.hpp"
#include "pitside/venue/history/recorder.hpp"

namespace pitside::venue::history::kafka {
namespace {

enum class RecordKind : std::uint8_t {
    trade,
    transfer,
    order_accepted,
    order_amended,
    order_triggered,
    order_decremented,
    order_closed,
    progress,
    posting,
    liquidation,
    funding,
    bust,
    operation,
};

constexpr auto words_of(RecordKind) {
    return std::to_array<std::string_view>({"trade", "transfer", "order_accepted", "order_amended", "order_triggered",
                                            "order_decremented", "order_closed", "progress", "posting", "liquidation",
                                            "funding", "bust", "operation"});
}

constexpr RecordKind record_kind(OrderChanged::How how) noexcept {
    switch (how) {
    case OrderChanged::How::amended: return RecordKind::order_amended;
    case OrderChanged::How::triggered: return RecordKind::order_triggered;
    case OrderChanged::How::decremented: break;
    }
    return RecordKind::order_decremented;
}

constexpr std::int64_t max_partitions = 1'000'000;
constexpr std::size_t hash_digits = 16;

void begin_message(JsonWriter& json, RecordKind kind, ShardId shard) {
    json.begin_object().field("version", message_version).field("record", to_string(kind)).field("shard", int{shard});
}

class MessageWriter {
public:
    using Send = FunctionRef<void(std::string_view, std::string_view)>;

    MessageWriter(ShardId shard, const Catalog& catalog, Send send) noexcept
        : shard_{shard}, catalog_{catalog}, send_{send} {}

    void operator()(const OrderUpdate& update) {
        encode(PastOrder{update.place, {}, update.order}, catalog_, row_);
        row_[order_status_] = "open";
        finish(update.how ? record_kind(*update.how) : RecordKind::order_accepted, Table::orders);
    }

    void operator()(const PastOrder& order) { write_row(RecordKind::order_closed, Table::orders, order); }
    void operator()(const PastTrade& trade) {
        write_row(RecordKind::trade, Table::trades, valuer_.value(catalog_, trade));
    }
    void operator()(const Transfer& transfer) { write_row(RecordKind::transfer, Table::transfers, transfer); }
    void operator()(const PastPosting& posting) { write_row(RecordKind::posting, Table::postings, posting); }
    void operator()(const PastFunding& funding) { write_row(RecordKind::funding, Table::fundings, funding); }
    void operator()(const PastLiquidation& liquidation) {
        write_row(RecordKind::liquidation, Table::liquidations, liquidation);
    }
    void operator()(const PastBust& bust) { write_row(RecordKind::bust, Table::busts, valuer_.value(catalog_, bust)); }
    void operator()(const Operation& operation) { write_row(RecordKind::operation, Table::operations, operation); }

private:
    void write_row(RecordKind kind, Table table, const auto& record) {
        encode(record, catalog_, row_);
        finish(kind, table);
    }

    void finish(RecordKind kind, Table table) {
        value_.clear();
        JsonWriter json{value_};
        begin_message(json, kind, shard_);
        key_.resize(shard_digits_);
        for (std::size_t index = 0; const Column& column : columns_of(table)) {
            const Cell& cell = row_[index++];
            if (column.name == "market" && !text_of(cell).empty()) key_.append("/").append(text_of(cell));
            json.key(column.name);
            const bool is_time = column.kind == Column::Kind::time && std::holds_alternative<std::int64_t>(cell);
            is_time ? void(json.value(text_of_time(integer_of(cell)))) : write_cell(json, column.kind, cell);
        }
        if (std::ranges::count(movement_tables, table) != 0) write_movements(json.key("movements"), table);
        json.end_object();
        send_(key_, value_);
    }

    /// Most are in the same second as the one before, and so differ from it only in their last digits.
    std::string_view text_of_time(std::int64_t nanoseconds) {
        constexpr std::int64_t second = 1'000'000'000;
        if (nanoseconds < 0 || nanoseconds / second != second_) time_ = format_time(Timestamp{Duration{nanoseconds}});
        second_ = nanoseconds < 0 ? -1 : nanoseconds / second;
        if (nanoseconds >= 0) {
            const fmt::format_int fraction{second + nanoseconds % second};
            std::copy_n(fraction.data() + 1, fraction.size() - 1, time_.end() - std::ssize(fraction));
        }
        return time_;
    }

    /// Without the columns that the message has already.
    void write_movements(JsonWriter& json, Table table) const {
        json.begin_array();
        visit_movements(table, row_, [&](const Movement& movement) {
            json.begin_object().field("account", movement.account).field("asset", movement.asset);
            json.field("amount", movement.amount).field("kind", to_string(movement.kind)).end_object();
        });
        json.end_array();
    }

    ShardId shard_;
    const Catalog& catalog_;
    Send send_;
    Valuer valuer_;
    Row row_;
    std::string value_;
    std::string key_ = std::to_string(shard_);
    std::size_t shard_digits_ = key_.size();
    std::size_t order_status_ = column_index(Table::orders, "status");
    std::string time_;
    std::int64_t second_ = -1;
};

bool is_plain_decimal(std::string_view text) noexcept {
    const auto is_whole = [](std::string_view digits) {
        return !digits.empty() && std::ranges::all_of(digits, [](char c) { return c >= '0' && c <= '9'; });
    };
    if (text.starts_with('-')) text.remove_prefix(1);
    const std::size_t point = text.find('.');
    return is_whole(text.substr(0, point)) && (point == text.npos || is_whole(text.substr(point + 1)));
}

/// Takes an object's fields, and keeps the first failure.
class Fields {
public:
    explicit Fields(Json object) noexcept : object_{object} {}

    std::int64_t integer(std::string_view name, std::int64_t least = 0, std::int64_t most = INT64_MAX) {
        const Json value = object_[name];
        const auto number = value.kind() == Json::Kind::number ? value.integer() : std::nullopt;
        if (number && *number >= least && *number <= most) return *number;
        refuse(name, fmt::format("a whole number from {} to {}", least, most));
        return least;
    }

    std::string_view text(std::string_view name) {
        const Json value = object_[name];
        const std::string_view found = value.text();
        const std::size_t longest = name == "details" || name == "why" ? max_long_text_size : max_text_size;
        if (value.kind() != Json::Kind::string || found.size() > longest || found.find('\0') != found.npos) {
            refuse(name, fmt::format("a string of up to {} bytes, with no NUL", longest));
        }
        return found;
    }

    Timestamp time(std::string_view name) {
        const auto parsed = parse_time(text(name));
        if (parsed && *parsed >= Timestamp{}) return *parsed;
        refuse(name, "a time");
        return {};
    }

    std::string_view amount(std::string_view name) {
        const std::string_view found = text(name);
        if (found.size() > max_amount_size || !is_plain_decimal(found)) {
            refuse(name, fmt::format("a decimal of up to {} characters", max_amount_size));
        }
        return found;
    }

    std::uint64_t hash(std::string_view name) {
        const std::string_view digits = text(name);
        const char* const end = digits.data() + digits.size();
        std::uint64_t value = 0;
        if (digits.size() != hash_digits || std::from_chars(digits.data(), end, value, 16).ptr != end) {
            refuse(name, "16 hexadecimal digits");
        }
        return value;
    }

    [[nodiscard]] bool has(std::string_view name) const noexcept { return static_cast<bool>(object_[name]); }

    Cell cell(const Column& column, bool may_be_null) {
        if (may_be_null && object_[column.name].kind() == Json::Kind::null) return {};
        switch (column.kind) {
        case Column::Kind::integer: return integer(column.name);
        case Column::Kind::time: return time(column.name).time_since_epoch().count();
        case Column::Kind::amount: return std::string{amount(column.name)};
        case Column::Kind::text: break;
        }
        return std::string{text(column.name)};
    }

    [[nodiscard]] const Status& status() const noexcept { return status_; }

private:
    void refuse(std::string_view name, std::string_view wanted) {
        if (status_) status_ = Error{fmt::format("\"{}\" is not {}", name, wanted)};
    }

    Json object_;
    Status status_;
};

void read_row(Fields& fields, Table table, Message& message) {
    message.table = table;
    const std::size_t first_added = columns_of(table).size() - added_columns(table).size();
    for (const Column& column : columns_of(table)) {
        const bool may_be_null =
            (!has_two_parties(table) || column.name == "base") && message.row.size() >= key_size(table);
        const bool is_left_out = message.row.size() >= first_added && !fields.has(column.name);
        message.row.push_back(is_left_out ? Cell{} : fields.cell(column, may_be_null));
    }
}

Mark read_mark(Fields& fields) {
    const Timestamp time = fields.time("time");
    return {{static_cast<Sequence>(fields.integer("seq")), time, fields.hash("hash")},
            static_cast<std::int32_t>(fields.integer("partitions", 1, max_partitions))};
}

}  // namespace

void write_messages(ShardId shard, const Catalog& catalog, std::span<const Record> records,
                    FunctionRef<void(std::string_view key, std::string_view value)> send) {
    MessageWriter writer{shard, catalog, send};
    for (const Record& record : records) std::visit(writer, record);
}

std::string write_mark(ShardId shard, const Mark& mark) {
    std::string value;
    JsonWriter json{value};
    begin_message(json, RecordKind::progress, shard);
    json.field("time", std::string_view{format_time(mark.cursor.time)}).field("seq", mark.cursor.seq);
    json.field("hash", std::string_view{fmt::format("{:016x}", mark.cursor.hash)});
    json.field("partitions", mark.partitions).end_object();
    return value;
}

Status MessageReader::read(std::string_view value, Message& message) {
    message.mark.reset();
    message.table.reset();
    message.row.clear();
    if (value.size() > max_message_size) return Error{fmt::format("it has more than {} bytes", max_message_size)};
    const Json object = parser_.parse(value);
    if (object.kind() != Json::Kind::object) return Error{"it is not a JSON object"};

    Fields fields{object};
    const std::int64_t version = fields.integer("version", 1);
    if (version > message_version) {
        return Error{fmt::format("it has version {}, and this release knows none above {}", version, message_version)};
    }
    const std::string_view record = fields.text("record");
    message.shard = static_cast<ShardId>(fields.integer("shard", 0, UINT8_MAX));
    if (!fields.status()) return fields.status();
    const auto kind = parse_keyword<RecordKind>(record);
    if (!kind) return Error{"its \"record\" is of no kind that this release knows"};

    if (kind == RecordKind::trade) read_row(fields, Table::trades, message);
    if (kind == RecordKind::transfer) read_row(fields, Table::transfers, message);
    if (kind == RecordKind::order_closed) read_row(fields, Table::orders, message);
    if (kind == RecordKind::posting) read_row(fields, Table::postings, message);
    if (kind == RecordKind::liquidation) read_row(fields, Table::liquidations, message);
    if (kind == RecordKind::funding) read_row(fields, Table::fundings, message);
    if (kind == RecordKind::bust) read_row(fields, Table::busts, message);
    if (kind == RecordKind::operation) read_row(fields, Table::operations, message);
    if (kind == RecordKind::progress) message.mark = read_mark(fields);
    return fields.status();
}

}  // namespace pitside::venue::history::kafka
