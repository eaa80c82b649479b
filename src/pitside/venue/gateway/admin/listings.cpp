#include "pitside/venue/gateway/admin/listings.hpp"

#include <fmt/core.h>

#include "pitside/base/overloaded.hpp"
#include "pitside/protocol/script/printer.hpp"
#include "pitside/venue/gateway/admin/responses.hpp"

namespace pitside::venue {
namespace {

// Each slice takes about a quarter of a millisecond.
constexpr std::size_t steps_a_slice = 2000;
constexpr std::size_t rows_a_slice = 200;

/// So that a page is of one moment, unless it passes over many more rows than it can hold.
constexpr std::size_t steps_within_a_page = 40'000;

void write_transfer(JsonWriter& json, const ShardTransfer& transfer) {
    json.field("transfer", transfer_name(transfer.from, transfer.to, transfer.number)).field("to", transfer.to);
    json.field("account", transfer.account.view()).field("asset", transfer.asset.view());
    json.field("amount", to_string(transfer.amount)).field("time", transfer.time.time_since_epoch().count());
    if (transfer.returns != 0) json.field("returns", transfer_name(transfer.to, transfer.from, transfer.returns));
}

std::string json_of(const ListedRow& row, const Core& core) {
    const Catalog& catalog = core.catalog();
    std::string text;
    const auto object = [&](auto write_fields) {
        JsonWriter json{text};
        write_fields(json.begin_object());
        json.end_object();
    };
    std::visit(
        Overloaded{
            [&](const Key& key) { object([&](JsonWriter& json) { write_key(json, key, core); }); },
            [&](const ShardTransfer& transfer) { object([&](JsonWriter& json) { write_transfer(json, transfer); }); },
            [&](const PostedIndex& index) { text = to_json(index, catalog); },
            [&](const PositionRisk& risk) { text = to_json(risk, catalog); },
            [&](const auto& entry) {
                script::Printer{catalog, [&](std::string_view line) { text = line; }, {.times = true}}.entry(entry);
            },
        },
        row);
    return text;
}

}  // namespace

Result<Listing, transport::HttpResponse> Listing::start(const Shards& shards, const ServedShard* only,
                                                        std::string_view name, std::string_view query) {
    const RowSourceMaker make_source = find_row_source(name);
    if (make_source == nullptr) return failure(404, "unknown_route", "there is no listing " + quote(name));
    if (name == "keys" && only == nullptr) only = &shards.home();

    Listing listing;
    // An account or a market need only be on one of the shards.
    std::string fault;
    for (const ServedShard* const shard : shards) {
        if (only != nullptr && shard != only) continue;
        if (shard->is_lost()) return unavailable(outage_of(*shard, shards));
        const auto selection = parse_selection(query, shard->core().catalog(), shards);
        if (!selection) {
            fault = selection.error().message;
            continue;
        }
        listing.parts_.push_back({&shard->core(), make_source(shard->core(), *selection)});
        listing.offset_ = selection->offset;
        listing.limit_ = selection->limit;
    }
    if (listing.parts_.empty()) return failure(400, "malformed", fault);
    listing.names_shard_ = shards.are_several();
    listing.body_ = fmt::format(R"({{"{}":[)", name);
    return listing;
}

std::optional<transport::HttpResponse> Listing::advance() {
    if (!gather() || !write()) return std::nullopt;
    body_ += fmt::format("],\"total\":{}}}\n", total_);
    return transport::HttpResponse::json(200, std::move(body_));
}

bool Listing::gather() {
    std::size_t steps = 0;
    for (; !parts_.empty(); parts_.pop_front()) {
        Part& part = parts_.front();
        const auto take = [&](const ListedRow& row) {
            if (is_on_page(total_ + part.given++)) page_.emplace_back(part.core, row);
        };
        const auto is_needed = [&] {
            return !part.source.total || (page_.size() < limit_ && total_ + *part.source.total > offset_);
        };
        for (bool more = true; more && is_needed(); more = part.source.step(take)) {
            if (++steps > (is_on_page(total_ + part.given) ? steps_within_a_page : steps_a_slice)) return false;
        }
        total_ += std::max(part.given, part.source.total.value_or(0));
    }
    return true;
}

bool Listing::write() {
    for (std::size_t rows = 0; !page_.empty(); page_.pop_front()) {
        if (++rows > rows_a_slice) return false;
        const auto& [core, row] = page_.front();
        if (!body_.ends_with('[')) body_ += ',';
        body_ += names_shard_ ? fmt::format(R"({{"shard":{},)", core->shard()) : "{";
        body_.append(json_of(row, *core), 1);
    }
    return true;
}

}  // namespace pitside::venue
