#pragma once

#include <memory>
#include <optional>
#include <span>

#include "pitside/base/bytes.hpp"
#include "pitside/base/function_ref.hpp"
#include "pitside/base/result.hpp"
#include "pitside/model/catalog.hpp"
#include "pitside/model/command.hpp"
#include "pitside/venue/core/clearing/channel.hpp"
#include "pitside/venue/core/effects.hpp"
#include "pitside/venue/core/perpetuals_view.hpp"

namespace pitside::venue {

/// One shard's books, funds, risk and sessions: commands in, effects out. The same commands always give the same
/// effects. It reads no clock, does no I/O, and allocates nothing once it is warm.
class Core {
public:
    /// Told of each command, right after it was applied. It may query the core, and borrows the effects.
    using Observer = FunctionRef<void(const Command&, Outcome, const Effects&)>;

    template <class Entry>
    using Visitor = FunctionRef<void(const Entry&)>;

    struct Options {
        ShardId shard = 0;
        /// Keys the hash tables, so that no client can choose ids that collide. It changes no event and no query.
        std::uint64_t table_seed = 0;
    };

    explicit Core(Options options);
    Core(Core&&) noexcept;
    Core& operator=(Core&&) noexcept;
    ~Core();

    /// Applies the commands in order. A longer batch is faster, as memory is fetched ahead for later commands.
    void apply(std::span<const Command> commands, Observer observer) noexcept;

    /// Writes the whole state, in pieces, with a version of its own. Equal state gives equal bytes.
    void save(FunctionRef<void(Bytes)> write) const;

    /// A core that goes on as the saved one would have. It refuses bytes that describe no possible state, but there is
    /// no checksum: damage that describes another one is the caller's to find.
    [[nodiscard]] static Result<Core> restore(Options options, Bytes bytes);

    [[nodiscard]] ShardId shard() const noexcept;

    /// Of the last command applied.
    [[nodiscard]] Sequence seq() const noexcept;
    [[nodiscard]] Timestamp time() const noexcept;

    /// Of every event so far.
    [[nodiscard]] std::uint64_t hash() const noexcept;

    /// The checkpoint to journal next. It holds however many commands are applied before it.
    [[nodiscard]] Checkpoint next_checkpoint() const noexcept;

    /// The version in force, which `RaiseRules` can take up to `newest_rules`: see rules.hpp.
    [[nodiscard]] std::uint32_t rules_version() const noexcept;

    /// When a `Tick` next falls due: a `gtd` order expires, or a call ends or publishes its indication.
    [[nodiscard]] std::optional<Timestamp> next_expiry() const noexcept;

    /// Whether a `Tick` has work: a mass cancel, an expiry or an uncrossing was more than one slice, or a call is due.
    [[nodiscard]] bool is_closing_orders() const noexcept;
    /// Whether a `CancelAll`, a freeze or a cancel on disconnect of this account is not finished.
    [[nodiscard]] bool is_canceling(AccountId account) const noexcept;

    /// Whether a `CancelMarket`, a `Delist` or an uncrossing of this market is not finished.
    [[nodiscard]] bool has_slices_left(MarketId market) const noexcept;
    [[nodiscard]] const Catalog& catalog() const noexcept;
    [[nodiscard]] SecretState secret() const noexcept;

    // An id that names nothing gives an empty answer.
    [[nodiscard]] std::optional<Key> key(KeyId id) const noexcept;
    /// The one with the next higher id.
    [[nodiscard]] std::optional<Key> key_after(KeyId id) const noexcept;
    [[nodiscard]] std::optional<Session> session(SessionId id) const noexcept;
    [[nodiscard]] std::optional<Order> order(AccountId account, const ClientId& id) const noexcept;
    [[nodiscard]] std::optional<Order> order(OrderNumber number) const noexcept;
    /// What the order shows on the book: zero unless it rests, and of an iceberg its slice.
    [[nodiscard]] Lots shown(OrderNumber number) const noexcept;
    [[nodiscard]] Balance balance(AccountId account, AssetId asset) const noexcept;
    [[nodiscard]] std::uint64_t last_account_seq(AccountId account) const noexcept;
    [[nodiscard]] std::uint64_t last_book_update(MarketId market) const noexcept;
    [[nodiscard]] std::uint64_t last_trade(MarketId market) const noexcept;
    [[nodiscard]] Ticks last_price(MarketId market) const noexcept;
    [[nodiscard]] bool is_busted(MarketId market, std::uint64_t trade) const noexcept;
    /// What the market's call last published, if it has one.
    [[nodiscard]] std::optional<Indication> indication(MarketId market) const noexcept;
    /// With its own rates, its tier's and the market's taken into account.
    [[nodiscard]] FeeRates fee_rates(AccountId account, MarketId market) const noexcept;
    [[nodiscard]] std::uint64_t open_order_count() const noexcept;
    /// Of one account or of all, in one market or with `none` in all. It looks at no order.
    [[nodiscard]] std::uint64_t open_order_count(std::optional<AccountId> account, MarketId market) const noexcept;

    /// Why the order's fields or its market's limits would get it rejected. The book and the account are not looked at.
    [[nodiscard]] Reason check(const PlaceOrder& order) const noexcept;

    /// Of a market, or with `none` of the venue. Null if it has none.
    [[nodiscard]] const Filters* filters(MarketId market) const noexcept;

    [[nodiscard]] const Channels& channels() const noexcept;
    /// An empty one if no funds have moved between the two.
    [[nodiscard]] const Channel& channel(ShardId other) const noexcept;
    [[nodiscard]] std::optional<Receipt> receipt(AccountId account, const ClientId& id) const noexcept;

    /// Every field is given, but no share until one has been set.
    [[nodiscard]] SetCapacity capacity() const noexcept;

    /// The state of perpetual futures.
    [[nodiscard]] PerpetualsView perpetuals() const noexcept { return PerpetualsView{*shard_}; }

    void visit_keys(Visitor<Key> visit) const;
    /// An account's, or with `none` those of every tier.
    void visit_fee_rules(AccountId account, Visitor<FeeRule> visit) const;
    void visit_sessions(Visitor<Session> visit) const;
    /// Oldest first.
    void visit_named_sessions(AccountId account, Visitor<Session> visit) const;

    /// Those that are not all zero, by asset.
    void visit_balances(AccountId account, Visitor<Balance> visit) const;

    // All at once, in the order of an `OrderCursor`, which can go in slices instead. A market of `none` is all of them.
    void visit_orders(AccountId account, Visitor<Order> visit) const;
    void visit_orders(AccountId account, MarketId market, Visitor<Order> visit) const;
    void visit_orders(MarketId market, Visitor<Order> visit) const;

    /// Best first, and at most `limit` of them. With `behind`, only those that are worse than that price.
    void visit_levels(MarketId market, Side side, std::size_t limit, Visitor<Level> visit,
                      std::optional<Ticks> behind = {}) const;

private:
    friend class OrderCursor;

    std::unique_ptr<core::Shard> shard_;
};

}  // namespace pitside::venue
