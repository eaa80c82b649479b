#pragma once

#include <map>

#include "pitside/venue/core/core.hpp"
#include "pitside/venue/history/search.hpp"

namespace pitside::venue::history {

/// An account's balances at the start and the end of a period, and what moved them. It is reckoned back from the core's
/// own balances, so it needs no row from before the period.
class Statement {
public:
    static constexpr std::size_t max_lines = 100'000;

    struct Terms {
        Account account;
        /// With none, from as far back as history is kept.
        std::optional<Timestamp> from;
        /// Left out itself.
        Timestamp to{};
        bool has_lines = true;
        bool is_csv = false;
    };

    /// Why the terms cannot be met.
    struct Refusal {
        std::string_view code;
        std::string message;
    };

    /// The store must reach the core's last command before the first step.
    Statement(const Core& core, const Terms& terms);

    /// Reads a page, and returns whether there is more to do. It does not touch the core.
    [[nodiscard]] Result<bool> step(const StoredRows& stored);

    /// After the last step.
    [[nodiscard]] Result<std::string, Refusal> take_text() { return std::move(text_); }

private:
    /// Of one asset in one wallet.
    struct Totals {
        Units now;
        Units after_period;
        Units credits;
        Units debits;

        [[nodiscard]] Units closing() const noexcept { return now - after_period; }
        [[nodiscard]] Units opening() const noexcept { return closing() - credits - debits; }
    };
    using Holding = std::pair<Wallet, AssetId>;

    struct Line {
        Place place;
        /// Its place among all that were read, as a trade has several.
        std::size_t rank = 0;
        Holding holding;
        PostingKind kind{};
        MarketId market{};
        Units amount;
        std::int64_t trade = 0;
        std::string reference;
    };

    [[nodiscard]] Status take(Table table, const Row& row, const Catalog& catalog);
    [[nodiscard]] Status add(Line line, std::string_view asset, std::string_view amount, const Catalog& catalog);
    [[nodiscard]] bool refuse(std::string_view code, std::string message);
    void visit_lines(const Catalog& catalog, FunctionRef<void(const Row&)> visit) const;
    [[nodiscard]] std::string to_csv(const Catalog& catalog) const;
    [[nodiscard]] std::string to_json(const Catalog& catalog) const;

    Terms terms_;
    Sequence as_of_;
    std::map<Holding, Totals> totals_;
    std::vector<Line> lines_;
    /// The trade that each bust's command reversed.
    std::map<Sequence, std::pair<MarketId, std::int64_t>> busted_;
    std::size_t tables_read_ = 0;
    Row after_;
    Result<std::string, Refusal> text_;
};

}  // namespace pitside::venue::history
