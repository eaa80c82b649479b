#include "pitside/trader/orders/log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <filesystem>

#include "pitside/base/overloaded.hpp"
#include "pitside/base/text.hpp"
#include "pitside/protocol/native/framing.hpp"
#include "pitside/trader/orders/exact.hpp"

namespace pitside::trader {
namespace {

constexpr std::uint64_t pages_between_rewrites = 4;

/// If the machine fell, the log's tail is gone. A new run starts beyond any id that the tail may have held.
constexpr std::uint64_t ids_skipped = std::uint64_t{1} << 24;

}  // namespace

Status OrderLog::write(const auto& record) {
    std::array<std::byte, native::max_encoded_size> bytes;
    native::Writer writer{bytes.data()};
    constexpr auto type = native::index_in<std::decay_t<decltype(record)>>(std::type_identity<stored::Record>{});
    writer.put(static_cast<std::uint8_t>(type));
    writer.put(record);
    return writer_.append({bytes.data(), writer.end()});
}

Result<OrderLog> OrderLog::open(const std::string& directory, std::span<const std::string> strategies,
                                std::span<const Instrument> instruments, std::uint32_t fresh_tag,
                                ipc::LogOptions options, VenueId venue) {
    // If this fails, the writer says why.
    std::error_code ignored;
    std::filesystem::create_directories(directory, ignored);
    auto writer = ipc::LogWriter::open(directory, options);
    if (!writer) return writer.error();
    OrderLog log{*std::move(writer), instruments.size()};
    log.header_ = {version, fresh_tag};
    Status status = log.read(directory);
    if (status) status = log.number_holdings(strategies, instruments, venue);
    if (status) status = log.restore_orders();
    if (!status) return Error{fmt::format("{}: {}", directory, status.error().message)};
    return log;
}

Status OrderLog::read(const std::string& directory) {
    auto reader = ipc::LogReader::open(directory);
    if (!reader) return reader.error();
    for (std::uint64_t count = 0;; ++count) {
        const auto bytes = reader->next();
        if (!bytes) return bytes.error();
        if (!*bytes) {
            if (count > 0) header_.last_id = OrderId{static_cast<std::uint64_t>(header_.last_id) + ids_skipped};
            return {};
        }
        stored::Record record;
        if (native::Reader fields{**bytes}; !fields.get(record)) {
            return Error{fmt::format("record {} {}", count + 1, describe(fields.fault()))};
        }
        take(record);
        if (header_.version == 0 || header_.version > version) {
            return Error{fmt::format("it is of version {}, and this release reads 1 to {}", header_.version, version)};
        }
    }
}

void OrderLog::take(const stored::Record& record) {
    const Overloaded apply{
        [&](const stored::Header& header) {
            header_ = header;
            forget_funds();
        },
        [&](const stored::ContractState& state) { contracts_[std::string{state.market.view()}] = state; },
        [&](const stored::Funds& funds) { funds_[std::string{funds.asset.view()}] = within_bounds(funds.expected); },
        [&](const stored::Holding& holding) { holdings_[holding.number] = holding; },
        [&](const stored::Done& closed) { intents_.erase(closed.order); },
        [&](const stored::Intent& intent) {
            intents_[intent.order] = intent;
            header_.last_id = std::max(header_.last_id, intent.order);
        },
        [&](const stored::Totals& totals) {
            totals_[totals.holding] = totals;
            if (intents_.contains(totals.order)) intents_[totals.order].filled = totals.filled;
        },
    };
    std::visit(apply, record);
}

Status OrderLog::number_holdings(std::span<const std::string> strategies, std::span<const Instrument> instruments,
                                 VenueId venue) {
    std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> known;
    for (const auto& [number, holding] : holdings_) known[{holding.strategy.view(), holding.market.view()}] = number;
    for (const std::string& strategy : strategies) {
        for (const Instrument& instrument : instruments) {
            if (!instrument.tradable || instrument.venue != venue) {
                numbers_.push_back(0);
                continue;
            }
            const auto found = known.find({strategy, instrument.symbol()});
            const auto number = found != known.end() ? found->second : static_cast<std::uint32_t>(holdings_.size() + 1);
            const Decimal lot = instrument.lot.exact();
            const stored::Holding& holding =
                holdings_.try_emplace(number, stored::Holding{number, Name{strategy}, Name{instrument.symbol()}, lot})
                    .first->second;
            if (holding.lot != lot) {
                return Error{fmt::format("it counts {} in lots of {}, but the venue's lot is {}; give another --state",
                                         instrument.name, to_string(holding.lot), to_string(lot))};
            }
            totals_[number].holding = number;
            numbers_.push_back(number);
        }
    }
    return {};
}

Status OrderLog::restore_orders() {
    for (const auto& [id, intent] : intents_) {
        const auto place = static_cast<std::size_t>(std::ranges::find(numbers_, intent.holding) - numbers_.begin());
        if (place == numbers_.size() || intent.holding == 0) {
            const stored::Holding& holding = holdings_[intent.holding];
            return Error{fmt::format("{} may still have orders in {}; run with that strategy and market to settle them",
                                     printable(holding.strategy.view()), printable(holding.market.view()))};
        }
        const NewOrder terms{static_cast<InstrumentId>(place % instrument_count_), intent.side, intent.price,
                             intent.qty};
        TrackedOrder& order = orders_.emplace_back();
        order = {{terms, id, OrderState::unknown, Reason::none, intent.filled},
                 static_cast<std::uint32_t>(place / instrument_count_)};
        order.stop_price = intent.stop_price;
        order.number = intent.number;
        order.sent_at = intent.time;
        order.cancel_wanted = true;
    }
    intents_.clear();
    return {};
}

Position OrderLog::position(std::uint32_t owner, InstrumentId instrument) const {
    return position_of(holding_of(owner, instrument));
}

Position OrderLog::position_of_absent(const Instrument& instrument) const {
    Position sum;
    for (const auto& [number, holding] : holdings_) {
        const bool same_market = holding.market.view() == instrument.symbol() && holding.lot == instrument.lot.exact();
        if (same_market && std::ranges::count(numbers_, number) == 0) sum += position_of(number);
    }
    return sum;
}

Position OrderLog::position_of(std::uint32_t holding) const {
    const auto found = totals_.find(holding);
    if (found == totals_.end() || !holdings_.contains(holding)) return {};
    const stored::Totals& totals = found->second;
    // Version 1 did not tell fees in the base asset from the others.
    const feed::Quantity held = totals.held.value_or(amount_of(totals.qty.count, holdings_.at(holding).lot));
    return {totals.qty,
            std::bit_cast<double>(totals.cost),
            std::bit_cast<double>(totals.realised),
            std::bit_cast<double>(totals.fees),
            totals.fills,
            within_bounds(held),
            std::bit_cast<double>(totals.funding)};
}

Status OrderLog::intend(const TrackedOrder& order) {
    return write(stored::Intent{order.id, holding_of(order.owner, order.instrument), order.side, order.price, order.qty,
                                order.sent_at, order.filled, order.number, order.stop_price});
}

Status OrderLog::fill(const TrackedOrder& order, const Position& position) {
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
    const std::uint32_t holding = holding_of(order.owner, order.instrument);
    return write(totals_[holding] = {holding, position.qty, bits(position.cost), bits(position.realised),
                                     bits(position.fees), position.fills, order.id, order.filled, position.held,
                                     bits(position.funding)});
}

Status OrderLog::hold(std::uint32_t owner, InstrumentId instrument, const Position& position) {
    return fill({{{instrument}}, owner}, position);
}

std::optional<Contract::Memory> OrderLog::contract(const Instrument& instrument) const {
    const auto found = contracts_.find(instrument.symbol());
    if (found == contracts_.end()) return std::nullopt;
    return Contract::Memory{found->second.unexplained, found->second.funded_at};
}

Status OrderLog::remember(const Instrument& instrument, const Contract::Memory& memory) {
    const std::string_view symbol = instrument.symbol();
    return write(contracts_[std::string{symbol}] = {Name{symbol}, memory.unexplained, memory.funded_at});
}

Status OrderLog::done(OrderId order) { return write(stored::Done{order}); }

Status OrderLog::expect(std::string_view asset, feed::Quantity total) {
    const auto found = funds_.find(asset);
    if (found == funds_.end()) {
        funds_.emplace(asset, total);
    } else if (std::exchange(found->second, total) == total) {
        return {};
    }
    return write(stored::Funds{Symbol{asset}, total});
}

Status OrderLog::write_holdings() {
    header_.version = version;
    Status status = write(header_);
    for (const auto& [asset, expected] : funds_) {
        if (status) status = write(stored::Funds{Symbol{asset}, expected});
    }
    for (const auto& [symbol, state] : contracts_) {
        if (status) status = write(state);
    }
    for (const auto& [number, holding] : holdings_) {
        if (status) status = write(holding);
        if (status && totals_.contains(number)) status = write(totals_[number]);
    }
    return status;
}

Status OrderLog::tidy(const OrderStore& store) {
    const std::uint64_t page = writer_.page();
    if (rewritten_at_ && page < *rewritten_at_ + pages_between_rewrites) return writer_.prepare();
    header_.last_id = store.last_id();
    Status status = write_holdings();
    for (const TrackedOrder* order : store.live()) {
        const bool is_ours = holding_of(order->owner, order->instrument) != 0;
        if (status && is_ours && order->sent_at != Timestamp{}) status = intend(*order);
    }
    if (status) status = writer_.sync();
    if (status) status = writer_.drop_before(page);
    rewritten_at_ = writer_.page();
    return status;
}

}  // namespace pitside::trader
