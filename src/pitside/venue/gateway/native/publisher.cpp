#include "pitside/venue/gateway/native/publisher.hpp"

#include <array>
#include <utility>

namespace pitside::venue {
namespace {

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
    marks_.set(wanted.market, link, wanted.marks);
    statuses_.set(wanted.market, link, wanted.status);
}

void Publisher::leave_session(const NativeLink& link, SessionId session) {
    if (causers_.find(session) == &link) causers_.erase(session);
}

/// One command's effects, on their way to their readers.
class Publisher::Publication {
public:
    Publication(Publisher& publisher, const Command& command, const Effects& effects) noexcept
        : publisher_{publisher},
          effects_{effects},
          seq_{command.seq},
          causer_{publisher.causers_.find(command.origin.session)} {}

    void operator()(const OrderAccepted& effect) const {
        send_order_event(Accepted{effect.account_seq, effects_.order(effect)});
    }

    void operator()(const OrderChanged& change) const {
        const Order order = effects_.order(change);
        switch (change.how) {
        case OrderChanged::How::amended: return send_order_event(Amended{change.account_seq, order});
        case OrderChanged::How::triggered: return send_order_event(Triggered{change.account_seq, order});
        case OrderChanged::How::decremented: return send_order_event(Decremented{change.account_seq, order});
        }
    }

    void operator()(const OrderClosed& effect) const {
        send_order_event(Closed{effect.account_seq, effect.reason, effects_.order(effect)});
    }

    /// Each side sees only its own fill.
    void operator()(const Execution& execution) const {
        Trade trade = effects_.trade(execution);
        if (causer_ != nullptr) causer_->outbox().put(seq_, trade);
        const Fill taker = std::exchange(trade.taker, {});
        send_private(trade.maker.account, trade);
        trade.maker = {};
        trade.taker = taker;
        send_private(taker.account, trade);

        const native::PublicTrade shown{trade.market, trade.number, trade.taker_side,
                                        trade.price,  trade.qty,    trade.time};
        send_public(publisher_.trades_.of(trade.market), seq_, shown);
    }

    void operator()(const BookUpdate& update) const { send_public(publisher_.depth_.of(update.market), seq_, update); }

    void operator()(const OneOf<FundsMoved, FundsTransferred> auto& moved) const {
        tell_causer(send_private(moved.balance.account, moved));
    }

    void operator()(const OneOf<PositionChanged, Liquidated> auto& event) const {
        tell_causer(send_private(event.position.account, event));
    }

    void operator()(const MarginChanged& event) const { tell_causer(send_private(event.settings.account, event)); }
    void operator()(const OneOf<Deleveraged, PositionSettled> auto& event) const {
        tell_causer(send_private(event.account, event));
    }

    void operator()(const OneOf<MarkChanged, FundingSettled> auto& event) const {
        announce(publisher_.marks_.of(event.mark.market), event);
    }

    void operator()(const MarketChanged& event) const { announce(publisher_.statuses_.of(event.market.id), event); }

    void operator()(const IndicationChanged& event) const {
        announce(publisher_.statuses_.of(event.indication.market), event);
    }

    void operator()(const TradeBusted& whole) const {
        if (causer_ != nullptr) causer_->outbox().put(seq_, whole);
        TradeBusted blank{.trade = whole.trade, .last_price = whole.last_price, .time = whole.time};
        blank.trade.maker = blank.trade.taker = {};
        const auto tell_side = [&](std::uint64_t TradeBusted::* account_seq, Party PastTrade::* side) {
            TradeBusted own = blank;
            own.*account_seq = whole.*account_seq;
            own.trade.*side = whole.trade.*side;
            send_private((whole.trade.*side).account, own);
        };
        tell_side(&TradeBusted::maker_seq, &PastTrade::maker);
        tell_side(&TradeBusted::taker_seq, &PastTrade::taker);
        send_public(publisher_.statuses_.of(whole.trade.market), seq_, blank);
    }

    void operator()(
        const OneOf<AssetAdded, AccountChanged, KeyAdded, KeyRevoked, TierAdded, FeesChanged> auto& notice) const {
        if (causer_ != nullptr) causer_->outbox().put(seq_, notice);
    }

    void operator()(const OneOf<OrderQueued, Rejected> auto& /*effect*/) const noexcept {}

private:
    /// Returns the message.
    Bytes send_private(AccountId account, const native::Struct auto& event) const {
        const Bytes message = publisher_.recent_.add(account, seq_, event);
        send_to_all(publisher_.accounts_.of(account), message);
        return message;
    }

    void send_order_event(const native::Struct auto& event) const {
        tell_causer(send_private(event.order.account, event));
    }

    void announce(std::span<NativeLink* const> readers, const native::Struct auto& event) const {
        send_public(readers, seq_, event);
        if (causer_ != nullptr && std::ranges::count(readers, causer_) == 0) causer_->outbox().put(seq_, event);
    }

    void tell_causer(Bytes message) const {
        if (causer_ != nullptr) causer_->outbox().put_encoded(message);
    }

    Publisher& publisher_;
    const Effects& effects_;
    Sequence seq_;
    NativeLink* causer_;
};

void Publisher::publish(const Command& command, const Effects& effects) {
    effects.visit(Publication{*this, command, effects});
}

}  // namespace pitside::venue
