#pragma once

#include <memory>

#include "pitside/venue/gateway/binance/limits.hpp"
#include "pitside/venue/gateway/binance/shard_states.hpp"
#include "pitside/venue/gateway/open_orders.hpp"
#include "pitside/venue/gateway/thread_shares.hpp"

namespace pitside::venue::binance_gateway {

class ApiSession;

/// One request, from REST or the WebSocket API, until it has its one answer: what was sent, by whom, and to which
/// shard.
class Call : public std::enable_shared_from_this<Call> {
public:
    Call(ShardStates& all, ThreadShares& shares, Parameters&& given, const transport::Address& from)
        : shards{all},
          thread_shares{shares},
          parameters{std::move(given)},
          peer{from},
          client{spender_of(from)},
          shard_state_{&all.home()} {}
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    virtual ~Call() = default;

    /// Null for REST, or once the connection is gone.
    [[nodiscard]] virtual ApiSession* session() noexcept { return nullptr; }

    /// The shard that the call is at: at first that of the perpetuals or of its `symbol`, or else the home shard.
    [[nodiscard]] ShardState& shard_state() const noexcept { return *shard_state_; }
    [[nodiscard]] const Core& core() const noexcept { return shard_state_->core(); }

    /// If it is false, that shard is not up, and the call has failed.
    [[nodiscard]] bool move_to(ShardState& shard_state);

    /// The caller's on that shard. Where the shard has not opened it yet, its id names nothing.
    [[nodiscard]] AccountId account() const noexcept;
    [[nodiscard]] Account account_settings() const noexcept;
    [[nodiscard]] const Name& account_name() const noexcept;

    /// One of the caller's, on that shard.
    [[nodiscard]] std::optional<Order> open_order(OrderNumber number) const noexcept {
        return find_open_order(core(), account(), number);
    }

    [[nodiscard]] Dialect dialect() const noexcept { return parameters.dialect; }

    [[nodiscard]] Failure failure_of(Reason reason, binance::Attempt attempt) const {
        return dialect().is_futures ? usdm::failure_of(reason, attempt) : binance::failure_of(reason, attempt);
    }

    /// Once all parameters have been read. If it is false, the call has failed.
    [[nodiscard]] bool parameters_are_sound();

    /// Counts new orders against the account's limits. If it is false, the call has failed.
    [[nodiscard]] bool may_place(Limits& limits, std::uint64_t orders);

    /// Its account's once it has been authenticated or told apart, and until then its address's.
    [[nodiscard]] ThreadShare& share();
    /// All clients on loopback have one address, so there the key that a call names takes its place. A strict
    /// venue counts weight by the address even so.
    void tell_apart(const Key& named);
    void authenticate(const Key& proved);

    /// Whether it may use the thread now. If not, it must wait. A call waits for its turn only once.
    [[nodiscard]] bool has_turn() { return std::exchange(had_turn_, true) || share().may_begin(); }
    /// Its session reads no further meanwhile. If it has had its answer by then, `next` is dropped.
    void wait_for_turn(Callback<void(Call&)> next, ThreadShare::Place place = ThreadShare::Place::last);

    /// Before each command. If it is false, the account has used up its share of rejections, and the call has failed.
    [[nodiscard]] bool may_submit(const Action& action);

    void answer(WriteJson write) { finish(0, 200, write); }
    /// For JSON that is too large to copy lightly.
    void answer_with(std::string&& result);
    /// A failure waits for its turn too, as it costs about as much as an order.
    void fail(const Failure& failure);
    /// It also says when to try again.
    virtual void fail_until(const Limits::Excess& excess) = 0;
    [[nodiscard]] bool is_answered() const noexcept { return is_answered_; }

    ShardStates& shards;
    ThreadShares& thread_shares;
    Parameters parameters;
    transport::Address peer;
    /// Whose weight it counts against.
    Quota::Spender client;
    /// Once it has been authenticated. Its account is by the id on the home shard.
    Key key;
    /// When it came, by the clock that clients are told.
    Timestamp received{};
    /// The end of its `recvWindow`, by the same clock.
    Timestamp expires = Timestamp::max();
    /// What success gives back, as Binance charges for orders and cancels only if they fail.
    struct Refund {
        Quota* quota = nullptr;
        std::uint32_t weight = 0;
    } refund;
    /// Whether its Ed25519 signature holds, once a helper thread has checked that.
    std::optional<bool> signature_holds;

protected:
    /// Has its connection count against the account of its `key`.
    virtual void identify_connection() = 0;

    /// `content` writes the result if `code` is 0, and else the error.
    virtual void respond(int code, int status, WriteJson content) = 0;
    virtual void respond_with(std::string&& result) = 0;

    bool counts_orders_ = false;

private:
    void give_back_weight();
    void finish(int code, int status, WriteJson content);

    ShardState* shard_state_;
    std::shared_ptr<ThreadShare> share_;
    bool has_submitted_ = false;
    bool had_turn_ = false;
    bool is_answered_ = false;
};

}  // namespace pitside::venue::binance_gateway
