#include "pitside/venue/gateway/native/publisher.hpp"

#include <array>

#include "pitside/base/overloaded.hpp"

namespace pitside::venue {
namespace {

template <class T>
concept OrderEvent = requires(T event) { event.order.account; };

void send_to_all(std::span<NativeLink* const> readers, Bytes message) {
    for (NativeLink* const link : readers) link->outbox().put_encoded(message);
}

void send_public(std::span<NativeLink* const> readers, Sequence seq, const native::Struct auto& body) {
    if (readers.empty()) return;
    std::array<std::byte, native::max_message_size> message;
    send_to_all(readers, {message.data(), native::encode(message.data(), seq, body)});
}

}  // namespace

void Publisher::follow_market(NativeLink& link, const native::Subscribe& wanted) {
    trades_.set(wanted.market, link, wanted.trades);
    depth_.set(wanted.market, link, wanted.depth);
}

void Publisher::send_private(AccountId account, Sequence seq, const native::Struct auto& event) {
    send_to_all(accounts_.of(account), recent_.add(account, seq, event));
}

void Publisher::publish(Sequence seq, std::span<const Event> events) {
    const Overloaded route{
        [&](const OrderEvent auto& event) { send_private(event.order.account, seq, event); },
        [&](const FundsMoved& moved) { send_private(moved.balance.account, seq, moved); },
        [&](const Trade& trade) { publish_trade(seq, trade); },
        [&](const BookUpdate& update) { send_public(depth_.of(update.market), seq, update); },
        [](const auto&) {},
    };
    for (const Event& event : events) std::visit(route, event);
}

void Publisher::publish_trade(Sequence seq, const Trade& trade) {
    Trade one_side = trade;
    one_side.taker = {};
    send_private(trade.maker.account, seq, one_side);
    one_side.maker = {};
    one_side.taker = trade.taker;
    send_private(trade.taker.account, seq, one_side);

    const native::PublicTrade shown{trade.market, trade.number, trade.taker_side, trade.price, trade.qty, trade.time};
    send_public(trades_.of(trade.market), seq, shown);
}

}  // namespace pitside::venue
